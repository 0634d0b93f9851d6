import os
import sqlite3
from contextlib import closing

import pytest

from freedive.corpus import S3DatabaseDriver, S3Driver
from freedive.errors import InputError

boto3 = pytest.importorskip("boto3")
moto_server = pytest.importorskip("moto.server")
KEYS = 1005


@pytest.fixture(scope="module")
def bucket():
    """Serve a bucket on loopback, and leave clients no other address or credentials to use."""
    server = moto_server.ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        patch.setenv("AWS_ACCESS_KEY_ID", "made-up")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        client = boto3.Session().client("s3")
        client.create_bucket(Bucket="laws")
        for n in range(KEYS):
            client.put_object(Bucket="laws", Key=f"law/{n}", Body=f"Décret {n}".encode("cp1252"))
        yield "laws"
    server.stop()


def test_more_than_a_thousand_keys_in_order_and_a_missing_one(bucket, write):
    numbers = range(KEYS - 1, -1, -1)
    index = "number,key\n" + "".join(f"{n:04},law/{n}\n" for n in numbers) + "last,law/gone\n"
    driver = S3Driver(write("index.csv", index), bucket)
    assert driver["0032"] == (("0032",), "Décret 32")
    streamed = []
    with pytest.raises(InputError, match="s3://laws/law/gone"):
        streamed.extend(driver.stream())
    assert streamed == [((f"{n:04}",), f"Décret {n}") for n in numbers]


@pytest.fixture
def query(bucket, tmp_path):
    path = tmp_path / "laws.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table laws (year, path)")
        database.execute("insert into laws values (2020, 'law/1'), (2021, 'law/2')")
    return lambda sql: S3DatabaseDriver("sqlite", "", "", "", path, None, sql, bucket)


def test_a_query_gives_the_index_and_the_keys(query):
    driver = query("select year, path from laws where path like 'law%' order by year desc")
    assert driver.index_labels == ("year",)
    assert list(driver.stream()) == [(("2021",), "Décret 2"), (("2020",), "Décret 1")]


def test_a_key_alone_is_its_own_index(query):
    driver = query("select path from laws")
    assert (driver.index_labels, driver["law/2"].text) == (("key",), "Décret 2")


def test_a_bad_query_is_explained(query):
    with pytest.raises(InputError, match="no such table"):
        query("select path from bills")
