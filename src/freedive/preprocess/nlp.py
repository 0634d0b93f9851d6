"""Parsing a text field with spaCy."""

from freedive.errors import require
from freedive.preprocess.core import BasePreprocessor, Preprocessor
from freedive.types import FieldMap, HashingFunction

EN_CORE_WEB_SM = "en_core_web_sm"


class SpacyPreprocessor(Preprocessor):
    """Add a spaCy `Doc` to each record. Appliers parse the texts in batches.

    Functions share the `Doc`: one that edits it should edit `doc.copy()`.

    Parameters
    ----------
    text_field, doc_field : str
        The field to parse, and the field to set.
    language : str
        What `spacy.load` takes: an installed pipeline, a path, or "blank:en" for a tokenizer.
    disable : list of str, optional
        Components of the pipeline to switch off.
    gpu : bool
        Whether to use a GPU if there is one.
    pre, memoize, memoize_key
        See `BaseMapper`.
    """

    def __init__(
        self,
        text_field: str,
        doc_field: str,
        language: str = EN_CORE_WEB_SM,
        disable: list[str] | None = None,
        pre: list[BasePreprocessor] | None = None,
        memoize: bool = False,
        memoize_key: HashingFunction | None = None,
        gpu: bool = False,
    ) -> None:
        fields = {"text": text_field}, {"doc": doc_field}
        super().__init__(type(self).__name__, *fields, pre, memoize, memoize_key)
        spacy = require("spacy", "spacy")
        self.gpu = gpu
        if gpu:
            spacy.prefer_gpu()
        self._nlp = spacy.load(language, disable=disable or [])

    def run(self, text: str) -> FieldMap:  # type: ignore[override]
        """Parse one text, and return it under "doc"."""
        return {"doc": self._nlp(text)}

    def _generate_many(self, records: list, keep_going: bool) -> list:
        if type(self).run is not SpacyPreprocessor.run:
            return super()._generate_many(records, keep_going)
        try:
            docs = list(self._nlp.pipe([self._read(record)["text"] for record in records]))
        except Exception:  # a batch cannot say which record is at fault
            return super()._generate_many(records, keep_going)
        return [self._store(x, {"doc": doc}) for x, doc in zip(records, docs, strict=True)]
