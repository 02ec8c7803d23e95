"""Runs on the connection, and inside the transaction, that the caller provides."""

from alembic import context

from dicecup_migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE, render_as_batch=True)
context.run_migrations()
