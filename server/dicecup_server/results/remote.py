"""An arena, over its HTTP API: a `Source`, and the changes that its admin can make."""

import asyncio
import json
import time
from http import HTTPStatus
from typing import Any, Self, TypeVar

import httpx
import msgspec

from dicecup_protocol.addresses import API_PATH, ArenaAddress
from dicecup_protocol.errors import DicecupError
from dicecup_runner.wire.network import proxy_for, redirected, system_trust
from dicecup_server.files import admin_token
from dicecup_server.records import limits
from dicecup_server.records.bots import Credentials, NewBot, NewName, RegisteredBot
from dicecup_server.records.errors import Conflict, NotFound, Unavailable
from dicecup_server.records.ladder import Ladder, LadderSettings
from dicecup_server.records.losses import ErrorsBy, KindOfLoss, Worst
from dicecup_server.records.reports import Blunder, ErrorRate, Report, Standing, Timing, Tournament
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.scope import Scope, TimingBy
from dicecup_server.records.settings import NewExtension, NewTournament
from dicecup_server.records.uploads import Upload, Uploads
from dicecup_server.records.views import Distribution

Answer = TypeVar("Answer")

CONNECT_SECONDS = 5.0
START_SECONDS = 5.0
MISTAKES: dict[int, type[DicecupError]] = {
    HTTPStatus.NOT_FOUND: NotFound,
    HTTPStatus.CONFLICT: Conflict,
    HTTPStatus.BAD_GATEWAY: Unavailable,
    HTTPStatus.SERVICE_UNAVAILABLE: Unavailable,
    HTTPStatus.GATEWAY_TIMEOUT: Unavailable,
}


class Remote:
    def __init__(self, url: str) -> None:
        self._address = ArenaAddress(url)
        self.label = self._address.http
        self._client = httpx.AsyncClient(
            base_url=self._address.http + API_PATH,
            timeout=httpx.Timeout(limits.HTTP_SECONDS, connect=CONNECT_SECONDS),
            verify=system_trust(),
            proxy=proxy_for(self._address),
            trust_env=False,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._client.aclose()

    async def bots(self, offset: int, limit: int) -> list[RegisteredBot]:
        return await self._get("/bots", list[RegisteredBot], offset=offset, limit=limit)

    async def tournaments(self, offset: int, limit: int) -> list[Tournament]:
        return await self._get("/tournaments", list[Tournament], offset=offset, limit=limit)

    async def games(self) -> list[tuple[str, str]]:
        return await self._get("/games", list[tuple[str, str]])

    async def tournament(self, tournament: int) -> Tournament:
        return await self._get(f"/tournaments/{tournament}", Tournament)

    async def report(self, tournament: int) -> Report:
        return await self._get(f"/tournaments/{tournament}/report", Report)

    async def leaderboard(self, scope: Scope, anchor: str | None = None, versions: bool = False) -> list[Standing]:
        return await self._get("/leaderboard", list[Standing], **vars(scope), anchor=anchor, versions=versions)

    async def timing(self, scope: Scope, by: TimingBy | None = None) -> list[Timing]:
        return await self._get("/timing", list[Timing], **vars(scope), by=by)

    async def error_rates(self, scope: Scope) -> list[ErrorRate]:
        return await self._get("/errors", list[ErrorRate], **vars(scope))

    async def losses(self, scope: Scope, by: ErrorsBy, bot: str | None = None) -> list[KindOfLoss]:
        return await self._get("/errors/kinds", list[KindOfLoss], **vars(scope), by=by, bot=bot)

    async def worst(self, scope: Scope, which: Worst) -> list[Blunder]:
        query = vars(which) | {"kind": which.kinds, "kinds": None}
        return await self._get("/errors/worst", list[Blunder], **vars(scope), **query)

    async def distributions(self, scope: Scope) -> list[Distribution]:
        return await self._get("/timing/distributions", list[Distribution], **vars(scope))

    async def ladder(
        self, scope: Scope, versions: bool = False, history: bool = False, season: str | None = None
    ) -> Ladder:
        return await self._get(
            "/ladder", Ladder, game=scope.game, rules=scope.rules, versions=versions, history=history, season=season
        )

    async def positions(self, tournament: int) -> list[str]:
        return await self._get(f"/tournaments/{tournament}/positions", list[str])

    async def matches(self, tournament: int, from_pair: int, pairs: int) -> list[MatchRecord]:
        path = f"/tournaments/{tournament}/matches"
        return await self._get(path, list[MatchRecord], from_pair=from_pair, pairs=pairs)

    async def register(self, name: str) -> Credentials:
        return await self._change("/bots", Credentials, NewBot(name))

    async def register_all(self, names: list[str]) -> list[Credentials]:
        return await self._change("/bots/batch", list[Credentials], [NewBot(name) for name in names])

    async def rotate(self, name: str) -> Credentials:
        return await self._change("/bots/rotate", Credentials, NewBot(name))

    async def revoke(self, name: str) -> None:
        await self._change("/bots/revoke", type(None), NewBot(name))

    async def rename(self, old: str, new: str) -> None:
        await self._change("/bots/rename", type(None), NewName(old, new))

    async def create(self, new: NewTournament) -> Tournament:
        return await self._change("/tournaments", Tournament, new)

    async def extend(self, tournament: int, pairs: int) -> Tournament:
        return await self._change(f"/tournaments/{tournament}/extend", Tournament, NewExtension(pairs))

    async def delete(self, tournament: int) -> None:
        await self._change(f"/tournaments/{tournament}", type(None), method="DELETE")

    async def steer(self, tournament: int, action: str) -> Tournament:
        """`action` is pause, resume or cancel."""
        return await self._change(f"/tournaments/{tournament}/{action}", Tournament)

    async def analyse(self, tournament: int, judge_depth: float | None) -> Tournament:
        query = "" if judge_depth is None else f"?judge_depth={judge_depth}"
        return await self._change(f"/tournaments/{tournament}/analyse{query}", Tournament)

    async def start_ladder(self, settings: LadderSettings) -> Ladder:
        return await self._change("/ladder/start", Ladder, settings)

    async def stop_ladder(self) -> Ladder:
        return await self._change("/ladder/stop", Ladder)

    async def upload(self, token: str, file: str, game: str | None, code: bytes) -> Upload:
        return await self._as_owner(token, "POST", "", Upload, code, file=file, game=game)

    async def uploads(self, token: str) -> Uploads:
        return await self._as_owner(token, "GET", "", Uploads)

    async def use(self, token: str, version: int) -> Upload:
        return await self._as_owner(token, "POST", f"/{version}/use", Upload)

    async def withdraw(self, token: str, game: str | None) -> Uploads:
        return await self._as_owner(token, "POST", "/withdraw", Uploads, game=game)

    async def _as_owner(
        self, token: str, method: str, path: str, kind: type[Answer], content: bytes | None = None, **query: str | None
    ) -> Answer:
        if not (token := token.strip()) or not (token.isascii() and token.isprintable()):
            raise DicecupError("This needs the bot's own token: set DICECUP_TOKEN, or give --token.")
        given = {name: value for name, value in query.items() if value}
        request = self._client.build_request(
            method, f"/uploads{path}", params=given, content=content, headers=_bearing(token)
        )
        return await self._ask(request, kind)

    async def _get(self, path: str, kind: type[Answer], **query: Any) -> Answer:
        given = {name: value for name, value in query.items() if value is not None}
        return await self._ask(self._client.build_request("GET", path, params=given), kind)

    async def _change(self, path: str, kind: type[Answer], body: object = None, method: str = "POST") -> Answer:
        """A request with the admin token."""
        await self._wait_for_start()
        headers = _bearing(admin_token.for_asking(self._address)) | {"Content-Type": "application/json"}
        content = json.dumps(msgspec.to_builtins(body))
        return await self._ask(self._client.build_request(method, path, content=content, headers=headers), kind)

    async def _wait_for_start(self) -> None:
        """An arena on this machine may have been started a moment ago, and has then yet to make its admin token."""
        deadline = time.monotonic() + START_SECONDS
        while self._address.is_local:
            try:
                await self.bots(0, 1)
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.1)
            else:
                return

    async def _ask(self, request: httpx.Request, kind: type[Answer]) -> Answer:
        try:
            response = await self._client.send(request)
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise Unavailable(f"No arena answers at {self._address.http} ({cause}).") from None
        if response.next_request:
            raise redirected(self._address, str(response.next_request.url))
        mistake = MISTAKES.get(response.status_code, DicecupError)
        try:
            if response.is_success:
                return msgspec.json.decode(response.content or b"null", type=kind)
            raise mistake(msgspec.json.decode(response.content, type=_Refusal).detail)
        except msgspec.DecodeError:
            status = f"{response.status_code} {response.reason_phrase}"
            raise mistake(f"{self._address.http} does not answer as an arena should (HTTP {status}).") from None


def _bearing(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


class _Refusal(msgspec.Struct):
    detail: str
