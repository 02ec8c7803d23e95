"""Decisions that a judge has scored: JSON Lines with `position`, `dice`, and `equity` by the position reached.

They are for measuring only. Nothing is ever learnt from them.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.games import Dice


class ScoredDecision(msgspec.Struct):
    position: str
    dice: Dice
    equity: dict[str, float]

    def loss(self, reached: str) -> float:
        """In millipoints."""
        return 1000 * (max(self.equity.values()) - self.equity[reached])


def read_decisions(path: Path) -> list[ScoredDecision]:
    game, decisions = load_game("backgammon"), []
    try:
        lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise DicecupError(f"{path} cannot be read: {error.strerror}.") from None
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                decisions.append(decision := msgspec.json.decode(line, type=ScoredDecision))
                if set(decision.equity) != {play.position for play in game.legal(decision.position, decision.dice)}:
                    raise DicecupError("`equity` must have just the positions that the legal plays reach.")
        except msgspec.DecodeError as error:
            problem = f"{error}. It must be a scored position, as scripts/score_positions.py makes."
            raise DicecupError(f"{path}, line {number}: {problem}") from None
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {number}: {mistake}") from None
    if not decisions:
        raise DicecupError(f"{path} holds no positions.")
    return decisions


def static_loss(evaluate: Callable[[str], float], decisions: Sequence[ScoredDecision]) -> float:
    """The mean, for a player who takes the play that `evaluate` likes best. Ties must not go by the file's order."""
    return sum(decision.loss(max(sorted(decision.equity), key=evaluate)) for decision in decisions) / len(decisions)
