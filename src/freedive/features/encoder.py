"""Sentence embeddings: on ONNX Runtime, on sentence-transformers, or by any object's `encode`."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from freedive.errors import InputError, require
from freedive.features.encoder_files import DEFAULT_ENCODER, EncoderFiles, find_encoder
from freedive.features.onnx import OnnxModel
from freedive.features.terms import as_texts
from freedive.progress import step
from freedive.storage import StrPath

BLOCK_TEXTS = 2048  # given to the model at a time
PROBE = "Where is my parcel? It was due on 3 May."


@runtime_checkable
class Encodes(Protocol):
    """Anything that turns a list of texts into a matrix, as a `SentenceTransformer` does."""

    def encode(self, texts: list[str], /) -> Any: ...


def embed(texts: Any, model: StrPath | Encodes = DEFAULT_ENCODER) -> np.ndarray:
    """Embed texts with a sentence encoder, on a GPU or else on every core.

    A text's embedding does not depend on the other texts. The model's own settings say how its
    tokens are pooled and where a long text is cut; without any, it is the mean of 256 tokens.

    Parameters
    ----------
    texts : list, or pandas or Polars column
        A missing text counts as empty.
    model : str, path, or an object with `encode`
        A Hugging Face name, perhaps with `@revision`, or a folder. One with an ONNX file needs the
        `encoder` extra, and any other the `sentence-transformers` extra.

    Returns
    -------
    ndarray of shape (texts, width)
        Rows of length 1, as float32.

    Examples
    --------
    >>> embed(["a cheap watch", "a good song"], "Xenova/all-MiniLM-L6-v2").shape
    (2, 384)
    """
    return _embed(texts, model if is_object(model) else _load(find_encoder(model)))  # type: ignore[arg-type]


def is_object(model: object) -> bool:
    """Tell an encoder from its name, which has an `encode` too."""
    return isinstance(model, Encodes) and not isinstance(model, str)


@dataclass(frozen=True, eq=False)
class Encoder:
    """One encoder, pinned so that every machine and every later run gets the same vectors.

    Attributes
    ----------
    model : str, or an object with `encode`
    fingerprint : str
        A digest of its files. For an object, some numbers of one text's vector.
    revision : str or None
        Its commit on Hugging Face.
    """

    model: Any
    fingerprint: str
    revision: str | None = None

    @classmethod
    def of(cls, model: StrPath | Encodes) -> Self:
        if is_object(model):
            return cls(model, " ".join(f"{x:.4f}" for x in embed([PROBE], model)[0, :32]))
        files = find_encoder(model)  # type: ignore[arg-type]
        if Path(str(model)).expanduser().is_dir():
            return cls(str(files.folder.resolve()), files.fingerprint)
        return cls(model, files.fingerprint, files.folder.name)

    @property
    def name(self) -> str:
        """What a saved model calls it."""
        return f"<{type(self.model).__name__} object>" if is_object(self.model) else self.model

    def moved_to(self, model: StrPath | Encodes) -> Self:
        """Return the same encoder, which is now to be found elsewhere."""
        there = self.of(model)
        return replace(self, model=there.model, revision=there.revision)

    def is_intact(self) -> bool:
        """Say whether this machine has the very encoder."""
        if not is_object(self.model):
            return self._files() is not None
        # A GPU rounds otherwise than a CPU.
        saved, found = (
            [float(x) for x in e.fingerprint.split() if "." in x]
            for e in (self, self.of(self.model))
        )
        return len(saved) == len(found) and np.allclose(saved, found, atol=0.005)

    def embed(self, texts: Any) -> np.ndarray:
        if is_object(self.model):
            return _embed(texts, self.model)
        if (files := self._files()) is None:
            raise InputError(f"This machine's encoder {self.name} is not the one that was fitted.")
        return _embed(texts, _load(files))

    def _files(self) -> EncoderFiles | None:
        pinned = f"{self.model.partition('@')[0]}@{self.revision}" if self.revision else self.model
        files = find_encoder(pinned)
        return next(
            (f for f in (files, files.in_format1()) if f.fingerprint == self.fingerprint), None
        )


def _embed(texts: Any, model: Encodes) -> np.ndarray:
    """Embed each distinct text once, the shortest first, so that a block's lengths are alike."""
    column = as_texts(texts)
    distinct = sorted(column.unique(maintain_order=True), key=len) or [""]
    blocks = []
    with step("Embedding", len(distinct)) as advance:
        for start in range(0, len(distinct), BLOCK_TEXTS):
            block = distinct[start : start + BLOCK_TEXTS]
            found = model.encode(block)
            found = np.array(found.cpu() if hasattr(found, "cpu") else found, np.float32)
            if found.ndim != 2 or len(found) != len(block) or not np.isfinite(found).all():
                raise InputError("The encoder must give a row of finite numbers for each text.")
            blocks.append(found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-12))
            advance(len(block))
    places = {text: place for place, text in enumerate(distinct)}
    return np.vstack(blocks)[[places[text] for text in column]]


@functools.lru_cache(maxsize=2)
def _load(files: EncoderFiles) -> Encodes:
    if files.graph is not None:
        return OnnxModel(files)
    library = require("sentence_transformers", "sentence-transformers")
    try:
        return library.SentenceTransformer(str(files.folder), local_files_only=True)
    except Exception as error:  # it has no narrower base class
        raise InputError(f"{files.folder} does not load as a sentence encoder: {error}") from error
