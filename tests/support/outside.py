"""Outside engines and servers: a developer may lack one, CI may not."""

import os
import shutil
import subprocess

import pytest

from dicecup_bots.builtin.gnubg import SEARCH_PATH


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def gnubg_program():
    return shutil.which("gnubg", path=SEARCH_PATH) or missing("GNU Backgammon")


def ask_gnubg(*commands):
    """All that it prints."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace", "check": True}
    environment = os.environ | {"LD_PRELOAD": ""}  # it hangs under the sanitizer that `make asan` preloads
    return subprocess.run(
        [gnubg_program(), "--tty", "--quiet", "--no-rc"], input="\n".join(commands) + "\n", env=environment, **options
    ).stdout
