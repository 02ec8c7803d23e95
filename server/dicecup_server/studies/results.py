"""The questions about stored results that take more than one query."""

from dicecup_protocol.errors import DicecupError
from dicecup_server.client.choice import choose_source
from dicecup_server.client.source import Source, every_pair
from dicecup_server.records.reports import Report, Timing
from dicecup_server.records.scope import Scope, TimingBy
from dicecup_server.stats.move_times import timing_by_match
from dicecup_server.studies.following import Observer, follow


async def timing(source: Source, scope: Scope, by: TimingBy | None) -> list[Timing]:
    if by is not TimingBy.MATCH:
        return await source.timing(scope, by)
    if (tournament := scope.tournament) is None or scope.game or scope.rules:
        raise DicecupError("--by match takes a --tournament, and no game.")
    return [row async for pair in every_pair(source, tournament) for row in timing_by_match(tournament, pair)]


async def analyse(
    tournament: int, judge_depth: int | None, db: str | None, url: str | None, observer: Observer
) -> Report:
    """Has the arena do it; or for a database, does it here."""
    location, url = choose_source(db, url)
    if location:
        from dicecup_server.studies import private_arena

        return await private_arena.analyse(location, tournament, judge_depth, observer)
    from dicecup_server.client.remote import Remote

    async with Remote(url) as arena:
        return await follow(arena, await arena.analyse(tournament, judge_depth), observer)
