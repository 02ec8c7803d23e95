"""Searching on a Dask cluster: `fleet` and `player` run beside the arena, and a `station` on each of Dask's workers."""
