"""Connected bots: their sockets, and their seats in pairs."""
