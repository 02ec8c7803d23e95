"""The standing competition among the bots that are present."""

from typing import Annotated

from typer import Option

from dicecup_protocol.addresses import DEFAULT_URL
from dicecup_server.cli.asking import ask, ask_arena
from dicecup_server.cli.options import AsJson, GameName, ReadDb, ReadUrl, Rules, Url, seconds
from dicecup_server.cli.output import emit, print_table
from dicecup_server.records.ladder import Ladder, LadderSettings
from dicecup_server.records.scope import Scope
from dicecup_server.records.wording import about_ladder, with_error


def start(
    game: GameName = LadderSettings.game,
    rules: Rules = None,
    pairs: Annotated[int, Option(metavar="N", help="Pairs in each of its tournaments.")] = LadderSettings.pairs,
    move_time: Annotated[float, seconds("Time for each move.")] = LadderSettings.move_time,
    rest: Annotated[float, seconds("Between tournaments, while no newcomer waits.")] = LadderSettings.rest,
    anchor: Annotated[str | None, Option(metavar="NAME", help="Rated 0.  [default: the first house bot]")] = None,
    luck: Annotated[bool, Option(help="Find the luck and the mistakes of its matches.")] = LadderSettings.luck,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Start the ladder of a game and its rules, or change its settings. Its ratings are kept. Any other stops."""
    settings = LadderSettings(
        game=game, rules=rules, pairs=pairs, move_time=move_time, rest=rest, anchor=anchor, luck=luck
    )
    emit(ask_arena(url, lambda arena: arena.start_ladder(settings)), as_json, _print_status)


def show(
    game: Annotated[str | None, Option(metavar="NAME", help="[default: that of the last ladder]")] = None,
    rules: Rules = None,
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
        ask(db, url, lambda source: source.ladder(Scope(None, game, rules), versions, history)), as_json, _print_ladder
    )


def stop(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Stop the ladder. Its ratings are kept; pairs in flight are dropped."""
    emit(ask_arena(url, lambda arena: arena.stop_ladder()), as_json, _print_status)


def _print_status(ladder: Ladder) -> None:
    status = "running" if ladder.running else "stopped"
    print(f"The ladder of {ladder.settings.game} ({ladder.settings.rules}): {status}, {ladder.matches:,} matches")
    if ladder.now and ladder.now.note:
        print(ladder.now.note)


def _print_ladder(ladder: Ladder) -> None:
    _print_status(ladder)
    if not ladder.leaderboard:
        return
    print()
    print_table(
        ["#", "Bot", "Version", "Elo", "Matches", "Won", "Lost", ""],
        (
            [
                *(place, row.bot, row.version or row.fingerprint, with_error(row.elo, row.elo_high - row.elo, 0)),
                *(f"{count:,}" for count in (row.matches, row.wins, row.losses)),
                "provisional" if row.provisional else "",
            ]
            for place, row in enumerate(ladder.leaderboard, 1)
        ),
        text_columns=[1, 2, 7],
    )
    print(about_ladder(ladder))
