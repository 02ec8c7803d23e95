"""Our own bots: the searches, what they know of each game, and the catalog that names them."""
