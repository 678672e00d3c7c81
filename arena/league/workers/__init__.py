"""Where matches are played: a pool, a Dask cluster, or this process."""
