"""Searching on a Dask cluster: `dask_pool` and `player` run beside the arena, and `dask_worker` on each worker."""
