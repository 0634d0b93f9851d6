"""The Dask and Spark appliers, and Spark's mappers."""

import runpy
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
from probe import case, error_of

spark_context = runpy.run_path(str(Path(__file__).parents[2] / "local_spark.py"))["spark_context"]

FRAME = pd.DataFrame({"n": [3, 50, 8, 20], "text": ["a b", "c", "d e f", "g, h"]})


def rules(lib):
    make = lib.labeling.LabelingFunction
    return [make("big", lambda x: 1 if x.n > 10 else -1), make("odd", lambda x: x.n % 2)]


def broken(lib):
    return [lib.labeling.LabelingFunction("broken", lambda x: x.missing)]


def slices(lib):
    return [lib.slicing.SlicingFunction("big", lambda x: x.n > 10)]


def rdd():
    from pyspark.sql import Row

    return spark_context().parallelize([Row(**row) for row in FRAME.to_dict("records")], 2)


@case
def dask_appliers(lib):
    labeling, slicing, parts = (
        lib.labeling.apply.dask,
        lib.slicing.apply.dask,
        dd.from_pandas(FRAME, 2),
    )
    return [
        labeling.DaskLFApplier(rules(lib)).apply(parts, "threads"),
        labeling.DaskLFApplier(broken(lib)).apply(parts, "threads", fault_tolerant=True),
        labeling.PandasParallelLFApplier(rules(lib)).apply(FRAME),
        error_of(labeling.PandasParallelLFApplier(rules(lib)).apply, FRAME, n_parallel=1),
        slicing.DaskSFApplier(slices(lib)).apply(parts, "threads"),
        slicing.PandasParallelSFApplier(slices(lib)).apply(FRAME, scheduler="threads"),
    ]


@case(differs="parallel applier")
def unsorted_index(lib):
    applier = lib.labeling.apply.dask.PandasParallelLFApplier(rules(lib))
    return applier.apply(FRAME.set_axis([3, 2, 1, 0]), scheduler="threads")


@case(differs="fails on a Dask or Spark worker")
def failure_on_a_worker(lib):
    divide = lib.labeling.LabelingFunction("divide", lambda x: 0 // (int(x.n) - 50))
    applier = lib.labeling.apply.dask.PandasParallelLFApplier([divide])
    return error_of(applier.apply, FRAME, scheduler="threads")


@case
def spark_applier(lib):
    class Count(lib.map.Mapper):
        def run(self, text):
            return {"words": len(text.split())}

    spacy = lib.labeling.lf.nlp_spark
    count = lib.preprocess.spark.make_spark_preprocessor(Count("count"))
    functions = [
        *rules(lib),
        *broken(lib),
        lib.labeling.LabelingFunction("words", lambda x: x.words, pre=[count]),
        spacy.SparkNLPLabelingFunction("tokens", lambda x: len(x.doc), language="blank:en"),
        spacy.spark_nlp_labeling_function("first", language="blank:en")(lambda x: len(x.doc[0])),
    ]
    return [
        lib.labeling.apply.spark.SparkLFApplier(functions).apply(rdd(), fault_tolerant=True),
        lib.map.spark.make_spark_mapper(Count("count", memoize=True))(rdd().first()).asDict(),
    ]


@case(differs="`SparkSFApplier`")
def spark_slices(lib):
    return lib.slicing.apply.spark.SparkSFApplier(slices(lib)).apply(rdd())
