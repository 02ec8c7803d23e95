"""The referee of one pair. It has no sockets and no clock: it is told each reply and its time, and returns events.

The two matches advance in lockstep, through three barriers a roll. Both decide whether to double, then both whether
to take, and only then is the roll shown and played in each. Until both have passed a barrier, nobody learns what the
other did there. A match that has ended a game waits for its mirror, since the next game's dice are the same in both.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from msgspec import Raw, Struct

from dicecup_protocol import Play
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.forfeits import Forfeit, accepted
from dicecup_protocol.games.match import Match, Phase
from dicecup_protocol.games.situation import Decision, Situation
from dicecup_protocol.messages import (
    LEAST_FORGIVEN_MS,
    End,
    Ending,
    Error,
    ErrorCode,
    Info,
    Move,
    Resign,
    Turn,
    rounded_ms,
)
from dicecup_server.records import limits
from dicecup_server.records.results import MatchRecord, MoveRecord, Program, TurnTimes, named
from dicecup_server.records.views import LiveMatch
from dicecup_server.referee.packed_turn import PackedTurn, forced_play, packed_options
from dicecup_server.referee.spec import Fixture, TournamentSpec

NO_INFO = Info()
ERROR_CODES = {Ending.TIMEOUT: ErrorCode.TIMEOUT, Ending.ILLEGAL_MOVE: ErrorCode.ILLEGAL_MOVE}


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
class _Table:
    """One match of the pair, and the referee's notes on it."""

    id: str
    mirror: int
    match: Match
    bank_ms: list[float]  # by side
    moves: list[MoveRecord] = field(default_factory=list)
    record: MatchRecord | None = None
    moves_shown: int = 0
    record_shown: MatchRecord | None = None

    @property
    def side(self) -> int:
        """That of the bot that is to act."""
        return self.match.seat ^ self.mirror


class Referee:
    """Call `begin`, and then `receive` for as long as the events end in an `Ask`. After that there are `results`."""

    def __init__(
        self,
        spec: TournamentSpec,
        fixture: Fixture,
        turn_ids: Iterator[int],
        programs: Programs = UNKNOWN_PROGRAMS,
        mirrors: Sequence[int] = (0, 1),
    ) -> None:
        """A guest plays only one of the two `mirrors`."""
        self._programs = programs
        self._spec, self._fixture, self._turn_ids = spec, fixture, turn_ids
        self._game, self._dice = spec.game, spec.dice(fixture)
        self._shares_dice = self._dice.mode is not DiceMode.INDEPENDENT
        self.bots = spec.seats(fixture, 0)
        clocks = [spec.settings.clock_of(place) for place in (fixture.first, fixture.second)]
        self._move_ms = [1000 * clock.move_time for clock in clocks]
        self._increment_ms = [1000 * clock.increment for clock in clocks]
        self._lag_ms = 1000 * spec.settings.lag
        self.start = spec.start(fixture)
        self._tables = [
            _Table(
                spec.match_id(fixture, mirror), mirror, Match(self._game, self.start), [1000 * it.bank for it in clocks]
            )
            for mirror in mirrors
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
        return [table.record for table in self._tables if table.record]

    def as_seen(self) -> Iterator[LiveMatch]:
        for table in self._tables:
            seats = self._spec.seats(self._fixture, table.mirror)
            yield LiveMatch(table.id, seats, self.start, table.moves[: table.moves_shown], table.record_shown)

    def _take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _play(self) -> Generator[None, Reply, None]:
        """Pauses wherever it needs a reply."""
        live = self._tables
        while live:
            due = _furthest_behind(live)
            is_roll = self._throw(due)
            for table in due:
                if turn := self._offer(table):
                    self._events.append(Ask(table.side, turn))
                    self._take_reply(table, turn, (yield))
            self.rolls_played += is_roll
            for table in due:
                table.moves_shown = len(table.moves)
                if table.record:
                    table.record_shown = table.record
                    self._announce(table.record)
                    live = [other for other in live if other is not table]

    def _throw(self, due: list[_Table]) -> bool:
        """Returns whether there was a roll to throw."""
        first, last = due[0].match, due[-1].match
        shares_roll = self._shares_dice and first.phase is Phase.ROLL
        first.throw(self._dice, due[0].mirror)
        if shares_roll:
            last.roll(first.dice)  # hashing it again would be a tenth of the referee's work
        else:
            last.throw(self._dice, due[-1].mirror)
        return first.phase is Phase.PLAY

    def _offer(self, table: _Table) -> PackedTurn | None:
        """None if the move was forced, and so has been made."""
        game, match = self._game, table.match
        position, dice, options = match.position, match.dice, packed_options(match)
        if forced := forced_play(options):
            self._apply(table, MoveRecord(self.bots[table.side], position, dice, forced.move), forced)
            return None
        bank_ms = int(table.bank_ms[table.side])
        return PackedTurn(
            id=next(self._turn_ids),
            match=table.id,
            game=game.name,
            rules=game.rules,
            position=position,
            board=game.board(position),
            dice=dice,
            time_ms=round(self._move_ms[table.side]) + bank_ms,
            legal=Raw(options),
            bank_ms=bank_ms,
            decision=match.decision,
            cube=match.cube,
            score=match.score,
        )

    def _take_reply(self, table: _Table, turn: PackedTurn, reply: Reply) -> None:
        answer = reply.answer
        try:
            if answer is NoAnswer.DROPPED:
                grace = self._spec.settings.grace
                raise Forfeit(Ending.DISCONNECTED, f"It was disconnected for over {grace:g} s of this pair.")
            play = accepted(turn, None if answer is NoAnswer.SILENCE else answer, reply.charged_ms, self._lag_ms)
        except Forfeit as forfeit:
            self._forfeit(table, turn, forfeit, reply)
            return
        assert not isinstance(answer, NoAnswer)
        side, info = table.side, answer.info or NO_INFO
        if (overtime_ms := reply.charged_ms - self._move_ms[side] - self._lag_ms) > 0:
            table.bank_ms[side] = max(0.0, table.bank_ms[side] - overtime_ms)
        table.bank_ms[side] += self._increment_ms[side]
        move = MoveRecord(self.bots[side], turn.position, turn.dice, play.move, rounded_ms(reply.wall_ms))
        move.think_ms, move.cpu_ms, move.nodes, move.depth = info.think_ms, info.cpu_ms, info.nodes, info.depth
        move.search_value = None if info.value is None else float(info.value)
        move.forgiven_ms = rounded_ms(reply.forgiven_ms) if reply.forgiven_ms > LEAST_FORGIVEN_MS else 0.0
        self._apply(table, move, play)

    def _apply(self, table: _Table, move: MoveRecord, play: Play) -> None:
        match = table.match
        if match.cube:
            move.decision, move.game, move.cube = match.decision or Decision.PLAY, len(match.games), match.cube.value
        table.moves.append(move)
        match.decide(play)
        if match.result:
            self._finish(table, Ending.PLAYED)
        elif match.rolls == limits.GAME_ROLLS:
            match.call_off()
            self._finish(table, Ending.TOO_LONG, f"Nobody had won a game after {limits.GAME_ROLLS:,} rolls.")

    def _forfeit(self, table: _Table, turn: Turn, forfeit: Forfeit, reply: Reply) -> None:
        reason = forfeit.reason(self.bots[table.side], turn)
        if code := ERROR_CODES.get(forfeit.ending):
            self._events.append(Tell(table.side, Error(code, reason, turn.id)))
        info = NO_INFO if isinstance(reply.answer, NoAnswer) else reply.answer.info or NO_INFO
        times = TurnTimes(rounded_ms(reply.wall_ms), max(0.0, rounded_ms(reply.forgiven_ms)), info.cpu_ms)
        table.match.forfeit()
        self._finish(table, forfeit.ending, reason, turn.situation, times)

    def _finish(
        self,
        table: _Table,
        ending: Ending,
        reason: str | None = None,
        forfeited: Situation | None = None,
        times: TurnTimes | None = None,
    ) -> None:
        assert table.match.result
        pair, seats = self._fixture, self._spec.seats(self._fixture, table.mirror)
        first, second = self._programs[table.mirror], self._programs[1 - table.mirror]
        result = named(table.match.result, seats)
        table.record = MatchRecord(
            table.id,
            pair.pair,
            pair.round,
            table.mirror,
            seats,
            self.start,
            result.winner,
            result.points,
            ending,
            reason,
            table.moves,
            (first.version, second.version),
            forfeited,
            fingerprints=(first.fingerprint, second.fingerprint),
            games=[named(game, seats) for game in table.match.games],
            forfeited_times=times,
        )

    def _announce(self, record: MatchRecord) -> None:
        for side, name in enumerate(self.bots):
            self._events.append(Tell(side, End(record.match, record.points_of(name), record.ending)))


def _furthest_behind(live: list[_Table]) -> list[_Table]:
    first, last = live[0].match, live[-1].match
    if first.is_level_with(last):
        return live
    return live[:1] if first.step < last.step else live[1:]
