"""Connects a player to an arena, and connects again whenever the line drops."""

import asyncio
import logging
import random
import secrets
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake

from dicecup_client.bot import Bot, BotFault
from dicecup_client.network import proxy_for, system_trust
from dicecup_client.player import WorkersLost
from dicecup_protocol import load_game
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.messages import (
    PROTOCOL_VERSION,
    CloseCode,
    End,
    Error,
    Hello,
    Move,
    Resign,
    Turn,
    Welcome,
    decode_from_arena,
    encode,
)

logger = logging.getLogger(__name__)

FIRST_CONTACT_SECONDS = 10.0
BACK_OFF_SECONDS = (0.1, 3.0)


class PlayerLike(Protocol):
    """A `Player`, or one on a cluster."""

    bot: Bot
    capacity: int

    async def warm(self) -> None: ...

    async def answer(self, turn: Turn) -> Move | Resign: ...


class Client:
    def __init__(
        self,
        player: PlayerLike,
        address: ArenaAddress,
        token: str,
        games: Sequence[str] | None = None,
        on_welcome: Callable[[], object] = lambda: None,
    ) -> None:
        self._player = player
        games = games or player.bot.games
        for game in games or ():
            player.bot.check_game(load_game(game))
        self._address = address
        self._on_welcome = on_welcome
        # With the same instance, a new connection takes over from one that the arena still believes in.
        self._hello = Hello(
            PROTOCOL_VERSION,
            token,
            list(games) if games else None,
            player.capacity,
            secrets.token_hex(8),
            player.bot.version,
        )
        self._last_error = "it gave no reason."
        self._welcomed_at: float | None = None

    async def run(self) -> None:
        """Plays until it is cancelled. Raises DicecupError if the arena refuses the bot or is never reached."""
        started = time.monotonic()
        delay = BACK_OFF_SECONDS[0]
        while True:
            attempt = time.monotonic()
            trouble = await self._play_until_dropped()
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # a task group drops it if one of its tasks fails at the same moment
            if trouble is None:
                continue
            if self._welcomed_at is None and attempt - started > FIRST_CONTACT_SECONDS:
                raise DicecupError(f"No arena answers at {self._address.http} ({trouble}).")
            if self._welcomed_at is not None and attempt <= self._welcomed_at < time.monotonic() - 1:
                delay = BACK_OFF_SECONDS[0]
            if delay == BACK_OFF_SECONDS[0]:
                logger.warning("No connection to %s (%s); trying again.", self._address.http, trouble)
            await asyncio.sleep(delay * random.uniform(0.5, 1))
            delay = min(2 * delay, BACK_OFF_SECONDS[1])

    async def _play_until_dropped(self) -> str | None:
        """Why the connection failed; None if we left, so that new workers can start while our clocks are stopped."""
        proxy, trust = proxy_for(self._address), system_trust() if self._address.is_secure else None
        try:
            await self._player.warm()  # say hello only when warm
            async with connect(
                self._address.websocket, compression=None, proxy=proxy, ssl=trust, close_timeout=1
            ) as socket:
                await socket.send(encode(self._hello), text=True)
                await self._serve(socket)
        except WorkersLost:
            return None
        except BotFault as fault:
            return str(fault)
        except ConnectionClosed as closed:
            if closed.rcvd is not None and closed.rcvd.code == CloseCode.REFUSED:
                raise DicecupError(f"The arena refused the bot: {self._last_error}") from None
        except (OSError, InvalidHandshake) as error:
            return str(error) or type(error).__name__
        return "the connection was closed"

    async def _serve(self, socket: ClientConnection) -> None:
        try:
            async with asyncio.TaskGroup() as answers:
                while True:
                    match decode_from_arena(await socket.recv()):
                        case Turn() as turn:
                            answers.create_task(self._answer(socket, turn))
                        case Welcome(bot=name):
                            self._welcomed_at = time.monotonic()
                            logger.info("Connected to %s as %s.", self._address.http, name)
                            self._on_welcome()
                        case End() as end:
                            logger.info("Match %s: %+d (%s).", end.match, end.points, end.ending)
                        case Error(message=message):
                            self._last_error = message
                            logger.warning("The arena tells %s: %s", self._player.bot.name, message)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _answer(self, socket: ClientConnection, turn: Turn) -> None:
        try:
            await socket.send(encode(await self._player.answer(turn)), text=True)
        except WorkersLost as loss:
            if loss.reply:
                await socket.send(encode(loss.reply), text=True)
            raise
