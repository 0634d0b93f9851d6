"""QuantGov's drivers for documents in an S3 bucket. They need the `s3` extra."""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

from freedive.corpus.decoding import decode, stated_encoding
from freedive.corpus.drivers import Entry, FlatFileCorpusDriver, IndexDriver
from freedive.corpus.limits import MAX_DOCUMENT_BYTES, too_large
from freedive.corpus.structures import Document
from freedive.errors import InputError, require
from freedive.storage import StrPath
from freedive.workers.threads import map_in_threads

DOWNLOADS = 10  # at a time: as many connections as boto3 keeps open


class _Bucket(FlatFileCorpusDriver):
    """Reads each path as the key of an object. boto3 finds the credentials and the endpoint."""

    bucket: str

    @cached_property
    def client(self) -> Any:
        """The boto3 client. Assign another to use other settings."""
        return require("boto3", "s3").Session().client("s3")

    def read(self, docinfo: Entry, attempts: int = 3) -> Document:
        """Return the document of an index and a key. boto3 does not retry a body cut short."""
        index, key = docinfo
        where, errors = f"s3://{self.bucket}/{key}", require("botocore.exceptions", "s3")
        cut = errors.IncompleteReadError, errors.ResponseStreamingError, errors.ReadTimeoutError
        try:
            answer = self.client.get_object(Bucket=self.bucket, Key=str(key))
            with closing(answer["Body"]) as body:
                if answer["ContentLength"] > MAX_DOCUMENT_BYTES:
                    raise too_large(where)
                data = body.read()
        except (errors.BotoCoreError, errors.ClientError) as error:
            if isinstance(error, cut) and attempts > 1:
                return _Bucket.read(self, docinfo, attempts - 1)
            raise InputError(f"Cannot read {where}: {error}") from error
        return Document(index, decode(data, where, stated_encoding(self.encoding)))

    def stream(self) -> Iterator[Document]:
        """Yield every document in order, while the next few download."""
        entries = self._checked(self.gen_indices_and_paths()).items()
        self.client  # noqa: B018 (a client may be shared by threads, but not made by them)
        yield from map_in_threads(self.read, entries, DOWNLOADS)


class S3Driver(_Bucket, IndexDriver):
    """Objects listed in a table, whose last column is the key and whose others are the index.

    Parameters
    ----------
    index : path
        A CSV file on this machine, or a table of another format.
    bucket : str
    encoding, cache
        As for `FlatFileCorpusDriver`.
    """

    def __init__(
        self, index: StrPath, bucket: str, encoding: str = "utf-8", cache: bool = True
    ) -> None:
        super().__init__(index, encoding, cache)
        self.bucket = bucket

    def gen_indices_and_paths(self) -> Iterator[Entry]:
        """Yield each document's index and key, in the table's order."""
        return self._entries()


class S3DatabaseDriver(_Bucket):
    """Objects listed by an SQL query, whose last column is the key and whose others are the index.

    If the query has one column, the key is the index too, under the label `key`.

    Parameters
    ----------
    protocol, user, password, host, db, port
        The parts of an SQLAlchemy URL. Leave empty those that the database does not need.
    query : str
        It runs once, when the driver is made.
    bucket : str
    cache, encoding
        As for `FlatFileCorpusDriver`.
    """

    def __init__(
        self,
        protocol: str,
        user: str | None,
        password: str | None,
        host: str | None,
        db: StrPath,
        port: int | str | None,
        query: str,
        bucket: str,
        cache: bool = True,
        encoding: str = "utf-8",
    ) -> None:
        sql = require("sqlalchemy", "s3")
        login = (user or None, password or None, host or None, int(port) if port else None)
        url = sql.URL.create(protocol, *login, str(db))
        try:
            with sql.create_engine(url, poolclass=sql.NullPool).connect() as connection:
                result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
                labels = list(result.keys())
                self._rows = [["" if cell is None else str(cell) for cell in row] for row in result]
        except sql.exc.SQLAlchemyError as error:
            # A URL prints with its password hidden.
            raise InputError(
                f"The query on {url} failed: {getattr(error, 'orig', error)}"
            ) from error
        super().__init__(labels[:-1] or "key", encoding, cache)
        self.bucket = bucket

    def gen_indices_and_paths(self) -> Iterator[Entry]:
        """Yield each document's index and key, in the query's order."""
        return ((tuple(row[:-1] or row), row[-1]) for row in self._rows)
