"""The results of a pair that is never played, because one of its bots or both are absent."""

from dicecup_protocol import Game
from dicecup_protocol.games.game import match_points
from dicecup_protocol.messages import Ending
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.referee import Programs
from dicecup_server.referee.spec import Fixture, TournamentSpec

NEEDS_CUBE = 'A bot plays these rules only if its hello has "features": ["cube"].'


def walkover_points(game: Game) -> int:
    """What a forfeit of the first turn costs."""
    return min(game.max_points, match_points(game))


def walkover(spec: TournamentSpec, fixture: Fixture, absent: list[str], programs: Programs) -> list[MatchRecord]:
    winner = next((name for name in spec.seats(fixture, 0) if name not in absent), None)
    reason = f"{' and '.join(absent)} did not connect to play {spec.game.name}."
    return [
        MatchRecord(
            spec.match_id(fixture, mirror),
            fixture.pair,
            fixture.round,
            mirror,
            spec.seats(fixture, mirror),
            spec.start(fixture),
            winner,
            walkover_points(spec.game) if winner else 0,
            Ending.ABSENT,
            f"{reason} {NEEDS_CUBE}" if spec.game.cube_rules else reason,
            [],
            (programs[mirror].version, programs[1 - mirror].version),
            fingerprints=(programs[mirror].fingerprint, programs[1 - mirror].fingerprint),
        )
        for mirror in (0, 1)
    ]
