"""The kinds of other people's bots: a Python file, a program, a folder and a hand-in."""
