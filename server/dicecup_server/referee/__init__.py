"""The referee of a pair, which has no sockets and no clock."""
