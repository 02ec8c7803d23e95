"""Dicecup from a script or a notebook."""
