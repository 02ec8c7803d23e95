"""Whole jobs, such as playing a tournament. The commands and the Python functions both call these."""
