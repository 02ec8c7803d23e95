"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from dicecup_protocol.dice import DiceMode
from dicecup_server.cli.config import ConfigFile
from dicecup_server.local.new_tournament import new_tournament
from dicecup_server.records import limits
from dicecup_server.records.settings import Format, NewTournament, Settings

JUDGE_DEPTH_HELP = "1, 2, 2.5 or 3. A deeper judge takes out more luck. Each whole step is about 20 times slower."
RULES_HELP = (
    "Backgammon: money (default), one-point, cube, cube-jacoby, or match-1 to match-25. "
    "Nim: split (default), grundy, take or dice."
)
BOT_HELP = "Such as star2:depth=3, ./mine.py or ./folder; see `dicecup bot builtins`."

Command = Callable[..., None]

AsJson = Annotated[bool, Option("--json", help="Print only JSON on standard output.")]
AsMarkdown = Annotated[bool, Option("--markdown", help="Print a few lines to paste into a pull request.")]
Db = Annotated[str, Option("--db", envvar="DICECUP_DB", metavar="FILE|URL", help="A SQLite file or a PostgreSQL URL.")]
Url = Annotated[str, Option("--url", envvar="DICECUP_URL", metavar="URL", help="The arena's address.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers, or on all `local` cores.")
]
ReadDb = Annotated[str | None, Option("--db", metavar="FILE|URL", help="Use this database.  [env: DICECUP_DB]")]
ReadUrl = Annotated[str | None, Option("--url", metavar="URL", help="Ask this arena.  [env: DICECUP_URL]")]
GameName = Annotated[str, Option("--game", metavar="NAME", help="backgammon, nim, or one that you have installed.")]
Rules = Annotated[str | None, Option("--rules", metavar="NAME", help=RULES_HELP)]
RosterColumns = Annotated[
    list[str] | None, Option("--column", metavar="HEADER", help="The roster's column of names; twice for two parts.")
]
TournamentId = Annotated[int, Argument(metavar="ID", min=0, max=limits.LARGEST_ID, help="The tournament's number.")]


def seconds(meaning: str) -> Any:
    return Option(metavar="SECONDS", help=meaning)


AskingTime = Annotated[
    float | None,
    Option(
        "--move-time",
        metavar="SECONDS",
        min=0.001,
        max=limits.SECONDS,
        help="Time for each move.  [default: 5; none for a built-in bot]",
    ),
]


def _new_tournament(
    game: GameName = Settings.game,
    rules: Rules = None,
    pairs: Annotated[int, Option(metavar="N", help="Pairs of matches for each pairing.")] = Settings.pairs,
    seed: Annotated[str | None, Option(metavar="TEXT", help="Fixes the dice.  [default: a 256-bit secret]")] = None,
    dice: Annotated[DiceMode, Option(help="Own dice for each pair, each round or each match.")] = Settings.dice,
    positions: Annotated[
        Path | None, Option(metavar="FILE", help="Start positions, one for each pair in turn.")
    ] = None,
    format: Annotated[
        Format, Option(help="Who meets whom. A knockout is seeded in the order of the bots.")
    ] = Settings.format,
    rounds: Annotated[int | None, Option(metavar="N", help="Of a Swiss.  [default: log2 of the bots, plus 2]")] = None,
    seeds: Annotated[
        int | None, Option(metavar="N", help="Of a gauntlet: the first N bots meet all the others.  [default: 1]")
    ] = None,
    luck: Annotated[bool, Option(help="Take luck out, and find mistakes, where the game has a judge.")] = Settings.luck,
    judge_depth: Annotated[float, Option(metavar="N", help=JUDGE_DEPTH_HELP)] = Settings.judge_depth,
    move_time: Annotated[float, seconds("Time for each move.")] = Settings.move_time,
    bank: Annotated[float, seconds("Extra time for each bot in each match.")] = Settings.bank,
    increment: Annotated[float, seconds("Added to the bank after each move.")] = Settings.increment,
    lag: Annotated[float, seconds("How late a reply may be, free of charge.")] = Settings.lag,
    grace: Annotated[float, seconds("How long a bot may be disconnected during a pair.")] = Settings.grace,
    absent_after: Annotated[float | None, seconds("Wait for absent bots.  [default: the arena's, 60]")] = None,
    concurrency: Annotated[int | None, Option(metavar="N", help="Pairs in flight.  [default: all that fit]")] = None,
    config: ConfigFile = None,
) -> NewTournament:
    settings = Settings(
        game=game,
        rules=rules,
        format=format,
        pairs=pairs,
        rounds=rounds,
        seeds=seeds,
        luck=luck,
        judge_depth=judge_depth,
        dice=dice,
        move_time=move_time,
        bank=bank,
        increment=increment,
        lag=lag,
        grace=grace,
        absent_after=absent_after,
        concurrency=concurrency,
    )
    return new_tournament(settings, seed, positions)


def with_tournament_options(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Offers the tournament options in place of the command's first parameter, a `NewTournament` without bots."""
    shared = {name: each for name, each in inspect.signature(_new_tournament).parameters.items() if name not in without}

    def expand(command: Command) -> Command:
        _, *own = inspect.signature(command).parameters.values()

        @functools.wraps(command)
        def expanded(**arguments: Any) -> None:
            command(_new_tournament(**{name: arguments.pop(name) for name in shared}), **arguments)

        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
        setattr(expanded, "__signature__", inspect.Signature(parameters))  # noqa: B010 (mypy knows no such attribute)
        expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return expanded

    return expand


def is_given(context: Context, name: str) -> bool:
    """On the command line, or in the file of --config."""
    return getattr(context.get_parameter_source(name), "name", None) != "DEFAULT"
