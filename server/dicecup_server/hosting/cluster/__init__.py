"""A cluster is sent whole pairs, in batches.

`opening`, `batches` and `dask_client` run beside the arena.
`dask_worker` and `site` run on each machine, and `slot` on each core.
"""
