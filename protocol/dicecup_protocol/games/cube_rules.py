"""The rules of the doubling cube: who may double, and what a game is then worth."""

from dataclasses import dataclass

from dicecup_protocol.errors import BadPosition, IllegalMove, quoted
from dicecup_protocol.games.situation import Cube, Decision, Owner, Score

FEATURE = "cube"  # in a hello
LARGEST_CUBE = 64
LONGEST_MATCH = 25

ROLL, DOUBLE, TAKE, DROP = "roll", "double", "take", "drop"
_SPELLINGS = {
    Decision.DOUBLE: {ROLL: ROLL, "no double": ROLL, "no redouble": ROLL, DOUBLE: DOUBLE, "redouble": DOUBLE},
    Decision.TAKE: {TAKE: TAKE, "accept": TAKE, DROP: DROP, "pass": DROP, "reject": DROP},
}


@dataclass(frozen=True)
class CubeRules:
    length: int = 0  # of a match; 0 for one game for money
    jacoby: bool = False  # gammons count only once a double has been taken

    @property
    def first_score(self) -> Score | None:
        return Score(0, 0, self.length) if self.length else None

    def why_no_double(self, cube: Cube, score: Score | None) -> str | None:
        """None if the player may double."""
        if cube.owner is Owner.THEIRS:
            return "the opponent owns the cube"
        if score is None:
            return f"the cube is at its limit of {LARGEST_CUBE}" if cube.value >= LARGEST_CUBE else None
        if score.crawford:
            return "this is the Crawford game"
        return "the cube is dead, since a win takes the match" if score.mine + cube.value >= score.length else None

    def points(self, won: int, cube: Cube) -> int:
        """Of a game that was played out. `won` is 1, or more for a gammon or a backgammon."""
        return cube.value * (1 if self.jacoby and cube.owner is Owner.CENTRE else won)

    def check(self, cube: Cube, score: Score | None) -> None:
        """Raises BadPosition if these rules cannot lead there."""
        if (length := score.length if score else 0) != self.length:
            kind, rules = (f"a {length}-point match", f"match-{length}") if length else ("a money game", "cube")
            advice = f"give --rules {rules}" if length <= LONGEST_MATCH else f"the longest is {LONGEST_MATCH} points"
            raise BadPosition(f"The ID is of {kind}; {advice}.")
        if cube.value > LARGEST_CUBE:
            raise BadPosition(f"The cube goes up to {LARGEST_CUBE}, not {cube.value:,}.")
        if score and not 0 <= min(score.mine, score.theirs) <= max(score.mine, score.theirs) < length:
            raise BadPosition(f"A {length}-point match is not played on at {score.mine}-{score.theirs}.")
        if score and score.crawford and length - 1 not in (score.mine, score.theirs):
            raise BadPosition(f"At {score.mine}-{score.theirs} in a {length}-point match there is no Crawford game.")


CUBE_RULES = {
    "cube": CubeRules(),
    "cube-jacoby": CubeRules(jacoby=True),
    **{f"match-{length}": CubeRules(length) for length in range(1, LONGEST_MATCH + 1)},
}


def is_for_money_with_cube(game: str, rules: str | None) -> bool:
    """By name, so that it works for a game that is no longer installed."""
    return game == "backgammon" and rules in CUBE_RULES and not CUBE_RULES[rules].length


def read_cube_action(decision: Decision, move: str) -> str:
    """Its standard spelling."""
    spellings = _SPELLINGS[decision]
    if action := spellings.get(" ".join(move.lower().replace("_", " ").replace("-", " ").split())):
        return action
    choices = " and ".join(dict.fromkeys(spellings.values()))
    raise IllegalMove(f"{quoted(move)} does not answer a `{decision}` turn; the choices are {choices}.")
