"""From a template to a response."""

import asyncio
import contextlib
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from dicecup_protocol.addresses import API_PATH
from dicecup_server.records import limits, wording
from dicecup_server.records.errors import Unavailable
from dicecup_server.tournaments.hosting import Offers

ROWS = 50  # of a list, on one page
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


# The way up from the page in hand to the arena's root.
_root = ContextVar("root", default="./")
_offers: ContextVar[Offers | None] = ContextVar("offers", default=None)


async def note_root(request: Request) -> None:
    """And what the arena offers, which every page's header links to."""
    with contextlib.suppress(Unavailable):
        _offers.set(await request.app.state.services.offers())
    _root.set("../" * (request.url.path.count("/") - 1) or "./")


def link(path: str, **query: object) -> str:
    """Links are relative, so that the pages work behind a proxy under any path."""
    path = _root.get() + path.removeprefix("/")
    given = urlencode({key: value for key, value in query.items() if value not in (None, [], False)}, doseq=True)
    return f"{path}?{given}" if given else path


_templates = Environment(
    loader=PackageLoader("dicecup_server.http.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: "\N{EN DASH}" if value is None else value,
)
_templates.globals |= {"link": link, "wording": wording, "limits": limits, "API_PATH": API_PATH}
_templates.filters |= {"commas": "{:,}".format, "signed": "{:+,}".format}


async def page(template: str, status: int = 200, **context: Any) -> HTMLResponse:
    html = await asyncio.to_thread(
        lambda: _templates.get_template(template).render(context, template=template, offers=_offers.get() or Offers())
    )
    return HTMLResponse(html, status, HEADERS)
