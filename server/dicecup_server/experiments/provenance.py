"""What every experiment's results say of where they came from."""

import contextlib
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from dicecup_protocol import Game
from dicecup_runner.description.bot import available_cores


def provenance(game: Game) -> dict[str, object]:
    return {
        "game": game.name,
        "rules": game.rules,
        "dicecup_version": version("dicecup"),
        "python": platform.python_version(),
        "processor": _processor(),
        "cores": available_cores(),
    }


def _processor() -> str:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "darwin":
            return subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
        if found := re.search(r"(?m)^model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.machine()
