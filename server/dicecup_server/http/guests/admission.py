"""All guests' matches, within their limits."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Mapping
from typing import NoReturn

from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.errors import listed, quoted
from dicecup_protocol.games.registry import GAMES
from dicecup_runner.description.bot import Bot
from dicecup_server.hosting.host import Host
from dicecup_server.http.guests import judge
from dicecup_server.http.guests.table import GuestTable
from dicecup_server.records import limits
from dicecup_server.records.errors import NotFound, TooMany
from dicecup_server.records.guests import NewGuestMatch

NO_GUESTS = "This arena takes no guests; it would if it were started with `dicecup serve --house BOT --guests`."
GONE = "There is no such match. Guests' matches are kept only for a while, and not through a restart of the arena."


def games_of(bot: Bot) -> list[tuple[str, str]]:
    """Those that the page can draw and the bot can play, each with each of its rules."""
    found = []
    for name in GAMES:
        for rules in load_game(name).rule_names:
            with contextlib.suppress(DicecupError):
                bot.check_game(load_game(name, rules))
                found.append((name, rules))
    return found


logger = logging.getLogger(__name__)


class Guests:
    def __init__(self) -> None:
        self._tables: dict[str, GuestTable] = {}  # the oldest first
        self._judge = judge.GuestJudge()
        # Each match has an opponent of its own, at the lowest priority, so that one that hangs holds up nobody else.
        self._host = Host([0] * limits.GUESTS, limits.GUESTS, limits.HOSTED_IDLE_SECONDS, judge.NICENESS)
        self._hosting: asyncio.Task[NoReturn] | None = None

    def open(self, new: NewGuestMatch, house: Mapping[str, Bot]) -> GuestTable:
        if new.bot not in house:
            raise NotFound(f"There is no house bot called {quoted(new.bot)}; choose from {listed(house)}.")
        if new.game.lower() not in GAMES:
            raise DicecupError(f"Guests can play {listed(GAMES)}, not {quoted(new.game)}.")
        house[new.bot].check_game(game := load_game(new.game, new.rules))
        self._make_room()
        if self._hosting and self._hosting.done():
            logger.error("The host of the guests' opponents failed.", exc_info=self._hosting.exception())
            self._hosting = None
        self._hosting = self._hosting or asyncio.create_task(self._host.run())
        table = GuestTable(house[new.bot], game, self._host, self._judge)
        self._tables[table.id] = table
        return table

    def find(self, match: str) -> GuestTable:
        if match not in self._tables:
            raise NotFound(GONE)
        return self._tables[match]

    def close(self) -> None:
        for table in self._tables.values():
            table.close()
        self._judge.close()
        if self._hosting:
            self._hosting.cancel()

    def _make_room(self) -> None:
        settled = [table for table in self._tables.values() if table.is_settled]
        if len(self._tables) - len(settled) >= limits.GUESTS:
            waiting = {table.waiting_since: table for table in self._tables.values() if table.waiting_since is not None}
            if not waiting or time.monotonic() - min(waiting) < limits.GUEST_IDLE_SECONDS:
                raise TooMany(f"All {limits.GUESTS} places for guests are taken; try again in a few minutes.")
            waiting[min(waiting)].resign("You were away, and another guest needed the place.")
        for table in settled[: -limits.GUEST_MATCHES_KEPT]:
            del self._tables[table.id]
