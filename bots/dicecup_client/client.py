"""Connects a bot's players to an arena, and connects each again whenever its connection drops.

Each player has a connection of its own. The arena keeps a pair on one connection, and so a match stays on one worker.
A player that must be started again leaves first, so that no clock runs meanwhile.
"""

import asyncio
import contextlib
import logging
import random
import secrets
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from enum import IntEnum
from typing import Protocol

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake

from dicecup_client.bot import Bot, SerialBot
from dicecup_client.direct_player import CAN_LEND_SOCKETS, DirectPlayer
from dicecup_client.faults import BotFault
from dicecup_client.network import proxy_for, system_trust
from dicecup_client.player import NeedsRestart, Player
from dicecup_protocol import load_game
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError, first_error
from dicecup_protocol.games import cube_rules
from dicecup_protocol.messages import (
    MAX_CAPACITY,
    PROTOCOL_VERSION,
    ArenaMessage,
    CloseCode,
    End,
    Error,
    Hello,
    Move,
    Resign,
    Turn,
    Welcome,
    Withdraw,
    decode_from_arena,
    encode,
)

logger = logging.getLogger(__name__)

FIRST_CONTACT_SECONDS = 10.0
PING_SECONDS = 20
BACK_OFF_SECONDS = (0.1, 3.0)


class Stage(IntEnum):
    LOADED = 1
    CONNECTED = 2
    NOT_LOADING = 3  # it was started again, and failed


class PlayerLike(Protocol):
    """A `Player`, or one on a cluster."""

    bot: Bot
    capacity: int

    async def warm(self) -> None: ...

    async def answer(self, turn: Turn) -> Move | Resign: ...

    def withdraw(self, turn_id: int) -> None: ...


class Client:
    def __init__(
        self,
        players: Sequence[PlayerLike],
        address: ArenaAddress,
        token: str,
        games: Sequence[str] | None = None,
        on_stage: Callable[[Stage], object] = lambda stage: None,
        arena_is_there: bool = False,
    ) -> None:
        """Unless the `arena_is_there` for certain, one that never answers is taken for a wrong address."""
        self._players, self._address, self._token, self._on_stage = players, address, token, on_stage
        self._games = list(games or players[0].bot.games or ()) or None
        for game in self._games or ():
            players[0].bot.check_game(load_game(game))
        self._arena_is_there = arena_is_there
        self._last_error = "it gave no reason."
        self._welcomed_at: dict[PlayerLike, float] = {}
        self._tried_once = deque[int](maxlen=MAX_CAPACITY)  # turns in which a player crashed

    async def run(self) -> None:
        """Plays until it is cancelled. Raises DicecupError if the arena refuses the bot or is never reached."""
        with first_error():
            async with asyncio.TaskGroup() as connections:
                for player in self._players:
                    connections.create_task(self._keep_connected(player))

    async def _keep_connected(self, player: PlayerLike) -> None:
        # With the same instance, a new connection takes over from one that the arena still believes in.
        started, delay, instance = time.monotonic(), BACK_OFF_SECONDS[0], secrets.token_hex(8)
        while True:
            attempt = time.monotonic()
            trouble = await self._play_until_dropped(player, instance)
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # a task group drops it if one of its tasks fails at the same moment
            if trouble is None:
                continue
            if not self._arena_is_there and attempt - started > FIRST_CONTACT_SECONDS:
                raise DicecupError(f"No arena answers at {self._address.http} ({trouble}).")
            was_connected_for_a_while = attempt <= self._welcomed_at.get(player, -1) < time.monotonic() - 1
            if was_connected_for_a_while:
                delay = BACK_OFF_SECONDS[0]
            if delay == BACK_OFF_SECONDS[0]:  # so that a run of failures is logged once
                self._warn(player, trouble)
            await asyncio.sleep(delay * random.uniform(0.5, 1))
            delay = min(2 * delay, BACK_OFF_SECONDS[1])

    def _warn(self, player: PlayerLike, trouble: BotFault | str) -> None:
        if isinstance(trouble, BotFault):
            logger.warning("The bot cannot start (%s); trying again.", trouble)
        elif player is self._players[0]:  # the others' connections fail with it
            logger.warning("No connection to %s (%s); trying again.", self._address.http, trouble)

    async def _play_until_dropped(self, player: PlayerLike, instance: str) -> BotFault | str | None:
        """Why the connection failed; None if we left, to start the player again."""
        proxy, trust = proxy_for(self._address), system_trust() if self._address.is_secure else None
        try:
            await player.warm()  # say hello only when warm
            is_direct = isinstance(player, DirectPlayer) and not trust and not (proxy or "").startswith("https")
            pings = None if is_direct else PING_SECONDS
            async with connect(
                self._address.websocket, compression=None, proxy=proxy, ssl=trust, close_timeout=1, ping_interval=pings
            ) as socket:
                bot = player.bot
                hello = Hello(
                    PROTOCOL_VERSION, self._token, self._games, player.capacity, instance, bot.version, bot.fingerprint
                )
                hello.features = [cube_rules.FEATURE] if bot.knows_cube else None
                if is_direct and isinstance(player, DirectPlayer):
                    await self._lend(player, socket, hello)
                else:
                    await self._relay(player, socket, hello)
        except NeedsRestart:
            return None
        except BotFault as fault:
            self._on_stage(Stage.NOT_LOADING)
            return fault
        except ConnectionClosed as closed:
            if closed.rcvd is not None and closed.rcvd.code == CloseCode.REFUSED:
                raise DicecupError(f"The arena refused the bot: {self._last_error}") from None
        except (OSError, InvalidHandshake) as error:
            return str(error) or type(error).__name__
        return "the connection was closed"

    async def _lend(self, player: DirectPlayer, socket: ClientConnection, hello: Hello) -> None:
        async with player.borrowing(socket):
            await socket.send(encode(hello), text=True)
            while True:
                try:
                    message = await player.next_message()
                except NeedsRestart as restart:
                    await self._leave(player, socket, restart)
                    raise
                except ConnectionClosed:
                    socket.transport.abort()  # the worker has said goodbye
                    raise
                if isinstance(message, Resign):
                    await socket.send(encode(message), text=True)
                else:
                    self._take_note(player, message)

    async def _relay(self, player: PlayerLike, socket: ClientConnection, hello: Hello) -> None:
        await socket.send(encode(hello), text=True)
        with first_error():
            async with asyncio.TaskGroup() as answers:
                while True:
                    if isinstance(message := decode_from_arena(await socket.recv(decode=False)), Turn):
                        answers.create_task(self._answer(player, socket, message))
                    else:
                        self._take_note(player, message)

    async def _answer(self, player: PlayerLike, socket: ClientConnection, turn: Turn) -> None:
        try:
            await socket.send(encode(await player.answer(turn)), text=True)
        except NeedsRestart as restart:
            await self._leave(player, socket, restart)
            raise

    async def _leave(self, player: PlayerLike, socket: ClientConnection, restart: NeedsRestart) -> None:
        if restart.reply and restart.may_retry and restart.reply.id not in self._tried_once:
            self._tried_once.append(restart.reply.id)  # the arena sends it again
            logger.warning("%s is started again, and gets a second try at that turn.", player.bot.name)
        elif restart.reply:
            await socket.send(encode(restart.reply), text=True)

    def _take_note(self, player: PlayerLike, message: ArenaMessage | None) -> None:
        match message:
            case End():
                logger.info("Match %s: %+d (%s).", message.match, message.points, message.ending)
            case Withdraw():
                player.withdraw(message.id)
            case Welcome():
                self._welcomed_at[player], self._arena_is_there = time.monotonic(), True
                if player is self._players[0]:
                    logger.info("Connected to %s as %s.", self._address.http, message.bot)
                self._on_stage(Stage.CONNECTED)
            case Error():
                self._last_error = message.message
                logger.warning("The arena tells %s: %s", player.bot.name, message.message)


@contextlib.asynccontextmanager
async def warm_players(bot: Bot, count: int) -> AsyncIterator[list[Player]]:
    """One for each pair that the bot plays at once."""
    bot = bot if bot.fingerprint else bot.built()
    players = [
        DirectPlayer(bot) if isinstance(bot, SerialBot) and CAN_LEND_SOCKETS else Player(bot) for _ in range(count)
    ]
    try:
        with first_error():
            async with asyncio.TaskGroup() as loading:
                for player in players:
                    loading.create_task(player.warm())
        yield players
    finally:
        await asyncio.gather(*(player.stop() for player in players))
