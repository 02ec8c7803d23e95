"""Connected bots: their sockets, their seats in pairs, and the clock that times them."""
