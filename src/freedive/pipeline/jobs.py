"""`fit`, `label` and `suggest`: one fit of a `Workspace` each.

Each names every option, so that editors can show and check them, and passes them on as they came.
"""

import polars as pl

from freedive.errors import InputError
from freedive.models import Settings
from freedive.pipeline.inputs import (
    AnyEncoder,
    AnyFrame,
    DataFrame,
    Files,
    Names,
    Rules,
    TrueLabels,
)
from freedive.pipeline.output import check_format
from freedive.pipeline.run import Run, output_files
from freedive.pipeline.workspace import Workspace
from freedive.report import Suggestions
from freedive.storage import StrPath, refuse_overwrite
from freedive.teacher import Teaches


def fit(
    corpus: Files | DataFrame,
    rules: Rules = None,
    *,
    text: str | None = None,
    id: Names = None,
    columns: Names = None,
    encoding: str | None = None,
    sheet: Names = None,
    split: str | None = None,
    keep: Names = None,
    gold: TrueLabels = None,
    truth: TrueLabels = None,
    by: Names = None,
    weight: str | None = None,
    precision: float | None = None,
    encoder: AnyEncoder = None,
    teacher: Teaches | None = None,
    teacher_url: str | None = None,
    budget: int = 300,
    multilabel: bool = False,
    scheduler: str | None = None,
    cache: bool = True,
    random_state: int = 0,
    settings: Settings | None = None,
    output: StrPath | None = None,
) -> Run:
    """Learn from documents and rules, and return the labels, the classifier and the report.

    Parameters
    ----------
    corpus : path, list of paths, driver, or a pandas, Polars, Dask or Spark frame
    rules : path of a TOML or Python file, rule, labeling function, `RuleSet`, or a list of these
        There may be none if there are descriptions or gold labels.
    text, id : str, optional
        The columns that hold the text and the id, where they are not evident.
        An id may be several columns.
    columns : sequence of str, optional
        The names of the columns of a file with no header.
    encoding : str, optional
        The files' encoding, where it is detected wrongly.
    sheet : str or sequence of str, optional
        The sheets of a workbook to read, where they are not evident.
    split : {"paragraphs", "sentences", "pages"}, optional
        Label these passages of the documents.
    keep : "all", str or sequence of str, optional
        Columns of the corpus to copy to the labels.
    gold, truth : column name, path or frame, optional
        True labels for some documents. Gold labels are used in the fit, and truth only to score.
        A file or frame is joined on the id.
    by : str or sequence of str, optional
        Columns, for each of whose values there are class shares and, up to 50 values, scores.
    weight : str, optional
        A numeric column. Class shares are then of its total, and not of the documents.
    precision : float, optional
        Adds the column `sure`. With 90% confidence, at least this share of the sure labels are
        right. It needs gold labels that were drawn at random.
    encoder : str, path, or an object with `encode`, optional
        A sentence encoder to read the texts with too: a Hugging Face name or a folder.
    teacher : str, `ChatTeacher` or function, optional
        A language model to ask about the documents that matter most. A function takes a list of
        texts, and returns a class's name for each, or None where it cannot tell.
    teacher_url : str, optional
        Its OpenAI-compatible endpoint. By default `OPENAI_BASE_URL`, or else OpenAI's.
    budget : int
        The most documents that the teacher is asked about.
    multilabel : bool
        Decide each class on its own, so that a document may have several or none.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the work on each chunk.
    cache : bool
        Keep extracted texts, their features and a teacher's answers between runs, in the user's
        cache folder or in `FREEDIVE_CACHE`.
    random_state : int
        Seeds the sample of a large corpus.
    settings : freedive.models.Settings, optional
        The label model's constants, for experiments.
    output : path, optional
        Where the run will be saved, so that overwriting an input is refused before the work.

    Returns
    -------
    Run
        It has the `labels`, the `model` and the `report`.

    Examples
    --------
    >>> from freedive import KeywordRule
    >>> import polars as pl
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> rules = [KeywordRule("win", "spam", ["win"]), KeywordRule("see", "ham", ["see"])]
    >>> fit(pl.DataFrame({"text": texts}), rules, cache=False).labels["label"].to_list()
    ['spam', 'spam', 'spam', 'ham', 'ham', 'ham']
    """
    space = Workspace(**_without(locals(), "output"))
    if output is not None:
        refuse_overwrite(output_files(output, bool(split), teacher is not None), space.files)
    return space.fit()


def label(
    corpus: Files | AnyFrame,
    rules: Rules = None,
    output: StrPath | None = None,
    *,
    format: str = "csv",
    text: str | None = None,
    id: Names = None,
    columns: Names = None,
    encoding: str | None = None,
    sheet: Names = None,
    split: str | None = None,
    keep: Names = None,
    gold: TrueLabels = None,
    truth: TrueLabels = None,
    by: Names = None,
    weight: str | None = None,
    precision: float | None = None,
    encoder: AnyEncoder = None,
    teacher: Teaches | None = None,
    teacher_url: str | None = None,
    budget: int = 300,
    multilabel: bool = False,
    scheduler: str | None = None,
    cache: bool = True,
    random_state: int = 0,
    settings: Settings | None = None,
) -> AnyFrame | pl.DataFrame:
    """Label every document. The other options are those of `fit`.

    Parameters
    ----------
    corpus, rules : as for `fit`
    output : path, optional
        A folder to write the labels, the model and the report to.
    format : {"csv", "parquet"}
        Of the labels in that folder.

    Returns
    -------
    frame
        A row per document, in the corpus's own kind of frame; in Polars for files.

    Examples
    --------
    >>> import polars as pl
    >>> from freedive import KeywordRule
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> rules = [KeywordRule("win", "spam", ["win"]), KeywordRule("see", "ham", ["see"])]
    >>> label(pl.DataFrame({"text": texts}), rules, cache=False)["label", "source"].row(2)
    ('spam', 'text')
    """
    options = _without(locals(), "format")
    check_format(format)
    run = fit(**options)
    if output is not None:
        run.save(output, format)
    return run.labels


def suggest(
    corpus: Files | DataFrame,
    rules: Rules = None,
    *,
    top: int = 10,
    text: str | None = None,
    id: Names = None,
    columns: Names = None,
    encoding: str | None = None,
    sheet: Names = None,
    split: str | None = None,
    keep: Names = None,
    gold: TrueLabels = None,
    truth: TrueLabels = None,
    by: Names = None,
    weight: str | None = None,
    precision: float | None = None,
    encoder: AnyEncoder = None,
    teacher: Teaches | None = None,
    teacher_url: str | None = None,
    budget: int = 300,
    multilabel: bool = False,
    scheduler: str | None = None,
    cache: bool = True,
    random_state: int = 0,
    settings: Settings | None = None,
) -> Suggestions:
    """Propose keyword rules for the documents that need them most, and name keywords to drop.

    Parameters
    ----------
    corpus, rules : as for `fit`, whose options it takes too
        With no rules, or rules for one class only, keywords are found from `gold` labels.
    top : int
        The most rules to propose.

    Returns
    -------
    Suggestions
        They print as TOML.

    Examples
    --------
    >>> import polars as pl
    >>> texts = ["win a prize", "prize draw", "your prize", "see you", "see mum", "see above"]
    >>> frame = pl.DataFrame({"text": texts, "known": ["spam"] * 3 + ["ham"] * 3})
    >>> sorted((rule.label, rule.keywords) for rule in suggest(frame, gold="known").rules)
    [('ham', ('see',)), ('spam', ('prize',))]
    """
    options = _without(locals(), "top")
    if top < 1:
        raise InputError(f"top is {top}, and must be at least 1.")
    return Suggestions.of(Workspace(**options).fit().fitted, top)


def _without(arguments: dict, name: str) -> dict:
    return {key: value for key, value in arguments.items() if key != name}
