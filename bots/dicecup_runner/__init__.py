"""Runs anyone's bot and connects it to an arena. It is plain Python, and knows no built-in bot."""
