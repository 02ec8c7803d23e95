"""A stand-in arena, which puts somebody's own websocket client through the hard cases, and says what to fix."""

import asyncio
import contextlib
import itertools
import json
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import partial
from typing import TypeVar

import msgspec
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from dicecup_protocol import DicecupError, Game, Turn
from dicecup_protocol.addresses import PLAY_PATH
from dicecup_protocol.games.cube_rules import FEATURE
from dicecup_protocol.games.decisions import situation_in_words
from dicecup_protocol.games.situation import Situation
from dicecup_protocol.messages import (
    DEFAULT_GRACE_SECONDS,
    DEFAULT_LAG_SECONDS,
    HELLO_SECONDS,
    MESSAGE_BYTES,
    PROTOCOL_VERSION,
    End,
    Hello,
    Move,
    Welcome,
    decode_from_bot,
    encode,
)
from dicecup_runner.check import Finding
from dicecup_runner.hard_cases import SHORT_CLOCK, SHORT_CLOCK_SECONDS, hard_cases

Result = TypeVar("Result")


class StandIn:
    def __init__(self, game: Game, move_time: float) -> None:
        self._game, self._move_time = game, move_time
        self._arrivals = asyncio.Queue[ServerConnection]()
        self._socket: ServerConnection | None = None
        self._capacity = 1
        self._turn_ids = itertools.count(2**52)  # as large as an arena's, which no 32-bit number can hold

    @contextlib.asynccontextmanager
    async def listening(self, listener: socket.socket) -> AsyncIterator[None]:
        async def handle(connection: ServerConnection) -> None:
            self._arrivals.put_nowait(connection)
            await connection.wait_closed()

        async with serve(
            handle, sock=listener, compression=None, max_size=MESSAGE_BYTES, ping_timeout=None, close_timeout=1
        ):
            yield

    async def findings(self, wait: float) -> AsyncIterator[Finding]:
        """`wait` is the seconds to wait for the bot to connect."""
        yield (hello := await _tried("Hello", partial(self._greet, wait)))
        if not hello.ok:
            return
        for case, check in self._cases():
            if self._socket is None:  # an earlier case lost it, and it did not come back
                return
            yield (finding := await _tried(case, check))
            if not finding.ok and self._socket.close_code is not None:
                with contextlib.suppress(DicecupError, ConnectionClosed):
                    await self._greet(DEFAULT_GRACE_SECONDS)

    def _cases(self) -> Iterator[tuple[str, Callable[[], Awaitable[str]]]]:
        cases, choices = hard_cases(self._game)
        for case, situation in cases.items():
            yield case, partial(self._play, [situation], self._move_time)
        yield "Unknown messages and keys", partial(self._send_unknown, choices[0])
        if self._capacity > 1:
            yield "Two turns at once", partial(self._play, choices[:2], self._move_time)
        yield SHORT_CLOCK, partial(self._play, choices[:1], SHORT_CLOCK_SECONDS)
        yield "Reconnecting", partial(self._drop, choices[0])

    async def _greet(self, wait: float) -> str:
        self._socket, late = None, f"It did not connect within {wait:g} s; connect again whenever the connection drops."
        arrival = await _in_time(self._arrivals.get(), wait, late)
        if arrival.request and arrival.request.path.partition("?")[0].rstrip("/") != PLAY_PATH:
            raise DicecupError(f"Connect to the path {PLAY_PATH}.")
        hello = decode_from_bot(await _in_time(arrival.recv(), HELLO_SECONDS, "Say hello as soon as you connect."))
        if not isinstance(hello, Hello) or hello.protocol != PROTOCOL_VERSION:
            raise DicecupError(f'The first message must be a hello with "protocol": {PROTOCOL_VERSION}.')
        if hello.games is not None and self._game.name not in map(str.lower, hello.games):
            raise DicecupError(f"Its hello does not list {self._game.name}; add it to `games`, or give --game.")
        if self._game.cube_rules and FEATURE not in (hello.features or ()):
            raise DicecupError(f'For {self._game.rules} rules, its hello needs "features": ["cube"].')
        await arrival.send(encode(Welcome(PROTOCOL_VERSION, "checked")), text=True)
        self._socket, self._capacity = arrival, hello.capacity
        return f"capacity {hello.capacity}"

    def _turn(self, situation: Situation, seconds: float) -> Turn:
        turn = Turn.asking(self._game, situation, round(1000 * seconds))
        return msgspec.structs.replace(turn, id=next(self._turn_ids), match="check")

    async def _play(self, situations: list[Situation], seconds: float) -> str:
        return await self._ask([self._turn(situation, seconds) for situation in situations])

    async def _ask(self, turns: list[Turn], **more: object) -> str:
        assert self._socket is not None
        start, waiting = time.monotonic(), {turn.id: turn for turn in turns}
        for turn in turns:
            await self._socket.send(json.dumps(msgspec.to_builtins(turn) | more))
        where = situation_in_words(self._game, turn.situation)
        while waiting:  # a late answer is waited for, so that it does not spoil the next case
            silent = f"It never answered in {where}. Does it copy the turn's id?"
            answer = decode_from_bot(
                await _in_time(self._socket.recv(), self._move_time + DEFAULT_GRACE_SECONDS, silent)
            )
            if isinstance(answer, Hello) or answer.id not in waiting:
                raise DicecupError("Answer each turn once, with its `id` exactly as it came; it needs 53 bits.")
            if not isinstance(answer, Move):
                raise DicecupError(f"It resigned in {where}. {answer.reason or 'It gave no reason; see its log.'}")
            asked = waiting.pop(answer.id)
            asked.read_move(answer.move)
        ms = 1000 * (time.monotonic() - start)
        if ms > turn.time_ms + 1000 * DEFAULT_LAG_SECONDS:
            raise DicecupError(f"It took {ms:,.0f} ms of {turn.time_ms:,} in {where}; stop before `time_ms` is up.")
        return f"{len(turn.legal):,} plays, {ms:,.0f} ms"

    async def _send_unknown(self, situation: Situation) -> str:
        assert self._socket is not None
        await self._socket.send('{"type": "news", "text": "Ignore types that you do not know."}')
        await self._socket.send(encode(End("check", -1, "played")), text=True)
        return await self._ask([self._turn(situation, self._move_time)], something_new={"to": "ignore"})

    async def _drop(self, situation: Situation) -> str:
        assert self._socket is not None
        turn, start = self._turn(situation, self._move_time), time.monotonic()
        await self._socket.send(encode(turn), text=True)
        self._socket.transport.abort()
        await self._greet(DEFAULT_GRACE_SECONDS)
        away = time.monotonic() - start
        await self._ask([turn])
        return f"back in {away:.1f} s"


async def _in_time(work: Awaitable[Result], seconds: float, complaint: str) -> Result:
    try:
        return await asyncio.wait_for(work, seconds)
    except TimeoutError:
        raise DicecupError(complaint) from None


async def _tried(case: str, check: Callable[[], Awaitable[str]]) -> Finding:
    try:
        return Finding(case, True, await check())
    except DicecupError as mistake:
        return Finding(case, False, str(mistake))
    except ConnectionClosed as closed:
        too_large = closed.rcvd is not None and closed.rcvd.code == 1009
        advice = "Accept messages of up to 1 MB." if too_large else "Did it crash? Stay connected between matches."
        return Finding(case, False, f"The connection was closed. {advice}")
