"""A Python bot under an interpreter of its own. To its worker it is a module like any other, so it fails alike."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from functools import partial
from inspect import Parameter, Signature
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import dicecup_protocol
from dicecup_protocol import Choice, DicecupError, Game, Play, Turn, load_game
from dicecup_protocol.errors import quoted
from dicecup_protocol.messages import encode
from dicecup_runner.kinds.user_code import RaisedElsewhere
from dicecup_runner.processes.commands import find_program

ENVIRONMENT = ".venv"
MAIN = Path(__file__).with_name("other_python_main.py")


def find_python(given: str | None, folder: Path, is_folder: bool) -> str | None:
    """Its full path, if the bot has one. What is `given` may be an environment's folder, or on the PATH."""
    if given is None and not (is_folder and (folder / ENVIRONMENT / "pyvenv.cfg").exists()):
        return None
    path = folder / os.path.expanduser(given or ENVIRONMENT)  # noqa: PTH111 (the method may raise)
    on_the_path = find_program(given) if given and "/" not in given else None
    if found := find_program(path / "bin/python") or find_program(path) or on_the_path:
        python = Path(found).absolute()  # not resolved: an environment's is a link to the one that it was made from
        is_ours = python.parent.resolve() == Path(sys.prefix, "bin").resolve() and python.samefile(sys.executable)
        return sys.executable if is_ours else str(python)
    raise DicecupError(
        f"{quoted(str(path), 200)} is no Python that can be run here. Make it again, or name another with python=."
    )


class _Shown:
    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


class ModuleElsewhere(ModuleType):
    """It has those of `choose`, `choose_cube` and `setup` that the file has."""

    def __init__(self, python: str, path: Path, is_folder: bool, watching: object) -> None:
        if sys.platform == "win32":
            raise DicecupError("a Python of its own needs Linux or macOS")
        super().__init__(path.stem)
        self.cpu_seconds = 0.0  # of the last call
        (self._calls, their_calls), (rules, their_rules) = Pipe(), Pipe()
        with their_calls, their_rules:
            shared = their_calls.fileno(), their_rules.fileno()
            places = Path(dicecup_protocol.__file__).parent, path, "folder" if is_folder else "file"
            self._process = subprocess.Popen([python, "-u", MAIN, *map(str, shared), *places], pass_fds=shared)
        threading.Thread(target=_answer_for_the_rules, args=[rules], daemon=True).start()
        functions, parameters = self._call("load", watching)
        vars(self).update({name: partial(self._decide, name) for name in functions})
        if parameters is not None:
            self.setup = lambda **settings: self._call("setup", settings)
            vars(self.setup)["__signature__"] = Signature([_parameter(*each) for each in parameters])

    def _decide(self, function: str, turn: Turn) -> object:
        plays = _with_outcomes(load_game(turn.game, turn.rules), turn.legal)
        move, looks, figures = self._call(function, (encode(turn), plays))
        play = _Shown(looks) if move is None else move
        return Choice(play, **figures) if figures else play  # type: ignore[arg-type]

    def _call(self, function: str, argument: object) -> Any:
        try:
            self._calls.send_bytes(pickle.dumps((function, argument), 4))
            result, raised, self.cpu_seconds = pickle.loads(self._calls.recv_bytes())
        except (EOFError, ConnectionError):
            _end_alike(self._process.wait())
        if raised:
            raise RaisedElsewhere(*raised)
        return result


def _end_alike(status: int) -> NoReturn:
    """A crash then costs what it would have cost in the worker itself."""
    if status < 0:
        with contextlib.suppress(OSError):  # SIGKILL has no handler
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


def _parameter(name: str, kind: Any, default: object, is_real: bool) -> Parameter:
    default = Parameter.empty if default is ... else default
    return Parameter(name, kind, default=default, annotation=float if is_real else Parameter.empty)


def _with_outcomes(game: Game, plays: list[Play]) -> list[tuple[str, str, bytes, int]]:
    """A board stays pickled until it is asked for, so that each asking gets its own."""
    return [
        (play.move, play.position, pickle.dumps(game.board(play.position), 4), game.result(play.position))
        for play in plays
    ]


def _answer_for_the_rules(rules: Connection) -> None:
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            question = rules.recv_bytes()
            answer: tuple[object, str | None]
            try:
                answer = _about_the_rules(*pickle.loads(question)), None
            except Exception as error:
                answer = str(error), type(error).__name__
            rules.send_bytes(pickle.dumps(answer, 4))


def _about_the_rules(name: str, rules: str | None, method: str, *arguments: Any) -> object:
    game = load_game(name, rules)
    if method == "boards":
        return (boards := game.boards(*arguments)).tobytes(), boards.shape
    if method == "about":
        return {"name": game.name, "rules": game.rules, "max_points": game.max_points, "rolls": dict(game.rolls)}
    answer = getattr(game, method)(*arguments)
    return _with_outcomes(game, answer) if method == "legal" else answer
