"""A report as JSON, with its cross-table made while it is sent."""

from collections.abc import AsyncIterator

import msgspec
from fastapi import Response
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from dicecup_server.records.reports import Report
from dicecup_server.stats.cross_table import as_json_items
from dicecup_server.stats.tallies import Results

EMPTY_TABLE = b'"cross_table":[]'  # within a string, its quotes would be escaped


class ReportResponse(Response):
    """Unlike a `StreamingResponse`, it can be sent to any number of requests."""

    def __init__(self, report: Report, results: Results) -> None:
        super().__init__()
        self._before, _, self._after = msgspec.json.encode(report).partition(EMPTY_TABLE)
        self._results = results

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await StreamingResponse(self._chunks(), media_type="application/json")(scope, receive, send)

    async def _chunks(self) -> AsyncIterator[bytes]:
        yield self._before + EMPTY_TABLE[:-1]
        for items in as_json_items(self._results):
            yield items
        yield EMPTY_TABLE[-1:] + self._after
