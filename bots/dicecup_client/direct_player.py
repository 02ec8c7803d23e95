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

from dicecup_client import direct_worker
from dicecup_client.bot import SerialBot
from dicecup_client.direct_worker import READ_BYTES, MessageReader, TurnInHand
from dicecup_client.executor import WorkerDied
from dicecup_client.faults import BotBroken, BotFault
from dicecup_client.player import Player, resign
from dicecup_client.turn_time import IN_THE_WAY_SECONDS, WITHDRAWN_SECONDS, seconds_to_give_up
from dicecup_protocol.messages import ArenaMessage, BadMessage, Resign, Turn, Withdraw, decode_from_arena

CAN_LEND_SOCKETS = hasattr(socket, "send_fds") and hasattr(select, "poll")  # Windows has neither
LOOK_SECONDS = 0.04
RETURN_SECONDS = 0.25  # for a worker that has been called back, so that it can be stopped in order
KEEP_ALIVE = {"TCP_KEEPIDLE": 20, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 2}  # in place of the client's pings


class DirectPlayer(Player):
    def __init__(self, bot: SerialBot) -> None:
        self._sender, self._receiver = socket.socketpair()
        super().__init__(bot, [self._receiver.fileno()])
        self._playing: asyncio.Future[ArenaMessage | Close] | None = None

    async def stop(self) -> None:
        with self._sender, self._receiver:
            await super().stop()

    @contextlib.asynccontextmanager
    async def borrowing(self, connection: ClientConnection) -> AsyncIterator[None]:
        """For a connection that has had no message yet. Within the block, only `next_message` may read from it."""
        connection.transport.pause_reading()
        with tempfile.TemporaryFile() as memory, _copy_of(connection) as arena:
            memory.truncate(TurnInHand.BYTES)
            self._turn_in_hand = TurnInHand(memory.fileno())
            socket.send_fds(self._sender, [b"."], [arena.fileno(), memory.fileno()])
            watching = asyncio.create_task(self._watch(arena))
            try:
                await self.pool.submit(direct_worker.borrow, self._receiver.fileno())
                yield
            except WorkerDied as death:
                with contextlib.suppress(BlockingIOError):  # or the next worker would get this socket
                    self._receiver.recv(1, socket.MSG_DONTWAIT)
                raise self._restart_after(death, None) from None
            finally:
                watching.cancel()
                await self._call_back(arena)
                connection.transport.resume_reading()

    async def next_message(self) -> ArenaMessage | Resign:
        """The next that is no turn, or a resignation to send. Raises NeedsRestart or ConnectionClosed."""
        self._playing = self.pool.submit(direct_worker.play)
        try:
            message = await asyncio.shield(self._playing)
        except (BotBroken, WorkerDied) as trouble:
            raise self._restart_after(trouble, self._turn_in_hand.take()) from None
        except BotFault as fault:
            turn = self._turn_in_hand.take()
            assert turn is not None
            return resign(self.bot, turn, fault)
        if isinstance(message, Close):
            raise ConnectionClosed(message, None)
        return message

    async def _call_back(self, arena: socket.socket) -> None:
        if self._playing and not self._playing.done():
            self._playing.add_done_callback(lambda outcome: outcome.exception())
            with contextlib.suppress(OSError):
                arena.shutdown(socket.SHUT_RD)
            self._is_broken = bool((await asyncio.wait([self._playing], timeout=RETURN_SECONDS))[1])

    async def _watch(self, arena: socket.socket) -> None:
        """Gives up a turn that takes too long. It counts its own looks, so a freeze is only one of them."""
        last, seconds_left = None, 0.0
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if (head := self._turn_in_hand.head()) is None:
                continue
            _, turn_id, time_ms = head
            if head != last:
                last, seconds_left = head, seconds_to_give_up(time_ms)
                continue
            seconds_left = min(seconds_left, _seconds_still_wanted(arena, turn_id)) - LOOK_SECONDS
            if seconds_left <= 0 and self._turn_in_hand.head() == head:
                self._give_up()
                return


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
