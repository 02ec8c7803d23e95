"""Connects a bot's runners to an arena, and connects each again whenever its connection drops.

Each runner has a connection of its own. The arena keeps a pair on one connection, and so a match stays on one worker.
A runner that must be started again leaves first, so that no clock runs meanwhile.
"""

import asyncio
import contextlib
import logging
import random
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from urllib.parse import urljoin

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus

from dicecup_protocol import load_game
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError, first_error, kind_of_fault
from dicecup_protocol.games import cube_rules
from dicecup_protocol.messages import (
    DEFAULT_LAG_SECONDS,
    PROTOCOL_VERSION,
    RESTART_FEATURE,
    WITHHELD_MOVE,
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
from dicecup_runner.description.bot import Bot, SerialBot
from dicecup_runner.faults import BotFault
from dicecup_runner.preparing import built
from dicecup_runner.runner import Runner
from dicecup_runner.turn_time import IN_THE_WAY_SECONDS, WITHDRAWN_SECONDS
from dicecup_runner.wire.lending import CAN_LEND_SOCKETS, Left, LendingRunner
from dicecup_runner.wire.network import proxy_for, redirected, system_trust

logger = logging.getLogger(__name__)

FIRST_CONTACT_SECONDS = 10.0
PING_SECONDS = 20
BACK_OFF_SECONDS = (0.1, 3.0)


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc


class Client:
    def __init__(
        self,
        runners: Sequence[Runner],
        address: ArenaAddress,
        token: str,
        games: Sequence[str] | None = None,
        on_welcome: Callable[[], object] = lambda: None,
        is_own_arena: bool = False,
    ) -> None:
        """Somebody else's arena is told only the kind of a fault. If it never answers, its address is wrong."""
        self._runners, self._address, self._token, self._on_welcome = runners, address, token, on_welcome
        self._games = list(games or runners[0].bot.games or ()) or None
        for game in self._games or ():
            runners[0].bot.check_game(load_game(game))
        self._is_own_arena = self._arena_is_there = is_own_arena
        self._last_error = "it gave no reason."
        self._welcomed_at: dict[Runner, float] = {}

    async def run(self) -> None:
        """Plays until it is cancelled. Raises DicecupError if the arena refuses the bot or is never reached."""
        with first_error():
            async with asyncio.TaskGroup() as connections:
                for runner in self._runners:
                    connections.create_task(self._keep_connected(runner))

    async def _keep_connected(self, runner: Runner) -> None:
        # With the same instance, a new connection takes over from one that the arena still believes in.
        started, delay, instance = time.monotonic(), BACK_OFF_SECONDS[0], secrets.token_hex(8)
        while True:
            attempt = time.monotonic()
            trouble = await self._play_until_dropped(runner, instance)
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # a task group drops it if one of its tasks fails at the same moment
            if trouble is None:
                continue
            if not self._arena_is_there and attempt - started > FIRST_CONTACT_SECONDS:
                raise DicecupError(f"No arena answers at {self._address.http} ({trouble}).")
            was_connected_for_a_while = attempt <= self._welcomed_at.get(runner, -1) < time.monotonic() - 1
            if was_connected_for_a_while:
                delay = BACK_OFF_SECONDS[0]
            if delay == BACK_OFF_SECONDS[0]:  # so that a run of failures is logged once
                self._warn(runner, trouble)
            await asyncio.sleep(delay * random.uniform(0.5, 1))
            delay = min(2 * delay, BACK_OFF_SECONDS[1])

    def _warn(self, runner: Runner, trouble: BotFault | str) -> None:
        if isinstance(trouble, BotFault):
            logger.warning("The bot cannot start (%s); trying again.", trouble)
        elif runner is self._runners[0]:  # the others' connections fail with it
            logger.warning("No connection to %s (%s); trying again.", self._address.http, trouble)

    async def _play_until_dropped(self, runner: Runner, instance: str) -> BotFault | str | None:
        """Why the connection failed; None if we left, to start the runner again."""
        proxy, trust = proxy_for(self._address), system_trust() if self._address.is_secure else None
        try:
            await runner.start()  # say hello only when loaded
        except BotFault as fault:
            if not self._is_own_arena:  # which waits for each turn's answer, and so can be told why there is none
                return fault
        can_lend = runner.is_loaded and not trust and not (proxy or "").startswith("https")
        lender = runner if can_lend and isinstance(runner, LendingRunner) else None
        pings, bot = None if lender else PING_SECONDS, runner.bot
        features = {cube_rules.FEATURE: bot.knows_cube, RESTART_FEATURE: bot.may_remember}
        hello = Hello(PROTOCOL_VERSION, self._token, self._games, 1, instance, bot.version, bot.fingerprint)
        hello.features = [feature for feature, has_it in features.items() if has_it] or None
        hello.former_fingerprint = bot.former_fingerprint
        try:
            async with _Connect(
                self._address.websocket, compression=None, proxy=proxy, ssl=trust, close_timeout=1, ping_interval=pings
            ) as socket:
                await (self._lend(lender, socket, hello) if lender else self._relay(runner, socket, hello))
        except Left:
            return None
        except ConnectionClosed as closed:
            if closed.rcvd is not None and closed.rcvd.code == CloseCode.REFUSED:
                raise DicecupError(f"The arena refused the bot: {self._last_error}") from None
            if closed.rcvd is not None and closed.rcvd.code == CloseCode.RESTART:
                await runner.stop()
                return None
        except (OSError, InvalidHandshake) as error:
            target = error.response.headers.get("Location") if isinstance(error, InvalidStatus) else None
            if target and not self._arena_is_there:
                raise redirected(self._address, urljoin(self._address.http, target)) from None
            return str(error) or type(error).__name__
        return "the connection was closed"

    async def _lend(self, runner: LendingRunner, socket: ClientConnection, hello: Hello) -> None:
        async with runner.lending(socket):
            await socket.send(encode(hello), text=True)
            while True:
                try:
                    message = await runner.next_message()
                except Left as leaving:
                    if leaving.reply:
                        await self._send(socket, leaving.reply, runner)
                    raise
                except ConnectionClosed:
                    socket.transport.abort()  # the worker has said goodbye
                    raise
                if isinstance(message, Move | Resign):
                    await self._send(socket, message, runner)
                else:
                    self._take_note(runner, message)

    async def _relay(self, runner: Runner, socket: ClientConnection, hello: Hello) -> None:
        one_at_a_time, in_hand = asyncio.Lock(), set[int]()

        async def answer(turn: Turn) -> None:
            async with one_at_a_time:
                in_hand.add(turn.id)
                await self._send(socket, await runner.answer(turn), runner)
                in_hand.clear()
                if not runner.is_loaded:
                    raise Left

        await socket.send(encode(hello), text=True)
        with first_error():
            async with asyncio.TaskGroup() as answers:
                while True:
                    message = decode_from_arena(await socket.recv(decode=False))
                    if isinstance(message, Turn):
                        if in_hand:  # the arena has given up on that turn
                            runner.hurry(IN_THE_WAY_SECONDS)
                        answers.create_task(answer(message))
                    elif isinstance(message, Withdraw) and message.id in in_hand:
                        runner.hurry(WITHDRAWN_SECONDS)
                    else:
                        self._take_note(runner, message)

    async def _send(self, socket: ClientConnection, reply: Move | Resign, runner: Runner) -> None:
        if not self._is_own_arena:
            if isinstance(reply, Resign):
                reply = Resign(reply.id, reply.reason and kind_of_fault(reply.reason), reply.info)
            elif not runner.is_loaded:  # a stray line of a program's
                reply = Move(reply.id, WITHHELD_MOVE, reply.info)
        await socket.send(encode(reply), text=True)

    def _take_note(self, runner: Runner, message: ArenaMessage | None) -> None:
        match message:
            case End():
                logger.info("Match %s: %+d (%s).", message.match, message.points, message.ending)
            case Welcome():
                self._welcomed_at[runner], self._arena_is_there = time.monotonic(), True
                if runner is self._runners[0]:
                    logger.info("Connected to %s as %s.", self._address.http, message.bot)
                self._on_welcome()
            case Error():
                self._last_error = message.message
                logger.warning("The arena tells %s: %s", runner.bot.name, message.message)


@contextlib.asynccontextmanager
async def loaded_runners(bot: Bot, count: int, lag: float = DEFAULT_LAG_SECONDS) -> AsyncIterator[list[Runner]]:
    """One for each pair that the bot plays at once."""
    bot = bot if bot.fingerprint else await built(bot)
    runners = [
        LendingRunner(bot, lag) if isinstance(bot, SerialBot) and CAN_LEND_SOCKETS else Runner(bot, lag)
        for _ in range(count)
    ]
    try:
        with first_error():
            async with asyncio.TaskGroup() as loading:
                for runner in runners:
                    loading.create_task(runner.__aenter__())
        yield runners
    finally:
        await asyncio.gather(*(runner.__aexit__() for runner in runners))


async def run_bot(bot: Bot, url: str, token: str, capacity: int, games: Sequence[str]) -> None:
    """Plays on somebody's arena until it is cancelled."""
    address, names = ArenaAddress(url), [load_game(game).name for game in games]
    if not token.strip() or not token.strip().isprintable():
        raise DicecupError("The bot needs the token that it was registered with: set DICECUP_TOKEN, or give --token.")
    async with loaded_runners(bot, capacity) as runners:
        await Client(runners, address, token.strip(), names).run()
