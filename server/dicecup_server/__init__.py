"""The arena. The names exported here are public; everything else may change between releases."""

from dicecup_server.scripting.functions import compare, errors, export, hint, leaderboard, play, speedup, timing

__all__ = ["compare", "errors", "export", "hint", "leaderboard", "play", "speedup", "timing"]
