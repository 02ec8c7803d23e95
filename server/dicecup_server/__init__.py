"""The arena. The names exported here are public; everything else may change between releases."""

from dicecup_server.scripting import compare, export, leaderboard, play, timing

__all__ = ["compare", "export", "leaderboard", "play", "timing"]
