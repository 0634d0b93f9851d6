"""QuantGov's drivers for documents that lie in files, one in each."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from freedive.corpus.decoding import read_text, stated_encoding
from freedive.corpus.scripts import anchored
from freedive.corpus.structures import CorpusDriver, Document, Index, as_tuple
from freedive.corpus.walking import Parts, walk
from freedive.errors import InputError, did_you_mean, listing
from freedive.storage import StrPath

Entry = tuple[Index, Any]
FileFilter = str | Callable[[Path], bool] | None


class FlatFileCorpusDriver(CorpusDriver):
    """The base of a corpus with a file per document. A subclass supplies `gen_indices_and_paths`.

    Parameters
    ----------
    index_labels : str or iterable of str
        The names of the parts of a document's index.
    encoding : str
        With UTF-8, Latin-1 or Windows-1252, each file may be any of these or UTF-16. Another
        encoding is taken at its word.
    cache : bool
        Whether `mapping`, and so `driver[key]`, lists the files only once.
    """

    def __init__(
        self, index_labels: str | Iterable[str], encoding: str = "utf-8", cache: bool = True
    ) -> None:
        super().__init__(index_labels)
        self.encoding, self.cache = encoding, cache
        self._mapping: dict[Index, Any] | None = None

    def gen_indices_and_paths(self) -> Iterator[Entry]:
        """Yield each document's index and path."""
        raise NotImplementedError(f"{type(self).__name__} must define gen_indices_and_paths().")

    @property
    def mapping(self) -> dict[Index, Any]:
        """Each document's path, by its index."""
        if self._mapping is None or not self.cache:
            self._mapping = self._checked(self.gen_indices_and_paths())
        return self._mapping

    def read(self, docinfo: Entry) -> Document:
        """Return the document of an index and a path."""
        index, path = docinfo
        return Document(index, read_text(path, stated_encoding(self.encoding)))

    def stream(self) -> Iterator[Document]:
        """Yield every document, once all the indexes are known to be whole and distinct."""
        yield from map(self.read, self._checked(self.gen_indices_and_paths()).items())

    def __getitem__(self, key: Any) -> Document:
        """Return the document with this index."""
        index = as_tuple(key)
        return self.read((index, self.mapping[index]))

    def _checked(self, entries: Iterable[Entry]) -> dict[Index, Any]:
        paths: dict[Index, Any] = {}
        for given, path in entries:
            index = as_tuple(given)
            if len(index) != len(self.index_labels):
                raise InputError(
                    f"{path} is at another depth than the index labels {self.index_labels} call "
                    f"for: its index would be {index}. Move it, or leave it out with file_filter."
                )
            if index in paths:
                raise InputError(
                    f"{paths[index]} and {path} have the duplicate index {index}. "
                    "Rename one, or leave it out."
                )
            paths[index] = path
        return paths


class RecursiveDirectoryCorpusDriver(FlatFileCorpusDriver):
    """Files in nested folders. The index is the folders' names, then the file's without its suffix.

    Parameters
    ----------
    directory : path
    index_labels, encoding, cache
        As for `FlatFileCorpusDriver`, with a label for each level, the file's included.
    file_filter : str or callable, optional
        The files to read: a pattern for their names, such as `"*.txt"`, or a test of their paths.
    """

    def __init__(
        self,
        directory: StrPath,
        index_labels: str | Iterable[str],
        encoding: str = "utf-8",
        cache: bool = True,
        *,
        file_filter: FileFilter = None,
    ) -> None:
        super().__init__(index_labels, encoding, cache)
        self.directory, self.file_filter = anchored(directory), file_filter

    def gen_indices_and_paths(self) -> Iterator[Entry]:
        """Yield each document's index and path: depth first, sorted by code point."""
        for parts, path in _files(self.directory, self.file_filter):
            yield (*parts[:-1], _stem(parts[-1])), path

    def extract(self, restraint: Mapping[str, Any]) -> Iterator[Document]:
        """Stream the documents whose index has, under each given label, one of the given values."""
        allowed = {}
        for label, values in restraint.items():
            if label not in self.index_labels:
                raise InputError(
                    f"{label!r} is not one of the index labels {listing(self.index_labels)}."
                    + did_you_mean(str(label), self.index_labels)
                )
            allowed[self.index_labels.index(label)] = set(map(str, as_tuple(values)))
        entries = self._checked(self.gen_indices_and_paths()).items()
        return (self.read(e) for e in entries if all(e[0][i] in allowed[i] for i in allowed))


class NamePatternCorpusDriver(FlatFileCorpusDriver):
    """Files whose names hold their index, as the named groups of a regular expression.

    Parameters
    ----------
    pattern : str or re.Pattern
        Searched for in each file's path below `directory`, without its suffix; or with it, if
        the pattern needs it.
    directory, encoding, cache, file_filter
        As for `RecursiveDirectoryCorpusDriver`.
    """

    def __init__(
        self,
        pattern: str | re.Pattern[str],
        directory: StrPath,
        encoding: str = "utf-8",
        cache: bool = True,
        *,
        file_filter: FileFilter = None,
    ) -> None:
        self.pattern = re.compile(pattern)
        groups = self.pattern.groupindex
        if not groups:
            raise InputError(f"{self.pattern.pattern!r} needs a named group, as in (?P<year>...).")
        super().__init__(sorted(groups, key=groups.__getitem__), encoding, cache)
        self.directory, self.file_filter = anchored(directory), file_filter

    def gen_indices_and_paths(self) -> Iterator[Entry]:
        """Yield each document's index and path, sorted by path."""
        for parts, path in _files(self.directory, self.file_filter):
            bare = "/".join((*parts[:-1], _stem(parts[-1])))
            match = self.pattern.search(bare) or self.pattern.search("/".join(parts))
            if match is None:
                raise InputError(
                    f"{path} does not match the pattern {self.pattern.pattern!r}. "
                    "Rename it, or leave it out with file_filter."
                )
            yield tuple(match[label] for label in self.index_labels), path


class IndexDriver(FlatFileCorpusDriver):
    """Files listed in a table, whose last column is the path and whose others are the index.

    Parameters
    ----------
    index : path
        A CSV file, or a table of another format. Relative paths in it start from its folder,
        from the corpus's (the one with `driver.py`), or from the working folder: the first of
        these that holds the first file.
    encoding, cache
        As for `FlatFileCorpusDriver`.
    """

    def __init__(self, index: StrPath, encoding: str = "utf-8", cache: bool = True) -> None:
        self.index, self.encoding = anchored(index), encoding
        super().__init__(self._table().columns[:-1], encoding, cache)

    def gen_indices_and_paths(self) -> Iterator[Entry]:
        """Yield each document's index and path, in the table's order."""
        entries = [(index, path.strip().replace("\\", "/")) for index, path in self._entries()]
        corpus = [folder for folder in self.index.parents if (folder / "driver.py").is_file()][:1]
        homes = [self.index.parent, *corpus, Path.cwd()]
        home = next((h for _, path in entries[:1] for h in homes if (h / path).exists()), homes[0])
        return ((index, home / path) for index, path in entries)

    def _entries(self) -> Iterator[tuple[Index, str]]:
        for row in self._table().iter_rows():
            if not row[-1].strip():
                raise InputError(f"In {self.index}, the document {row[:-1]} has no path.")
            yield row[:-1], row[-1]

    def _table(self) -> Any:
        from freedive.corpus.tables import read_table  # the other drivers do without Polars

        table = read_table(self.index, encoding=stated_encoding(self.encoding))
        if table.width < 2:
            raise InputError(f"{self.index} needs index columns, and then a column of paths.")
        return table.fill_null("")


def _files(directory: Path, keep: FileFilter) -> Iterator[tuple[Parts, Path]]:
    folders: dict[Parts, Path] = {}  # joining one name is much quicker than parsing a whole path
    for parts, _ in walk(directory):
        if (above := parts[:-1]) not in folders:
            folders[above] = directory.joinpath(*above)
        path = folders[above] / parts[-1]
        if keep is None or (fnmatch(path.name, keep) if isinstance(keep, str) else keep(path)):
            yield parts, path


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name
