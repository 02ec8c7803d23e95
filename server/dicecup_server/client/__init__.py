"""Results, from a running arena or from a database."""
