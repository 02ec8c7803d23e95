"""Game searches, each written once for every game. They know nothing of sockets or of how processes are run."""
