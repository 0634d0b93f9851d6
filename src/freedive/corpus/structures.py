"""A document, and the base of every driver."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Index = tuple[Any, ...]


class Document(NamedTuple):
    """A text and its index: a tuple with one value for each of the driver's `index_labels`."""

    index: Index  # type: ignore[assignment]
    text: str


def as_tuple(values: Any) -> Index:
    """Return several values as a tuple. A string is one value."""
    if isinstance(values, tuple):
        return values
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(values) if several else (values,)


class CorpusStreamer:
    """Pass documents on once, and keep their indexes.

    Attributes
    ----------
    index : list of tuple
        The index of every document passed on so far.
    finished : bool
        Whether the documents have run out.

    Examples
    --------
    >>> streamer = CorpusStreamer([Document(("a",), "One."), Document(("b",), "Two.")])
    >>> [document.text for document in streamer], streamer.index
    (['One.', 'Two.'], [('a',), ('b',)])
    """

    def __init__(self, iterable: Iterable[Document]) -> None:
        self.iterable = iter(iterable)
        self.index: list[Index] = []
        self.finished = False

    @property
    def documents_streamed(self) -> int:
        """How many documents have been passed on."""
        return len(self.index)

    def __iter__(self) -> Iterator[Document]:
        if self.finished:
            raise RuntimeError(
                "This streamer has already given all its documents. "
                "Call the driver's get_streamer() again for another pass."
            )
        for document in self.iterable:
            self.index.append(document.index)
            yield document
        self.finished = True


class CorpusDriver:
    """The base of a corpus. A subclass supplies `stream`.

    Parameters
    ----------
    index_labels : str or iterable of str
        The names of the parts of a document's index.

    Examples
    --------
    >>> class Greetings(CorpusDriver):
    ...     def stream(self):
    ...         yield Document(("en",), "Hello")
    >>> Greetings("language")["en"]
    'Hello'
    """

    def __init__(self, index_labels: str | Iterable[str]) -> None:
        self.index_labels: tuple[str, ...] = as_tuple(index_labels)
        if not all(isinstance(label, str) for label in self.index_labels):
            raise ValueError(f"index_labels must be one string or several, not {index_labels!r}.")

    def stream(self, *args: Any, **kwargs: Any) -> Iterator[Document]:
        """Yield every document, in the same order each time."""
        raise NotImplementedError(f"{type(self).__name__} must define stream().")

    def get_streamer(self, *args: Any, **kwargs: Any) -> CorpusStreamer:
        """Return `stream(*args, **kwargs)` in a streamer, which keeps the indexes."""
        return CorpusStreamer(self.stream(*args, **kwargs))

    def __getitem__(self, key: Any) -> Any:
        """Return the text of the document with this index."""
        wanted = as_tuple(key)
        for index, text in self.stream():
            if as_tuple(index) == wanted:
                return text
        raise KeyError(key)
