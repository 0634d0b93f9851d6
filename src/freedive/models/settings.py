"""Every constant of `ConsensusModel`'s fit."""

from dataclasses import dataclass, fields

from freedive.errors import InputError
from freedive.models.checks import check_number

SHARES = "precision", "lone_vote", "rule_trust", "worker_trust", "one_sided", "significance"


@dataclass(frozen=True)
class Settings:
    """How strong each kind of evidence is. The defaults need no tuning; these are for experiments.

    The manual's page "How labels are made" has the formulas in which they stand.

    Attributes
    ----------
    precision : float
        How often a vote is believed to be right, before the data are seen.
    prior_votes : float
        How many votes that belief is worth.
    lone_vote : float
        The weight of a row with one vote, which only confirms itself, in judging the sources.
    rule_trust, worker_trust : float
        The share of a vote's weight that is learned if the sources are plainly not independent.
        The rest follows `precision`.
    one_sided : float
        A source is a rule, whose silence is evidence, if this share of its votes say one thing.
        It is a catch-all rule if it fills that share of the gap that the others leave.
    copy_disagreement : float
        Sources are near-copies if they disagree less than this share of what chance would give.
    significance : float
        The chance that a test wrongly rejects independent sources, or a random draw of gold.
    rounds : int
        Of self-training.
    smoothing : float
        The TF-IDF mass that naive Bayes adds to every term of every class.
    focus : float
        A term's weight grows with this power of how much it tells about the class.
    term_weight : float
        The most that naive Bayes's scores are multiplied by, however well they predict the votes.
        They could otherwise learn the rules' keywords, and nothing more.
    sharpening : float
        The text's evidence is multiplied by this to count and to label the rows. It is divided by
        this where a mistake would spread: to teach itself, and to take rows from a default class.
    evenness : float
        Classes whose estimated sizes differ by about this share or less are taken to be equal.
    growth : float
        The factor on the estimate of the rows that the rules leave to a default class by mistake.
        That estimate is low, since a rule's hits resemble one another more than its misses.
    reach : float
        The most rows that the text takes from a default class, for each row that a rule found.
    description_weight : float
        The share of its best factor that a description's likeness keeps beside the learners.
    gold_weight : float
        How many surely labelled rows a gold row, or a class's name, is worth to the text model.
    vote_doubt, term_doubt : float
        How far off the weight of a vote, and of a term or feature, may be before gold corrects
        it: the standard deviation of the correction's prior.
    gold_rows : float
        With this many gold rows, the correction's prior has half of that variance.

    Examples
    --------
    >>> from freedive.models import ConsensusModel
    >>> ConsensusModel(settings=Settings(rounds=3)).settings.rounds
    3
    """

    precision: float = 0.85
    prior_votes: float = 3.0
    lone_vote: float = 0.3
    rule_trust: float = 0.15
    worker_trust: float = 0.6
    one_sided: float = 0.99
    copy_disagreement: float = 0.5
    significance: float = 0.001
    rounds: int = 6
    smoothing: float = 1.8
    focus: float = 0.2
    term_weight: float = 1.5
    sharpening: float = 1.4
    evenness: float = 0.2
    growth: float = 4.6
    reach: float = 12.0
    description_weight: float = 0.5
    gold_weight: float = 4.0
    vote_doubt: float = 0.7
    term_doubt: float = 2.8
    gold_rows: float = 60.0

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            value, below = getattr(self, name), 1 if name in SHARES else float("inf")
            check_number(name, value, below=below, whole=name == "rounds")
            if not value:
                raise InputError(f"{name} must be more than 0. To switch it off, make it tiny.")

    @property
    def odds(self) -> float:
        """`precision` as odds."""
        return self.precision / (1 - self.precision)


# For a default class that holds most of the rows: the "no" of a yes-or-no question, or the class of
# a catch-all rule. A few rows in a hundred taken from it wrongly would swamp the other classes.
CAUTIOUS = Settings(growth=3.3, smoothing=4, term_weight=0.8)
