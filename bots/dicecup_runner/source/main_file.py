"""Which of somebody's files is the bot, and which are earlier versions of it."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Mapping
from pathlib import PurePath

from dicecup_protocol.errors import listed, quoted
from dicecup_runner.faults import BotFault
from dicecup_runner.source.folder import MANIFEST, PYTHON_FILE
from dicecup_runner.source.languages import C_SOURCES, LANGUAGES, MAIN_SOURCES, SOURCE_SUFFIXES
from dicecup_runner.source.notebooks import script_of
from dicecup_runner.source.project import FOR_TESTS, HAS_MAIN
from dicecup_runner.source.unpacking import Parts

# What a system or a browser adds to the name of a file that is handed in again.
AGAIN = re.compile(r"(?P<stem>.+?)(?:-(?P<dash>\d{1,3})| ?\((?P<bracket>\d{1,3})\))(?P<suffix>\.\w+)")
ARCHIVES = {".zip", ".rar", ".7z", ".gz", ".tgz", ".tar"}
MAIN_FILES = [MANIFEST, PYTHON_FILE, *(name.lower() for name in MAIN_SOURCES)]
PROGRAM_SUFFIXES = (".py", *LANGUAGES)
HAS_CHOOSE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:def\s+choose\s*\(|choose\s*=)")
PROJECT_FILES = {"cargo.toml", "cmakelists.txt", "makefile", "gnumakefile"}  # which say what is built


def bot_among(given: Mapping[Parts, bytes], passed_over: list[str]) -> tuple[str, dict[Parts, bytes]]:
    """The path of its main file, and all the files, from the innermost folder that holds them all. Raises BotFault.

    Earlier versions, and other files that look like a bot, are added to `passed_over`, with why.
    """
    meant = _as_meant(given)
    origins = _latest_versions(meant.keys())
    passed_over += [f"{'/'.join(parts)} (an earlier version)" for parts in sorted(meant.keys() - origins.values())]
    files = {parts: meant[origin] for parts, origin in origins.items()}
    if not _likely_mains(files):
        scripts = {parts: script_of(data) for parts, data in files.items() if parts[-1].lower().endswith(".ipynb")}
        files |= {(*parts[:-1], f"{parts[-1][:-6]}.py"): text for parts, text in scripts.items() if text}
    main = _main_among(files)
    if main[-1].lower() != MANIFEST and not _is_project(files, main):
        rivals = sorted(
            parts for parts in origins.keys() - {main} if _could_be_a_bot(parts[-1], files[parts], main[-1])
        )
        passed_over += [f"{'/'.join(origins[parts])} (not the main file, which is {main[-1]})" for parts in rivals]
    outer = len(os.path.commonprefix([parts[:-1] for parts in files]))  # noqa: RUF071 (these are tuples)
    return "/".join(main[outer:]), {parts[outer:]: data for parts, data in files.items()}


def _likely_mains(files: Mapping[Parts, bytes]) -> list[Parts]:
    python = [parts for parts in files if parts[-1].lower().endswith(".py")]
    others = [parts for parts in files if parts[-1].lower().endswith(PROGRAM_SUFFIXES[1:])]
    with_main = [parts for parts in others if HAS_MAIN.search(files[parts])]
    named = [parts for parts in files if parts[-1].lower() in MAIN_FILES]
    # In a project, `bot.rs` or `Bot.java` may be a mere part, which `main.rs` or `Main.java` calls.
    is_a_part = {parts for parts in named if any(_same_language(parts, other) for other in with_main)} - {*with_main}
    mains = [parts for parts in named if parts not in is_a_part]
    mains = mains or [parts for parts in python if HAS_CHOOSE.search(files[parts])] or with_main
    return [parts for parts in mains if not FOR_TESTS.search("/".join(parts[-2:]))] or mains


def _same_language(one: Parts, other: Parts) -> bool:
    return PurePath(one[-1]).suffix.lower() == PurePath(other[-1]).suffix.lower()


def _is_project(files: Collection[Parts], main: Parts) -> bool:
    is_compiled = main[-1].lower().endswith((*C_SOURCES, ".rs"))
    return is_compiled and any(
        parts[-1].lower() in PROJECT_FILES and main[: len(parts) - 1] == parts[:-1] for parts in files
    )


def _main_among(files: Mapping[Parts, bytes]) -> Parts:
    sources = [parts for parts in files if parts[-1].lower().endswith(PROGRAM_SUFFIXES)]
    if not (mains := _likely_mains(files) or (sources if len(sources) == 1 else [])):
        held = listed((quoted(parts[-1]) for parts in files), 5) or "nothing"
        if packed := [parts[-1] for parts in files if PurePath(parts[-1]).suffix.lower() in ARCHIVES]:
            raise BotFault(f"{quoted(packed[0])} cannot be unpacked, since it is not a zip. Make a zip instead.")
        needed = listed([PYTHON_FILE, *MAIN_SOURCES, MANIFEST])
        raise BotFault(f"There is no bot in it; it holds {held}. It needs one of {needed}, alone or in a zip.")
    if all(_is_project(files, parts) for parts in mains):
        mains = [parts for parts in mains if PurePath(parts[-1]).stem.lower() == "main"] or mains
    mains = [parts for parts in mains if len(parts) == min(map(len, mains))]
    if len({parts[:-1] for parts in mains}) == 1:  # within one folder, these two come first
        mains = next(filter(None, ([m for m in mains if m[-1].lower() == name] for name in MAIN_FILES[:2])), mains)
    if len(mains) > 1:
        raise BotFault(f"It is ambiguous which is the bot: {listed(quoted('/'.join(m)) for m in mains)}. Keep one.")
    return mains[0]


def _could_be_a_bot(name: str, data: bytes, main: str) -> bool:
    file = PurePath(name_as_meant(name).lower())
    if file.suffix not in PROGRAM_SUFFIXES:
        return False
    is_named_so = file.stem in ("bot", PurePath(main.lower()).stem)
    return is_named_so or bool((HAS_CHOOSE if file.suffix == ".py" else HAS_MAIN).search(data))


def name_as_meant(name: str) -> str:
    """Notepad saves `bot.py` as `bot.py.txt`."""
    file = PurePath(name)
    is_source = file.stem.lower() in MAIN_FILES or PurePath(file.stem).suffix.lower() in PROGRAM_SUFFIXES
    return file.stem if file.suffix.lower() == ".txt" and is_source else name


def _as_meant(files: Mapping[Parts, bytes]) -> dict[Parts, bytes]:
    """PowerShell writes UTF-16, which no compiler reads."""
    meant = {}
    for parts, data in files.items():
        renamed = (*parts[:-1], name_as_meant(parts[-1]))
        if (renamed[-1].lower() in MAIN_FILES or len(files) == 1) and renamed not in files:
            parts = renamed
        if PurePath(parts[-1]).suffix.lower() in SOURCE_SUFFIXES and data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            data = data.decode("utf-16", errors="replace").encode()
        meant[parts] = data
    return meant


def _first_name_of(file: str) -> tuple[str, int]:
    """The name under which it was first handed in, and how many times it has been since."""
    found = AGAIN.fullmatch(file)
    if found is None or found["suffix"].lower() not in SOURCE_SUFFIXES | ARCHIVES:
        return file, 0
    return found["stem"] + found["suffix"], int(found["dash"] or found["bracket"])


def _latest_names(names: Collection[str]) -> dict[str, str]:
    """The names that count, each with the name to give it. `team-2.py` is a later `team.py` only if that is there."""

    def version_of(name: str) -> tuple[str, int]:
        first, number = _first_name_of(name)
        return (first, number) if first in names or PurePath(first).stem.lower() == "bot" else (name, 0)

    versions = {name: version_of(name) for name in names}
    last = {versions[name][0]: name for name in sorted(names, key=lambda name: (versions[name][1], name))}
    return {name: first for first, name in last.items()}


def _latest_versions(paths: Collection[Parts]) -> dict[Parts, Parts]:
    """Among one author's files: the path to give each that counts, and the path that it has."""
    kept: dict[Parts, Parts] = {}
    for top, name in _latest_names({parts[0] for parts in paths}).items():
        inside = [parts[1:] for parts in paths if parts[0] == top]
        within: dict[Parts, Parts] = {(): ()} if () in inside else _latest_versions(inside)
        kept |= {(name, *new): (top, *old) for new, old in within.items()}
    return kept
