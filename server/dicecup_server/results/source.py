"""What can be asked of an arena over HTTP, or of its database directly."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Protocol, TypeVar

from dicecup_server.records import limits
from dicecup_server.records.bots import RegisteredBot
from dicecup_server.records.ladder import Ladder
from dicecup_server.records.losses import ErrorsBy, KindOfLoss, Worst
from dicecup_server.records.reports import Blunder, ErrorRate, Report, Standing, Timing, Tournament
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.scope import Scope, TimingBy
from dicecup_server.records.views import Distribution

Item = TypeVar("Item")


class Source(Protocol):
    async def bots(self, offset: int, limit: int) -> list[RegisteredBot]: ...

    async def tournaments(self, offset: int, limit: int) -> list[Tournament]: ...

    async def games(self) -> list[tuple[str, str]]:
        """Each game and set of rules that has had a tournament, the latest first."""

    async def tournament(self, tournament: int) -> Tournament: ...

    async def report(self, tournament: int) -> Report: ...

    async def leaderboard(self, scope: Scope, anchor: str | None = None, versions: bool = False) -> list[Standing]: ...

    async def timing(self, scope: Scope, by: TimingBy | None = None) -> list[Timing]: ...

    async def error_rates(self, scope: Scope) -> list[ErrorRate]: ...

    async def losses(self, scope: Scope, by: ErrorsBy, bot: str | None = None) -> list[KindOfLoss]: ...

    async def worst(self, scope: Scope, which: Worst) -> list[Blunder]: ...

    async def distributions(self, scope: Scope) -> list[Distribution]: ...

    async def ladder(
        self, scope: Scope, versions: bool = False, history: bool = False, season: str | None = None
    ) -> Ladder: ...

    async def positions(self, tournament: int) -> list[str]: ...

    async def matches(self, tournament: int, from_pair: int, pairs: int) -> list[MatchRecord]:
        """Both matches of each of the next so many finished pairs, in the schedule's order."""


async def every_page(page: Callable[[int, int], Awaitable[list[Item]]]) -> list[Item]:
    items: list[Item] = []
    while more := await page(len(items), limits.PAGE_ITEMS):
        items += more
    return items


async def every_pair(source: Source, tournament: int) -> AsyncIterator[list[MatchRecord]]:
    """A page at a time, so that a tournament of any size fits in memory."""
    from_pair = 0
    while page := await source.matches(tournament, from_pair, limits.PAGE_PAIRS):
        for number in sorted({match.pair for match in page}):
            yield [match for match in page if match.pair == number]
        from_pair = page[-1].pair + 1
