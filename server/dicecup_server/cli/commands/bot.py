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
from dicecup_server.cli.config import ConfigFile
from dicecup_server.cli.options import BOT_HELP, AsJson, ReadDb, ReadUrl, RosterColumns, Url
from dicecup_server.cli.output import emit, print_json, print_table, say
from dicecup_server.files.output import new_secret_file
from dicecup_server.files.rosters import read_sign_ups
from dicecup_server.files.spreadsheet import cells_to_csv
from dicecup_server.records import limits
from dicecup_server.records.bots import Credentials, RegisteredBot
from dicecup_server.records.uploads import Upload, Uploads, UploadStatus
from dicecup_server.results.source import every_page

Name = Annotated[str, Argument(metavar="NAME", help="Its name on the leaderboard.")]
Token = Annotated[
    str, Option(envvar="DICECUP_TOKEN", metavar="TEXT", show_default=False, help="Safer in the environment.")
]


def register(
    name: Annotated[str | None, Argument(metavar="NAME", help="Its name on the leaderboard.")] = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="A class list: register all of it, or none.")] = None,
    column: RosterColumns = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="For the roster's tokens.")] = None,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Register a bot and print its token, this once; or a whole class, and print the tokens as CSV."""
    if roster and name is None:
        names = (sheet := read_sign_ups(roster, column or ())).names
        with new_secret_file(output) as file:
            everyone = ask_arena(url, lambda arena: arena.register_all(names))
            if output or not as_json:
                tokens = {each.name: each.token for each in everyone}
                rows = [["name", "token", *sheet.titles], *([name, tokens[name], *rest] for name, rest in sheet.rows)]
                file.write(cells_to_csv(rows).encode("utf-8-sig" if output else "utf-8"))
        if as_json:
            print_json(everyone)
        say(f"Registered {len(names):,} bots. Give each its own token: the arena has only their hashes.")
    elif name is not None and not (roster or column or output):
        _print_token(ask_arena(url, lambda arena: arena.register(name)), as_json)
    else:
        raise DicecupError("Give either a NAME, or a --roster with its --column and --output.")


def list_(db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """List the bots, and how many connections each has."""
    emit(ask(db, url, lambda source: every_page(source.bots), is_arenas=True), as_json, _print_bots)


def rotate(name: Name, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Print a new token for the same owner, who keeps the bot's uploads. The old token stops working."""
    _print_token(ask_arena(url, lambda arena: arena.rotate(name)), as_json)


def revoke(name: Name, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Revoke a bot's token and close its connections. Its results stay."""
    ask_arena(url, lambda arena: arena.revoke(name))
    emit({"name": name, "has_token": False}, as_json, lambda _: print(f"The token of {name} is revoked."))


def rename(
    old: Annotated[str, Argument(metavar="OLD")],
    new: Annotated[str, Argument(metavar="NEW")],
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Change a bot's name everywhere, past results included. It keeps its token and its uploads."""
    ask_arena(url, lambda arena: arena.rename(old, new))
    emit({"name": new}, as_json, lambda _: print(f"It is now called {new}."))


def run(
    description: Annotated[str, Argument(metavar="BOT", help=BOT_HELP)],
    token: Token = "",
    url: Url = DEFAULT_URL,
    capacity: Annotated[
        int | None, Option(metavar="N", min=1, max=MAX_CAPACITY, help="Pairs at once, each with its own workers.")
    ] = None,
    games: Annotated[list[str] | None, Option("--game", metavar="NAME", help="Play only this; repeatable.")] = None,
    config: ConfigFile = None,
) -> None:
    """Connect a bot to an arena, and keep it connected until it is stopped."""
    from dicecup_bots.catalog import parse_bot
    from dicecup_runner.wire.client import run_bot

    bot = parse_bot(description).without_odds()
    capacity = min(capacity or bot.capacity or 1, limits.CONNECTIONS_OF_ONE_BOT)
    running.run(run_bot(bot, url, token, capacity, games or []), until_stopped=True)


def submit(
    path: Annotated[Path | None, Argument(metavar="PATH", help="A bot's file, its folder, or a zip of that.")] = None,
    use: Annotated[str | None, Option(metavar="vN", help="Go back to this version, with its rating.")] = None,
    token: Token = "",
    url: Url = DEFAULT_URL,
    game: Annotated[str | None, Option(metavar="NAME", help="The game that it plays.  [default: the ladder's]")] = None,
    as_json: AsJson = False,
) -> None:
    """Upload a bot for the arena to run, and wait for its check. The exit status is 1 if it fails."""
    from dicecup_server.results import submit as study

    if path and use is None:
        upload = ask_arena(url, lambda arena: study.submit(arena, path, token, game))
    elif use is not None and not (path or game):
        upload = ask_arena(url, lambda arena: study.use(arena, use, token))
    else:
        raise DicecupError("Give either a PATH to upload, or only --use and a version that the arena has.")
    emit(upload, as_json, _print_upload)
    if upload.status is not UploadStatus.PASSED:
        raise Exit(1)


def versions(token: Token = "", url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """List the versions that you have uploaded: which of them plays where, and why any was benched."""
    emit(ask_arena(url, lambda arena: arena.uploads(token)), as_json, _print_versions)


def withdraw(
    token: Token = "",
    url: Url = DEFAULT_URL,
    game: Annotated[str | None, Option(metavar="NAME", help="Only from this game.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take your upload off the ladder. It finishes the tournaments that have begun; `submit --use` brings it back."""
    emit(ask_arena(url, lambda arena: arena.withdraw(token, game)), as_json, _print_versions)


def builtins(as_json: AsJson = False) -> None:
    """List the bots that come with Dicecup, and their settings."""
    from dicecup_bots.catalog import BUILTINS
    from dicecup_runner.description.bot import Bot, keys_of

    def keys(kind: type[Bot]) -> list[str]:
        return [key.replace("move_time", "move-time") for key in keys_of(kind)]

    bots = [{"name": name, "about": kind.__doc__, "keys": keys(kind)} for name, kind in BUILTINS.items()]
    rows = [[name, kind.__doc__, ", ".join(keys(kind))] for name, kind in BUILTINS.items()]
    emit(bots, as_json, lambda _: print_table(["Bot", "What it is", "Settings"], rows, text_columns=range(3)))


def _print_token(credentials: Credentials, as_json: bool) -> None:
    emit(credentials, as_json, lambda _: print(credentials.token))
    say("Keep this token: the arena has only its hash. The bot takes it as DICECUP_TOKEN.")


def _print_upload(upload: Upload) -> None:
    if upload.log:
        print(f"It printed:\n{_plain(upload.log)}\n")
    _print_version(upload)


def _print_versions(uploads: Uploads) -> None:
    for upload in uploads.versions:
        _print_version(upload)
    if not uploads.versions:
        print(f"{uploads.bot} has uploaded nothing yet.")


def _print_version(upload: Upload) -> None:
    state = {UploadStatus.WAITING: "is being checked", UploadStatus.BENCHED: "is benched"}.get(upload.status)
    print(f"Version {upload.version} of {upload.bot} {state or f'has {upload.status}'}. {upload.summary}".rstrip())
    if upload.reason:
        print(f"  {'Its latest fault: ' * (upload.status is UploadStatus.PASSED)}{_plain(upload.reason)}")


def _plain(text: str) -> str:
    return "".join(letter for letter in text if letter.isprintable() or letter in "\n\t").rstrip()


def _print_bots(bots: Sequence[RegisteredBot]) -> None:
    if not bots:
        print("There are no bots yet.")
        return
    rows = (
        [bot.name, "yes" if bot.has_token else "no", bot.hosted, bot.connections, f"{bot.created_at:%Y-%m-%d %H:%M}"]
        for bot in bots
    )
    print_table(["Bot", "Token", "Hosted", "Connections", "Since (UTC)"], rows)
