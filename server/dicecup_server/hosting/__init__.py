"""Starts the bots that a command runs itself: in processes, or on a cluster."""
