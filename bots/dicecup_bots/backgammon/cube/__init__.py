"""The doubling cube: what it is worth, and when to turn it."""
