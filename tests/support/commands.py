"""The `dicecup` command, in real processes."""

import json
import socket
import subprocess
import sys
import time

import psutil

COMMAND = [sys.executable, "-m", "dicecup_server"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def dicecup(*arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done


def json_of(*arguments):
    return json.loads(dicecup(*arguments, "--json").stdout)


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
        {**match, "moves": [[move[key] for key in ("bot", "position", "dice", "move")] for move in match["moves"]]}
        for match in matches
    ]
