"""Find a sentence encoder's files, and read how it pools and truncates."""

import functools
import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from freedive.errors import InputError, require
from freedive.storage import StrPath

EXAMPLE = "Xenova/all-MiniLM-L6-v2"
GRAPHS = ("onnx/model.onnx", "model.onnx")
POOLING = "1_Pooling/config.json"
SENTENCE = "sentence_bert_config.json"
SETTINGS = ("tokenizer.json", "tokenizer_config.json", "config.json", POOLING, SENTENCE)
DEFAULT_TOKENS = 256


@dataclass(frozen=True)
class EncoderFiles:
    """Everything that an encoder's output depends on."""

    graph: Path
    tokenizer: Path
    pooling: str
    max_tokens: int
    stamps: tuple[tuple[Path, int, int], ...]  # sizes and times, so a changed file is read again


def encoder_fingerprint(model: StrPath) -> str:
    """Return a digest that changes whenever `embed` would give other vectors for `model`.

    It covers the content of the model's files, so a copy in another folder has the same digest.

    Parameters
    ----------
    model : as for `embed`

    Returns
    -------
    str

    Examples
    --------
    >>> len(encoder_fingerprint("Xenova/all-MiniLM-L6-v2"))
    64
    """
    return _digest(find_encoder(model))


def find_encoder(model: StrPath) -> EncoderFiles:
    """Resolve a local folder or a Hugging Face name. A model in the cache needs no network."""
    folder = described_in = Path(model).expanduser()
    if not folder.is_dir():
        if not isinstance(model, str) or not _is_hub_name(model):
            raise InputError(f"The encoder {str(model)!r} is not a folder or a Hugging Face name.")
        patterns = (*SETTINGS, *(f"{graph}*" for graph in GRAPHS))
        folder = described_in = _download(model, patterns, ("tokenizer.json", "**/model.onnx"))
        # An ONNX export often leaves out the pooling settings, but names the model it came from.
        origin = _read(folder / "config.json").get("_name_or_path", "")
        if not (folder / POOLING).exists() and _is_hub_name(origin):
            with suppress(InputError):
                described_in = _download(origin, (POOLING, SENTENCE), (POOLING,))

    graph = next((folder / name for name in GRAPHS if (folder / name).is_file()), None)
    if graph is None:
        raise InputError(
            f"The encoder {str(model)!r} has no ONNX file ({' or '.join(GRAPHS)}). "
            f"Name one that has, such as {EXAMPLE}."
        )
    tokenizer = folder / "tokenizer.json"
    if not tokenizer.is_file():
        raise InputError(f"The encoder {str(model)!r} has no tokenizer.json.")
    files = [tokenizer, *sorted(graph.parent.glob(f"{graph.name}*"))]  # weights may lie beside it
    stamps = tuple((file, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
    return EncoderFiles(
        graph, tokenizer, _pooling(described_in), _max_tokens(folder, described_in), stamps
    )


def _is_hub_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) is not None


def _download(name: str, patterns: tuple[str, ...], needed: tuple[str, ...]) -> Path:
    """Return a model's folder in the cache, and fill it unless it has what is `needed`."""
    hub = require("huggingface_hub", "encoder")
    fetch = functools.partial(hub.snapshot_download, name, allow_patterns=list(patterns))
    with suppress(OSError, ValueError):
        folder = Path(fetch(local_files_only=True))
        if all(any(folder.glob(pattern)) for pattern in needed):
            return folder
    try:
        return Path(fetch())
    except (OSError, ValueError) as error:
        raise InputError(
            f"The encoder {name!r} is not a folder, and could not be fetched from Hugging Face "
            f"({type(error).__name__}). Check the connection and the name, such as {EXAMPLE}."
        ) from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def _pooling(folder: Path) -> str:
    """Read the pooling, which sentence-transformers saves as a name or as one flag for each."""
    settings = _read(folder / POOLING)
    flags = [key for key, on in settings.items() if key.startswith("pooling_mode_") and on]
    mode = settings.get("pooling_mode") or (flags[0].split("_")[2] if flags else "mean")
    return mode if isinstance(mode, str) else mode[0]


def _max_tokens(folder: Path, described_in: Path) -> int:
    stated = _read(described_in / SENTENCE).get("max_seq_length")
    if stated is None and not (described_in / POOLING).exists():
        stated = DEFAULT_TOKENS
    limits = (
        stated,
        _read(folder / "tokenizer_config.json").get("model_max_length"),
        _read(folder / "config.json").get("max_position_embeddings"),
    )
    return int(min((limit for limit in limits if limit), default=DEFAULT_TOKENS))


@functools.cache
def _digest(files: EncoderFiles) -> str:
    digest = hashlib.sha256(f"{files.pooling} {files.max_tokens}".encode())
    for path, _, _ in files.stamps:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
