"""Each bot's losses by the kind of decision, and every mistake; filled in from the analyses that are there."""

import itertools
from collections import defaultdict
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

from dicecup_protocol.games.backgammon.phases import phase_of

revision = "0006"
down_revision = "0005"

GRID, PAIRS_A_STEP = 2**14, 500
CUBE_ERRORS = {"roll": "missed double", "double": "wrong double", "take": "wrong take", "drop": "wrong pass"}
SOME_PAIRS = "WHERE tournament = :tournament AND pair BETWEEN :first AND :last"


def upgrade() -> None:
    tallies = op.create_table(
        "loss_tallies",
        sa.Column("tournament", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("bot", sa.Integer, sa.ForeignKey("bots.id"), primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("decisions", "mistakes")),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("total", "squares")),
        sqlite_with_rowid=False,
    )
    losses = op.create_table(
        "losses",
        *(sa.Column(name, sa.Integer, primary_key=True) for name in ("tournament", "bot", "pair", "mirror", "number")),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("loss", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    judged = sa.text("SELECT id, game, total_pairs FROM tournaments WHERE judge IS NOT NULL")
    for tournament, game, pairs in op.get_bind().execute(judged).all():
        sums = defaultdict[tuple[int, str], list[float]](lambda: [0, 0, 0.0, 0.0])
        for first in range(0, pairs, PAIRS_A_STEP):
            some = {"tournament": tournament, "first": first, "last": first + PAIRS_A_STEP - 1}
            _insert(losses, _mistakes_in(some, game == "backgammon", sums))
        _insert(tallies, [(tournament, *key, *figures) for key, figures in sums.items()])


def _mistakes_in(some: dict[str, int], has_phases: bool, sums: dict[tuple[int, str], list[float]]) -> list[Any]:
    """A note is a list: luck, value, loss, best, normalised loss, whether it is rated. Its end may be left off."""
    execute, found = op.get_bind().execute, []
    analyses = execute(sa.text(f"SELECT pair, mirror, notes FROM analyses {SOME_PAIRS}"), some)
    notes = {(pair, mirror): msgspec.json.decode(text) for pair, mirror, text in analyses.all()}
    moves = sa.text(f"SELECT pair, mirror, number, bot, position, dice, move FROM moves {SOME_PAIRS}")
    for pair, mirror, number, bot, position, dice, move in execute(moves, some).all():
        if (pair, mirror) in notes:
            _, _, loss, best, normalised, is_rated = [*notes[pair, mirror][number], *itertools.repeat(None, 5)][:6]
            is_cube, loss = has_phases and not dice, loss if normalised is None else normalised
            if loss is not None and (is_rated or not is_cube):
                kind = CUBE_ERRORS[move] if is_cube else str(phase_of(position)) if has_phases else "play"
                rounded, before = round(loss * GRID) / GRID, sums[bot, kind]
                sums[bot, kind] = [before[0] + 1, before[1] + bool(best), before[2] + rounded, before[3] + rounded**2]
                found += [(some["tournament"], bot, pair, mirror, number, kind, loss)] * bool(best)
    return found


def _insert(table: sa.Table, rows: list[Any]) -> None:
    if rows:
        op.get_bind().execute(table.insert(), [dict(zip(table.c.keys(), row, strict=True)) for row in rows])
