"""The times of a forfeited turn; and for a cluster, which machine played what."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in "forfeited_wall_ms", "forfeited_forgiven_ms", "forfeited_cpu_ms":
        op.add_column("matches", sa.Column(name, sa.Double))
    op.add_column("matches", sa.Column("machine", sa.Text))
    op.add_column("tournaments", sa.Column("replayed_pairs", sa.Integer))
    op.create_table(
        "machine_tallies",
        sa.Column("tournament", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("machine", sa.Text, primary_key=True),
        sa.Column("bot", sa.Integer, sa.ForeignKey("bots.id"), primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("matches", "forfeits", "moves")),
        sa.Column("total_ms", sa.Double, nullable=False),
    )
