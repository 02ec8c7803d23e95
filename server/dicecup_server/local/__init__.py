"""The arena that a command holds on this machine, with the bots that it runs."""
