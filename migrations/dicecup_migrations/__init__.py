"""The Alembic environment. Each file in `versions/` starts with its four-digit revision, and is never edited."""

VERSION_TABLE = "dicecup_version"
NAMING = {
    "pk": "%(table_name)s_key",
    "fk": "%(table_name)s_%(column_0_N_name)s_reference",
    "uq": "%(table_name)s_%(column_0_N_name)s_unique",
}
