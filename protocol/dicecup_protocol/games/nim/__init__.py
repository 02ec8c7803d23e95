"""Nim, under four sets of rules."""
