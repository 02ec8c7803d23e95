"""Which of this machine's files a sandbox shows: the system, and of each tool only what it needs."""

import contextlib
import importlib.util
import os
import pwd
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dicecup_protocol.games.registry import plug_ins, source_of_plug_in

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
SHOWN_PACKAGES = ("dicecup_protocol", "dicecup_runner")
# Or a bot could be three lines that call the champion, or GNU Backgammon.
HIDDEN_PACKAGES = ("dicecup_bots", "dicecup_server")
HIDDEN_FOLDERS = ("/usr/games", "/usr/src", "/usr/local/src", "/usr/home")
ANSWER_SECONDS = 30


class Tool(NamedTuple):
    question: tuple[str, ...]
    answer: str  # a pattern, which finds its home
    programs: tuple[str, ...]  # in that home's `bin`
    parts: tuple[str, ...]  # of that home, that they need


TOOLS = {
    "javac": Tool(
        ("-J-XshowSettings:properties", "-J-version"),
        r"java\.home = (.+)",
        ("java", "javac"),
        ("bin", "lib", "conf", "release"),
    ),
    "node": Tool(("-p", "process.execPath"), r"(?m)^(/.*)/bin/node$", ("node",), ()),
    "rustc": Tool(("--print", "sysroot"), r"(?m)^(/.*)$", ("rustc", "cargo"), ("lib/rustlib",)),
    "go": Tool(("env", "GOROOT"), r"(?m)^(/.*)$", ("go",), ("pkg", "src", "lib", "VERSION", "go.env")),
}


@cache
def mounts() -> dict[Path, bool]:
    """Whether each path is shown, or hidden within one that is. An outer one comes before those inside it."""
    pythons, homes = {Path(sys.base_prefix), Path(sys.prefix), *_pythons_on_the_way()}, _homes()
    wanted = [*map(Path, SYSTEM), *Path("/etc").glob("java*"), *_folders_of(SHOWN_PACKAGES), *programs()]
    wanted += [path for name in plug_ins() for path in source_of_plug_in(name)]  # which may be installed as editable
    wanted += [prefix / part for prefix in pythons for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    wanted += [program for prefix in pythons for program in prefix.glob("bin/python*")]
    wanted += [home / part for name, home in _tool_homes().items() for part in TOOLS[name].parts]
    java = _tool_homes().get("javac")
    wanted += _libraries_of([*programs(), *(java.glob("lib/**/*.so") if java else ())])
    # A tool may have been installed right into a home folder, among its owner's own programs.
    private = {folder for home in homes for folder in (*home.parents, home, home / "bin", home / ".local/bin")}
    states = {path: True for path in wanted if path.exists() and (str(path) in SYSTEM or path.resolve() not in private)}
    hidden = *map(Path, HIDDEN_FOLDERS), *_folders_of(HIDDEN_PACKAGES), *homes
    states |= {folder: False for folder in hidden if folder.is_dir()}
    found: dict[Path, bool] = {}
    for path in sorted(states):
        if states[path] != bool(shown_by(path, found)):
            found[path] = states[path]
    return found


def shown_by(path: Path, known: Mapping[Path, bool]) -> Path | None:
    """The mount through which it can be read, if any."""
    nearest = next((each for each in (path, *path.parents) if each in known), None)
    return nearest if nearest and known[nearest] else None


@cache
def links() -> dict[Path, Path]:
    """Those by which our Python is reached, and that no mount shows, such as uv's in ~/.local/bin."""
    return {link: link.readlink() for link in _way_to(Path(sys.executable))[:-1] if not shown_by(link, mounts())}


@cache
def programs() -> list[Path]:
    """The real ones."""
    found = (home / "bin" / program for name, home in _tool_homes().items() for program in TOOLS[name].programs)
    return [program for program in found if program.exists()]


@cache
def _tool_homes() -> dict[str, Path]:
    """Each is asked, since what is on the PATH may be a link, a wrapper script, or a shim of asdf's or rustup's."""
    answers = {name: re.search(tool.answer, _ask(name, *tool.question)) for name, tool in TOOLS.items()}
    return {name: Path(found[1]) for name, found in answers.items() if found}


def _way_to(program: Path) -> list[Path]:
    way = [program]
    while way[-1].is_symlink():
        way.append(Path(os.path.normpath(way[-1].parent / way[-1].readlink())))
    return way


def _pythons_on_the_way() -> list[Path]:
    """uv's lie in a folder that is itself a link."""
    last = _way_to(Path(sys.executable))[-1]
    return [last.parents[1], last.resolve().parents[1]]


def _libraries_of(files: Sequence[Path]) -> list[Path]:
    """Conda keeps a program's libraries with those of all its other packages."""
    found = re.findall(r"=> (/.+) \(0x", _ask("ldd", *map(str, files))) if files else []
    return [Path(os.path.normpath(library)) for library in found]


def _ask(*command: str) -> str:
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    try:
        return str(subprocess.run(command, **streams, text=True, errors="replace", timeout=ANSWER_SECONDS).stdout)
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _homes() -> set[Path]:
    """A service's account may have one of the system's own folders, such as /usr/sbin, which is no home."""
    homes = {Path.home()}
    with contextlib.suppress(KeyError):
        homes.add(Path(pwd.getpwuid(os.getuid()).pw_dir))
    system = {Path(folder).resolve() for folder in SYSTEM}
    return {home.resolve() for home in homes} - system


def _folders_of(packages: Sequence[str]) -> Iterator[Path]:
    for spec in filter(None, map(importlib.util.find_spec, packages)):
        yield from map(Path, spec.submodule_search_locations or ())
