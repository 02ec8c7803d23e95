"""Checks one match: every roll, every move and the score."""

from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.messages import Ending
from dicecup_server.records import limits
from dicecup_server.records.results import MatchRecord, Situation
from dicecup_server.referee.spec import Fixture, TournamentSpec


def replay(spec: TournamentSpec, fixture: Fixture, match: MatchRecord) -> str | None:
    """What is wrong with a match, if anything. It shares no logic with the referee, whom it checks."""
    game, position = spec.game, spec.start(fixture)
    expected = spec.seats(fixture, match.mirror), fixture.round, position, spec.match_id(fixture, match.mirror)
    if (match.bots, match.round, match.start, match.match) != expected:
        return "its bots, round, start or id are not those that the schedule and the seed give"
    for number, move in enumerate(match.moves):
        if game.result(position):
            return f"move {number + 1} comes after the end of the game"
        if (move.bot, move.position) != (match.bots[number % 2], position):
            return f"move {number + 1} does not follow from the one before it"
        dice = game.roll(spec.dice(fixture).roll(match.mirror, number), position, number)
        if move.dice != dice:
            return f"move {number + 1} has the dice {list(move.dice)}, but the seed gives {list(dice)}"
        try:
            position = game.read_move(position, move.move, game.legal(position, dice)).position
        except IllegalMove:
            return f"move {number + 1} is not a legal play"
    if match.forfeited:
        number = len(match.moves)
        if match.forfeited != Situation(
            position, game.roll(spec.dice(fixture).roll(match.mirror, number), position, number)
        ):
            return "the turn that was forfeited is not the one that the seed gives"
    if (match.winner, match.points) not in _possible_results(spec, match, game.result(position)):
        return "its winner, points or ending do not follow from its moves"
    return None


def _possible_results(spec: TournamentSpec, match: MatchRecord, points_won: int) -> list[tuple[str | None, int]]:
    last_mover, forfeit = match.bots[(len(match.moves) + 1) % 2], spec.game.max_points
    if points_won or match.ending is Ending.PLAYED:
        return [(last_mover, points_won)] if points_won and match.ending is Ending.PLAYED else []
    if match.ending is Ending.TOO_LONG:
        return [(None, 0)] if len(match.moves) >= limits.MATCH_TURNS else []
    if match.ending is Ending.NOT_STORED:
        return [] if match.moves else [(None, 0)]
    if match.ending is Ending.ABSENT:
        return [] if match.moves else [(None, 0), (match.bots[0], forfeit), (match.bots[1], forfeit)]
    return [(last_mover, forfeit)]
