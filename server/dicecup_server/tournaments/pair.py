"""Does the waiting for one pair's referee."""

from collections.abc import Sequence

from dicecup_server.connections.seat import Seat
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.referee import Ask, Referee
from dicecup_server.tournaments.resources import PairHost


async def play_pair(referee: Referee, seats: Sequence[Seat], host: PairHost | None = None) -> list[MatchRecord] | None:
    """None if the pair is void."""
    events = referee.begin()
    while events:
        reply = None
        for event in events:
            if isinstance(event, Ask):
                if host:
                    await host.settle()
                reply = await seats[event.side].ask(event.turn)
            else:
                seats[event.side].tell(event.message)
        events = [] if reply is None else referee.receive(reply)
    if host:
        await host.settle()
    return None if host and host.is_void else referee.results
