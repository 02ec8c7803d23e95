"""Who is connected, and which connection holds which seats."""

import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Callable

from dicecup_protocol import Game
from dicecup_protocol.messages import A_DAY_MS, CloseCode
from dicecup_runner.limits import LONGEST_LOAD_SECONDS
from dicecup_runner.processes.clock import Clock
from dicecup_server.connections.connection import Connection
from dicecup_server.connections.seat import Seat
from dicecup_server.records.results import Program
from dicecup_server.records.settings import Settings
from dicecup_server.referee.spec import CommonDice


class Lobby:
    def __init__(
        self,
        clock: Clock,
        on_change: Callable[[], object],
        is_loading: Callable[[str], bool],
        has_only_own_bots: bool = False,
    ) -> None:
        """`on_change` is called whenever a connection comes or goes, or a seat is freed."""
        self._is_loading, self.has_only_own_bots = is_loading, has_only_own_bots
        self.clock = clock
        # Microseconds pass faster than turns do, so a restarted arena begins above every id that it has used.
        self.turn_ids = itertools.count(time.time_ns() // 1000)
        self._on_change = on_change
        self._connections: defaultdict[str, list[Connection]] = defaultdict(list)
        self._seats: defaultdict[str, list[Seat]] = defaultdict(list)
        self._load: Counter[Connection] = Counter()
        self.restarting: set[str] = set()  # bots that have been told to, and have not connected since

    def __len__(self) -> int:
        return len(self._load)

    def connections(self, bot: str) -> list[Connection]:
        return list(self._connections.get(bot, ()))

    def connection_counts(self) -> dict[str, int]:
        return {bot: len(connections) for bot, connections in self._connections.items() if connections}

    def program(self, bot: str) -> Program:
        """That of its latest connection."""
        return next((connection.program for connection in reversed(self._connections.get(bot, ()))), Program())

    def is_present(self, bot: str, game: Game) -> bool:
        for connection in self._connections.get(bot, ()):  # noqa: SIM110 (a generator is slow on this hot path)
            if connection.plays(game):
                return True
        return False

    def lacks_cube(self, bot: str) -> bool:
        """Whether it is connected, but has not said that it can handle the cube."""
        connections = self._connections.get(bot, [])
        return bool(connections) and not any(connection.knows_cube for connection in connections)

    def has_room(self, bot: str, game: Game) -> bool:
        for connection in self._connections.get(bot, ()):
            if self._load[connection] < connection.capacity and connection in self._able(bot, game):
                return True
        return False

    def restarts(self, bot: str) -> bool:
        return bot in self.restarting or any(connection.restarts for connection in self._connections.get(bot, ()))

    def make_room_for(self, dice: CommonDice, bot: str, game: Game) -> bool:
        """For a bot that `has_room`: whether any of it is new to these dice. If not, one connection starts afresh."""
        free = [connection for connection in self._able(bot, game) if self._load[connection] < connection.capacity]
        if any(dice not in connection.dice_seen for connection in free):
            return True
        self._restart(free[0])
        return False

    def loading_ms(self, bot: str) -> float:
        """How long the bot may be away before that counts, because we are the ones who are starting it."""
        if self.has_only_own_bots:  # whose runners give up by themselves
            return A_DAY_MS
        return 1000 * LONGEST_LOAD_SECONDS * (bot in self.restarting or self._is_loading(bot))

    async def confirm(self, seat: Seat) -> None:
        """Moves the seat to a replica if its own connection has stopped answering."""
        while (connection := seat.connection) and any(
            other is not connection and other.is_answering for other in self._able(seat.bot, seat.game)
        ):
            await connection.probe()
            if seat.connection is connection:
                if connection.is_answering:
                    return
                self._load[connection] -= 1
                self._place(seat)

    def join(self, connection: Connection, replacing: Connection | None = None) -> None:
        self._connections[connection.bot].append(connection)
        self._load[connection] = 0
        self.restarting.discard(connection.bot)
        if replacing:
            self.leave(replacing, successor=connection)
        for seat in self._seats[connection.bot]:
            if seat.connection is None:
                self._place(seat)
        self._on_change()

    def leave(self, connection: Connection, successor: Connection | None = None) -> None:
        """Its seats go to the successor or to replicas, even full ones: their turns then wait, and no clock runs."""
        if self._load.pop(connection, None) is None:
            return
        self._connections[connection.bot].remove(connection)
        for seat in self._seats[connection.bot]:
            if seat.connection is connection:
                self._place(seat, successor)
        connection.drop()
        self._on_change()

    def rename(self, old: str, new: str) -> None:
        """Of a bot that holds no seat."""
        for connection in self._connections.pop(old, []):
            connection.bot = new
            self._connections[new].append(connection)

    def seat(self, bot: str, settings: Settings, dice: CommonDice | None = None) -> Seat:
        seat = Seat(bot, settings, self, dice)
        self._seats[bot].append(seat)
        self._place(seat)
        return seat

    def release(self, seat: Seat) -> None:
        self._seats[seat.bot].remove(seat)
        if seat.connection:
            self._load[seat.connection] -= 1
            if self._is_waited_for(seat.connection):
                self._restart(seat.connection)
        self._on_change()

    def _is_waited_for(self, connection: Connection) -> bool:
        """By a seat whose own connection has gone, and whose dice this one has seen."""
        seats = self._seats[connection.bot]
        is_idle = self._load.get(connection) == 0
        return is_idle and any(seat.connection is None and seat.dice in connection.dice_seen for seat in seats)

    def _restart(self, connection: Connection) -> None:
        self.restarting.add(connection.bot)
        connection.socket.close(CloseCode.RESTART, "this process has seen the next pair's dice")
        self.leave(connection)

    def _able(self, bot: str, game: Game) -> list[Connection]:
        """Those that play the game and are answering; or if none is, all that play it."""
        playing = [connection for connection in self._connections[bot] if connection.plays(game)]
        return [connection for connection in playing if connection.is_answering] or playing

    def _place(self, seat: Seat, preferred: Connection | None = None) -> None:
        """Among the least busy, the one that has seen most dice, so that a fresh one is kept for those."""
        replicas = self._able(seat.bot, seat.game)
        able = [connection for connection in replicas if seat.dice not in connection.dice_seen]
        best = min(able, key=lambda each: (self._load[each] / each.capacity, -len(each.dice_seen)), default=None)
        seat.move_to(preferred if preferred in able else best)
        if seat.connection:
            self._load[seat.connection] += 1
            if seat.dice and seat.connection.restarts:
                seat.connection.dice_seen.add(seat.dice)
        elif replicas:  # one of them takes over once it is idle and has started afresh
            self.restarting.add(seat.bot)
            if idle := next(filter(self._is_waited_for, replicas), None):
                self._restart(idle)
