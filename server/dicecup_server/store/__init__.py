"""The database: its tables, its one writer, and the queries."""
