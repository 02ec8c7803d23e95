"""The judges, by game and rules. Each is imported on first use, since most processes need none."""

from functools import cache
from pkgutil import resolve_name

from dicecup_bots.search.judge import Judge
from dicecup_protocol import Game, load_game
from dicecup_protocol.games.cube_rules import CUBE_RULES

_JUDGES = {
    ("backgammon", "money"): "dicecup_bots.backgammon.judge:NetworkJudge",
    ("backgammon", "one-point"): "dicecup_bots.backgammon.judge:NetworkJudge",
    **{("backgammon", rules): "dicecup_bots.backgammon.judge:CubefulJudge" for rules in CUBE_RULES},
    ("nim", "dice"): "dicecup_bots.nim.judge:NimJudge",
}


def has_judge(game: Game) -> bool:
    return (game.name, game.rules) in _JUDGES


@cache
def load_judge(game: str, rules: str, depth: int = 1) -> Judge:
    kind: type[Judge] = resolve_name(_JUDGES[game, rules])
    return kind(load_game(game, rules), depth)


def judge_named(identity: str, game: Game, depth: int) -> Judge | None:
    """The one that made a stored analysis, if this release has it."""
    if not has_judge(game):
        return None
    present = load_judge(game.name, game.rules, depth)
    return next((judge for judge in (present, *present.predecessors()) if judge.identity == identity), None)
