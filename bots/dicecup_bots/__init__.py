"""The players: searches, evaluators, and the client that connects them to an arena."""
