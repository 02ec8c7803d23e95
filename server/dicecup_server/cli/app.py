"""The tree of commands, and how a mistake ends one."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from dicecup_protocol.errors import DicecupError, in_words
from dicecup_runner.processes.scratch import remove_abandoned
from dicecup_server.cli.commands import (
    bot,
    check,
    compare,
    ladder,
    play,
    positions,
    results,
    serve,
    speedup,
    tournament,
    train,
)
from dicecup_server.cli.commands.experiments import sweep, tune
from dicecup_server.cli.commands.grade import grade, kit
from dicecup_server.cli.log import log_to_standard_error, unblocked_standard_error
from dicecup_server.cli.output import say

MISTAKE_STATUS = 2
ONLY_ONCE = ("BOT", "FILE", "FILE.toml")  # by their metavars


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The last of a repeated option wins, as usual. But whoever names two bots or two files means both."""
        _, _, given = self.make_parser(ctx).parse_args([*args])
        for option in given:
            if given.count(option) > 1 and not option.multiple and option.metavar in ONLY_ONCE:
                raise DicecupError(f"{option.opts[0]} can be given only once.")
        return super().parse_args(ctx, args)


def _group(summary: str, *commands: Callable[..., None]) -> typer.Typer:
    group = typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # its tracebacks can show variables, and so secrets
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for command in commands:
        group.command(command.__name__.rstrip("_"), cls=_Command)(command)
    return group


app = _group(
    "A tournament server for bots that play games with dice. Try `dicecup demo`.",
    play.demo,
    play.play,
    compare.compare,
    serve.serve,
    results.leaderboard,
    results.timing,
    results.errors,
    results.analyse,
    results.export,
    results.verify,
    positions.moves,
    positions.hint,
    positions.rollout,
    sweep,
    tune,
    speedup.speedup,
    train.train,
    grade,
    kit,
)
_bots = _group(
    "Register bots, run them and check them.",
    bot.register,
    bot.list_,
    bot.rotate,
    bot.rename,
    bot.revoke,
    bot.run,
    bot.submit,
    bot.versions,
    bot.withdraw,
    bot.builtins,
)
_games = _group("Games of your own.")
_bots.command("check", cls=_Command)(check.bot)
_games.command("check")(check.game)
app.add_typer(_bots, name="bot")
app.add_typer(_games, name="game")
app.add_typer(
    _group(
        "Start, follow and steer tournaments on an arena.",
        tournament.create,
        tournament.list_,
        tournament.show,
        tournament.wait,
        tournament.pause,
        tournament.resume,
        tournament.cancel,
        tournament.extend,
        tournament.delete,
    ),
    name="tournament",
)
app.add_typer(_group("The standing competition of an arena.", ladder.start, ladder.show, ladder.stop), name="ladder")
app.add_typer(_group("Look after the database.", serve.upgrade), name="db")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"dicecup {version('dicecup')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def run() -> None:
    # NumPy's idle threads would spin on the cores that the bots are being timed on.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # at Python's 700, collecting takes a sixth of the time of the imports
    atexit.register(gc.freeze)  # a last collection of all the libraries would be a fifth of a short command's time
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may have letters that the terminal has not
    log_to_standard_error(verbose=False)
    with unblocked_standard_error():
        try:
            try:
                remove_abandoned()
                app(prog_name="dicecup")
            finally:
                sys.stdout.flush()
        except OSError as error:
            if error.filename is None and error.errno in (errno.ENOSPC, errno.EPIPE):
                if error.errno == errno.ENOSPC:
                    say(f"Error: The output cannot be written: {error.strerror}.")
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or an orderly exit would try to write it again
            else:
                say(f"Error: {in_words(error)}")
            sys.exit(MISTAKE_STATUS)
        except DicecupError as mistake:
            say(f"Error: {mistake}")
            sys.exit(MISTAKE_STATUS)
