"""Other engines, as ordinary bots."""
