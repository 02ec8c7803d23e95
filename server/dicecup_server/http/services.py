"""What a request is answered from."""

from dicecup_server.http.door import Door
from dicecup_server.http.guests.admission import Guests
from dicecup_server.http.queueing import ResponseQueue
from dicecup_server.http.spectators import PublicReader, Spectators
from dicecup_server.store.database import Database
from dicecup_server.tournaments.control import Control
from dicecup_server.tournaments.hosting import Offers


class Services:
    def __init__(self, database: Database, control: Control) -> None:
        self.database, self.control = database, control
        self.queue = ResponseQueue()
        self.reader = PublicReader(database, control)
        self.spectators = Spectators(database, control)
        self.guests = Guests()
        self.door = Door()
        self._offers: Offers | None = None

    async def offers(self) -> Offers:
        """They never change, so the arena is asked only once."""
        self._offers = self._offers or await self.control.offers()
        return self._offers
