import polars as pl
import pytest

from freedive.corpus import open_corpus


@pytest.fixture
def write(tmp_path):
    """Write text or bytes under a relative name, exactly as given, and return the path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read():
    """Return a whole corpus as one frame."""
    return lambda sources, **options: pl.concat(open_corpus(sources, **options).chunks())


@pytest.fixture
def tiny_batches(monkeypatch):
    """Shrink every size, so that a small input is streamed as a huge one is."""
    for module in ("decoding", "sources", "frames"):
        monkeypatch.setattr(f"freedive.corpus.{module}.BATCH_BYTES", 256)
    monkeypatch.setattr("freedive.corpus.core.KEPT_BYTES", 0)
    monkeypatch.setattr("freedive.corpus.core.CHUNK_ROWS", 40)
