"""Serial searches, judges and rollouts, each written once for every game. They know nothing of sockets or processes."""
