"""Forgiven time beside each move's true time; bots' fingerprints; extended and deleted tournaments."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("moves", sa.Column("forgiven_ms", sa.Double))
    op.add_column("moves", sa.Column("search_value", sa.Double))
    op.add_column("matches", sa.Column("first_fingerprint", sa.Text))
    op.add_column("matches", sa.Column("second_fingerprint", sa.Text))
    op.add_column("entrants", sa.Column("fingerprint", sa.Text))
    op.add_column("entrants", sa.Column("directory", sa.Text))
    op.create_table(
        "programs",
        sa.Column("tournament", sa.Integer, nullable=False),
        sa.Column("bot", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("tournament", "bot", "fingerprint", name="programs_key"),
        sa.ForeignKeyConstraint(["tournament"], ["tournaments.id"], name="programs_tournament_reference"),
        sa.ForeignKeyConstraint(["bot"], ["bots.id"], name="programs_bot_reference"),
    )
    cut_short = sa.text("ending NOT IN ('played', 'absent')")
    op.create_index(
        "matches_cut_short", "matches", ["tournament", "pair"], sqlite_where=cut_short, postgresql_where=cut_short
    )
    op.create_table(
        "extensions",
        sa.Column("tournament", sa.Integer, nullable=False),
        sa.Column("first_pair", sa.Integer, nullable=False),
        sa.Column("pairs", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("commitment", "salt", "seed")),
        sa.PrimaryKeyConstraint("tournament", "first_pair", name="extensions_key"),
        sa.ForeignKeyConstraint(["tournament"], ["tournaments.id"], name="extensions_tournament_reference"),
    )
    op.create_table(
        "deleted_tournaments",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        sa.PrimaryKeyConstraint("id", name="deleted_tournaments_key"),
    )
