"""Sentence embeddings, on ONNX Runtime."""

import functools
import json
import mmap
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from freedive.errors import InputError, listing, require
from freedive.features.encoder_files import EXAMPLE, EncoderFiles, find_encoder
from freedive.features.terms import as_texts
from freedive.progress import step
from freedive.storage import StrPath

BLOCK_TEXTS = 8192  # tokenised at a time
BATCH_TOKENS = 512  # enough to keep the matrix products busy, and few enough to stay in cache
CHARACTERS_PER_TOKEN = 64  # far above any real text's mean: what lies past it is not tokenised

# Each turns (texts, tokens, width) into (texts, width), up to a factor.
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda states: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states: states.mean(axis=1),
    "max": lambda states: states.max(axis=1),
    "cls": lambda states: states[:, 0],
    "lasttoken": lambda states: states[:, -1],
}


def embed(texts: Any, model: StrPath = EXAMPLE) -> np.ndarray:
    """Embed texts with a sentence encoder, on every core. Needs the `encoder` extra.

    A text's embedding does not depend on the other texts. The model's own settings say how its
    tokens are pooled and where a long text is cut; without any, it is the mean of 256 tokens.

    Parameters
    ----------
    texts
        A list, or a pandas or Polars column. A missing text counts as empty.
    model
        A Hugging Face name or a local folder, with `tokenizer.json` and `onnx/model.onnx` or
        `model.onnx`.

    Returns
    -------
    ndarray of shape (texts, width)
        Rows of length 1, as float32.

    Examples
    --------
    >>> embed(["a cheap watch", "a good song"], "Xenova/all-MiniLM-L6-v2").shape
    (2, 384)
    """
    column = as_texts(texts)
    encoder = _load(find_encoder(model))
    column = column.str.slice(0, encoder.max_tokens * CHARACTERS_PER_TOKEN)
    distinct = column.unique(maintain_order=True)
    first_rows = column.is_first_distinct().arg_true().to_numpy()
    by_length = distinct.str.len_bytes().arg_sort().to_numpy()

    vectors = np.zeros((len(column), encoder.width), np.float32)
    with (
        step("Embedding", len(distinct)) as advance,
        ThreadPoolExecutor(pl.thread_pool_size()) as threads,
    ):
        for start in range(0, len(distinct), BLOCK_TEXTS):
            block = by_length[start : start + BLOCK_TEXTS]
            batches = list(encoder.batches(distinct.gather(block).to_list()))
            results = threads.map(encoder.run, [tokens for _, tokens in batches])
            for (positions, _), result in zip(batches, results, strict=True):
                vectors[first_rows[block[positions]]] = result
                advance(len(positions))
    if len(distinct) < len(column):
        repeats = (~column.is_first_distinct()).arg_true()
        originals = column.gather(repeats).replace_strict(distinct, pl.Series(first_rows))
        vectors[repeats.to_numpy()] = vectors[originals.to_numpy()]
    return vectors


class Encoder:
    """A loaded model. Each run takes one core, since whole batches share out best."""

    def __init__(self, files: EncoderFiles) -> None:
        runtime = require("onnxruntime", "encoder")
        tokenizers = require("tokenizers", "encoder")
        if files.pooling not in POOLINGS:
            raise InputError(
                f"The encoder pools by {files.pooling!r}. freedive has {listing(POOLINGS)}."
            )
        self.pool = POOLINGS[files.pooling]
        self.max_tokens = files.max_tokens
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # errors arrive as exceptions
        truncation = {"max_length": self.max_tokens, "strategy": "LongestFirst", "stride": 0}
        try:
            settings = json.loads(files.tokenizer.read_bytes())
            settings.update(padding=None, truncation={**truncation, "direction": "Right"})
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
            # tokenizers 1 has this extra step, and other libraries still pin it below 1.
            self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            self.session = runtime.InferenceSession(files.graph, options, ["CPUExecutionProvider"])
            self.inputs = [entry.name for entry in self.session.get_inputs()]
            outputs = [entry.name for entry in self.session.get_outputs()]
            self.output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.width = self.run(np.zeros((1, 1), np.int64)).shape[1]
        except Exception as error:  # neither library has a narrower base class
            raise InputError(
                f"{files.graph} and its tokenizer do not load as a sentence encoder: {error}"
            ) from error
        # Dynamic quantisation takes one scale from the whole batch, so each text must go alone.
        with (
            files.graph.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as graph,
        ):
            self.batch_tokens = 1 if graph.find(b"DynamicQuantize") >= 0 else BATCH_TOKENS

    def batches(self, texts: list[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Yield positions in `texts`, with their tokens. Equal lengths need no padding."""
        tokens = [encoding.ids or [0] for encoding in self.tokenizer.encode_batch(texts)]
        by_length = defaultdict(list)
        for position, ids in enumerate(tokens):
            by_length[len(ids)].append(position)
        for length, positions in by_length.items():
            size = max(1, self.batch_tokens // length)
            for start in range(0, len(positions), size):
                batch = positions[start : start + size]
                yield batch, np.array([tokens[position] for position in batch], np.int64)

    def run(self, tokens: np.ndarray) -> np.ndarray:
        """Turn tokens of shape (texts, length) into unit vectors of shape (texts, width)."""
        known = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
            "position_ids": np.indices(tokens.shape, np.int64)[1],
        }
        feed = {name: values for name, values in known.items() if name in self.inputs}
        states = self.session.run([self.output], feed)[0].astype(np.float32, copy=False)
        vectors = self.pool(states) if states.ndim == 3 else states
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


_load = functools.lru_cache(maxsize=2)(Encoder)
