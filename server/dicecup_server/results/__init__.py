"""Results, and the changes that a client asks for: on a running arena, or in a database."""
