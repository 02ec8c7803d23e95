"""Tournaments: their checks, their schedules, and the director that hands out pairs."""
