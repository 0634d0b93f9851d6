"""The label model with Snorkel's interface."""

from typing import Any, Self

import numpy as np

from freedive.classes import check_classes
from freedive.errors import InputError
from freedive.models.base import BaseLabeler
from freedive.models.checks import (
    check_balance,
    check_gold,
    check_precision,
    check_rows,
    check_saved,
)
from freedive.models.moments.belief import FLOOR, estimated, stated
from freedive.models.moments.device import Device
from freedive.models.moments.pairs import Pairs
from freedive.models.moments.posterior import posterior, uphold
from freedive.models.moments.training import (
    STEP_SETTINGS,
    LabelModelConfig,
    TrainConfig,
    train,
    train_config,
    warmup_steps,
)
from freedive.storage import State
from freedive.votes import Outcomes, as_votes


class LabelModel(BaseLabeler):
    """Learn how reliable each source is from how the sources agree, and weigh their votes by it.

    This is the moment-matching estimator of Ratner et al. (2019), "Training Complex Models with
    Multi-Task Weak Supervision", for sources that are independent given the class.

    Parameters
    ----------
    cardinality : int
        The number of classes.
    verbose : bool
        Whether a fit with explicit steps logs its losses, at the INFO level.
    device : str or torch.device
        See `to`.

    Attributes
    ----------
    p : array of shape (classes,)
        The class balance.
    coverage : array of shape (sources,)
    config, train_config
        The settings of the model and of its last fit.

    Examples
    --------
    >>> L = [[0, 0, -1], [1, 1, 0], [-1, 1, 1], [-1, -1, -1]]
    >>> model = LabelModel(cardinality=2)
    >>> model.fit(L)
    >>> model.predict(L)
    array([ 0,  1,  1, -1])
    """

    def __init__(self, cardinality: int = 2, *, verbose: bool = True, device: Any = "cpu") -> None:
        self.cardinality = check_classes(cardinality)[0]
        self.config, self.train_config = LabelModelConfig(verbose), TrainConfig()
        self.to(device)

    def to(self, device: Any) -> Self:
        """Fit on a PyTorch device, such as "cuda", or on "cpu" with NumPy. Return the model."""
        self.config = self.config._replace(device=Device(device).name)
        return self

    def fit(
        self,
        L_train: Any,
        Y_dev: Any = None,
        class_balance: Any = None,
        progress_bar: bool = True,
        **kwargs: Any,
    ) -> None:
        """Estimate P(vote | class) for each source.

        With no step setting, the fit runs to convergence. Any of `n_epochs`, `lr`, `optimizer`,
        `lr_scheduler` and their configs asks for those steps on the same loss. Nothing is random.

        Parameters
        ----------
        L_train : votes in any form that `freedive.votes.as_votes` accepts
        Y_dev : labels, optional
            True labels of any rows. They only give the class balance, if that is not given.
        class_balance : shares or counts, optional
            By default the classes are equally common.
        progress_bar : bool
            Whether to show explicit steps on a terminal.
        prec_init : float or one per source, optional
            The precision that a source is believed to have beforehand. By default, that belief
            comes from a Dawid-Skene fit.
        l2 : float, default 0
            Adds the square of `l2` times the distance from that belief to the loss.
        mu_eps : float, optional
            Keeps each P(vote | class) this far from 0 and 1.
        n_epochs, lr : default 100 and 0.01
        optimizer : {"sgd", "adam", "adamax"}
        lr_scheduler : {"constant", "linear", "exponential", "step"}
        optimizer_config, lr_scheduler_config : dict
            Changes to `freedive.utils.optimizers.OptimizerConfig` and
            `freedive.utils.lr_schedulers.LRSchedulerConfig`.
        log_freq : int, default 10
            The number of epochs between logged losses.
        seed : int
            It has no effect.
        """
        votes = check_rows(as_votes(L_train, self.cardinality))
        outcomes = votes.outcomes
        config = train_config(kwargs, outcomes.cardinality)
        precision = check_precision(config.prec_init, outcomes)
        balance = _balance(class_balance, Y_dev, outcomes)
        pairs = Pairs(votes, Device(self.config.device))
        stepwise = not STEP_SETTINGS.isdisjoint(kwargs)
        if "prec_init" in kwargs:
            belief = stated(outcomes, precision, balance)
        else:
            belief = estimated(votes, balance, class_balance is not None or Y_dev is not None)
        mu = train(pairs, balance, belief, config, stepwise, self.config.verbose, progress_bar)
        floor = config.mu_eps or FLOOR * pairs.coverage[:, None]
        mu = _as_distributions(mu, floor, config.mu_eps or 0, outcomes)
        self._adopt(outcomes, mu, balance, pairs.coverage, precision, config.mu_eps or 0.0)
        self.train_config, self.warmup_steps, self.n = config, warmup_steps(config), len(votes)

    def predict_proba(self, L: Any) -> np.ndarray:
        """Return P(class | votes), of shape (rows, classes). Abstaining is no evidence.

        A vote that the fit never saw is trusted as `prec_init` says, or else at 0.7. Where all of
        a row's votes name one class, that class is the most probable, if only just.
        """
        fitted, votes = self._fitted(), self._read(L)
        sources, known = fitted.match(votes.outcomes)
        seen = np.r_[self._shares > 0, False][known]
        likelihood = stated(votes.outcomes, self._precision[sources], self.p) / self.p
        likelihood[seen] = self._mu[known[seen]]
        evidence = np.log(np.maximum(likelihood, 1e-300))
        proba = posterior(votes, evidence, np.log(self.p))
        return uphold(votes, proba, evidence, np.log(self.p)) if self._upholds else proba

    def get_conditional_probs(self) -> np.ndarray:
        """Return P(source i says j - 1 | class y) at [i, j, y]; j = 0 is for abstaining.

        A "not X" vote is shared among the other classes.
        """
        outcomes, size = self._fitted(), self._fitted().cardinality
        table = np.zeros((outcomes.n_sources, size + 1, size))
        which, label = outcomes.classes.nonzero()
        share = np.where(outcomes.negated, 1 / (size - 1), 1)[which, None]
        np.add.at(table, (outcomes.source[which], label + 1), share * self._mu[which])
        np.maximum(table, self._margin, out=table)
        table[:, 0] = np.maximum(1 - table[:, 1:].sum(axis=1), 0)
        return table

    def get_weights(self) -> np.ndarray:
        """Estimate the share of each source's votes that are right; NaN if it never voted."""
        outcomes = self._fitted()
        right = outcomes.per_source((outcomes.allowed * self._mu) @ self.p)
        cast = outcomes.per_source(self._mu @ self.p)
        return np.divide(right, cast, out=np.full(len(cast), np.nan), where=self.coverage > 0)

    @property
    def mu(self) -> np.ndarray:
        """`get_conditional_probs` without abstaining, of shape (sources * classes, classes)."""
        return self.get_conditional_probs()[:, 1:].reshape(-1, len(self.p))

    def to_state(self) -> State:
        return {
            "outcomes": self._fitted().to_state(),
            "mu": self._mu,
            "balance": self.p,
            "coverage": self._shares,
            "precision": self._precision,
            "margin": self._margin,
            "upholds": self._upholds,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        outcomes = Outcomes.from_state(state["outcomes"])
        model = cls(outcomes.cardinality)
        model._adopt(
            outcomes,
            check_saved(state["mu"], (len(outcomes), outcomes.cardinality), 0, 1),
            check_saved(state["balance"], (outcomes.cardinality,), 1e-300, 1),
            check_saved(state["coverage"], (len(outcomes),), 0, 1.001),
            check_saved(state["precision"], (outcomes.n_sources,), 0, 1),
            float(check_saved(np.array(state["margin"], float), (), 0, 0.5)),
        )
        model._upholds = bool(state.get("upholds"))  # a file without it keeps its predictions
        return model

    def _adopt(
        self,
        outcomes: Outcomes,
        mu: np.ndarray,
        balance: np.ndarray,
        shares: np.ndarray,
        precision: np.ndarray,
        margin: float,
    ) -> None:
        self.outcomes_, self.p, self.m = outcomes, balance, outcomes.n_sources
        self._mu, self._shares, self._precision, self._margin = mu, shares, precision, margin
        self.coverage, self._upholds = outcomes.per_source(shares), True


def _balance(class_balance: Any, gold: Any, outcomes: Outcomes) -> np.ndarray:
    size = outcomes.cardinality
    if class_balance is not None:
        return check_balance(class_balance, size, outcomes.class_names)
    if gold is None:
        return np.full(size, 1 / size)
    counts = np.bincount(check_gold(gold, outcomes, name="Y_dev") + 1, minlength=size + 1)[1:]
    if not counts.all():
        raise InputError(
            f"Y_dev has no row of class {counts.argmin()}, so it cannot give the balance of "
            f"{size} classes. Add some, or give class_balance."
        )
    return counts / counts.sum()


def _as_distributions(mu: np.ndarray, floor: Any, margin: float, outcomes: Outcomes) -> np.ndarray:
    """Keep mu above `floor`, and shrink it where a source's votes pass a probability of one."""
    floor = np.broadcast_to(floor, (len(mu), 1))
    unseen = outcomes.cardinality - outcomes.per_source(np.ones((len(mu), 1)))
    room = 1 - outcomes.per_source(floor) - margin * np.maximum(unseen, 0)
    excess = np.maximum(mu - floor, 0)
    excess *= (room / np.maximum(outcomes.per_source(excess), room))[outcomes.source]
    return np.minimum(excess + floor, 1, out=excess)
