"""Endings that are solved, not searched."""
