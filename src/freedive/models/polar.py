"""What the label models with flippers' interface share."""

from typing import Any

import numpy as np

from freedive.errors import InputError
from freedive.models.base import BaseLabeler, class_or_instance_method
from freedive.models.checks import check_balance, check_rows
from freedive.storage import StrPath
from freedive.votes import Outcomes, Votes
from freedive.votes.monopolar import polar_outcomes, read_monopolar


class PolarLabeler(BaseLabeler):
    """A label model of a monopolar matrix: column j votes for the class `polarities[j]`.

    A frame's columns are matched by name to those of the last fit.

    Attributes
    ----------
    polarities : int array of shape (sources,)
    cardinality, n_weak : int
        The numbers of classes and of sources.
    """

    threshold: float | None = None

    def __init__(self, polarities: Any, cardinality: int = 0) -> None:
        self._declared = polar_outcomes(polarities, cardinality or None)
        self.polarities, self.n_weak = self._declared.label, len(self._declared)
        self.cardinality = self._declared.cardinality

    def predict(  # type: ignore[override]
        self, L: Any, strategy: str = "majority", random_state: Any = None
    ) -> np.ndarray:
        """Return a class for each row, or -1 for a row with no vote.

        Parameters
        ----------
        L : monopolar matrix of shape (rows, sources)
        strategy : {"majority", "probability"}
            Take the most probable class (the first, in a tie), or draw one by the probabilities.
        random_state : int or numpy.random.Generator, optional
            Seeds the draws.
        """
        if strategy not in ("majority", "probability"):
            raise InputError(f"strategy is {strategy!r}, not 'majority' or 'probability'.")
        votes = self._read(L)
        proba = self.predict_proba(votes)
        if strategy == "majority":
            labels = proba.argmax(axis=1)
        else:
            draws = np.random.default_rng(random_state).random((len(proba), 1))
            labels = (proba[:, :-1].cumsum(axis=1) <= draws).sum(axis=1)
        return np.where(votes.covered, labels, -1)

    def save(self, filepath: StrPath) -> None:
        """Write the model as plain data, atomically."""
        super().save(filepath)

    @class_or_instance_method
    def load(self, filepath: StrPath) -> Any:
        """Read a saved model and return it. The file is plain data: no code in it is run."""
        return super().load(filepath)

    def _read(self, L: Any) -> Votes:
        return read_monopolar(L, self.outcomes_ or self._declared, self.threshold)

    def _read_to_fit(self, L: Any) -> Votes:
        """Validate votes by the constructor's polarities, whatever was fitted before."""
        return check_rows(read_monopolar(L, self._declared, self.threshold))

    def _balance(self, class_balances: Any) -> np.ndarray:
        """Check a class balance. None or an empty one means equal classes."""
        if class_balances is None or not np.size(class_balances):
            class_balances = np.ones(self.cardinality)
        names = self._declared.class_names
        return check_balance(class_balances, self.cardinality, names, "class_balances")

    @staticmethod
    def _saved(state: Any) -> tuple[Outcomes, dict[str, Any]]:
        """Return saved outcomes, and the constructor's arguments that declare them."""
        outcomes = Outcomes.from_state(state)
        if outcomes.negated.any() or not np.array_equal(outcomes.source, range(outcomes.n_sources)):
            raise ValueError("the outcomes are not one per source")
        names = outcomes.class_names
        polarities = np.array(names)[outcomes.label] if names else outcomes.label
        return outcomes, {"polarities": polarities, "cardinality": outcomes.cardinality}
