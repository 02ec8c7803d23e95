"""The bots that an arena hosts. Each is in the lobby like any other, but has no socket, token or process of its own."""

import contextlib
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from dicecup_protocol import Turn
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.games import cube_rules
from dicecup_protocol.messages import PROTOCOL_VERSION, WITHHELD_MOVE, ArenaMessage, ErrorCode, Hello, Move, Resign
from dicecup_runner.description.bot import Bot
from dicecup_server.connections.connection import Connection
from dicecup_server.connections.lobby import Lobby
from dicecup_server.hosting.host import Host, Loan
from dicecup_server.records.bots import Hosted
from dicecup_server.records.results import Program
from dicecup_server.referee.pair import RunnerSide, Side
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.tournaments.hosting import Hosting


@dataclass(frozen=True)
class HostedBot:
    bot: Bot
    kind: Hosted = Hosted.HOUSE
    games: Sequence[str] | None = None
    capacity: int = 1
    is_fresh_for_each_pair: bool = False
    # If its faults are private, this gets each, and returns what everybody may read instead.
    tell_owner: Callable[[str], str] | None = None


class HostedBots(Hosting):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.pairs_at_once = host, len(host.free_cores)
        self.bots: dict[str, HostedBot] = {}
        self._lobby: Lobby | None = None
        self._connections: dict[str, Connection] = {}
        self._has_common_dice = False

    def join(self, lobby: Lobby) -> None:
        self._lobby, self.host.clock = lobby, lobby.clock

    def put(self, name: str, hosted: HostedBot | None) -> None:
        """It takes the place of any bot of that name. A pair that has begun keeps the old one."""
        assert self._lobby is not None
        self.bots.pop(name, None)
        if old := self._connections.pop(name, None):
            self._lobby.leave(old)
        if hosted:
            bot, games = hosted.bot, hosted.games or hosted.bot.games
            hello = Hello(PROTOCOL_VERSION, "", [*games] if games else None, hosted.capacity, None, bot.version)
            hello.fingerprint, hello.former_fingerprint = bot.fingerprint, bot.former_fingerprint
            hello.features = [cube_rules.FEATURE] if bot.knows_cube else None
            self.bots[name], self._connections[name] = hosted, Connection(name, hello, _NoLine(), self._lobby.clock)
            self._lobby.join(self._connections[name])

    def kinds(self) -> Mapping[str, Hosted]:
        return {name: hosted.kind for name, hosted in self.bots.items()}

    def crowded_out(self) -> Collection[str]:
        return () if self.host.free_cores else self.bots

    def saves_starts(self) -> bool:
        return self.host.has_made_room or self._has_common_dice

    def plays(self, name: str, game: str) -> bool:
        return name in self.bots and game in (self.bots[name].games or [game])

    def cast(self, name: str, game: str, tournament: int | None) -> HostedBot | None:
        """Of a bot that it `plays`."""
        return self.bots[name]

    def program(self, name: str, game: str, tournament: int | None) -> Program | None:
        hosted = self.cast(name, game, tournament) if self.plays(name, game) else None
        return Program(hosted.bot.version, hosted.bot.fingerprint, hosted.bot.former_fingerprint) if hosted else None

    @contextlib.contextmanager
    def lending(self, spec: TournamentSpec, fixture: Fixture) -> Iterator[Mapping[str, Side]]:
        game = spec.settings.game
        if not (names := [name for name in spec.seats(fixture, 0) if self.plays(name, game)]):
            yield {}
            return
        hosted = {name: each for name in names if (each := self.cast(name, game, spec.tournament))}
        self._has_common_dice = spec.settings.dice is DiceMode.COMMON
        bots = [each.bot for each in hosted.values()]
        dice = [each.is_fresh_for_each_pair or spec.common_dice(fixture) for each in hosted.values()]
        with self.host.lending(bots, dice, spec.settings.lag) as loans:
            answers = {name: _answering(hosted[name], loan) for name, loan in zip(hosted, loans, strict=True)}
            yield {name: RunnerSide(answers.get(name, _resign)) for name in names}

    async def run(self) -> None:
        await self.host.run()


class _NoLine:
    def post(self, message: ArenaMessage) -> None: ...

    def ping(self) -> None: ...

    def expect_reply(self) -> None: ...

    def close(self, code: int = 0, reason: str = "") -> None: ...

    def close_with_error(self, code: ErrorCode, reason: str) -> None: ...


async def _resign(turn: Turn) -> Resign:
    return Resign(turn.id, "It is withdrawn, or its version for this tournament cannot be built again.")


def _answering(hosted: HostedBot, loan: Loan) -> Callable[[Turn], Awaitable[Move | Resign]]:
    return partial(_in_public, loan, hosted.tell_owner) if hosted.tell_owner else loan.answer


async def _in_public(loan: Loan, tell_owner: Callable[[str], str], turn: Turn) -> Move | Resign:
    """A reason may quote the bot's code or its log, and an illegal move is often a stray line of that log."""
    if isinstance(answer := await loan.answer(turn), Resign):
        return Resign(turn.id, tell_owner(answer.reason or ""), answer.info)
    try:
        turn.read_move(answer.move)
    except IllegalMove as mistake:
        tell_owner(f"Its move was illegal: {mistake}")
        return Move(turn.id, WITHHELD_MOVE, answer.info)
    return answer
