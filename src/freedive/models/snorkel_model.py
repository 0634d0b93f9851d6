"""The label model with flippers' interface."""

from typing import Any, Self

import numpy as np

from freedive.models.checks import check_number, check_precision, check_saved
from freedive.models.moments.descend import Adam, Loss, descend
from freedive.models.moments.device import Device
from freedive.models.moments.loss import MomentLoss
from freedive.models.moments.pairs import Pairs
from freedive.models.moments.posterior import BalanceLoss, posterior
from freedive.models.polar import PolarLabeler
from freedive.storage import State

# flippers works in single precision, where 1 - 1e-6 lies 1.3% further from one. Silence counts as
# log(1 - mu), so that difference would show in the probabilities.
LOWEST, HIGHEST = 1e-6, float(np.float32(1 - 1e-6))


class SnorkelModel(PolarLabeler):
    """Learn how often each source votes in each class, and label rows by naive Bayes.

    It is `LabelModel`'s estimator (Ratner et al. 2019) for a monopolar matrix, in which a cell
    above 0.5 is a vote for its column's class.

    Parameters
    ----------
    polarities : sequence of shape (sources,)
        The class that each source votes for.
    cardinality : int, optional
        The number of classes. By default, as many as `polarities` needs.
    class_balances : shares or counts, optional
        By default the classes are equally common.

    Attributes
    ----------
    mu : array of shape (sources, classes)
        P(the source votes | class).
    loss_history : list of float
        The loss at each epoch of the last fit.

    Examples
    --------
    >>> L = [[1, 0, 1], [0, 1, 0], [1, 0, 0], [0, 0, 0]]
    >>> model = SnorkelModel(polarities=[1, 0, 1])
    >>> model.fit(L)
    >>> model.predict(L)
    array([ 1,  0,  1, -1])
    """

    threshold = 0.5

    def __init__(self, polarities: Any, cardinality: int = 0, class_balances: Any = []) -> None:  # noqa: B006
        super().__init__(polarities, cardinality)
        self.class_balances = self._balance(class_balances)
        self.loss_history: list[float] = []
        self.device: Any = "cpu"

    def to(self, device: Any) -> Self:
        """Fit on a PyTorch device, such as "cuda", or on "cpu" with NumPy. Return the model."""
        self.device = Device(device).name
        return self

    def fit(
        self,
        L: Any,
        learning_rate: float = 0.001,
        num_epochs: int = 50,
        prec_init: Any = 0.5,
        k: float = 0,
        verbose: bool = False,
    ) -> None:
        """Estimate `mu` with Adam, from the same start every time.

        Parameters
        ----------
        L : monopolar matrix of shape (rows, sources)
        learning_rate, num_epochs
            The size and the number of the steps.
        prec_init : float or one per source
            The precision to start from.
        k : float
            The weight of the squared distance between the mean posterior and the class balance.
        verbose : bool
            Whether to show progress on a terminal.
        """
        check_number("learning_rate", learning_rate)
        check_number("num_epochs", num_epochs, whole=True)
        check_number("k", k)
        votes, device = self._read_to_fit(L), Device(self.device)
        precision = check_precision(prec_init, votes.outcomes)
        balance = self._balance(self.class_balances)
        pairs = Pairs(votes, device)
        moments = MomentLoss(pairs, balance)
        loss: Loss = BalanceLoss(moments, k) if k else moments
        start = moments.put(
            votes.outcomes.allowed * (precision * pairs.coverage)[:, None] / balance
        )
        rates = np.full(num_epochs, learning_rate)
        mu, self.loss_history = descend(loss, start, _confine, Adam(device.xp), rates, verbose)
        self.mu, self.outcomes_ = device.get(mu), votes.outcomes
        self.learning_rate, self.num_epochs, self.prec_init = learning_rate, num_epochs, prec_init

    def predict_proba(self, L: Any, ignore_abstains: bool = False) -> np.ndarray:
        """Return P(class | votes), of shape (rows, classes).

        A source's silence is evidence too, unless `ignore_abstains` is true.
        """
        fitted, votes = self._fitted(), self._read(L)
        mu = self.mu[fitted.match_sources(votes.outcomes.source_names, self.n_weak)]
        silence = np.zeros_like(mu) if ignore_abstains else np.log1p(-mu)
        base = np.log(self._balance(self.class_balances)) + silence.sum(axis=0)
        return posterior(votes, np.log(mu) - silence, base)

    def to_state(self) -> State:
        return {
            "outcomes": (self.outcomes_ or self._declared).to_state(),
            "balance": self._balance(self.class_balances),
            "mu": self.mu if self.outcomes_ else None,
            "loss_history": np.array(self.loss_history, float),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        outcomes, declared = cls._saved(state["outcomes"])
        model = cls(**declared, class_balances=state["balance"])
        if state["mu"] is not None:
            shape = model.n_weak, model.cardinality
            model.mu = check_saved(state["mu"], shape, LOWEST / 2, HIGHEST)
            model.outcomes_, model.loss_history = outcomes, state["loss_history"].tolist()
        return model


def _confine(mu: Any) -> Any:
    return mu.clip(LOWEST, HIGHEST)
