"""The backgammon network: what it sees, its weights, and how it is run."""
