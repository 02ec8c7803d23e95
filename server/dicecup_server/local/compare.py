"""Plays two bots against each other until a sequential test decides."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace

from dicecup_bots.catalog import BUILTINS
from dicecup_protocol.errors import DicecupError
from dicecup_runner.kinds.reading import is_description
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Report, Standing, Tournament
from dicecup_server.records.settings import NewTournament
from dicecup_server.results.choice import default_url
from dicecup_server.results.following import Observer
from dicecup_server.results.source import Source
from dicecup_server.stats.sequential import is_on_adjusted_points

PAIRS_TO_TELL = 5  # that a bot is broken, and has not merely had a bad start
DEEPER_JUDGE_PAYS_FROM_MS = 10  # a move; a third of a game's 45 or so then take as long as the judge's extra work


async def compare(
    tournament: NewTournament,
    new: str,
    old: str,
    location: str,
    url: str | None,
    cluster: str | None,
    observer: Observer,
    allow_forfeits: bool = False,
) -> Report:
    """Mere names are those of bots on an arena."""
    if url and cluster:
        raise DicecupError("Give --url or --cluster, not both: registered bots search wherever their owners run them.")
    inspector = None if allow_forfeits else _BrokenBotInspector()
    if url or not (cluster or is_description(new, BUILTINS) or is_description(old, BUILTINS)):
        from dicecup_server.results.registered import create_and_follow
        from dicecup_server.results.remote import Remote

        async with Remote(url or default_url()) as arena:
            report = await create_and_follow(arena, replace(tournament, bots=[new, old]), observer, inspector=inspector)
    else:
        from dicecup_server.local.play import play

        report = await play(location, tournament, [new, old], cluster, observer, inspector)
    return report


def with_verdict(report: Report) -> dict[str, object]:
    """The report's fields, and its test's beside them."""
    return vars(report) | vars(report.test)


def would_deeper_judge_pay(report: Report) -> bool:
    """Whether the matches that it saves take longer than it does."""
    settings = report.settings
    if not (settings.game == "backgammon" and is_on_adjusted_points(settings) and settings.judge_depth == 1):
        return False
    moves = sum(row.moves for row in report.timing)
    total_ms = sum(row.moves * (row.mean_ms or 0) for row in report.timing)
    return total_ms > DEEPER_JUDGE_PAYS_FROM_MS * moves


class _BrokenBotInspector:
    """Stops a comparison in which a bot forfeits everything, since its verdict would say nothing about strength."""

    def __init__(self) -> None:
        self._both_play = False

    async def __call__(
        self, source: Source, tournament: Tournament, cancel: Callable[[int], Awaitable[object]]
    ) -> None:
        if self._both_play or (tournament.finished_pairs < PAIRS_TO_TELL and not tournament.status.ended):
            return
        report = await source.report(tournament.tournament)
        moves = {row.bot: row.moves for row in report.timing}
        # A bot that never makes a move may yet win a match: by forced moves, or because the other fails first.
        broken = [
            row for row in report.leaderboard if row.forfeits and (row.forfeits == row.matches or not moves[row.bot])
        ]
        if not broken:
            self._both_play = True
            return
        with contextlib.suppress(Conflict):
            await cancel(report.tournament)
        causes = " ".join(_cause(row, report) for row in broken)
        raise DicecupError(f"{causes} That leaves nothing to compare; to go on all the same, give --allow-forfeits.")


def _cause(row: Standing, report: Report) -> str:
    reasons = (
        incident.reason or f"It was {incident.ending}." for incident in report.incidents if incident.bot == row.bot
    )
    reason = next(reasons, "It did not connect.").removesuffix(".")
    return f"{row.bot} has forfeited {row.forfeits:,} of {row.matches:,} matches. {reason}."
