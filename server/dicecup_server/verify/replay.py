"""Checks one match: every roll, every decision and the score."""

from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.games.match import Match
from dicecup_protocol.games.situation import Cube, Decision
from dicecup_protocol.messages import Ending
from dicecup_server.records import limits
from dicecup_server.records.results import FORFEITS, GameRecord, MatchRecord, MoveRecord, named
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.referee.walkover import walkover_points


def replay(spec: TournamentSpec, fixture: Fixture, record: MatchRecord) -> str | None:
    """What is wrong with a match, if anything."""
    start, dice = spec.start(fixture), spec.dice(fixture)
    expected = spec.seats(fixture, record.mirror), fixture.round, start, spec.match_id(fixture, record.mirror)
    if (record.bots, record.round, record.start, record.match) != expected:
        return "its bots, round, start or id are not those that the schedule and the seed give"
    match = Match(spec.game, start)
    for number, move in enumerate(record.moves, 1):
        match.throw(dice, record.mirror)
        if problem := _take_move(match, record.bots, move):
            return f"move {number} {problem}"
    if record.forfeited and not match.result:
        match.throw(dice, record.mirror)
        if record.forfeited != match.situation:
            return "the turn that was forfeited is not the one that the seed gives"
    if GameRecord(record.winner, record.points) not in _possible_results(match, record):
        return "its winner, points or ending do not follow from its moves"
    if record.games != [named(game, record.bots) for game in match.games]:
        return "its games do not follow from its moves"
    return None


def _take_move(match: Match, bots: tuple[str, str], move: MoveRecord) -> str | None:
    if match.result:
        return "comes after the end of the match"
    due = bots[match.seat], match.position, match.decision or Decision.PLAY, len(match.games)
    if (move.bot, move.position, move.decision, move.game) != due or move.cube != (match.cube or Cube()).value:
        return "does not follow from the one before it"
    if move.dice != match.dice:
        return f"has the dice {list(move.dice)}, but the seed gives {list(match.dice)}"
    try:
        match.decide(match.read(move.move))
    except IllegalMove:
        return "is not a legal play"
    return None


def _possible_results(match: Match, record: MatchRecord) -> list[GameRecord]:
    """It ends the match as the record says, if the moves have not."""
    nobody = GameRecord(None, 0)
    if match.result:
        return [named(match.result, record.bots)] if record.ending is Ending.PLAYED else []
    if record.ending is Ending.TOO_LONG:
        return [nobody] if match.rolls >= limits.GAME_ROLLS else []
    if record.ending is Ending.NOT_STORED:
        return [] if record.moves else [nobody]
    if record.ending is Ending.ABSENT:
        return [] if record.moves else [nobody, *(GameRecord(bot, walkover_points(match.game)) for bot in record.bots)]
    return [named(match.forfeit(), record.bots)] if record.ending in FORFEITS else []
