"""People against house bots. All of it runs in the HTTP process and its worker, and none of it is stored."""
