"""The compiled side of a game, which the searches run on."""
