"""Spark on two local cores, bound to loopback."""

import os
import sys


def spark_context():
    from pyspark import SparkConf, SparkContext

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = [("spark.ui.enabled", "false"), ("spark.driver.host", "127.0.0.1")]
    return SparkContext.getOrCreate(
        SparkConf().setMaster("local[2]").setAppName("benchmark").setAll(settings)
    )
