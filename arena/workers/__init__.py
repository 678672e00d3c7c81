"""Where matches are played: in worker processes, on a Dask cluster, or in this process."""
