"""What runs under a bot's own interpreter. That may be as old as Python 3.9, and has none of Dicecup's libraries.

It only loads the file and calls it. `other_python.py` is the other end, and also answers for the rules of the game.
"""

from __future__ import annotations

import sys

if sys.path[0] == __file__.rpartition("/")[0]:
    del sys.path[0]  # Dicecup's modules, whose names a bot may well use

import importlib.util
import inspect
import json
import os
import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

POSITIONS_KEPT = 50_000


def borrowed(name: str, path: Path) -> Any:
    """One of Dicecup's modules that needs only the standard library. Its annotations may be too new to evaluate."""
    module = sys.modules[name] = ModuleType(name)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))  # which inherits this file's `annotations`
    return module


@dataclass(frozen=True)
class Play:
    move: str
    position: str


class Keys(SimpleNamespace):
    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


class Game:
    """Each question is a round trip, so a list of plays brings the answers to those that are likely to follow."""

    def __init__(self, ask: Callable[..., Any], name: str, rules: str | None) -> None:
        self._ask: Callable[..., Any] = lambda *question: ask(name, rules, *question)
        self._known: dict[str, tuple[bytes, int]] = {}
        vars(self).update(self._ask("about"))

    def legal(self, position: str, dice: Any) -> list[Play]:
        return self.noting(self._ask("legal", position, tuple(dice)))

    def noting(self, plays: list[tuple[str, str, bytes, int]]) -> list[Play]:
        if len(self._known) > POSITIONS_KEPT:
            self._known = {}
        self._known.update((position, (board, result)) for _, position, board, result in plays)
        return [Play(move, position) for move, position, _, _ in plays]

    def board(self, position: str) -> Any:
        known = self._known.get(position)
        return pickle.loads(known[0]) if known else self._ask("board", position)

    def boards(self, positions: Any) -> memoryview:
        written, (count, *shape) = self._ask("boards", positions if isinstance(positions, str) else list(positions))
        return memoryview(bytearray(written or 50)).cast("b", (count or 1, *shape))[:count]

    def result(self, position: str) -> Any:
        known = self._known.get(position)
        return known[1] if known else self._ask("result", position)

    def __getattr__(self, method: str) -> Any:
        if method not in ("canonical", "estimate", "is_draw", "moves_again"):
            raise AttributeError(f"under a Python of its own, a game has no {method!r}")
        return lambda position: self._ask(method, position)


class Turn(Keys):
    def board_after(self, play: Play) -> Any:
        return sys.modules["dicecup_protocol"].load_game(self.game, self.rules).board(play.position)

    def boards_after(self) -> Any:
        game = sys.modules["dicecup_protocol"].load_game(self.game, self.rules)
        return game.boards([play.position for play in self.legal])


def stand_in_for_dicecup(folder: Path, rules: Connection) -> Callable[[bytes, Any], Any]:
    """Makes `dicecup_protocol` importable, and returns what reads a turn."""
    package: Any = sys.modules.setdefault("dicecup_protocol", ModuleType("dicecup_protocol"))
    errors, lock, owner = borrowed("dicecup_protocol.errors", folder / "errors.py"), threading.Lock(), os.getpid()
    sys.modules["dicecup_protocol.games"] = package

    def ask(*question: object) -> Any:
        if os.getpid() != owner:
            raise errors.DicecupError(
                "Under a Python of its own, only the bot's first process can ask about the rules."
            )
        with lock:
            rules.send_bytes(pickle.dumps(question, 4))
            answer, error = pickle.loads(rules.recv_bytes())
        if error:
            raise getattr(errors, error, errors.DicecupError)(answer)
        return answer

    def read_turn(message: bytes, plays: Any) -> Turn:
        turn = Turn(**{"decision": None, "cube": None, "score": None, **json.loads(message)})
        turn.dice, turn.legal = tuple(turn.dice), package.load_game(turn.game, turn.rules).noting(plays)
        turn.cube, turn.score = (each and Keys(**each) for each in (turn.cube, turn.score))
        return turn

    package.load_game = lru_cache(None)(lambda name, rules=None: Game(ask, name, rules))
    vars(package).update(
        Play=Play, Turn=Turn, Game=Game, BadPosition=errors.BadPosition, DicecupError=errors.DicecupError
    )
    package.Choice = borrowed("dicecup_protocol.choice", folder / "choice.py").Choice
    return read_turn


def as_data(answer: Any) -> tuple[str | None, str, dict[str, object] | None]:
    """The move if it is one, how it looks otherwise, and the figures of a `Choice`."""

    def figure(given: Any) -> object:
        try:
            return given if given is None or type(given) in (int, str) else float(given)
        except (TypeError, ValueError):
            return "no number"

    dicecup = sys.modules["dicecup_protocol"]
    is_choice = isinstance(answer, dicecup.Choice)
    play = answer.play if is_choice else answer
    move = play.move if isinstance(play, dicecup.Play) else play
    figures = {key: figure(getattr(answer, key)) for key in ("nodes", "depth", "value")} if is_choice else None
    return str(move) if isinstance(move, str) else None, repr(play), figures


def described(function: Any) -> list[tuple[str, int, object, bool]] | None:
    """Each parameter's name, its kind, its default as far as that matters, and whether it is said to be real."""

    def default(value: object) -> object:
        return ... if value is inspect.Parameter.empty else value if type(value) in (bool, int, float) else None

    if not callable(function):
        return None
    parameters = inspect.signature(function).parameters.values()
    return [
        (each.name, int(each.kind), default(each.default), each.annotation in (float, "float")) for each in parameters
    ]


def main(calls: Connection, rules: Connection, protocol: Path, path: Path, is_folder: bool) -> None:
    if importlib.util.find_spec("dicecup_protocol"):  # Dicecup or its kit is installed there too
        decode = importlib.import_module("dicecup_protocol.messages").decode_from_arena
        read_turn: Callable[[bytes, Any], Any] = lambda message, _: decode(message)  # noqa: E731
    else:
        read_turn = stand_in_for_dicecup(protocol, rules)
    borrowed("dicecup_runner.kinds.own_modules", Path(__file__).with_name("own_modules.py"))
    watching = borrowed("dicecup_runner.source.watching", Path(__file__).parents[1] / "source/watching.py")
    user_code = borrowed("dicecup_runner.kinds.user_code", Path(__file__).with_name("user_code.py"))
    module = None

    def run(function: str, argument: Any) -> object:
        nonlocal module
        if function == "load":
            if argument:
                watching.Watch(*argument)
            module = user_code.load_script(path, is_folder)
            has = [name for name in ("choose", "choose_cube") if callable(getattr(module, name, None))]
            return has, described(getattr(module, "setup", None))
        if function != "setup":
            return as_data(getattr(module, function)(read_turn(*argument)))
        getattr(module, function)(**argument)
        return None

    while True:
        request, start = pickle.loads(calls.recv_bytes()), time.process_time()
        outcome: tuple[object, object]
        try:
            outcome = run(*request), None
        except BaseException as error:  # sys.exit() too
            outcome = None, (user_code.cause_of(error, path.parent), user_code.traceback_of(error))
        calls.send_bytes(pickle.dumps((*outcome, time.process_time() - start), 4))


if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit(f"A bot's own Python must be 3.9 or later, and {sys.executable} is {sys.version.split()[0]}.")
    for descriptor in sys.argv[1:3]:
        os.set_inheritable(int(descriptor), False)  # a child that kept it open would hide this one's death
    calls, rules = (Connection(int(descriptor)) for descriptor in sys.argv[1:3])
    main(calls, rules, Path(sys.argv[3]), Path(sys.argv[4]), sys.argv[5] == "folder")
