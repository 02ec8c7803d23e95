"""Cubeless backgammon."""
