"""Experiments on settings: `sweep` measures lists of them, and `tune` looks for the best."""
