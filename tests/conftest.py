import os
import shutil
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does; NumPy reads it when it is imported

import subprocess

import psutil
import pytest
import uvloop
from hypothesis import settings

from dicecup_server.analysis import analyst
from dicecup_server.http.guests import judge as guest_judge
from dicecup_server.store import writer
from dicecup_server.tournaments import ladder
from tests.support.arena import running_arena
from tests.support.commands import COMMAND, dicecup
from tests.support.outside import gnubg_program
from tests.support.postgres import Postgres

# Analysis and guests' opponents run at 19. Beside a test at 0 they would starve; at 14 they get a quarter.
os.setpriority(os.PRIO_PROCESS, 0, max(14, os.nice(0)))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories():
    return {"uvloop": uvloop.new_event_loop}


def pytest_collection_modifyitems(items):
    for item in items:
        if {"postgres", "gnubg", "page"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def gnubg():
    return gnubg_program()


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "empty.db"
    dicecup("db", "upgrade", "--db", path)
    return path


@pytest.fixture(autouse=True)
def no_resting(monkeypatch):
    """An arena in the test's process stores and analyses each pair at once, and does not wait for more to gather."""
    for module in writer, analyst:
        monkeypatch.setattr(module, "REST_SECONDS", 0.01)
    monkeypatch.setattr(ladder, "STEP_SECONDS", 0.01)
    monkeypatch.setattr(guest_judge, "NICENESS", 0)  # or it would starve on a busy machine


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No test sees the developer's database, admin token or arena."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each of many processes compiles all anew
    for name in [name for name in os.environ if name.startswith("DICECUP_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "100% test?.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def arena(tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path / "arena.db")
    async with running_arena(str(tmp_path / "arena.db")) as harness:
        yield harness


@pytest.fixture
def start():
    """Starts a `dicecup` command in the background; whatever is left of it is killed after the test."""
    started = []

    def start(*arguments, command=COMMAND, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True} | options
        started.append(psutil.Popen([*command, *map(str, arguments)], **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.communicate()


@pytest.fixture
def plug_in(monkeypatch, tmp_path):
    """Installs one of the examples' games, for this test and the commands that it runs."""

    def install(example):
        source = shutil.copytree(Path(__file__).parents[1] / "examples" / example, "source")
        command = "pip", "install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", "site"
        subprocess.run([sys.executable, "-m", *command, f"./{source}"], check=True)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
        monkeypatch.syspath_prepend(tmp_path / "site")

    return install
