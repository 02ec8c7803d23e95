"""Dicecup's evaluators, for a search of your own. `load_evaluator` and `PositionEvaluator` are public."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from dicecup_bots.backgammon.evaluators import NamedEvaluator, net_evaluator
from dicecup_bots.nim.solved import solved_value
from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.errors import quoted
from dicecup_protocol.games.kernel.adapter import new_kernel

__all__ = ["PositionEvaluator", "load_evaluator"]

EvaluatorName = Literal["net", "linear", "solved"]

_NAMES_BY_GAME = {"backgammon": ("net", "linear"), "nim": ("solved",)}


class PositionEvaluator:
    """A value is the expected points of the player who has just moved, as in a `Play`'s position.

    A finished game has its true result. A position that is not valid raises BadPosition.
    """

    def __init__(
        self, value_of: Callable[[str], float], chances_of: Callable[[str], list[float]] | None = None
    ) -> None:
        self._value_of, self._chances_of = value_of, chances_of

    def evaluate(self, position: str) -> float:
        return self._value_of(str(position))  # which may be NumPy's

    def evaluate_batch(self, positions: Iterable[str]) -> list[float]:
        """The network is quickest on positions that are alike, such as the plays of one roll."""
        return [*map(self.evaluate, _several(positions, "evaluate"))]

    def chances(self, position: str) -> list[float]:
        """Of a win, a gammon and a backgammon, and of losing a gammon and a backgammon. A gammon is a win too."""
        if self._chances_of is None:
            raise DicecupError("Only the evaluator `net` has chances.")
        return self._chances_of(str(position))

    def chances_batch(self, positions: Iterable[str]) -> list[list[float]]:
        return [*map(self.chances, _several(positions, "chances"))]


def _several(positions: Iterable[str], function: str) -> Iterable[str]:
    if isinstance(positions, str):
        raise DicecupError(f"{function}_batch takes a list of positions; for one position, call {function}.")
    return positions


def load_evaluator(
    name: EvaluatorName = "net",
    game: str = "backgammon",
    rules: str | None = None,
    *,
    weights: str | os.PathLike[str] | None = None,
) -> PositionEvaluator:
    """Backgammon has `net` and `linear`, which are cubeless. Nim has `solved`. `weights` are for `net`."""
    played = load_game(game, rules)
    if name not in (names := _NAMES_BY_GAME.get(played.name, ())):
        has = f"it has {' and '.join(names)}" if names else "its own `estimate` is all that Dicecup knows of it"
        raise DicecupError(f"{played.name} has no evaluator {quoted(str(name))}; {has}.")
    if weights and name != "net":
        raise DicecupError("Only the evaluator `net` takes weights.")
    if name == "solved":
        return PositionEvaluator(lambda position: solved_value(played.rules, tuple(played.board(position)["heaps"])))
    if name == "linear":
        return PositionEvaluator(NamedEvaluator(name)(new_kernel(played)).evaluate)
    net = net_evaluator(new_kernel(played), Path(weights) if weights else None)
    return PositionEvaluator(net.evaluate, net.chances_after)
