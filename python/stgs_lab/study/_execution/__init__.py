"""Where runs train: in local processes, or on a Dask cluster."""
