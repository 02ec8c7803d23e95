"""The routes that work out results. Each function's docstring is its description in /openapi.json."""

from fastapi import APIRouter, Response

from dicecup_protocol.addresses import API_PATH
from dicecup_server.http.api.report_response import ReportResponse
from dicecup_server.http.parameters import Number, ScopeOf, ServicesOf, WorstOf
from dicecup_server.http.queueing import QueuedRoute
from dicecup_server.records.losses import ErrorsBy, KindOfLoss
from dicecup_server.records.reports import Blunder, ErrorRate, Report, Standing, Timing
from dicecup_server.records.scope import TimingBy
from dicecup_server.records.views import Distribution

router = APIRouter(prefix=API_PATH, route_class=QueuedRoute)


@router.get("/tournaments/{tournament}/report", response_model=Report)
async def show_report(services: ServicesOf, tournament: Number) -> Response:
    """The tournament with its leaderboard, timing, cross-table and error rates."""
    return ReportResponse(*await services.reader.report_and_results(tournament))


@router.get("/leaderboard")
async def show_leaderboard(
    services: ServicesOf, scope: ScopeOf, anchor: str | None = None, versions: bool = False
) -> list[Standing]:
    """Of one tournament, or over all of one game and rules. `anchor` is rated 0; `versions` keeps those apart."""
    return await services.reader.leaderboard(scope, anchor, versions)


@router.get("/timing")
async def show_timing(services: ServicesOf, scope: ScopeOf, by: TimingBy | None = None) -> list[Timing]:
    """Of one tournament, or over all of one game and rules; or broken down `by` game or tournament."""
    return await services.reader.timing(scope, by)


@router.get("/errors")
async def show_error_rates(services: ServicesOf, scope: ScopeOf) -> list[ErrorRate]:
    """Each bot's mean loss against the judge's plays, and its worst blunders."""
    return await services.reader.error_rates(scope)


@router.get("/errors/kinds")
async def list_losses_by_kind(
    services: ServicesOf, scope: ScopeOf, by: ErrorsBy = ErrorsBy.PHASE, bot: str | None = None
) -> list[KindOfLoss]:
    """Each bot's decisions and losses, by phase or by the kind of cube error."""
    return await services.reader.losses(scope, by, bot)


@router.get("/errors/worst")
async def list_worst_mistakes(services: ServicesOf, scope: ScopeOf, which: WorstOf) -> list[Blunder]:
    """One bot's mistakes, the worst first. Each `kind` is a phase, or a kind of cube error."""
    return await services.reader.worst(scope, which)


@router.get("/timing/distributions")
async def list_distributions(services: ServicesOf, scope: ScopeOf) -> list[Distribution]:
    """Each bot's move times, in bins on a logarithmic scale."""
    return await services.reader.distributions(scope)
