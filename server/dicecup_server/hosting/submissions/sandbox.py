"""The command lines that run a stranger's code under bubblewrap. See docs/sandbox.md for what that does not stop."""

import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dicecup_protocol.errors import DicecupError, one_line

DEFAULT_MEGABYTES = 500
DISK_BYTES = 300 * 2**20  # in its folder; /tmp and /dev/shm each have a third of that
WRITABLE = {"/bot": DISK_BYTES, "/tmp": DISK_BYTES // 3, "/dev/shm": DISK_BYTES // 3}
MOST_THREADS, MOST_OPEN_FILES = 1024, 512
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
SHOWN_PACKAGES = ("dicecup_protocol", "dicecup_client")
# Or a bot could be three lines that call the champion, or GNU Backgammon.
HIDDEN_PACKAGES, HIDDEN_FOLDERS = ("dicecup_bots", "dicecup_server"), ("/usr/games", "/usr/src", "/usr/local/src")
INSTALL = "Install it with `sudo apt install bubblewrap`"


class NoSandbox(DicecupError):
    """Bubblewrap is missing or forbidden."""


@dataclass(frozen=True)
class Sandbox:
    megabytes: int = DEFAULT_MEGABYTES
    is_on: bool = True  # if not, only the limits on memory and processes are left

    @property
    def wrappers(self) -> int:
        """How many of its processes are bubblewrap's own."""
        return 2 if self.is_on else 0

    def check(self, *private: Path) -> None:
        """Raises NoSandbox if none can be made; or DicecupError if it would show one of the `private` paths."""
        if not self.is_on:
            return
        if not shutil.which("bwrap"):
            raise NoSandbox(f"The sandbox needs bubblewrap, which is not installed. {INSTALL}.")
        trial = [*_bubblewrap(), "prlimit", sys.executable, "-I", "-c", "import dicecup_client.as_program"]
        done = subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise NoSandbox(
                f"Bubblewrap cannot make a sandbox here ({one_line(done.stderr[-300:], 300)}). It needs version 0.8 "
                f"or later, and a system that allows user namespaces, which Docker by default does not. {INSTALL}."
            )
        for path in private:
            shown = _folder_that_holds(path.resolve(), [each.resolve() for each in _shown()])
            if shown and not _folder_that_holds(path.resolve(), _hidden()):
                raise DicecupError(f"Every bot could read {path}, since it is in {shown}. Keep it somewhere else.")

    def command(self, packed: Path, script: str, words: Sequence[str], scratch: Path) -> list[str]:
        """Runs a shell script, with `words` as its arguments, in a fresh copy of a packed folder.

        The folder is only ever unpacked in the sandbox, since a build may have put anything into it. Without a
        sandbox it is unpacked in `scratch`, where the command must be started.
        """
        unpacking = f'tar -xof "$0" || exit; {script}'
        if not self.is_on:
            return ["env", *_environment(str(scratch)), "sh", "-c", unpacking, str(packed), *words]
        limits = f"--fsize={DISK_BYTES}", f"--nproc={MOST_THREADS}", f"--nofile={MOST_OPEN_FILES}", "--core=0"
        first_to_go = "echo 1000 2>/dev/null >/proc/self/oom_score_adj"  # should the machine run out of memory
        box = _bubblewrap("--ro-bind", str(packed), "/bot.tar")
        return [*box, "prlimit", *limits, "sh", "-c", f"{first_to_go}; {unpacking}", "/bot.tar", *words]


def _bubblewrap(*more: str) -> list[str]:
    """Through `env`, because the sandbox's first process is bubblewrap itself, whose environment can be read."""
    alone = "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"
    writable = [word for path, size in WRITABLE.items() for word in ("--size", str(size), "--tmpfs", path)]
    shown = [word for path in map(str, _shown()) for word in ("--ro-bind", path, path)]
    hidden = [word for path in map(str, _hidden()) for word in ("--tmpfs", path, "--remount-ro", path)]
    mounts = "--proc", "/proc", "--dev", "/dev", *writable, *shown, *hidden, *more
    # In a user namespace of its own making, it could mount a disk of any size.
    sealed = "--disable-userns", "--remount-ro", "/dev", "--remount-ro", "/", "--hostname", "sandbox", "--chdir", "/bot"
    return ["env", *_environment("/bot"), shutil.which("bwrap") or "bwrap", *alone, *mounts, *sealed]


def _environment(home: str) -> list[str]:
    """As arguments of `env`."""
    folders = [Path(sys.executable).parent, *(tool.parent for tool in _tools()), "/usr/local/bin", "/usr/bin", "/bin"]
    path = os.pathsep.join(dict.fromkeys(map(str, folders)))
    return ["-i", f"PATH={path}", f"HOME={home}", "LANG=C.UTF-8", "OPENBLAS_NUM_THREADS=1", "PYTHONUNBUFFERED=1"]


@cache
def _tools() -> list[Path]:
    return [Path(found).resolve() for name in ("node", "javac") if (found := shutil.which(name))]


@cache
def _shown() -> list[Path]:
    """Of a Python, only what runs: its prefix may be a home folder."""
    pythons = [Path(prefix, part) for prefix in (sys.base_prefix, sys.prefix) for part in ("bin", "lib", "lib64")]
    tools = [tool.parents[1] if tool.name == "javac" else tool for tool in _tools()]
    wanted = [*map(Path, SYSTEM), *Path("/etc").glob("java*"), *pythons, Path(sys.prefix, "pyvenv.cfg"), *tools]
    shown: list[Path] = []
    for path in [*wanted, *_folders_of(SHOWN_PACKAGES)]:
        if path.exists() and not _folder_that_holds(path, shown):
            shown.append(path)
    return shown


@cache
def _hidden() -> list[Path]:
    """None that holds something needed, as /usr/src does if Dicecup is installed there."""
    needed = [Path(sys.prefix), Path(sys.base_prefix), *_folders_of(SHOWN_PACKAGES)]
    return [
        folder
        for folder in (*map(Path, HIDDEN_FOLDERS), *_folders_of(HIDDEN_PACKAGES))
        if folder.is_dir() and _folder_that_holds(folder, _shown())
        if not any(path.is_relative_to(folder) for path in needed)
    ]


def _folder_that_holds(path: Path, folders: Sequence[Path]) -> Path | None:
    return next((folder for folder in folders if path.is_relative_to(folder)), None)


def _folders_of(packages: Sequence[str]) -> Iterator[Path]:
    for spec in filter(None, map(importlib.util.find_spec, packages)):
        yield from map(Path, spec.submodule_search_locations or ())
