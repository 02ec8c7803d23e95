import os
import subprocess

import psutil
import pytest
import uvloop
from hypothesis import settings

from tests.support.arena import running_arena
from tests.support.commands import COMMAND
from tests.support.postgres import Postgres

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories():
    return {"uvloop": uvloop.new_event_loop}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No test sees the developer's database, admin token or arena."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each of many processes compiles all anew
    for name in [name for name in os.environ if name.startswith("DICECUP_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "100% test?.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def arena(tmp_path):
    async with running_arena(str(tmp_path / "arena.db")) as harness:
        yield harness


@pytest.fixture
def start():
    """Starts a `dicecup` command in the background; whatever is left of it is killed after the test."""
    started = []

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True} | options
        started.append(psutil.Popen([*COMMAND, *map(str, arguments)], **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.communicate()
