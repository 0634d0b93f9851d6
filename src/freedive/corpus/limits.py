"""How much is read at a time, and how much is too much."""

from freedive.errors import InputError

MB = 2**20
MAX_DOCUMENT_BYTES = 64 * MB
MAX_JSON_BYTES = MAX_FILE_BYTES = 512 * MB  # files that are read whole: JSON; PDF, Word and so on
MAX_EXPANSION = 200  # of an archive or a compressed file
MAX_MEMBERS = 1_000_000  # of an archive

BATCH_BYTES = 4 * MB  # what a reader parses at a time
CHUNK_BYTES = 16 * MB  # of text
CHUNK_ROWS = 25_000
KEPT_BYTES = 64 * MB  # a corpus up to this size stays in memory between passes


def too_large(where: object) -> InputError:
    """Return the refusal of a document past the limit."""
    return InputError(
        f"{where} is larger than {MAX_DOCUMENT_BYTES // MB} MB, the limit for one document. "
        "Split it into parts."
    )


def most_unpacked(size: int) -> int:
    """Return how many bytes a file of this size may unpack to."""
    return max(MAX_EXPANSION * size, MAX_DOCUMENT_BYTES)
