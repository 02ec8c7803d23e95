"""Tournaments: their settings, their schedules, and the director that hands out pairs."""
