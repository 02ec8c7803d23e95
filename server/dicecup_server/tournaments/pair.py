"""Does the waiting for one pair's referee."""

from collections.abc import Sequence

from dicecup_server.connections.seat import Seat
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.referee import Ask, Referee


async def play_pair(referee: Referee, seats: Sequence[Seat]) -> list[MatchRecord]:
    events = referee.begin()
    while events:
        reply = None
        for event in events:
            if isinstance(event, Ask):
                reply = await seats[event.side].ask(event.turn)
            else:
                seats[event.side].tell(event.message)
        events = [] if reply is None else referee.receive(reply)
    return referee.results
