"""Runs on the connection, and inside the transaction, that the caller provides."""

from alembic import context
from sqlalchemy import MetaData

from dicecup_migrations import NAMING, VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    render_as_batch=True,
    target_metadata=MetaData(naming_convention=NAMING),
)
context.run_migrations()
