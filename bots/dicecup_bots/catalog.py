"""From a description such as `star2:depth=3` or `./mine.py` to a bot."""

import dataclasses
import math
import re
import shlex
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from dicecup_bots import samplers, searchers
from dicecup_bots.bot import Bot
from dicecup_bots.bridges.gnubg import MAX_PLY, GnubgBot
from dicecup_bots.bridges.ubgi import UbgiBot
from dicecup_bots.champion import ChampionBot
from dicecup_bots.evaluation import EVALUATORS
from dicecup_bots.search.depth_limited import MAX_DEPTH
from dicecup_bots.search.mcts import LEAVES
from dicecup_bots.search.options import MOST_EXTRA_MOVES, MOST_PROBES
from dicecup_bots.user_file import FileBot
from dicecup_protocol.errors import DicecupError, listed, quoted

MAX_WORKERS = 256


BUILTINS: dict[str, type[Bot]] = {
    "expectimax": searchers.ExpectimaxBot,
    "parallel-expectimax": searchers.ParallelExpectimaxBot,
    "minimax": searchers.MinimaxBot,
    "alphabeta": searchers.AlphaBetaBot,
    "star1": searchers.Star1Bot,
    "star2": searchers.Star2Bot,
    "ybwc": searchers.YbwcBot,
    "aphid": searchers.AphidBot,
    "mcts": samplers.MctsBot,
    "random": samplers.RandomBot,
    "champion": ChampionBot,
    "gnubg": GnubgBot,
    "ubgi": UbgiBot,
}


def _count(most: int, least: int = 1) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,20}", text) or not least <= int(text) <= most:
            raise ValueError(f"a whole number from {least} to {most:,}")
        return int(text)

    return read


def _number(most: int, unit: str = "", may_be_zero: bool = True) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not 0 <= number <= most or not (number or may_be_zero):
            raise ValueError(f"a number{unit} {'from 0' if may_be_zero else 'above 0 and up'} to {most:,}")
        return number

    return read


def _one_of(choices: Collection[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"one of: {listed(choices)}")
        return text.lower()

    return read


def _switch(text: str) -> bool:
    if text.lower() not in ("on", "off", "true", "false"):
        raise ValueError("on or off")
    return text.lower() in ("on", "true")


def _extra_moves(text: str) -> int:
    return _count(MOST_EXTRA_MOVES, least=0)({"on": "1", "off": "0"}.get(text.lower(), text))


def _file(text: str) -> Path:
    path = Path(text).expanduser().absolute()
    if not path.is_file():
        raise ValueError("a file that exists")
    return path


def _command(text: str) -> str:
    try:
        program, *arguments = shlex.split(text)
    except ValueError:
        raise ValueError("a program and its arguments, with no quote left open") from None
    found = shutil.which(Path(program).expanduser() if program.startswith("~") else program)
    if found is None:
        raise ValueError("a program that exists and may be run")
    return shlex.join([str(Path(found).absolute()), *arguments])


def _text(text: str) -> str:
    if not 0 < len(text) <= 200 or not text.isprintable():
        raise ValueError("up to 200 printable characters")
    return text


_READERS: dict[str, Callable[[str], Any]] = {
    "depth": _count(MAX_DEPTH),
    "width": _count(1_000_000),
    "simulations": _count(samplers.MAX_SIMULATIONS),
    "time": _number(86_400, " of seconds", may_be_zero=False),
    "probes": _count(MOST_PROBES),
    **dict.fromkeys(["deepening", "ordering", "killers", "table"], _switch),
    **dict.fromkeys(["quiescence", "singular"], _extra_moves),
    "split": _one_of(searchers.SPLITS),
    "leaf": _one_of(LEAVES),
    "exploration": _number(100, " of points"),
    "priors": _count(1_000_000, least=0),
    "eval": _one_of(EVALUATORS),
    "weights": _file,
    "book": _switch,
    "ply": _count(MAX_PLY, least=0),
    "command": _command,
    "seed": _text,
    "workers": _count(MAX_WORKERS),
    "name": _text,
    "version": _text,
}


def keys_of(kind: type[Bot]) -> list[str]:
    fields = {field.name for field in dataclasses.fields(kind)}
    return [key for key in _READERS if key in fields]


def is_description(text: str) -> bool:
    """As opposed to a mere name."""
    return text.strip().lower() in BUILTINS or ":" in text or text.endswith(".py")


def parse_bot(description: str) -> Bot:
    """Without a `name`, a built-in bot is called by its description, and a file by its name less `.py`."""
    head, _, options = description.partition(":")
    if kind := BUILTINS.get(head.strip().lower()):
        return kind(**{"name": description.strip(), **_read_options(head, options, kind)})
    file = re.fullmatch(r"(?P<path>.+?\.py)(?::(?P<options>.*))?", description)
    if file is None:
        raise DicecupError(f"There is no bot called {quoted(head)}; give a .py file or one of {listed(BUILTINS)}.")
    path = Path(file["path"]).expanduser()
    if not path.is_file():
        raise DicecupError(f"There is no file {quoted(file['path'], 200)}.")
    settings = _read_options(path.name, file["options"] or "", FileBot)
    return FileBot(**{"name": path.stem, "path": path.absolute(), **settings})


def describe(bot: Bot) -> str:
    """A description that gives the same bot from any folder, but for its name."""
    head = (
        str(bot.path)
        if isinstance(bot, FileBot)
        else next(name for name, kind in BUILTINS.items() if type(bot) is kind)
    )
    options = (
        f"{key}={value}" for key in keys_of(type(bot)) if key != "name" and (value := getattr(bot, key)) is not None
    )
    return f"{head}:{','.join(options)}".removesuffix(":")


def _read_options(bot: str, options: str, kind: type[Bot]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for option in filter(str.strip, re.split(r",(?=\s*\w+\s*=)" if "command" in keys_of(kind) else ",", options)):
        key, equals, value = (part.strip() for part in option.partition("="))
        if not equals:
            raise DicecupError(f"Write each setting of {bot} as key=value, not as {quoted(option)}.")
        if key not in keys_of(kind):
            raise DicecupError(f"{bot} has no setting {quoted(key)}; it takes {listed(keys_of(kind))}.")
        if key in settings:
            raise DicecupError(f"{bot} is given {key} twice.")
        try:
            settings[key] = _READERS[key](value)
        except ValueError as error:
            raise DicecupError(f"The {key} of {bot} must be {error}, not {quoted(value)}.") from None
    return settings
