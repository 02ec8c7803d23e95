import json
import shutil
from pathlib import Path

import pytest

from dicecup_server.verify import verify
from tests.releases.test_releases import as_much_as
from tests.support.arena import running_arena

LADDERS = sorted(Path(__file__).parents[1].glob("releases/*/ladder.json"))


@pytest.mark.parametrize("file", LADDERS, ids=lambda file: file.parent.name)
@pytest.mark.slow
async def test_a_releases_ladder_keeps_its_ratings_and_verifies(file):
    shutil.copy(file.with_name("results.sqlite"), "copy.db")
    stored = json.loads(file.read_text())
    async with running_arena("copy.db") as arena:
        ladder = await arena.get("/ladder", game="nim", rules="take", versions=True, history=True)
        assert as_much_as(stored, ladder) == stored
        for each in stored["latest"]:
            assert (await verify(arena.services.reader, each["tournament"])).ok
