"""The schema. A new database is made from this, and an old one by the migrations; a test holds the two together."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    exists,
    text,
)
from sqlalchemy.types import TypeEngine

from dicecup_migrations import NAMING


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops a time's offset."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value and not value.tzinfo else value


metadata = MetaData(naming_convention=NAMING)

CUT_SHORT = text("ending NOT IN ('played', 'absent')")  # a query must have these very words to use the index


def _tournament_key() -> Column[int]:
    return Column("tournament", Integer, ForeignKey("tournaments.id"), primary_key=True)


def _ladder_key() -> Column[int]:
    return Column("ladder", Integer, ForeignKey("ladders.id"), primary_key=True)


def _bot(name: str, primary_key: bool = False) -> Column[int]:
    return Column(name, Integer, ForeignKey("bots.id"), primary_key=primary_key, nullable=False)


def _numbers(kind: type[TypeEngine[Any]], *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _summaries(name: str) -> Table:
    return Table(
        name, metadata, _tournament_key(), _bot("bot", primary_key=True), Column("summary", Text, nullable=False)
    )


bots = Table(
    "bots",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("token_hash", Text, unique=True),  # null once revoked, and for the bots of `dicecup play`
    Column("created_at", UtcTime, nullable=False),
)

tournaments = Table(
    "tournaments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("game", Text, nullable=False),
    Column("rules", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("total_pairs", Integer, nullable=False),
    Column("finished_pairs", Integer, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("ended_at", UtcTime),
    Column("dice_version", Integer, nullable=False),
    Column("commitment", Text, nullable=False),
    Column("salt", Text, nullable=False),
    Column("seed", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("positions", JSON, nullable=False),
    Column("analysed_pairs", Integer),  # null if it has neither a judge nor a test
    Column("judge", Text),
    Column("test", Text),  # stats.sequential.TestState, as JSON
    Column("replayed_pairs", Integer),  # that were lost with a cluster's worker
)

extensions = Table(
    "extensions",
    metadata,
    _tournament_key(),
    Column("first_pair", Integer, primary_key=True),
    Column("pairs", Integer, nullable=False),  # for each pairing
    *(Column(name, Text, nullable=False) for name in ("commitment", "salt", "seed")),
)

# So that no number is used twice.
deleted_tournaments = Table(
    "deleted_tournaments", metadata, Column("id", Integer, primary_key=True, autoincrement=False)
)

entrants = Table(
    "entrants",
    metadata,
    _tournament_key(),
    Column("place", Integer, primary_key=True),
    _bot("bot"),
    Column("description", Text),  # how `dicecup play` starts it; null for a bot that connects by itself
    Column("fingerprint", Text),  # of that program, when the tournament was last started
    Column("directory", Text),  # where `dicecup play` was run
    Column("upload", Integer),  # the version of an uploaded bot that plays all of this tournament
)

pairs = Table(
    "pairs",
    metadata,
    _tournament_key(),
    Column("pair", Integer, primary_key=True),
    Column("round", Integer, nullable=False),
    _bot("first_bot"),
    _bot("second_bot"),
    Column("finished", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

matches = Table(
    "matches",
    metadata,
    Column("tournament", Integer, primary_key=True),
    Column("pair", Integer, primary_key=True),
    Column("mirror", Integer, primary_key=True),
    Column("public_id", Text, nullable=False),
    _bot("first_bot"),
    _bot("second_bot"),
    Column("start", Text, nullable=False),
    Column("winner", Integer, ForeignKey("bots.id")),
    Column("points", Integer, nullable=False),
    Column("ending", Text, nullable=False),
    Column("reason", Text),
    Column("first_version", Text),
    Column("second_version", Text),
    Column("forfeited_position", Text),
    Column("forfeited_dice", Text),
    Column("first_fingerprint", Text),
    Column("second_fingerprint", Text),
    # Only under rules with a cube, as JSON.
    Column("games", Text),  # [winner's seat, points] of each
    Column("forfeited_stakes", Text),  # [decision, cube, score]
    *(Column(f"forfeited_{name}_ms", Double) for name in ("wall", "forgiven", "cpu")),
    Column("machine", Text),
    ForeignKeyConstraint(["tournament", "pair"], ["pairs.tournament", "pairs.pair"]),
    sqlite_with_rowid=False,
)
# It is given CUT_SHORT when it is created. Naming PostgreSQL here would make every command import that dialect.
matches_cut_short = Index("matches_cut_short", matches.c.tournament, matches.c.pair)

moves = Table(
    "moves",
    metadata,
    Column("tournament", Integer, primary_key=True),
    Column("pair", Integer, primary_key=True),
    Column("mirror", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("bot", Integer, nullable=False),
    Column("position", Text, nullable=False),
    Column("dice", Text, nullable=False),  # like "3-1"; empty in a game without dice
    Column("move", Text, nullable=False),
    Column("wall_ms", Double),
    Column("think_ms", Double),
    Column("cpu_ms", Double),
    Column("nodes", BigInteger),
    Column("depth", Integer),
    Column("forgiven_ms", Double),
    Column("search_value", Double),
    # Only under rules with a cube.
    Column("decision", Text),
    Column("game", Integer),
    Column("cube", Integer),
    ForeignKeyConstraint(["tournament", "pair", "mirror"], ["matches.tournament", "matches.pair", "matches.mirror"]),
    sqlite_with_rowid=False,
)

unanalysed_pairs = Table(
    "unanalysed_pairs", metadata, _tournament_key(), Column("pair", Integer, primary_key=True), sqlite_with_rowid=False
)

analyses = Table(
    "analyses",
    metadata,
    *(Column(name, Integer, primary_key=True) for name in ("tournament", "pair", "mirror")),
    Column("adjusted", Double, nullable=False),  # the first seat's points, with luck taken out
    Column("notes", Text, nullable=False),  # a stats.luck.TurnAnalysis for each turn, as JSON
    ForeignKeyConstraint(["tournament", "pair", "mirror"], ["matches.tournament", "matches.pair", "matches.mirror"]),
)

# The next few are sums of the above, kept in the same transactions, so that no query has to read every match or move.
# Their numbers are the fields of the classes in stats/tallies.py and stats/luck.py.
# A `version` here is a *variant*: the bot's version or nothing, and then, if it has one, a tab and its fingerprint.
VARIANT_SEPARATOR = "\t"

tallies = Table(
    "tallies",
    metadata,
    _tournament_key(),
    _bot("first_bot", primary_key=True),
    _bot("second_bot", primary_key=True),
    Column("first_version", Text, primary_key=True),
    Column("second_version", Text, primary_key=True),
    *_numbers(Integer, "pairs", "first_wins", "second_wins", "first_forfeits", "second_forfeits", "lead_squared"),
    *_numbers(BigInteger, "points", "points_squared", "adjusted_pairs"),
    *_numbers(Double, "adjusted", "adjusted_squared"),
    sqlite_with_rowid=False,
)

# Only for tournaments on common dice, where a whole round is one sample.
round_tallies = Table(
    "round_tallies",
    metadata,
    _tournament_key(),
    _bot("bot", primary_key=True),
    Column("round", Integer, primary_key=True),
    Column("version", Text, primary_key=True),
    *_numbers(Integer, "matches", "lead", "points", "adjusted_matches"),
    *_numbers(Double, "adjusted"),
    sqlite_with_rowid=False,
)

luck_fits = Table(
    "luck_fits",
    metadata,
    _tournament_key(),
    _bot("first_bot", primary_key=True),
    _bot("second_bot", primary_key=True),
    *_numbers(Integer, "pairs", "points"),
    *_numbers(Double, "luck", "luck_squared", "products"),
    sqlite_with_rowid=False,
)

machine_tallies = Table(
    "machine_tallies",
    metadata,
    _tournament_key(),
    Column("machine", Text, primary_key=True),
    _bot("bot", primary_key=True),
    *_numbers(BigInteger, "matches", "forfeits", "moves"),
    *_numbers(Double, "total_ms"),
)

programs = Table(
    "programs",
    metadata,
    _tournament_key(),
    _bot("bot", primary_key=True),
    Column("fingerprint", Text, primary_key=True),
)

# A `kind` in these two is one of records/losses.py.
loss_tallies = Table(
    "loss_tallies",
    metadata,
    _tournament_key(),
    _bot("bot", primary_key=True),
    Column("kind", Text, primary_key=True),
    *_numbers(BigInteger, "decisions", "mistakes"),
    *_numbers(Double, "total", "squares"),
    sqlite_with_rowid=False,
)

# Every mistake, so that the worst are found without reading the notes.
losses = Table(
    "losses",
    metadata,
    *(Column(name, Integer, primary_key=True) for name in ("tournament", "bot", "pair", "mirror", "number")),
    Column("kind", Text, nullable=False),
    Column("loss", Double, nullable=False),
    sqlite_with_rowid=False,
)

move_times = _summaries("move_times")  # stats.move_times.MoveTimes, as JSON
mistakes = _summaries("mistakes")  # stats.mistakes.Mistakes, likewise

# Only a standing arena fills the tables from here on.
ladders = Table(
    "ladders",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("game", Text, nullable=False),
    Column("rules", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("is_running", Boolean, nullable=False),
    Column("started_at", UtcTime, nullable=False),  # the last time
    Column("season", Text, nullable=False, server_default=""),
    UniqueConstraint("game", "rules", "season"),
)

ladder_tournaments = Table(
    "ladder_tournaments",
    metadata,
    _tournament_key(),
    Column("ladder", Integer, ForeignKey("ladders.id"), nullable=False),
    Column("is_rated", Boolean, nullable=False),  # its tallies have been added to the ladder's
    Index("ladder_tournaments_by_state", "is_rated", "ladder", "tournament"),
)
ON_LADDER = exists().where(ladder_tournaments.c.tournament == tournaments.c.id)

# A `version` in these two is a variant, as in the tournaments' tallies.
ladder_tallies = Table(
    "ladder_tallies",
    metadata,
    _ladder_key(),
    _bot("first_bot", primary_key=True),
    _bot("second_bot", primary_key=True),
    Column("first_version", Text, primary_key=True),
    Column("second_version", Text, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("pairs", "first_wins", "second_wins", "lead_squared")),
    sqlite_with_rowid=False,
)

ladder_ratings = Table(
    "ladder_ratings",
    metadata,
    _ladder_key(),
    _bot("bot", primary_key=True),
    Column("version", Text, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("matches", "wins", "losses")),
    *(Column(name, Double, nullable=False) for name in ("elo", "error")),
    Column("is_provisional", Boolean, nullable=False),
)

ladder_histories = Table(
    "ladder_histories",
    metadata,
    _ladder_key(),
    _bot("bot", primary_key=True),
    Column("version", Text, primary_key=True),
    Column("played_at", Double, nullable=False),  # a Unix time
    Column("points", Text, nullable=False),  # times and ratings, as JSON
)

uploads = Table(
    "uploads",
    metadata,
    _bot("bot", primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("created_at", UtcTime, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("file", "game", "status", "log")),
    Column("reason", Text),
    Column("bytes", Integer, nullable=False),
    Column("code", LargeBinary),  # null once it is too old to be kept; last, so that SQLite need not read past it
)

passed_uploads = Table(
    "passed_uploads",
    metadata,
    *(Column(name, Integer, primary_key=True) for name in ("bot", "version")),
    Column("plays_as", Integer, nullable=False),  # the first version that was this same program
    Column("fingerprint", Text),
    Column("is_chosen", Boolean, nullable=False),  # one of a bot's for each game, at most
    ForeignKeyConstraint(["bot", "version"], ["uploads.bot", "uploads.version"]),
)
