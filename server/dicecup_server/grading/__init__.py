"""Finds the bots in a class's hand-ins, runs them in a sandbox, and writes grades and feedback."""
