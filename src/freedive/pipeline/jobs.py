"""`fit`, `label` and `suggest`: one fit of a `Workspace` each.

Each names every option, so that editors can show and check them, and passes them on as they came.
"""

import polars as pl

from freedive.errors import InputError
from freedive.models import Settings
from freedive.pipeline.inputs import AnyFrame, DataFrame, Files, Names, Rules, TrueLabels
from freedive.pipeline.output import check_format
from freedive.pipeline.run import Run, output_files
from freedive.pipeline.workspace import Workspace
from freedive.report import Suggestions
from freedive.storage import StrPath, refuse_overwrite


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
    encoder: StrPath | None = None,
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
        There may be none if there are gold labels.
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
        Columns with at most 50 values, for each of which the report gives scores.
    encoder : str, optional
        A Hugging Face name or a folder: a sentence encoder to read the texts with too.
    multilabel : bool
        Decide each class on its own, so that a document may have several or none.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the work on each chunk.
    cache : bool
        Keep extracted texts and their features between runs, in the user's cache folder or in
        `FREEDIVE_CACHE`.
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
        refuse_overwrite(output_files(output, bool(split)), space.files)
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
    encoder: StrPath | None = None,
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
    encoder: StrPath | None = None,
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
