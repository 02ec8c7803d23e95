"""A ladder's season; which upload its owner has chosen, and which one each tournament began with."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    with op.batch_alter_table("ladders") as ladders:
        ladders.add_column(sa.Column("season", sa.Text, nullable=False, server_default=""))
        ladders.drop_constraint("ladders_game_rules_unique", type_="unique")
        ladders.create_unique_constraint("ladders_game_rules_season_unique", ["game", "rules", "season"])
    op.add_column("entrants", sa.Column("upload", sa.Integer))
    op.create_table(
        "passed_uploads",
        sa.Column("bot", sa.Integer, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("plays_as", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.Text),
        sa.Column("is_chosen", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(["bot", "version"], ["uploads.bot", "uploads.version"]),
    )
    op.execute(
        "INSERT INTO passed_uploads SELECT bot, version, version, NULL, version = max(version) OVER (PARTITION BY bot) "
        "FROM uploads WHERE status = 'passed'"
    )
