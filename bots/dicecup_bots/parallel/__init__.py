"""Parallel searches: schedulers that share the serial searches' work among the workers of an `Executor`."""
