"""What `model.freedive` holds: all that is needed to label new documents."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from freedive import features, storage
from freedive.corpus.passages import SPLITS
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError, listing
from freedive.models import ConsensusModel, MultilabelModel
from freedive.models.schemes import Scheme
from freedive.pipeline.cache import Cache
from freedive.pipeline.chunks import MAX_READ
from freedive.pipeline.quick import MAX_TEXTS, QuickScorer
from freedive.pipeline.serving import served
from freedive.pipeline.shortcut import Shortcut
from freedive.rules import RuleSet, load_rules
from freedive.rules.ruleset import MissingFunction
from freedive.storage import State, StrPath
from freedive.trust import Calibration, Guarantee
from freedive.votes import Outcomes, Votes

KIND, MODEL = "Classifier", "model.freedive"
PARTS: dict[str, Any] = {"calibration": Calibration, "guarantee": Guarantee, "shortcut": Shortcut}
TYPES = {str(kind()): kind() for kind in (pl.String, pl.Int64, pl.Float64, pl.Boolean)}


@dataclass(frozen=True, eq=False)
class Classifier:
    """The rules, and the model that weighs their votes and the text.

    `predict` and `predict_proba` are safe to call from many threads, and write no file.

    Attributes
    ----------
    classes_ : array of str
    rules : RuleSet
    model : ConsensusModel or MultilabelModel
    text, id : str
        The columns that the fit used, which `predict` looks for first. `id` may be None.
    encoder, encoder_fingerprint, encoder_revision : str or None
    split : str or None
        The passages that it labels.
    types : dict
        The name of the Polars type in which the Python rules got each plain column.
    calibration : Calibration or None
        What random gold labels showed about the confidence.
    guarantee : Guarantee or None
        Which labels are sure.
    shortcut : Shortcut or None
        Which documents need no embedding, if the corpus was large.

    Examples
    --------
    >>> from freedive import KeywordRule, fit
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> rules = [KeywordRule("win", "spam", ["win"]), KeywordRule("see", "ham", ["see"])]
    >>> fit(pl.DataFrame({"text": texts}), rules, cache=False).model.predict(["a prize"]).tolist()
    ['spam']
    """

    rules: RuleSet
    model: ConsensusModel | MultilabelModel
    text: str
    id: str | tuple[str, ...] | None = None
    encoder: str | None = None
    encoder_fingerprint: str | None = None
    split: str | None = None
    types: dict[str, str] = field(default_factory=dict)
    encoder_revision: str | None = None
    calibration: Calibration | None = None
    guarantee: Guarantee | None = None
    shortcut: Shortcut | None = None
    encoder_object: Any = field(default=None, repr=False)  # in place of a name; it is not saved

    @cached_property
    def classes_(self) -> np.ndarray:
        return np.array(self.rules.classes, object)

    @property
    def multilabel(self) -> bool:
        return isinstance(self.model, MultilabelModel)

    @property
    def scheme(self) -> Scheme:
        return Scheme.of(self.multilabel)

    def predict(self, documents: Iterable[Any]) -> np.ndarray:
        """Return each document's class, or for a multi-label model its row of ones and zeros.

        `documents` are texts, records such as dicts, or a frame. Each is labelled whole.
        """
        labels = self.decide(self.predict_proba(documents))
        return labels if self.multilabel else self.classes_[labels]

    def predict_proba(self, documents: Iterable[Any]) -> np.ndarray:
        """Return probabilities of shape (documents, classes), in the order of `classes_`."""
        if isinstance(documents, list) and 0 < len(documents) <= MAX_TEXTS and self._quick:
            with suppress(TypeError, UnicodeEncodeError):  # they are not all plain texts
                return self.calibrated(self._quick.predict_proba(documents))
        given = served(documents, self.text, {name: TYPES[t] for name, t in self.types.items()})
        if not len(given):
            return np.empty((0, len(self.classes_)))
        self._check_functions("the model")
        votes = self.rules.votes(self.rules.cast(given), self._outcomes)
        return self.score(votes, given.tidied(None).str.head(MAX_READ), Cache(False))

    def score(self, votes: Votes, texts: pl.Series, cache: Cache) -> np.ndarray:
        """Return the probabilities of documents with these votes and tidy texts."""
        read: Any = texts
        embeddings, encoder = None, self._encoder
        if encoder and self.shortcut:
            read = self.model.vectors(texts)
            embeddings, rows = self.shortcut.guess(self.model, self.scheme, votes, read)
            if len(rows):
                embeddings[rows] = cache.embeddings(texts.gather(rows), encoder)
        elif encoder:
            embeddings = cache.embeddings(texts, encoder)
        return self.calibrated(self.model.predict_proba(votes, read, embeddings))

    def calibrated(self, proba: np.ndarray) -> np.ndarray:
        """Correct the model's probabilities by what random gold labels showed."""
        if self.calibration is None:
            return proba
        return self.scheme.from_choices(
            self.calibration.apply(self.scheme.choices(proba)), proba.shape[1]
        )

    def decide(self, proba: np.ndarray) -> np.ndarray:
        """Return each row's class, or for a multi-label model a flag per class."""
        return self.scheme.decide(self.model, proba)

    def ready(self, rules: Any, encoder: Any, origin: object) -> Self:
        """Take the functions and the encoder that a file cannot hold, and check them."""
        if encoder is not None:
            if self._encoder is None:
                raise InputError(f"{origin} was made without an encoder, so it cannot use one.")
            self = self.with_encoder(self._encoder.moved_to(encoder))
        if (self.encoder or "").startswith("<") and self.encoder_object is None:
            raise InputError(
                f"{origin} was made with the encoder {self.encoder}. Give it as encoder=."
            )
        if self._encoder and not self._encoder.is_intact():
            raise InputError(
                f"The encoder {self.encoder} is not the one that {origin} was made with. "
                "Name that one with --encoder, or run label again."
            )
        if rules is not None:
            self = replace(self, rules=self._with_functions(load_rules(rules), origin))
        self._check_functions(origin)
        return self

    def with_encoder(self, encoder: "features.Encoder | None") -> Self:
        """Return this classifier, reading with an encoder."""
        if encoder is None:
            return self
        return replace(
            self,
            encoder=encoder.name,
            encoder_fingerprint=encoder.fingerprint,
            encoder_revision=encoder.revision,
            encoder_object=None if isinstance(encoder.model, str) else encoder.model,
        )

    def save(self, path: StrPath) -> None:
        """Write the classifier as plain data."""
        parts = {"rules": self.rules.to_state(), "model": self.model.to_state()}
        state = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "encoder_object"}
        parts |= {name: state[name] and vars(state[name]) for name in PARTS}
        storage.save(path, KIND, {**state, **parts, "multilabel": self.multilabel})

    @classmethod
    def load(cls, path: StrPath, *, rules: Any = None, encoder: Any = None) -> Self:
        """Read a `model.freedive`, or the one in a folder. Nothing in the file is run.

        `rules` and `encoder` are as for `freedive.predict`.
        """
        path = Path(path, MODEL) if Path(path).is_dir() else Path(path)
        found = storage.load(path, KIND, cls._from_state)
        return found if rules is None and encoder is None else found.ready(rules, encoder, path)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        kind = Scheme.of(state.pop("multilabel")).model
        rules, model = RuleSet.from_state(state.pop("rules")), kind.from_state(state.pop("model"))
        fitted = model.outcomes_
        if fitted is None or (fitted.source_names, fitted.class_names) != (
            rules.names,
            rules.classes,
        ):
            raise ValueError("the rules are not the model's")
        parts: State = {
            name: None if state.get(name) is None else part(**state[name])
            for name, part in PARTS.items()
        }
        self = cls(rules, model, **(state | parts))
        numbers = [x for part in parts.values() if part for x in vars(part).values()]
        if not all(x is None or np.isfinite(x).all() for x in numbers):
            raise ValueError("a number is not finite")
        if self.calibration:
            self.calibration.check()
        if self.guarantee and not isinstance(self.guarantee.threshold, float | int | None):
            raise ValueError("the threshold is not a number")
        names = (
            self.text,
            *as_tuple(self.id),
            self.encoder,
            self.encoder_fingerprint,
            self.encoder_revision,
        )
        if not all(isinstance(name, str | None) for name in names):
            raise ValueError("a name is not text")
        if self.split not in (None, *SPLITS) or not TYPES.keys() >= set(self.types.values()):
            raise ValueError("the split or a type is not known")
        return self

    @cached_property
    def _encoder(self) -> "features.Encoder | None":
        if self.encoder is None:
            return None
        model = self.encoder if self.encoder_object is None else self.encoder_object
        return features.Encoder(model, self.encoder_fingerprint or "", self.encoder_revision)

    @cached_property
    def _quick(self) -> QuickScorer | None:
        return QuickScorer.of(self.rules, self.model, self.text)

    @cached_property
    def _outcomes(self) -> Outcomes | None:
        """The votes' columns, unless a function may give an answer that the fit never saw."""
        return None if self.rules.functions else self.model.outcomes_

    def _check_functions(self, origin: object) -> None:
        if missing := [
            r.name for r in self.rules.functions.values() if isinstance(r, MissingFunction)
        ]:
            raise InputError(
                f"{origin} was made with the Python rules {listing(missing)}, and holds no code. "
                "Give their file with --rules, or as rules=."
            )

    def _with_functions(self, given: RuleSet, origin: object) -> RuleSet:
        named = dict(zip(given.names, given.rules, strict=True))
        needed = {rule.name for rule in self.rules.functions.values()}
        odd = (needed - {rule.name for rule in given.functions.values()}) | (
            set(named) - set(self.rules.names)
        )
        odd |= {r.name for r in self.rules.declarative.values() if named.get(r.name, r) != r}
        if odd:
            raise InputError(
                f"{given.origin}: these rules differ from those of {origin}: "
                f"{listing(sorted(odd))}. Give the same rules, or run label again."
            )
        if given.classes not in (None, self.rules.classes):
            raise InputError(
                f"{given.origin}: {origin} has the classes {listing(self.rules.classes)}."
            )
        merged = [named[rule.name] if rule.name in needed else rule for rule in self.rules.rules]
        return replace(self.rules, rules=merged, files=given.files)
