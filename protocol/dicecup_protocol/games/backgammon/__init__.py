"""Backgammon, with or without the cube."""
