"""Find a sentence encoder's files, and read how it pools and truncates."""

import functools
import hashlib
import json
import mmap
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from freedive.errors import InputError
from freedive.features.hub import NoSuchModel, absence_note, download, is_hub_name
from freedive.storage import StrPath

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
GRAPHS = "onnx/model.onnx", "model.onnx"
POOLING, SENTENCE, MODULES = "1_Pooling/config.json", "sentence_bert_config.json", "modules.json"
SETTINGS = ["tokenizer.json", "tokenizer_config.json", "config.json", POOLING, SENTENCE, MODULES]
# What sentence-transformers reads, without the copies of the weights for other runtimes.
WEIGHTS = ["*.json", "*.txt", "*.model", "*model.safetensors", "model-*.safetensors"]
OWN_MODULES = {"Transformer", "Pooling", "Normalize"}  # those that need no PyTorch
# The flags of the pooling modes, in the order in which sentence-transformers joins their vectors.
MODES = {"cls": "cls_token", "max": "max_tokens", "mean": "mean_tokens"}
MODES |= {"mean_sqrt_len_tokens": "mean_sqrt_len_tokens"}
MODES |= {"weightedmean": "weightedmean_tokens", "lasttoken": "lasttoken"}
DEFAULT_TOKENS = 256


@dataclass(frozen=True)
class EncoderFiles:
    """Everything that an encoder's output depends on.

    Attributes
    ----------
    graph : path or None
        The ONNX file, or None if the model needs sentence-transformers.
    stamps : tuple of (path, size, time)
        Of each file that is read, so that a changed one is read again.
    """

    folder: Path
    graph: Path | None
    pooling: tuple[str, ...]
    max_tokens: int
    lower_case: bool
    stamps: tuple[tuple[Path, int, int], ...]

    @property
    def fingerprint(self) -> str:
        return _digest(self)

    def in_format1(self) -> Self:
        """Return the encoder as a model of file format 1 ran it, with fewer of its settings."""
        read = ("tokenizer.json", "model.onnx")
        stamps = tuple(stamp for stamp in self.stamps if stamp[0].name.startswith(read))
        return replace(self, pooling=self.pooling[:1], lower_case=False, stamps=stamps)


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
    return find_encoder(model).fingerprint


def find_encoder(model: StrPath) -> EncoderFiles:
    """Resolve a local folder or a Hugging Face name. A model in the cache needs no network."""
    folder = described_in = Path(model).expanduser()
    if not folder.is_dir():
        if not isinstance(model, str) or not is_hub_name(model):
            raise InputError(f"The encoder {str(model)!r} is not a folder or a Hugging Face name.")
        folder = _fetch(model)
        described_in = _origin(folder) or folder
    if graph := _graph(folder):
        beside = {*graph.parent.glob(f"{graph.name}*")}
        files = [
            folder / "tokenizer.json",
            *sorted(beside),
            *sorted({*_data_files(graph)} - beside),
        ]
    elif _weights(folder):
        kinds = ".json", ".safetensors", ".bin", ".txt", ".model"
        files = sorted(file for file in folder.rglob("*") if file.suffix in kinds)
    else:
        raise InputError(
            f"The encoder {str(model)!r} has neither weights nor an ONNX file with a "
            f"tokenizer.json. Name one that has, such as {DEFAULT_ENCODER}."
        )
    if missing := [file for file in files if not file.is_file()]:
        raise InputError(f"The encoder {str(model)!r} lacks its file {missing[0].name}.")
    stamps = tuple((file, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
    lower_case = bool(_read(described_in / SENTENCE).get("do_lower_case"))
    limit = _max_tokens(folder, described_in)
    return EncoderFiles(folder, graph, _pooling(described_in), limit, lower_case, stamps)


def _fetch(name: str) -> Path:
    """Download the ONNX file if that is enough to run the model, and else the weights."""
    folder = download(name, [*SETTINGS, *GRAPHS], lambda found: _graph(found) or _weights(found))
    if graph := _graph(folder):
        needed = [file.relative_to(folder).as_posix() for file in _data_files(graph)]
        return download(name, needed, lambda found: all((found / n).exists() for n in needed))
    folder = download(name, WEIGHTS, _weights)
    return download(name, ["*pytorch_model.bin"], _weights)


def _origin(folder: Path) -> Path | None:
    """An ONNX export often lacks the pooling settings, but names the model that it came from."""
    origin = _read(folder / "config.json").get("_name_or_path", "")
    if (folder / POOLING).exists() or not is_hub_name(origin) or absence_note(origin).exists():
        return None
    with suppress(NoSuchModel):  # any other failure must not pass for a model with other settings
        found = download(origin, [POOLING, SENTENCE], lambda found: (found / POOLING).exists())
        if (found / POOLING).exists():
            return found
    with suppress(OSError):
        absence_note(origin).parent.mkdir(exist_ok=True)
        absence_note(origin).touch()
    return None


def _graph(folder: Path) -> Path | None:
    modules = {module["type"].rpartition(".")[2] for module in _read(folder / MODULES)}
    if not (folder / "tokenizer.json").is_file() or (modules - OWN_MODULES):
        return None
    return next((folder / name for name in GRAPHS if (folder / name).is_file()), None)


def _weights(folder: Path) -> bool:
    return any(folder.rglob("*.safetensors")) or any(folder.rglob("pytorch_model.bin"))


def _data_files(graph: Path) -> list[Path]:
    """Return the files beside an ONNX file in which it keeps weights, whatever their names."""
    return _named_in(graph, graph.stat().st_size, graph.stat().st_mtime_ns)


@functools.cache
def _named_in(graph: Path, size: int, time: int) -> list[Path]:
    if not size:
        return []
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        # In Protocol Buffers, an entry with the key "location", then its value's length and itself.
        found = re.finditer(rb"(?s)\n\x08location\x12(.)", content)
        names = {content[at.end() : at.end() + at[1][0]].decode(errors="replace") for at in found}
        del found
    return [graph.parent / name for name in sorted(names)]


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def _pooling(folder: Path) -> tuple[str, ...]:
    """Read the pooling, which sentence-transformers saves as names or as one flag for each."""
    settings = _read(folder / POOLING)
    flagged = [mode for mode, flag in MODES.items() if settings.get(f"pooling_mode_{flag}")]
    modes = settings.get("pooling_mode") or flagged or "mean"
    return (modes,) if isinstance(modes, str) else tuple(modes)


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
    settings = f"{'+'.join(files.pooling)} {files.max_tokens}{' lower' * files.lower_case}"
    digest = hashlib.sha256(settings.encode())
    for path, _, _ in files.stamps:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
