"""Registering bots, and connecting them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from dicecup_protocol import DicecupError
from dicecup_protocol.addresses import DEFAULT_URL
from dicecup_protocol.messages import MAX_CAPACITY
from dicecup_server.cli import running
from dicecup_server.cli.asking import ask, ask_arena
from dicecup_server.cli.options import BOT_HELP, AsJson, ReadDb, ReadUrl, Url
from dicecup_server.cli.output import emit, print_json, print_table, say
from dicecup_server.client.source import every_page
from dicecup_server.files.output import new_secret_file
from dicecup_server.files.rosters import read_roster
from dicecup_server.files.spreadsheet import to_csv
from dicecup_server.records.bots import Credentials, RegisteredBot
from dicecup_server.records.uploads import Upload, UploadStatus

Name = Annotated[str, Argument(metavar="NAME", help="Its name on the leaderboard.")]
Token = Annotated[
    str, Option(envvar="DICECUP_TOKEN", metavar="TEXT", show_default=False, help="Safer in the environment.")
]


def register(
    name: Annotated[str | None, Argument(metavar="NAME", help="Its name on the leaderboard.")] = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="A class list: register all of it, or none.")] = None,
    column: Annotated[str | None, Option(metavar="HEADER", help="The roster's column of names.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="For the roster's tokens.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Register a bot and print its token, this once; or a whole class, and print the tokens as CSV."""
    if roster and name is None:
        names = read_roster(roster, column)
        with new_secret_file(output) as file:
            everyone = ask_arena(url, lambda arena: arena.register_all(names))
            if output or not as_json:
                file.write(to_csv(Credentials, everyone).encode("utf-8-sig" if output else "utf-8"))
        if as_json:
            print_json(everyone)
        say(f"Registered {len(names):,} bots. Give each its own token: the arena has only their hashes.")
    elif name is not None and not (roster or column or output):
        emit(ask_arena(url, lambda arena: arena.register(name)), as_json, lambda credentials: print(credentials.token))
        say("Keep this token: the arena has only its hash. The bot takes it as DICECUP_TOKEN.")
    else:
        raise DicecupError("Give either a NAME, or a --roster with its --column and --output.")


def list_(db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """List the bots, and how many connections each has."""
    emit(ask(db, url, lambda source: every_page(source.bots)), as_json, _print_bots)


def revoke(name: Name, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Revoke a bot's token and close its connections. Its results stay."""
    ask_arena(url, lambda arena: arena.revoke(name))
    emit({"name": name, "has_token": False}, as_json, lambda _: print(f"The token of {name} is revoked."))


def run(
    description: Annotated[str, Argument(metavar="BOT", help=BOT_HELP)],
    token: Token = "",
    url: Url = DEFAULT_URL,
    capacity: Annotated[
        int | None, Option(metavar="N", min=1, max=MAX_CAPACITY, help="Pairs at once, each with its own workers.")
    ] = None,
    games: Annotated[list[str] | None, Option("--game", metavar="NAME", help="Play only this; repeatable.")] = None,
) -> None:
    """Connect a bot to an arena, and keep it connected until it is stopped."""
    from dicecup_server.hosting.connect import run_bot

    running.run(run_bot(description, url, token, capacity, games or []), until_stopped=True)


def submit(
    path: Annotated[Path, Argument(metavar="PATH", help="A bot's file, its folder, or a zip of that.")],
    token: Token = "",
    url: Url = DEFAULT_URL,
    game: Annotated[str | None, Option(metavar="NAME", help="The game that it plays.  [default: the ladder's]")] = None,
    as_json: AsJson = False,
) -> None:
    """Upload a bot for the arena to run, and wait for its check. The exit status is 1 if it fails."""
    from dicecup_server.studies import submit as study

    upload = ask_arena(url, lambda arena: study.submit(arena, path, token, game))
    emit(upload, as_json, _print_upload)
    if upload.status is not UploadStatus.PASSED:
        raise Exit(1)


def builtins(as_json: AsJson = False) -> None:
    """List the bots that come with Dicecup, and their settings."""
    from dicecup_bots.catalog import BUILTINS
    from dicecup_client.bot import keys_of

    bots = [{"name": name, "about": kind.__doc__, "keys": [*keys_of(kind)]} for name, kind in BUILTINS.items()]
    rows = [[name, kind.__doc__, ", ".join(keys_of(kind))] for name, kind in BUILTINS.items()]
    emit(bots, as_json, lambda _: print_table(["Bot", "What it is", "Settings"], rows, text_columns=range(3)))


def _print_upload(upload: Upload) -> None:
    def plain(text: str) -> str:
        return "".join(letter for letter in text if letter.isprintable() or letter in "\n\t").rstrip()

    if upload.log:
        print(f"It printed:\n{plain(upload.log)}\n")
    if upload.status is UploadStatus.PASSED:
        print(f"Version {upload.version} of {upload.bot} has passed, and now plays {upload.game}.")
    else:
        print(f"Version {upload.version} of {upload.bot} has failed. {plain(upload.reason or '')}")
        print("Any earlier version that passed goes on playing.")


def _print_bots(bots: Sequence[RegisteredBot]) -> None:
    if not bots:
        print("There are no bots yet.")
        return
    rows = (
        [bot.name, "yes" if bot.has_token else "no", bot.hosted, bot.connections, f"{bot.created_at:%Y-%m-%d %H:%M}"]
        for bot in bots
    )
    print_table(["Bot", "Token", "Hosted", "Connections", "Since (UTC)"], rows)
