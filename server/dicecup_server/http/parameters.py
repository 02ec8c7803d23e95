"""What the API and the pages read from a request."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request

from dicecup_server.http.services import Services
from dicecup_server.records import Scope, limits
from dicecup_server.records.bots import checked_name
from dicecup_server.records.losses import ANY_PLAY, Worst, read_kind


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _scope(
    tournament: Annotated[int | None, Query(ge=0, le=limits.LARGEST_ID)] = None,
    game: str | None = None,
    rules: str | None = None,
    ladder: bool = False,
) -> Scope:
    return Scope(tournament, game, rules, ladder)


ServicesOf = Annotated[Services, Depends(_services)]
ScopeOf = Annotated[Scope, Depends(_scope)]
Number = Annotated[int, Path(ge=0, le=limits.LARGEST_ID)]
Offset = Annotated[int, Query(ge=0, le=limits.LARGEST_ID)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_ITEMS)]
Bots = Annotated[list[str], Query(alias="bot", max_length=2, default_factory=list)]


async def _worst(
    bot: str,
    kinds: Annotated[list[str], Query(alias="kind", max_length=20, default_factory=list)],
    min_loss: Annotated[float, Query(ge=0)] = 0,
    offset: Offset = 0,
    limit: Limit = 100,
) -> Worst:
    return Worst(
        checked_name(bot),
        tuple(kind if kind == ANY_PLAY else read_kind(kind) for kind in kinds),
        min_loss,
        offset,
        limit,
    )


WorstOf = Annotated[Worst, Depends(_worst)]
