"""What the API and the pages read from a request."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request

from dicecup_server.http.services import Services
from dicecup_server.records import Scope, limits


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _scope(
    tournament: Annotated[int | None, Query(ge=0, le=limits.LARGEST_ID)] = None,
    game: str | None = None,
    rules: str | None = None,
) -> Scope:
    return Scope(tournament, game, rules)


ServicesOf = Annotated[Services, Depends(_services)]
ScopeOf = Annotated[Scope, Depends(_scope)]
Number = Annotated[int, Path(ge=0, le=limits.LARGEST_ID)]
Offset = Annotated[int, Query(ge=0, le=limits.LARGEST_ID)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_ITEMS)]
Bots = Annotated[list[str], Query(alias="bot", max_length=2, default_factory=list)]
