"""Ladders, with their tournaments, tallies and ratings; and uploaded bots."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.types import TypeEngine

revision = "0004"
down_revision = "0003"

REFERENCES = {
    "ladder": "ladders",
    "tournament": "tournaments",
    "bot": "bots",
    "first_bot": "bots",
    "second_bot": "bots",
}


def _create(
    name: str, keys: int, optional: tuple[str, ...] = (), with_rowid: bool = True, **columns: TypeEngine[Any]
) -> None:
    """The first so many columns are its key."""
    op.create_table(
        name,
        *(sa.Column(column, kind, nullable=column in optional) for column, kind in columns.items()),
        sa.PrimaryKeyConstraint(*[*columns][:keys], name=f"{name}_key"),
        *(
            sa.ForeignKeyConstraint([column], [f"{REFERENCES[column]}.id"], name=f"{name}_{column}_reference")
            for column in columns
            if column in REFERENCES
        ),
        sqlite_with_rowid=with_rowid,
    )


def upgrade() -> None:
    number, count, text, time = sa.Integer(), sa.BigInteger(), sa.Text(), sa.DateTime(timezone=True)
    op.create_table(
        "ladders",
        sa.Column("id", number, nullable=False),
        sa.Column("game", text, nullable=False),
        sa.Column("rules", text, nullable=False),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("is_running", sa.Boolean, nullable=False),
        sa.Column("started_at", time, nullable=False),
        sa.PrimaryKeyConstraint("id", name="ladders_key"),
        sa.UniqueConstraint("game", "rules", name="ladders_game_rules_unique"),
    )
    _create("ladder_tournaments", keys=1, tournament=number, ladder=number, is_rated=sa.Boolean())
    op.create_index("ladder_tournaments_by_state", "ladder_tournaments", ["is_rated", "ladder", "tournament"])
    _create(
        "ladder_tallies",
        keys=5,
        with_rowid=False,
        ladder=number,
        first_bot=number,
        second_bot=number,
        first_version=text,
        second_version=text,
        pairs=count,
        first_wins=count,
        second_wins=count,
        lead_squared=count,
    )
    _create(
        "ladder_ratings",
        keys=3,
        ladder=number,
        bot=number,
        version=text,
        matches=count,
        wins=count,
        losses=count,
        elo=sa.Double(),
        error=sa.Double(),
        is_provisional=sa.Boolean(),
    )
    _create("ladder_histories", keys=3, ladder=number, bot=number, version=text, played_at=sa.Double(), points=text)
    _create(
        "uploads",
        keys=2,
        optional=("reason", "code"),
        bot=number,
        version=number,
        created_at=time,
        file=text,
        game=text,
        status=text,
        log=text,
        reason=text,
        bytes=number,
        code=sa.LargeBinary(),
    )
