"""The arena: it referees and times matches, runs tournaments, stores them and answers questions about them."""
