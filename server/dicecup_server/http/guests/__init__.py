"""People against house bots. All of it runs in the HTTP process and its workers, and none of it is stored."""
