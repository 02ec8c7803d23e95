"""A match as spectators see it: its state before each move, and after the last."""

import itertools
from dataclasses import replace

from dicecup_protocol import Game
from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.match import Action, Match, follow
from dicecup_protocol.games.pictures import picture_of
from dicecup_server.records.results import MatchRecord, MoveRecord, actions_of, named, public_reason
from dicecup_server.records.views import Replay, ReplayState


def replay_of(game: Game, record: MatchRecord) -> Replay:
    return replace(
        replay_so_far(game, record.match, record.bots, record.start, record.moves, record.actions()),
        ending=record.ending,
        winner=record.winner,
        points=record.points,
        reason=public_reason(record.ending, record.reason),
        forfeited=record.forfeited,
        adjusted_points=record.adjusted_points,
        games=record.games,
    )


def replay_so_far(
    game: Game,
    match_id: str,
    bots: tuple[str, str],
    start: str,
    moves: list[MoveRecord],
    actions: list[Action] | None = None,
) -> Replay:
    """The `actions` may go on to a turn that was forfeited. The last state then has its dice."""
    match = Match(game, start)
    steps = [
        (_state_of(match, bots), len(match.games), play)
        for _, play in follow(match, actions or actions_of(bots, moves))
    ]
    steps = [*steps[: len(moves)], (_state_of(match, bots), len(match.games) - bool(match.result), None)]
    states = [state for state, _, _ in steps]
    last_boards = {
        number: game.board(play.position)
        for number, ((_, leg, play), (_, next_leg, _)) in enumerate(itertools.pairwise(steps), 1)
        if play and next_leg > leg
    }
    boards, games = [game.board(state.position) for state in states], [named(each, bots) for each in match.games]
    return Replay(match_id, bots, moves, boards, states=states, games=games, last_boards=last_boards)


def _state_of(match: Match, bots: tuple[str, str]) -> ReplayState:
    game, situation = match.game, match.situation
    ids = (game.gnubg_id(situation), game.xgid(situation)) if isinstance(game, Backgammon) else (None, None)
    return ReplayState(
        bots[match.seat], match.position, match.cube, match.score, ids[0], ids[1], picture_of(game, match.position)
    )
