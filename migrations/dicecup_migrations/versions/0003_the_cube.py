"""The doubling cube, and matches of several games. Under rules without a cube, the new columns stay null."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("moves", sa.Column("decision", sa.Text))
    op.add_column("moves", sa.Column("game", sa.Integer))
    op.add_column("moves", sa.Column("cube", sa.Integer))
    op.add_column("matches", sa.Column("games", sa.Text))
    op.add_column("matches", sa.Column("forfeited_stakes", sa.Text))
