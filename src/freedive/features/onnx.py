"""Run a sentence encoder on ONNX Runtime."""

import json
import mmap
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from freedive.errors import InputError, listing, require
from freedive.features.encoder_files import EncoderFiles

BATCH_TOKENS = 512  # enough to keep the matrix products busy, and few enough to stay in cache
GPU, GPU_BATCH_TOKENS = "CUDAExecutionProvider", 32_768
CHARACTERS_PER_TOKEN = 64  # far above any real text's mean: what lies past it is not tokenised

# Each turns (texts, tokens, width) into (texts, width).
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "mean": lambda states: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=1) / states.shape[1] ** 0.5,
    "weightedmean": lambda states: np.average(states, 1, np.arange(1, states.shape[1] + 1)),
    "lasttoken": lambda states: states[:, -1],
}


class OnnxModel:
    """A loaded model. On the CPU, each run takes one core, since whole batches share out best."""

    def __init__(self, files: EncoderFiles) -> None:
        runtime = require("onnxruntime", "encoder")
        tokenizers = require("tokenizers", "encoder")
        if files.graph is None or not POOLINGS.keys() >= set(files.pooling):
            raise InputError(
                f"The encoder pools by {listing(files.pooling)}. freedive has {listing(POOLINGS)}."
            )
        self.pooling, self.max_tokens, self.lower_case = (
            files.pooling,
            files.max_tokens,
            files.lower_case,
        )
        devices = [GPU] * (GPU in runtime.get_available_providers()) + ["CPUExecutionProvider"]
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # errors arrive as exceptions
        truncation = {"max_length": self.max_tokens, "strategy": "LongestFirst", "stride": 0}
        try:
            settings = json.loads((files.folder / "tokenizer.json").read_bytes())
            settings.update(padding=None, truncation={**truncation, "direction": "Right"})
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
            # tokenizers 1 has this extra step, and other libraries still pin it below 1.
            self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            self.session = runtime.InferenceSession(files.graph, options, devices)
            self.inputs = [entry.name for entry in self.session.get_inputs()]
            outputs = [entry.name for entry in self.session.get_outputs()]
            self.output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.run(np.zeros((1, 1), np.int64))
        except Exception as error:  # neither library has a narrower base class
            raise InputError(
                f"{files.graph} and its tokenizer do not load as a sentence encoder: {error}"
            ) from error
        usual = GPU_BATCH_TOKENS if GPU in self.session.get_providers() else BATCH_TOKENS
        # Dynamic quantisation takes one scale from the whole batch, so each text must go alone.
        with (
            files.graph.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as graph,
        ):
            self.batch_tokens = 1 if graph.find(b"DynamicQuantize") >= 0 else usual

    def encode(self, texts: list[str]) -> np.ndarray:
        """Return the texts' vectors, of shape (texts, width)."""
        cut = (text[: self.max_tokens * CHARACTERS_PER_TOKEN] for text in texts)
        batches = list(self.batches([text.lower() if self.lower_case else text for text in cut]))
        with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
            vectors = np.vstack(list(threads.map(self.run, [tokens for _, tokens in batches])))
        return vectors[np.argsort([at for positions, _ in batches for at in positions])]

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
        """Turn tokens of shape (texts, length) into vectors of shape (texts, width)."""
        known = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
            "position_ids": np.indices(tokens.shape, np.int64)[1],
        }
        feed = {name: values for name, values in known.items() if name in self.inputs}
        states = self.session.run([self.output], feed)[0].astype(np.float32, copy=False)
        return (
            np.hstack([POOLINGS[mode](states) for mode in self.pooling])
            if states.ndim == 3
            else states
        )
