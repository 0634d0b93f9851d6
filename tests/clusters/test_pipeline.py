import socket
from contextlib import nullcontext
from threading import Timer

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import freedive
from freedive import InputError
from freedive.pipeline import sampling

FUNCTION = """
import os
from pathlib import Path
from freedive import labeling_function
from neighbour import LAST

@labeling_function()
def early(x):
    if x.id == "00700":
        {action}
    return "ant" if x.id < LAST else None
"""


@pytest.fixture
def job(topics, write, monkeypatch):
    """Return a corpus that is larger than the sample, and a function that makes its rules."""
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", 400)
    frame, rules = topics(1_000)
    write("neighbour.py", "LAST = '00100'")
    frame = frame.with_columns(gold=pl.when(pl.int_range(pl.len()) % 50 == 0).then("kind"))
    return frame, lambda action="pass": [*rules, write("rules.py", FUNCTION.format(action=action))]


def as_dask(frame):
    import dask.dataframe as dd

    return dd.from_pandas(frame.to_pandas(), npartitions=5)


def same(found, expected):
    assert_frame_equal(pl.DataFrame(found), expected, abs_tol=1e-5)


def test_files_on_a_scheduler(job, dask_client, tmp_path):
    frame, rules = job
    frame.write_csv(path := tmp_path / "corpus.csv")
    found = freedive.label(path, rules(), gold="gold", scheduler=dask_client.scheduler.address)
    same(found, freedive.label(path, rules(), gold="gold"))


@pytest.mark.parametrize("cluster", [False, True])
def test_a_dask_frame(job, dask_client, cluster, tmp_path):
    frame, rules = job
    local = freedive.fit(frame, rules(), gold="gold", truth="kind")
    with dask_client.as_current() if cluster else nullcontext():
        run = freedive.fit(as_dask(frame), rules(), gold="gold", truth="kind")
        same(run.labels.compute(), local.labels)
        same(freedive.predict(run, as_dask(frame)).compute(), freedive.predict(local, frame))
        run.save(tmp_path / "out")
    assert pl.read_csv(tmp_path / "out/labels.csv")["label"].equals(local.labels["label"])


def test_a_dask_frame_with_empty_partitions_and_a_repeated_id(job):
    frame, rules = job
    frame = frame.with_columns(id=pl.col("id").replace("00999", "00500"))
    parts = as_dask(frame)
    parts = parts[parts["id"] >= "00400"]
    same(freedive.label(parts, rules()).compute(), freedive.label(frame[400:], rules()))
    with pytest.raises(InputError, match="repeated id: '00500'"):
        freedive.label(parts, rules(), id="id")


def test_a_lost_worker_costs_no_row(job, dask_client, tmp_path):
    frame, rules = job
    mark = f"Path({str(tmp_path / 'died')!r})"
    dying = rules(f"{mark}.exists() or {mark}.touch() or os._exit(1)")
    found = freedive.label(frame, dying, scheduler=dask_client.scheduler.address)
    assert (tmp_path / "died").exists()
    same(found, freedive.label(frame, rules()))
    dask_client.wait_for_workers(2, timeout=60)


def test_a_function_that_fails_on_a_worker_is_named(job, dask_client, tmp_path):
    frame, rules = job
    freedive.label(frame, rules(), tmp_path / "out")
    before = (tmp_path / "out/labels.csv").read_bytes()
    with pytest.raises(InputError, match=r"early.*70[01].*ZeroDivisionError"):
        address = dask_client.scheduler.address
        freedive.label(frame, rules("1 / 0"), tmp_path / "out", scheduler=address)
    assert (tmp_path / "out/labels.csv").read_bytes() == before


def test_an_unreachable_scheduler_is_named(job):
    frame, rules = job
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach.*{address}"):
            freedive.label(frame, rules(), scheduler=address)


def test_a_spark_frame(job, spark, tmp_path):
    frame, rules = job
    local = freedive.fit(frame, rules(), gold="gold")
    parts = spark.createDataFrame(frame.to_arrow())
    same(freedive.label(parts, rules(), tmp_path, gold="gold").toArrow(), local.labels)
    assert pl.read_csv(tmp_path / "labels.csv")["label"].equals(local.labels["label"])
    same(freedive.predict(local, parts).toArrow(), freedive.predict(local, frame))
    with pytest.raises(InputError, match=r"early.*70[01].*ZeroDivisionError"):
        freedive.label(parts, rules("1 / 0"))


def test_spark_labels_a_file_anew_once_it_is_replaced(topics, spark, tmp_path):
    frame, rules = topics(300)
    run, inbox = tmp_path / "out", tmp_path / "inbox.parquet"
    freedive.label(frame, rules, run)  # a model read anew gives Spark the very same plan twice
    results = []  # kept, as a user's variables would be
    for batch in (frame[:40], frame[-40:]):
        batch.write_parquet(inbox)
        results.append(freedive.predict(run, spark.read.parquet(str(inbox))))
        same(results[-1].toArrow(), freedive.predict(run, batch))


def test_spark_columns_that_no_rule_reads_may_be_odd(topics, spark):
    frame, rules = topics(300)
    odd = "1 as n", "2 as n", "interval 1 month as months", "make_interval(0, 1, 0, 1) as span"
    parts = spark.createDataFrame(frame.to_arrow()).selectExpr("*", *odd)
    same(freedive.label(parts, rules, truth="kind").toArrow(), freedive.label(frame, rules))


def test_a_scheduler_with_no_worker_is_waited_for_aloud(topics, tmp_path, capsys):
    from distributed import LocalCluster

    frame, rules = topics(100)
    private = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, scheduler_kwargs=scheduler, **private) as cluster:
        Timer(3, cluster.scale, [1]).start()
        found = freedive.label(frame, rules, scheduler=cluster.scheduler_address)
    same(found, freedive.label(frame, rules))
    assert "has no worker. Waiting" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["dask", "spark"])
def test_passages_and_kept_columns(topics, request, kind):
    frame, rules = topics(200)
    frame = frame.with_columns(pl.col("text") + "\n\n" + pl.col("text").reverse(), n=1)
    options = {"split": "paragraphs", "keep": "all", "id": ["id", "n"]}
    if kind == "dask":
        run = freedive.fit(as_dask(frame), rules, **options)
        found = run.labels.compute()
    else:
        spark = request.getfixturevalue("spark")
        run = freedive.fit(spark.createDataFrame(frame.to_arrow()), rules, **options)
        found = run.labels.toArrow()
    same(found, freedive.label(frame, rules, **options))
    assert run.documents["passages"].to_list() == [2] * 200


def test_a_dask_partition_whose_column_is_all_missing(topics):
    frame, rules = topics(200)
    frame = frame.with_columns(note=pl.when(pl.col("id") > "00150").then(pl.lit("x")))
    rules = [*rules, freedive.WhereRule("noted", "cat", "note = 'x'")]
    same(freedive.label(as_dask(frame), rules).compute(), freedive.label(frame, rules))
