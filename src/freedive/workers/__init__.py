"""Where work runs: in threads and compiled loops on this machine, on Dask, or on Spark."""
