"""The standing competition among the bots that are present."""

import shlex
from typing import Annotated

from typer import Option

from dicecup_protocol.addresses import DEFAULT_URL
from dicecup_server.cli.asking import ask, ask_arena
from dicecup_server.cli.config import ConfigFile
from dicecup_server.cli.options import AsJson, GameName, ReadDb, ReadUrl, Rules, Url, seconds
from dicecup_server.cli.output import emit, print_table
from dicecup_server.records.ladder import Ladder, LadderSettings
from dicecup_server.records.scope import Scope
from dicecup_server.records.times import read_time
from dicecup_server.records.wording import about_closing, about_ladder, elo_of


def start(
    game: GameName = LadderSettings.game,
    rules: Rules = None,
    pairs: Annotated[int, Option(metavar="N", help="Pairs in each of its tournaments.")] = LadderSettings.pairs,
    move_time: Annotated[float, seconds("Time for each move.")] = LadderSettings.move_time,
    rest: Annotated[float, seconds("Between tournaments, while no newcomer waits.")] = LadderSettings.rest,
    anchor: Annotated[str | None, Option(metavar="NAME", help="Rated 0.  [default: the first house bot]")] = None,
    luck: Annotated[bool, Option(help="Find the luck and the mistakes of its matches.")] = LadderSettings.luck,
    season: Annotated[
        str | None, Option(metavar="NAME", help="A new one has fresh ratings.  [default: the latest]")
    ] = None,
    closes: Annotated[str | None, Option(metavar="TIME", help="No uploads after it, as in '2027-03-01 23:59'.")] = None,
    url: Url = DEFAULT_URL,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Start the ladder of a game and its rules, or change its settings. Its ratings are kept. Any other stops."""
    settings = LadderSettings(
        game=game,
        rules=rules,
        pairs=pairs,
        move_time=move_time,
        rest=rest,
        anchor=anchor,
        luck=luck,
        season=season,
        closes=read_time(closes).astimezone() if closes else None,
    )
    emit(ask_arena(url, lambda arena: arena.start_ladder(settings)), as_json, _print_status)


def show(
    game: Annotated[str | None, Option(metavar="NAME", help="[default: that of the last ladder]")] = None,
    rules: Rules = None,
    season: Annotated[str | None, Option(metavar="NAME", help="[default: the latest]")] = None,
    versions: Annotated[
        bool, Option("--versions", help="Show every version of each bot, not only its latest.")
    ] = False,
    history: Annotated[bool, Option("--history", help="With --json: add each rating's course.")] = False,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Print the ladder's ratings."""
    emit(
        ask(db, url, lambda source: source.ladder(Scope(None, game, rules), versions, history, season), is_arenas=True),
        as_json,
        _print_ladder,
    )


def stop(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Stop the ladder. Its ratings are kept; pairs in flight are dropped."""
    emit(ask_arena(url, lambda arena: arena.stop_ladder()), as_json, _print_status)


def _print_status(ladder: Ladder) -> None:
    settings = ladder.settings
    season = f", season {settings.season}" if settings.season else ""
    print(f"The ladder of {settings.game} ({settings.rules}){season}: {ladder.status}, {ladder.matches:,} matches")
    for line in filter(None, (about_closing(settings), ladder.now and ladder.now.note)):
        print(line)


def _print_ladder(ladder: Ladder) -> None:
    _print_status(ladder)
    if not ladder.leaderboard:
        return
    print()
    print_table(
        ["#", "Bot", "Version", "Elo", "Matches", "Won", "Lost", ""],
        (
            [
                *(place, row.bot, row.version or row.fingerprint, elo_of(row)),
                *(f"{count:,}" for count in (row.matches, row.wins, row.losses)),
                "withdrawn" if row.withdrawn and ladder.running else "provisional" if row.provisional else "",
            ]
            for place, row in enumerate(ladder.leaderboard, 1)
        ),
        text_columns=[1, 2, 7],
    )
    print(about_ladder(ladder))
    if others := [f"--season {shlex.quote(each)}" for each in ladder.seasons if each != (ladder.settings.season or "")]:
        print(f"Its other seasons: {', '.join(others)}.")
