"""Does the waiting for one pair's referee, wherever its bots are."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, cast

from dicecup_protocol import Turn
from dicecup_protocol.forfeits import charged_by_own_account
from dicecup_protocol.messages import End, Error, Move, Resign, decode_from_arena, encode
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.referee import Ask, Referee, Reply


class Side(Protocol):
    """How the referee reaches one of its bots."""

    async def ask(self, turn: Turn) -> Reply: ...

    def tell(self, message: End | Error) -> None: ...


class RunnerSide:
    """For a bot that is run from this process. Its runner keeps the time."""

    def __init__(self, answer: Callable[[Turn], Awaitable[Move | Resign]]) -> None:
        self._answer = answer

    async def ask(self, turn: Turn) -> Reply:
        answer = await self._answer(cast(Turn, decode_from_arena(encode(turn))))  # the referee holds its plays packed
        return Reply(answer, charged_by_own_account(answer), (answer.info and answer.info.forgiven_ms) or 0.0)

    def tell(self, message: End | Error) -> None:
        pass


async def play_pair(referee: Referee, sides: Sequence[Side]) -> list[MatchRecord]:
    events = referee.begin()
    while events:
        reply = None
        for event in events:
            if isinstance(event, Ask):
                reply = await sides[event.side].ask(event.turn)
            else:
                sides[event.side].tell(event.message)
        events = [] if reply is None else referee.receive(reply)
    return referee.results
