"""A user's own evaluator, as in `star2:eval=./mine.py`: a Python file with `evaluate` or `evaluate_batch`, or both."""

import contextlib
import importlib.util
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from dicecup_bots.search.callback import CallbackEvaluator
from dicecup_bots.search.evaluator import Evaluator
from dicecup_protocol import Game, load_game
from dicecup_protocol.errors import one_line, quoted
from dicecup_protocol.games.kernel.kernel import Kernel
from dicecup_runner.faults import BotFault
from dicecup_runner.kinds.user_code import cause_of, run_file


@dataclass(frozen=True)
class EvaluatorFile:
    """Makes the evaluator for a kernel. It can be sent to a worker, which an evaluator cannot."""

    path: Path
    fingerprint: str | None  # so that a long-lived process loads the file again once it has changed
    game: str
    rules: str

    def __call__(self, kernel: Kernel) -> Evaluator:
        module = load(self.path, self.fingerprint)
        single, batch = getattr(module, "evaluate", None), getattr(module, "evaluate_batch", None)
        values_of = partial(_values, self.path, load_game(self.game, self.rules), single, batch)
        return CallbackEvaluator(kernel, values_of, batches=batch is not None)


@cache
def load(path: Path, fingerprint: str | None) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"dicecup_user_evaluator_{fingerprint}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for its neighbours; last, so that they shadow nothing
    try:
        _call(run_file, path, module)
    except (Exception, SystemExit) as error:
        raise BotFault(f"{path.name} could not be loaded: {cause_of(error, path.parent)}") from None
    if not any(callable(getattr(module, name, None)) for name in ("evaluate", "evaluate_batch")):
        raise BotFault(f"{path.name} must define evaluate(position, board), or evaluate_batch(positions, boards).")
    return module


def _values(
    path: Path, game: Game, single: Callable[..., Any] | None, batch: Callable[..., Any] | None, positions: list[str]
) -> list[float]:
    if batch is not None and (single is None or len(positions) > 1):
        return _batch_of_values(path, game, batch, positions)
    assert single is not None
    values = []
    for position in positions:
        try:
            answer = _call(single, position, game.board(position))
        except (Exception, SystemExit) as error:
            raise BotFault(f"evaluate() raised {cause_of(error, path.parent)} in the position {position}.") from None
        values.append(_checked(path, "evaluate", game, position, answer))
    return values


def _batch_of_values(path: Path, game: Game, batch: Callable[..., Any], positions: list[str]) -> list[float]:
    where = f"{len(positions):,} positions, the first of them {positions[0]}"
    try:
        answer = _call(batch, list(positions), [game.board(position) for position in positions])
    except (Exception, SystemExit) as error:
        raise BotFault(f"evaluate_batch() raised {cause_of(error, path.parent)} for {where}.") from None
    answers = answer.reshape(-1).tolist() if hasattr(answer, "reshape") else answer  # an array, or a network's column
    if not isinstance(answers, list | tuple) or len(answers) != len(positions):
        given = f"{len(answers):,} values" if isinstance(answers, list | tuple) else quoted(repr(answer))
        raise BotFault(f"evaluate_batch() in {path.name} returned {given} for {where}; it must return one for each.")
    return [_checked(path, "evaluate_batch", game, *each) for each in zip(positions, answers, strict=True)]


def _checked(path: Path, function: str, game: Game, position: str, answer: Any) -> float:
    """Pruning relies on the game's range of values, and would go silently wrong outside it."""
    try:
        value = math.nan if isinstance(answer, str | bytes) else float(answer)
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if -game.max_points <= value <= game.max_points:
        return value
    raise BotFault(
        f"{function}() in {path.name} returned {one_line(repr(answer), 60)} for the position {position}. "
        f"A value must be a number from {-game.max_points} to {game.max_points}."
    )


def _call(function: Callable[..., Any], *arguments: object) -> Any:
    """A parallel search's master evaluates too, and what is printed there must not get into a command's JSON."""
    if sys.stdout is sys.stderr:
        return function(*arguments)
    with contextlib.redirect_stdout(sys.stderr):
        return function(*arguments)
