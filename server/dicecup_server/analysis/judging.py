"""What runs in the analysis's workers: the judge's view of every turn."""

from collections.abc import Sequence
from typing import NamedTuple

from dicecup_bots.judges import load_judge
from dicecup_bots.search.judge import Judge
from dicecup_protocol import Play
from dicecup_protocol.games.match import Action, Match, follow
from dicecup_server.records.results import MatchRecord
from dicecup_server.stats.luck import JudgedTurn, TurnAnalysis
from dicecup_server.stats.mistakes import counts_for_rating

DIGITS = 5


class Transcript(NamedTuple):
    start: str
    actions: list[Action]


class MatchAnalyses(NamedTuple):
    judge: str
    matches: list[list[JudgedTurn]]


def transcript_of(match: MatchRecord) -> Transcript:
    """With the turn that was forfeited: else a bot that gave up only on bad rolls would seem to have had good ones."""
    return Transcript(match.start, match.actions())


def analyse_matches(game: str, rules: str, matches: Sequence[Transcript], depth: float = 1) -> MatchAnalyses:
    judge = load_judge(game, rules, depth)
    return MatchAnalyses(judge.identity, [analyse_match(judge, transcript) for transcript in matches])


def analyse_match(judge: Judge, transcript: Transcript) -> list[JudgedTurn]:
    match = Match(judge.game, transcript.start)
    return [
        JudgedTurn(match.step, match.seat, _analyse_turn(judge, match, play))
        for _, play in follow(match, transcript.actions)
    ]


def _analyse_turn(judge: Judge, match: Match, play: Play | None) -> TurnAnalysis:
    situation = match.situation
    if not judge.knows(situation.position):
        return TurnAnalysis(0.0)
    found = TurnAnalysis(0.0 if situation.is_about_cube else round(judge.luck(situation, match.step), DIGITS))
    if play is None:
        return found
    options, scale = match.options(), judge.scale(situation)
    values = judge.values_to_judge(situation, chosen := options.index(play))
    value, best = values[chosen], max(values)
    found.value = round(scale.points(value), DIGITS)
    if len(options) > 1 and judge.rates_plays:
        found.loss = round(scale.unit * (best - value), DIGITS)
        if situation.decision:
            found.normalised_loss = round(best - value, DIGITS)
            found.is_rated = counts_for_rating(situation.decision, values, value)
        found.best = options[values.index(best)].move if found.error else None
        found.position_id = judge.game.position_text(situation) if found.best and situation.cube else None
    return found
