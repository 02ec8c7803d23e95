"""Who is connected, and which connection holds which seats."""

import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Callable

from dicecup_protocol import Game
from dicecup_server.connections.clock import Clock
from dicecup_server.connections.connection import Connection
from dicecup_server.connections.seat import Seat
from dicecup_server.records.results import Program
from dicecup_server.records.settings import Settings


class Lobby:
    def __init__(self, clock: Clock, on_change: Callable[[], object], loading_seconds: Callable[[str], float]) -> None:
        """`on_change` is called whenever a connection comes or goes, or a seat is freed."""
        self._loading_seconds = loading_seconds
        self.clock = clock
        # Microseconds pass faster than turns do, so a restarted arena begins above every id that it has used.
        self.turn_ids = itertools.count(time.time_ns() // 1000)
        self._on_change = on_change
        self._connections: defaultdict[str, list[Connection]] = defaultdict(list)
        self._seats: defaultdict[str, list[Seat]] = defaultdict(list)
        self._load: Counter[Connection] = Counter()

    def __len__(self) -> int:
        return len(self._load)

    def connections(self, bot: str) -> list[Connection]:
        return list(self._connections.get(bot, ()))

    def connection_counts(self) -> dict[str, int]:
        return {bot: len(connections) for bot, connections in self._connections.items()}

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

    def loading_ms(self, bot: str) -> float:
        """How long the bot may be away before that counts, because we are the ones who are starting it."""
        return 1000 * self._loading_seconds(bot)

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

    def seat(self, bot: str, settings: Settings) -> Seat:
        seat = Seat(bot, settings, self)
        self._seats[bot].append(seat)
        self._place(seat)
        return seat

    def release(self, seat: Seat) -> None:
        self._seats[seat.bot].remove(seat)
        if seat.connection:
            self._load[seat.connection] -= 1
        self._on_change()

    def _able(self, bot: str, game: Game) -> list[Connection]:
        """Those that play the game and are answering; or if none is, all that play it."""
        playing = [connection for connection in self._connections[bot] if connection.plays(game)]
        return [connection for connection in playing if connection.is_answering] or playing

    def _place(self, seat: Seat, preferred: Connection | None = None) -> None:
        able = self._able(seat.bot, seat.game)
        least_busy = min(able, key=lambda connection: self._load[connection] / connection.capacity, default=None)
        seat.move_to(preferred if preferred in able else least_busy)
        if seat.connection:
            self._load[seat.connection] += 1
