"""Bots, tournaments, their schedules, matches, moves and analyses, and the sums that queries read."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create(
        "bots",
        ["id"],
        *_required(sa.Integer, "id"),
        *_required(sa.Text, "name"),
        sa.Column("token_hash", sa.Text),
        *_required(sa.DateTime(timezone=True), "created_at"),
        sa.UniqueConstraint("name", name="bots_name_unique"),
        sa.UniqueConstraint("token_hash", name="bots_token_hash_unique"),
    )
    _create(
        "tournaments",
        ["id"],
        *_required(sa.Integer, "id"),
        *_required(sa.Text, "game", "rules", "status"),
        *_required(sa.Integer, "total_pairs", "finished_pairs"),
        *_required(sa.DateTime(timezone=True), "created_at"),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        *_required(sa.Integer, "dice_version"),
        *_required(sa.Text, "commitment", "salt", "seed"),
        *_required(sa.JSON, "settings", "positions"),
        sa.Column("analysed_pairs", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("judge", "test")),
    )
    _create(
        "entrants",
        ["tournament", "place"],
        *_required(sa.Integer, "tournament", "place", "bot"),
        sa.Column("description", sa.Text),
        *_references("entrants", tournament="tournaments", bot="bots"),
    )
    _create(
        "pairs",
        ["tournament", "pair"],
        *_required(sa.Integer, "tournament", "pair", "round", "first_bot", "second_bot"),
        *_required(sa.Boolean, "finished"),
        *_references("pairs", tournament="tournaments", first_bot="bots", second_bot="bots"),
        clustered=True,
    )
    _create(
        "matches",
        ["tournament", "pair", "mirror"],
        *_required(sa.Integer, "tournament", "pair", "mirror"),
        *_required(sa.Text, "public_id"),
        *_required(sa.Integer, "first_bot", "second_bot"),
        *_required(sa.Text, "start"),
        sa.Column("winner", sa.Integer),
        *_required(sa.Integer, "points"),
        *_required(sa.Text, "ending"),
        *(sa.Column(name, sa.Text) for name in ("reason", "first_version", "second_version")),
        *(sa.Column(name, sa.Text) for name in ("forfeited_position", "forfeited_dice")),
        *_references("matches", first_bot="bots", second_bot="bots", winner="bots"),
        _belongs_to("matches", "pairs", "tournament", "pair"),
        clustered=True,
    )
    _create(
        "moves",
        ["tournament", "pair", "mirror", "number"],
        *_required(sa.Integer, "tournament", "pair", "mirror", "number", "bot"),
        *_required(sa.Text, "position", "dice", "move"),
        *(sa.Column(name, sa.Double) for name in ("wall_ms", "think_ms", "cpu_ms")),
        sa.Column("nodes", sa.BigInteger),
        sa.Column("depth", sa.Integer),
        _belongs_to("moves", "matches", "tournament", "pair", "mirror"),
        clustered=True,
    )
    _create(
        "unanalysed_pairs",
        ["tournament", "pair"],
        *_required(sa.Integer, "tournament", "pair"),
        *_references("unanalysed_pairs", tournament="tournaments"),
        clustered=True,
    )
    _create(
        "analyses",
        ["tournament", "pair", "mirror"],
        *_required(sa.Integer, "tournament", "pair", "mirror"),
        *_required(sa.Double, "adjusted"),
        *_required(sa.Text, "notes"),
        _belongs_to("analyses", "matches", "tournament", "pair", "mirror"),
    )
    _create_sums()


def _create_sums() -> None:
    _create(
        "tallies",
        ["tournament", "first_bot", "second_bot", "first_version", "second_version"],
        *_required(sa.Integer, "tournament", "first_bot", "second_bot"),
        *_required(sa.Text, "first_version", "second_version"),
        *_required(
            sa.Integer, "pairs", "first_wins", "second_wins", "first_forfeits", "second_forfeits", "lead_squared"
        ),
        *_required(sa.BigInteger, "points", "points_squared", "adjusted_pairs"),
        *_required(sa.Double, "adjusted", "adjusted_squared"),
        *_references("tallies", tournament="tournaments", first_bot="bots", second_bot="bots"),
        clustered=True,
    )
    _create(
        "round_tallies",
        ["tournament", "bot", "round", "version"],
        *_required(sa.Integer, "tournament", "bot", "round"),
        *_required(sa.Text, "version"),
        *_required(sa.Integer, "matches", "lead", "points", "adjusted_matches"),
        *_required(sa.Double, "adjusted"),
        *_references("round_tallies", tournament="tournaments", bot="bots"),
        clustered=True,
    )
    _create(
        "luck_fits",
        ["tournament", "first_bot", "second_bot"],
        *_required(sa.Integer, "tournament", "first_bot", "second_bot", "pairs", "points"),
        *_required(sa.Double, "luck", "luck_squared", "products"),
        *_references("luck_fits", tournament="tournaments", first_bot="bots", second_bot="bots"),
        clustered=True,
    )
    for table in "move_times", "mistakes":
        _create(
            table,
            ["tournament", "bot"],
            *_required(sa.Integer, "tournament", "bot"),
            *_required(sa.Text, "summary"),
            *_references(table, tournament="tournaments", bot="bots"),
        )


def _create(table: str, key: list[str], *parts: Any, clustered: bool = False) -> None:
    op.create_table(table, *parts, sa.PrimaryKeyConstraint(*key, name=f"{table}_key"), sqlite_with_rowid=not clustered)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _references(table: str, **targets: str) -> list[sa.ForeignKeyConstraint]:
    return [
        sa.ForeignKeyConstraint([column], [f"{target}.id"], name=f"{table}_{column}_reference")
        for column, target in targets.items()
    ]


def _belongs_to(table: str, parent: str, *key: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(key, [f"{parent}.{name}" for name in key], name=f"{table}_{'_'.join(key)}_reference")
