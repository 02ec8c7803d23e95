import json
from pathlib import Path

import httpx
import pytest

from dicecup_server.client.remote import Remote
from dicecup_server.records.settings import NewTournament, Settings
from tests.support.arena import ADMIN_TOKEN

FIRST_RELEASE = Path(__file__).parents[2] / "releases/0.1.0/reports.json"


@pytest.mark.parametrize(("settings", "later"), [({}, set()), ({"judge_depth": 2}, {"judge_depth"})])
async def test_a_setting_that_the_first_release_lacks_is_sent_only_if_it_is_set(arena, monkeypatch, settings, later):
    requests, send = [], httpx.AsyncClient.send

    def note_and_send(client, request, **options):
        requests.append(request)
        return send(client, request, **options)

    monkeypatch.setenv("DICECUP_ADMIN_TOKEN", ADMIN_TOKEN)
    monkeypatch.setattr(httpx.AsyncClient, "send", note_and_send)
    await arena.token("ada"), await arena.token("bob")
    async with Remote(arena.url) as remote:
        await remote.create(NewTournament(bots=["ada", "bob"], settings=Settings(**settings)))
    known = json.loads(FIRST_RELEASE.read_bytes())[0]["settings"]
    assert json.loads(requests[-1].content)["settings"].keys() - known.keys() == later
