"""What `model.freedive` holds: all that is needed to label new documents."""

from dataclasses import dataclass, field, replace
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
from freedive.pipeline.chunks import Chunk
from freedive.rules import RuleSet, load_rules
from freedive.rules.ruleset import MissingFunction
from freedive.storage import State, StrPath
from freedive.votes import Votes

KIND = "Classifier"
TYPES = {str(kind()): kind() for kind in (pl.String, pl.Int64, pl.Float64, pl.Boolean)}


@dataclass(frozen=True, eq=False)
class Classifier:
    """The rules, and the model that weighs their votes and the text.

    Attributes
    ----------
    rules : RuleSet
    model : ConsensusModel or MultilabelModel
    text, id : str
        The columns that the fit used, which `predict` looks for first. `id` may be None.
    encoder, encoder_fingerprint : str or None
    split : str or None
        The passages that it labels.
    types : dict
        The name of the Polars type in which the Python rules got each plain column.
    """

    rules: RuleSet
    model: ConsensusModel | MultilabelModel
    text: str
    id: str | tuple[str, ...] | None = None
    encoder: str | None = None
    encoder_fingerprint: str | None = None
    split: str | None = None
    types: dict[str, str] = field(default_factory=dict)

    @property
    def multilabel(self) -> bool:
        return isinstance(self.model, MultilabelModel)

    @property
    def scheme(self) -> Scheme:
        return Scheme.of(self.multilabel)

    def predict_proba(
        self, chunk: Chunk, votes: Votes, rows: np.ndarray, cache: Cache
    ) -> np.ndarray:
        """Return the probabilities of some of a chunk's documents."""
        embeddings = self.encoder and cache.embeddings(chunk.texts, self.encoder)[rows]
        return self.model.predict_proba(votes[rows], chunk.texts.gather(rows), embeddings)

    def decide(self, proba: np.ndarray) -> np.ndarray:
        """Return each row's class, or for a multi-label model a flag per class."""
        return self.scheme.decide(self.model, proba)

    def ready(self, rules: Any, encoder: str | None, origin: object) -> Self:
        """Take from `rules` the functions that a file cannot hold. Check them and the encoder."""
        if encoder is not None and self.encoder is None:
            raise InputError(f"{origin} was made without an encoder, so it cannot use one.")
        encoder = encoder or self.encoder
        if encoder and features.encoder_fingerprint(encoder) != self.encoder_fingerprint:
            raise InputError(
                f"The encoder {encoder} is not the one that {origin} was made with. "
                "Name that one with --encoder, or run label again."
            )
        if rules is not None:
            given = load_rules(rules)
            return replace(self, rules=self._with_functions(given, origin), encoder=encoder)
        if missing := [rule.name for rule in self.rules.rules if isinstance(rule, MissingFunction)]:
            raise InputError(
                f"{origin} was made with the Python rules {listing(missing)}, and holds no code. "
                "Give their file with --rules."
            )
        return replace(self, encoder=encoder)

    def save(self, path: StrPath) -> None:
        """Write the classifier as plain data."""
        parts = {"rules": self.rules.to_state(), "model": self.model.to_state()}
        storage.save(path, KIND, {**vars(self), **parts, "multilabel": self.multilabel})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a classifier. Nothing in the file is run."""
        return storage.load(path, KIND, cls._from_state)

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
        self = cls(rules, model, **state)
        names = self.text, *as_tuple(self.id), self.encoder, self.encoder_fingerprint
        if not all(isinstance(name, str | None) for name in names):
            raise ValueError("a name is not text")
        if self.split not in (None, *SPLITS) or not TYPES.keys() >= set(self.types.values()):
            raise ValueError("the split or a type is not known")
        return self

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
