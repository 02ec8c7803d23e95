"""The judges, by game and rules. Those of the built-in games are imported on first use, since they are heavy."""

from functools import cache
from pkgutil import resolve_name

from dicecup_bots.search.estimate_judge import has_estimate
from dicecup_bots.search.judge import Judge
from dicecup_protocol import Game, load_game


def _kind_of_judge(game: Game) -> str | None:
    if game.name == "backgammon":
        return f"dicecup_bots.backgammon.judge:{'Cubeful' if game.cube_rules else 'Network'}Judge"
    if game.name == "nim":
        return "dicecup_bots.nim.judge:NimJudge"
    # An estimate says nothing of what a cube is worth.
    is_judged = (len(game.rolls) > 1 or has_estimate(game)) and not game.cube_rules
    return "dicecup_bots.search.estimate_judge:EstimateJudge" if is_judged else None


def has_judge(game: Game) -> bool:
    return _kind_of_judge(game) is not None


@cache
def load_judge(game: str, rules: str, depth: float = 1) -> Judge:
    kind: type[Judge] = resolve_name(_kind_of_judge(played := load_game(game, rules)) or "")
    return kind(played, depth)


def judge_named(identity: str, game: Game, depth: float) -> Judge | None:
    """The one that made a stored analysis, if this release has it."""
    if not has_judge(game):
        return None
    present = load_judge(game.name, game.rules, depth)
    return next((judge for judge in (present, *present.predecessors()) if judge.identity == identity), None)
