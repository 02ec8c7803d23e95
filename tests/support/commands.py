"""The `dicecup` command, in real processes."""

import json
import multiprocessing
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from dicecup_server.cli import main

COMMAND = [sys.executable, "-m", "dicecup_server"]

# Importing is most of a short command's time, so commands are forked from a process that has done it.
_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(
    [
        *(f"dicecup_server.{module}" for module in ("cli.app", "cli.progress", "results.remote", "local.play")),
        "dicecup_server.local.private_arena",
        *("alembic.command", "scipy.special", "scipy.optimize", "pytest"),
    ]
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _in_forked_process(arguments, folder, environment, outputs):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    sys.argv[1:] = arguments
    main()


def _run_forked(arguments):
    with tempfile.NamedTemporaryFile("r") as stdout, tempfile.NamedTemporaryFile("r") as stderr:
        work = arguments, Path.cwd(), dict(os.environ), (stdout.name, stderr.name)
        process = _FORKING.Process(target=_in_forked_process, args=work)
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        return subprocess.CompletedProcess(arguments, process.exitcode, stdout.read(), stderr.read())


def dicecup(*arguments, status=0, **options):
    """With any option of `subprocess.run`, it starts a new interpreter."""
    arguments = [*map(str, arguments)]
    if options:
        done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, **options)
    else:
        done = _run_forked(arguments)
    assert done.returncode == status, done.stderr
    return done


def json_of(*arguments, **options):
    return json.loads(dicecup(*arguments, "--json", **options).stdout)


def lines_of(*arguments):
    return [json.loads(line) for line in dicecup(*arguments, "--json").stdout.splitlines()]


def mistake_of(*arguments, **options):
    done = dicecup(*arguments, status=2, **options)
    assert done.stdout == ""
    assert "Traceback" not in done.stderr
    return done.stderr


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def without_times(matches):
    """What two runs on the same seed must agree on."""
    return [
        match
        | {"moves": [[move[key] for key in ("bot", "position", "dice", "move")] for move in match["moves"]]}
        | {"machine": None, "forfeited_times": None}
        for match in matches
    ]


def stored_pairs(path="dicecup.db"):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        return database.execute("SELECT count(*) FROM pairs WHERE finished").fetchone()[0]
    return 0
