"""The Dask and Spark appliers give what the pandas applier gives."""

import os
import subprocess
import sys
import threading

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pyspark.sql import Row

from freedive.errors import InputError
from freedive.labeling import KeywordRule, LabelingFunction, PandasLFApplier
from freedive.labeling.apply.dask import DaskLFApplier, PandasParallelLFApplier
from freedive.labeling.apply.spark import CHUNK_ROWS, SparkLFApplier
from freedive.labeling.lf.nlp_spark import spark_nlp_labeling_function
from freedive.map import Mapper
from freedive.map.spark import make_spark_mapper
from freedive.preprocess.spark import make_spark_preprocessor
from freedive.slicing import PandasSFApplier, SlicingFunction
from freedive.slicing.apply.dask import DaskSFApplier, PandasParallelSFApplier
from freedive.slicing.apply.spark import SparkSFApplier

FRAME = pd.DataFrame(
    {"n": range(9), "share": 0.5, "text": ["free money", "hi", "see you soon"] * 3},
    index=range(9, 0, -1),
)


@pytest.fixture(params=["dask", "parallel", "spark"])
def apply(request):
    """Return a function that runs one kind of applier on a pandas frame, in three partitions."""
    cluster = request.getfixturevalue("spark" if request.param == "spark" else "dask_client")

    def run(functions, frame=FRAME, slices=False, **options):
        if request.param == "spark":
            rows = [Row(**fields) for fields in frame.to_dict("records")]
            applier = (SparkSFApplier if slices else SparkLFApplier)(functions)
            return applier.apply(cluster.sparkContext.parallelize(rows, 3), **options)
        if request.param == "dask":
            applier = (DaskSFApplier if slices else DaskLFApplier)(functions)
            return applier.apply(dd.from_pandas(frame, 3, sort=False), cluster, **options)
        applier = (PandasParallelSFApplier if slices else PandasParallelLFApplier)(functions)
        return applier.apply(frame, 3, cluster, **options)

    return run


def word_counter():
    class Count(Mapper):  # local, so that it is pickled whole for the workers
        def run(self, text):
            return {"words": len(text.split())}

    return Count("count", memoize=True)


def test_rows_keep_their_order_and_types(apply):
    functions = [LabelingFunction("n", lambda x: x.n * 100 if type(x.n) is int else -1)]
    votes = apply(functions)
    assert votes.dtype == np.int64
    assert votes[:, 0].tolist() == list(range(0, 900, 100))


def test_more_classes_than_a_byte_holds(apply):
    votes = apply([LabelingFunction("n", lambda x: x.n - 1)], pd.DataFrame({"n": range(900)}))
    assert votes[:, 0].tolist() == list(range(-1, 899))


def test_names_are_numbered_across_partitions(apply):
    functions = [
        LabelingFunction("late", lambda x: "ham" if x.n > 6 else None),
        KeywordRule("free", "spam", ["free"]),
    ]
    np.testing.assert_array_equal(apply(functions), PandasLFApplier(functions).apply(FRAME))


@pytest.mark.parametrize("rows", [0, 1])
def test_fewer_rows_than_partitions(apply, rows):
    assert apply([LabelingFunction("n", lambda x: x.n)], FRAME.iloc[:rows]).shape == (rows, 1)


def test_slices(apply):
    functions = [SlicingFunction("low", lambda x: x.n < 2), SlicingFunction("no", lambda x: -1)]
    members = apply(functions, slices=True)
    assert members.dtype.names == ("low", "no")
    assert members.tolist() == PandasSFApplier(functions).apply(FRAME).tolist()


def test_a_failure_names_the_function_even_if_it_cannot_be_pickled(apply):
    def fragile(x):
        if x.n == 7:
            raise RuntimeError("no luck", threading.Lock())
        return 0

    with pytest.raises(InputError) as caught:
        apply([LabelingFunction("fragile", fragile)])
    assert str(caught.value).startswith("Partition 2: The function 'fragile', on row 1,")
    assert "no luck" in str(caught.value)


def test_an_answer_that_is_no_vote_is_refused(apply):
    with pytest.raises(InputError, match=r"'soft'.*returned 0\.5"):
        apply([LabelingFunction("soft", lambda x: x.share)])


def test_tolerated_faults_are_reported_once(apply):
    functions = [LabelingFunction("divide", lambda x: 1 // (x.n not in (4, 8)))]
    with pytest.warns(RuntimeWarning, match="'divide', on row 4, raised ZeroDivision") as caught:
        votes, meta = apply(functions, fault_tolerant=True, return_meta=True)
    assert sum("divide" in str(warning.message) for warning in caught) == 1
    assert votes[:, 0].tolist() == [1, 1, 1, 1, -1, 1, 1, 1, -1]
    assert meta.faults == {"divide": 2}


def test_local_processes_keep_cells_whole():
    frame = pd.DataFrame({"tags": [["a"], ["b", "c"], []]}, index=[2, 1, 1])
    applier = PandasParallelLFApplier([LabelingFunction("tags", lambda x: len(x.tags))])
    assert applier.apply(frame)[:, 0].tolist() == [1, 2, 0]


def test_the_wrong_input_is_refused():
    with pytest.raises(InputError, match="n_parallel"):
        PandasParallelLFApplier([]).apply(FRAME, n_parallel=1)
    with pytest.raises(InputError, match="pandas frame"):
        PandasParallelLFApplier([]).apply([1, 2])
    with pytest.raises(InputError, match="Dask frame"):
        DaskLFApplier([]).apply(FRAME)
    with pytest.raises(InputError, match="RDD"):
        SparkLFApplier([]).apply(FRAME)


def test_a_spark_frame_whose_partition_needs_several_chunks(spark):
    frame = spark.range(CHUNK_ROWS + 5, numPartitions=1)
    votes = SparkLFApplier([LabelingFunction("third", lambda x: x.id % 3)]).apply(frame)
    np.testing.assert_array_equal(votes[:, 0], np.arange(CHUNK_ROWS + 5) % 3)


def test_functions_get_real_spark_rows_and_cannot_affect_each_other(spark):
    functions = [
        LabelingFunction("pops", lambda x: x.tags.pop()),
        LabelingFunction("counts", lambda x: len(x.tags) + len(x["tags"]) + len(x[0])),
        LabelingFunction("first", lambda x: x.n if isinstance(x, Row) else -1),
    ]
    rows = spark.sparkContext.parallelize([Row("tags", "n", "n")([5, 7], 1, 2)], 1)
    assert SparkLFApplier(functions).apply(rows).tolist() == [[7, 6, 1]]
    rows = spark.sparkContext.parallelize([Row("n", "n")(1, 2)], 1)
    assert SparkLFApplier(functions[2:]).apply(rows).tolist() == [[1]]


def test_a_spark_mapper_leaves_its_input_alone():
    row = Row(text="two words", words=0, n=1)
    assert make_spark_mapper(word_counter())(row) == Row(text="two words", words=2, n=1)
    assert row.words == 0


def test_preprocessors_and_spacy_on_spark(spark):
    @spark_nlp_labeling_function(language="blank:en")
    def tokens(x):
        return len(x.doc)

    words = LabelingFunction("w", lambda x: x.words, pre=[make_spark_preprocessor(word_counter())])
    rows = spark.sparkContext.parallelize([Row(text="Hi, you"), Row(text="Hi")], 1)
    assert SparkLFApplier([tokens, words]).apply(rows).tolist() == [[3, 2], [1, 1]]


ODD = "id", "1 as n", "2 as n", "interval 1 month as months", "make_interval(0, 1, 0, 1) as span"
CONNECT = f"""
from pyspark.sql import SparkSession
import freedive
from freedive.labeling import KeywordRule, LabelingFunction
from freedive.labeling.apply.spark import SparkLFApplier

builder = SparkSession.builder.remote("local[2]").config("spark.ui.enabled", "false")
spark = builder.config("spark.connect.grpc.binding.address", "127.0.0.1").getOrCreate()
frame = spark.range(5, numPartitions=2).selectExpr(*{ODD}, "if(id < 2, 'cash', 'mum') as text")
odd = LabelingFunction("odd", lambda x: x.id % 2)
assert SparkLFApplier([odd]).apply(frame)[:, 0].tolist() == [0, 1, 0, 1, 0]
rules = [KeywordRule(word, word, [word]) for word in ("cash", "mum")]
assert [row.label for row in freedive.label(frame, rules).collect()] == ["cash"] * 2 + ["mum"] * 3
spark.stop()
"""


def test_spark_columns_that_no_function_reads_may_be_odd(spark):
    applier = SparkLFApplier([LabelingFunction("odd", lambda x: x.id % 2)])
    assert applier.apply(spark.range(3).selectExpr(*ODD))[:, 0].tolist() == [0, 1, 0]


def test_spark_connect(tmp_path):
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    subprocess.run([sys.executable, "-c", CONNECT], cwd=tmp_path, env=environment, check=True)
