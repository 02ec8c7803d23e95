"""A serial bot whose worker reads turns from the arena's socket itself, and writes its moves there.

Waking a process costs a quick bot more than its search does, and this way a move wakes two instead of four. The client
only watches. It gets every other message, and steps in when the worker fails. TLS cannot be lent, so there it relays.
"""

import asyncio
import contextlib
import math
import select
import socket
import tempfile
from collections.abc import AsyncIterator

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import Close

from dicecup_protocol.messages import ArenaMessage, BadMessage, Move, Resign, Turn, Withdraw, decode_from_arena
from dicecup_runner.description.bot import SerialBot
from dicecup_runner.faults import BotBroken, BotFault, Edited
from dicecup_runner.processes.clock import true_ms
from dicecup_runner.processes.executor import WorkerDied
from dicecup_runner.processes.stopwatch import Times
from dicecup_runner.runner import Runner
from dicecup_runner.turn_time import IN_THE_WAY_SECONDS, WITHDRAWN_SECONDS, seconds_to_give_up
from dicecup_runner.wire import direct_worker
from dicecup_runner.wire.direct_worker import READ_BYTES, MessageReader, TurnInHand

CAN_LEND_SOCKETS = hasattr(socket, "send_fds") and hasattr(select, "poll")  # Windows has neither
LOOK_SECONDS = 0.025
RETURN_SECONDS = 0.25  # for a worker that has been called back, so that it can be stopped in order
# In place of the client's pings. macOS calls the first TCP_KEEPALIVE.
KEEP_ALIVE = {"TCP_KEEPIDLE": 20, "TCP_KEEPALIVE": 20, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 2}


class Left(Exception):
    """The bot must be started again, so its connection ends, just after this last reply."""

    def __init__(self, reply: Move | Resign | None = None) -> None:
        self.reply = reply


class LendingRunner(Runner):
    def __init__(self, bot: SerialBot, lag: float) -> None:
        self._sender, self._receiver = socket.socketpair()
        super().__init__(bot, lag, shared_files=[self._receiver.fileno()])
        self._playing: asyncio.Future[ArenaMessage | Close] | None = None
        self._timed: tuple[int, int, float] | None = None  # the head of the turn that the stopwatch is on

    async def __aexit__(self, *exception: object) -> None:
        with self._sender, self._receiver:
            await self.stop()

    @contextlib.asynccontextmanager
    async def lending(self, connection: ClientConnection) -> AsyncIterator[None]:
        """For a connection that has had no message yet. Within the block, only `next_message` may read from it."""
        connection.transport.pause_reading()
        with tempfile.TemporaryFile() as memory, _copy_of(connection) as arena:
            memory.truncate(TurnInHand.BYTES)
            self._in_hand = TurnInHand(memory.fileno())
            socket.send_fds(self._sender, [b"."], [arena.fileno(), memory.fileno()])
            watching = asyncio.create_task(self._watch(arena))
            try:
                await self.pool.submit(direct_worker.borrow, self._receiver.fileno())
                yield
            except WorkerDied:
                with contextlib.suppress(BlockingIOError):  # or the next worker would get this socket
                    self._receiver.recv(1, socket.MSG_DONTWAIT)
                self.is_loaded = False
                raise Left from None
            finally:
                watching.cancel()
                await self._call_back(arena)
                connection.transport.resume_reading()

    async def next_message(self) -> ArenaMessage | Move | Resign:
        """The next that is no turn, or a reply to send. Raises Left or ConnectionClosed."""
        self._playing = self.pool.submit(direct_worker.play)
        try:
            message = await asyncio.shield(self._playing)
        except (BotFault, WorkerDied) as trouble:
            head, turn = self._in_hand.head(), self._in_hand.turn()
            self._in_hand.end()
            if head is None or turn is None or isinstance(trouble, Edited):
                self.is_loaded = False
                raise Left from None
            fault = trouble if isinstance(trouble, BotFault) else BotBroken(f"It {trouble}.")
            if head == self._timed:
                reply = self.reply_after(turn, fault, self.stopwatch.times(), self.stopwatch.cpu_ms)
            else:  # too soon for it to have been looked at
                reply = self.reply_after(
                    turn, fault, Times(wall_ms := true_ms() - head[2], min(wall_ms, 2000 * LOOK_SECONDS))
                )
            if self.is_loaded:
                return reply
            raise Left(reply) from None
        if isinstance(message, Close):
            raise ConnectionClosed(message, None)
        return message

    async def _call_back(self, arena: socket.socket) -> None:
        if self._playing and not self._playing.done():
            self._playing.add_done_callback(lambda outcome: outcome.exception())
            with contextlib.suppress(OSError):
                arena.shutdown(socket.SHUT_RD)
            if (await asyncio.wait([self._playing], timeout=RETURN_SECONDS))[1]:
                self.is_loaded = False

    async def _watch(self, arena: socket.socket) -> None:
        """Only a turn that is still in hand at the next look is timed from here, since the worker times each itself."""
        while True:
            seen = self._in_hand.head()
            await asyncio.sleep(LOOK_SECONDS)
            if seen and (turn := self._in_hand.turn()) and self._in_hand.head() == seen:
                late_ms = min(true_ms() - seen[2], 2000 * LOOK_SECONDS)
                with self.timing(seconds_to_give_up(turn.time_ms, self.lag), late_ms):
                    self._timed = seen
                    while self._in_hand.head() == seen:
                        self.hurry(_seconds_still_wanted(arena, turn.id))
                        self._in_hand.note_waited(seen[0], self.stopwatch.waited_ms)
                        await asyncio.sleep(LOOK_SECONDS)


def _copy_of(connection: ClientConnection) -> socket.socket:
    copy = socket.socket(fileno=socket.dup(connection.transport.get_extra_info("socket").fileno()))
    copy.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in KEEP_ALIVE.keys() & vars(socket).keys():
        copy.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), KEEP_ALIVE[option])
    return copy


def _seconds_still_wanted(arena: socket.socket, turn_id: int) -> float:
    """By the messages that wait for the worker. They are left for it to read."""
    try:
        if not (waiting := arena.recv(READ_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)):
            return 0
        messages = [decode_from_arena(text) for text in MessageReader().messages_in(waiting)]
    except (BlockingIOError, BadMessage):
        return math.inf
    except OSError:
        return 0
    if any(isinstance(message, Turn) for message in messages) or len(waiting) == READ_BYTES:
        return IN_THE_WAY_SECONDS
    return WITHDRAWN_SECONDS if Withdraw(turn_id) in messages else math.inf
