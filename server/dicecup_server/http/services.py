"""What a request is answered from."""

from dicecup_server.client.live import LiveReader
from dicecup_server.http.queueing import ResponseQueue
from dicecup_server.http.spectators import Spectators
from dicecup_server.store.database import Database
from dicecup_server.tournaments.control import Control


class Services:
    def __init__(self, database: Database, control: Control) -> None:
        self.database, self.control = database, control
        self.queue = ResponseQueue()
        self.reader = LiveReader(database, control)
        self.spectators = Spectators(database, control)
