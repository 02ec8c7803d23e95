"""The Alembic environment. Each file in `versions/` starts with its four-digit revision, and is never edited."""

VERSION_TABLE = "dicecup_version"
