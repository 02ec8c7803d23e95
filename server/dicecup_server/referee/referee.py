"""The referee of one pair. It has no sockets and no clock: it is told each reply and its time, and returns events.

The two matches advance in lockstep. Roll n is played in the first and then in the second, and only after that does
either bot learn anything new: roll n + 1, the opponent's move, or the end of a match.
"""

import itertools
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from msgspec import Struct

from dicecup_protocol import Play
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.games import Dice
from dicecup_protocol.games.game import situation_in_words
from dicecup_protocol.messages import End, Ending, Error, ErrorCode, Info, Move, Resign, Turn
from dicecup_server.records import limits
from dicecup_server.records.results import MatchRecord, MoveRecord, Program, Situation
from dicecup_server.records.views import LiveMatch
from dicecup_server.referee.packed_turn import PackedTurn, pack
from dicecup_server.referee.spec import Fixture, TournamentSpec

NO_INFO = Info()
LEAST_FORGIVEN_MS = 0.1  # less is only the time between reading two clocks


class NoAnswer(Enum):
    SILENCE = auto()  # the time ran out
    DROPPED = auto()  # the bot went away, and did not come back in time


class Reply(Struct, gc=False):
    answer: Move | Resign | NoAnswer
    charged_ms: float = 0.0
    forgiven_ms: float = 0.0  # time that passed as well, but was not the bot's fault

    @property
    def wall_ms(self) -> float:
        return self.charged_ms + self.forgiven_ms


class Ask(Struct, gc=False):
    """`side` is 0 for the fixture's first bot and 1 for its second, in both matches."""

    side: int
    turn: PackedTurn


class Tell(Struct, gc=False):
    side: int
    message: End | Error


Event = Ask | Tell
Programs = tuple[Program, Program]  # by side
UNKNOWN_PROGRAMS = Program(), Program()


@dataclass(slots=True)
class _Match:
    id: str
    mirror: int
    position: str
    side_to_move: int
    bank_ms: list[float]  # by side
    moves: list[MoveRecord] = field(default_factory=list)
    forfeited: Situation | None = None
    record: MatchRecord | None = None


class Referee:
    """Call `begin`, and then `receive` for as long as the events end in an `Ask`. After that there are `results`."""

    def __init__(
        self, spec: TournamentSpec, fixture: Fixture, turn_ids: Iterator[int], programs: Programs = UNKNOWN_PROGRAMS
    ) -> None:
        self._programs = programs
        self._spec, self._fixture, self._turn_ids = spec, fixture, turn_ids
        self._game, self._dice = spec.game, spec.dice(fixture)
        self.bots = spec.seats(fixture, 0)
        self._move_ms, self._lag_ms = 1000 * spec.settings.move_time, 1000 * spec.settings.lag
        self.start = spec.start(fixture)
        self._matches = [
            _Match(spec.match_id(fixture, mirror), mirror, self.start, mirror, [1000 * spec.settings.bank] * 2)
            for mirror in (0, 1)
        ]
        self.rolls_played = 0  # in both matches
        self._events: list[Event] = []
        self._steps = self._play()

    def begin(self) -> list[Event]:
        next(self._steps, None)
        return self._take_events()

    def receive(self, reply: Reply) -> list[Event]:
        try:  # noqa: SIM105 (this runs for every move, and suppress() is slow)
            self._steps.send(reply)
        except StopIteration:
            pass
        return self._take_events()

    @property
    def results(self) -> list[MatchRecord]:
        return [match.record for match in self._matches if match.record]

    def as_seen(self) -> Iterator[LiveMatch]:
        for match in self._matches:
            turns = len(match.moves) + (1 if match.forfeited else 0)
            seats, record = (
                self._spec.seats(self._fixture, match.mirror),
                match.record if turns <= self.rolls_played else None,
            )
            yield LiveMatch(match.id, seats, self.start, match.moves[: self.rolls_played], record)

    def _take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _play(self) -> Generator[None, Reply, None]:
        """Pauses wherever it needs a reply."""
        live, independent = self._matches, self._spec.settings.dice is DiceMode.INDEPENDENT
        for number in itertools.count():
            for match in live:
                if independent or match is live[0]:
                    dice = self._game.roll(self._dice.roll(match.mirror, number), match.position, number)
                if turn := self._offer(match, dice):
                    self._events.append(Ask(match.side_to_move, turn))
                    self._take_reply(match, turn, (yield))
            self.rolls_played = number + 1
            if live[0].record or live[-1].record:
                for record in filter(None, (match.record for match in live)):
                    self._announce(record)
                if not (live := [match for match in live if not match.record]):
                    return

    def _offer(self, match: _Match, dice: Dice) -> PackedTurn | None:
        """None if the move was forced, and so has been made."""
        game, position = self._game, match.position
        legal = game.legal(position, dice)
        if len(legal) == 1:
            self._apply(match, MoveRecord(self.bots[match.side_to_move], position, dice, legal[0].move), legal[0])
            return None
        turn_id, board, bank_ms = next(self._turn_ids), game.board(position), int(match.bank_ms[match.side_to_move])
        time_ms = round(self._move_ms) + bank_ms
        return PackedTurn(
            turn_id, match.id, game.name, game.rules, position, board, dice, time_ms, pack(legal), bank_ms
        )

    def _take_reply(self, match: _Match, turn: PackedTurn, reply: Reply) -> None:
        answer, side = reply.answer, match.side_to_move
        if answer is NoAnswer.DROPPED:
            grace = self._spec.settings.grace
            self._forfeit(match, turn, Ending.DISCONNECTED, f"It was disconnected for over {grace:g} s of this pair.")
        elif answer is NoAnswer.SILENCE or reply.charged_ms > turn.time_ms + self._lag_ms:
            reason = f"It did not answer within {turn.time_ms:,} ms."
            self._forfeit(match, turn, Ending.TIMEOUT, reason, ErrorCode.TIMEOUT)
        elif isinstance(answer, Resign):
            self._forfeit(
                match, turn, Ending.RESIGNED, f"It resigned: {answer.reason}" if answer.reason else "It resigned."
            )
        else:
            try:
                play = turn.read_move(answer.move)
            except IllegalMove as mistake:
                self._forfeit(match, turn, Ending.ILLEGAL_MOVE, str(mistake), ErrorCode.ILLEGAL_MOVE)
                return
            overtime_ms = reply.charged_ms - self._move_ms - self._lag_ms
            if overtime_ms > 0:
                match.bank_ms[side] = max(0.0, match.bank_ms[side] - overtime_ms)
            info = answer.info or NO_INFO
            move = MoveRecord(self.bots[side], turn.position, turn.dice, play.move, round(1000 * reply.wall_ms) / 1000)
            move.think_ms, move.cpu_ms, move.nodes, move.depth = info.think_ms, info.cpu_ms, info.nodes, info.depth
            move.search_value = None if info.value is None else float(info.value)
            move.forgiven_ms = round(reply.forgiven_ms, 3) if reply.forgiven_ms > LEAST_FORGIVEN_MS else 0.0
            self._apply(match, move, play)

    def _apply(self, match: _Match, move: MoveRecord, play: Play) -> None:
        match.moves.append(move)
        match.position, match.side_to_move = play.position, 1 - match.side_to_move
        if points := self._game.result(play.position):
            self._finish(match, move.bot, points, Ending.PLAYED)
        elif len(match.moves) == limits.MATCH_TURNS:
            self._finish(match, None, 0, Ending.TOO_LONG, f"Nobody had won after {limits.MATCH_TURNS:,} turns.")

    def _forfeit(self, match: _Match, turn: Turn, ending: Ending, reason: str, code: ErrorCode | None = None) -> None:
        side = match.side_to_move
        reason = f"{self.bots[side]} forfeited in {situation_in_words(turn.position, turn.dice)}. {reason}"
        if code:
            self._events.append(Tell(side, Error(code, reason, turn.id)))
        match.forfeited = Situation(turn.position, turn.dice)
        self._finish(match, self.bots[1 - side], self._game.max_points, ending, reason)

    def _finish(
        self, match: _Match, winner: str | None, points: int, ending: Ending, reason: str | None = None
    ) -> None:
        pair, seats = self._fixture, self._spec.seats(self._fixture, match.mirror)
        first, second = self._programs[match.mirror], self._programs[1 - match.mirror]
        match.record = MatchRecord(
            match.id,
            pair.pair,
            pair.round,
            match.mirror,
            seats,
            self.start,
            winner,
            points,
            ending,
            reason,
            match.moves,
            (first.version, second.version),
            match.forfeited,
            fingerprints=(first.fingerprint, second.fingerprint),
        )

    def _announce(self, record: MatchRecord) -> None:
        for side, name in enumerate(self.bots):
            self._events.append(Tell(side, End(record.match, record.points_of(name), record.ending)))


def walkover(spec: TournamentSpec, fixture: Fixture, absent: list[str], programs: Programs) -> list[MatchRecord]:
    """The results of a pair that is never played, because one of its bots or both are absent."""
    winner = next((name for name in spec.seats(fixture, 0) if name not in absent), None)
    points = spec.game.max_points if winner else 0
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
            points,
            Ending.ABSENT,
            reason,
            [],
            (programs[mirror].version, programs[1 - mirror].version),
            fingerprints=(programs[mirror].fingerprint, programs[1 - mirror].fingerprint),
        )
        for mirror in (0, 1)
    ]
