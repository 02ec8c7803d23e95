"""Judges stored pairs, away from the arena's loop: luck, mistakes, and the sequential test."""
