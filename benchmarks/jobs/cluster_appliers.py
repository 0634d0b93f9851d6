"""20 Python functions through the Dask and Spark appliers, on two local workers."""

from importlib import import_module

from harness import job
from jobs.snorkel_api import comments, functions
from local_spark import spark_context

CLUSTER = {"peers": ["snorkel"], "sizes": (100, 100_000), "same": True}


def applier(side, module, name):
    def in_text(word):  # local, so that workers get it whole and need not import this file
        return lambda x: 1 if word in str(x.text) else -1  # Snorkel also tries a missing text

    kind = getattr(import_module(f"{side}.labeling.apply.{module}"), name)
    return kind(functions(side, in_text))


@job("PandasParallelLFApplier", **CLUSTER)
def parallel(side, size):
    rules, frame = applier(side, "dask", "PandasParallelLFApplier"), comments(size)
    return lambda: rules.apply(frame)


@job("DaskLFApplier", **CLUSTER)
def dask(side, size):
    import dask.dataframe as dd
    from distributed import Client

    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    client = Client(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=loopback,
    )
    rules, frame = applier(side, "dask", "DaskLFApplier"), dd.from_pandas(comments(size), 4)
    return lambda: rules.apply(frame, client)


@job("SparkLFApplier", **CLUSTER)
def spark(side, size):
    from pyspark.sql import Row

    rows = [Row(**fields) for fields in comments(size).to_dict("records")]
    rules, rdd = applier(side, "spark", "SparkLFApplier"), spark_context().parallelize(rows, 2)
    return lambda: rules.apply(rdd)
