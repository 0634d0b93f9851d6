"""Preprocessors for Spark's rows. Needs the `spark` extra."""

from freedive.map.spark import make_spark_mapper

make_spark_preprocessor = make_spark_mapper
