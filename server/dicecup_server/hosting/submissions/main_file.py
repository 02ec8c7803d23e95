"""Which of somebody's files is the bot, and which are earlier versions of it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Mapping
from pathlib import PurePath

from dicecup_client.bot_files import SOURCE_SUFFIXES
from dicecup_client.folder import MANIFEST, PYTHON_FILE, SOURCE_FILES
from dicecup_protocol.errors import listed, quoted
from dicecup_server.hosting.submissions.unpacking import BadSubmission, Parts

# What a system or a browser adds to the name of a file that is handed in again.
AGAIN = re.compile(r"(?P<stem>.+?)(?:-(?P<dash>\d{1,3})| ?\((?P<bracket>\d{1,3})\))(?P<suffix>\.\w+)")
ARCHIVES = {".zip", ".rar", ".7z", ".gz", ".tgz", ".tar"}
MAIN_FILES = [MANIFEST, PYTHON_FILE, *(name.lower() for name in SOURCE_FILES)]
HAS_CHOOSE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:def\s+choose\s*\(|choose\s*=)")
HAS_MAIN = re.compile(rb"\b(?:int|void)\s+main\s*\(")


def bot_among(files: Mapping[Parts, bytes]) -> tuple[str, dict[Parts, bytes]]:
    """The name of its main file, and all the files of the folder that holds it. Raises BadSubmission."""
    files = _without_earlier_versions(_as_meant(files))
    mains = [parts for parts in files if parts[-1].lower() in MAIN_FILES]
    if not mains:
        python = [parts for parts in files if parts[-1].lower().endswith(".py")]
        others = [parts for parts in files if parts[-1].lower().endswith((".c", ".cpp", ".js", ".mjs", ".java"))]
        mains = [parts for parts in python if HAS_CHOOSE.search(files[parts])]
        mains = mains or [parts for parts in others if HAS_MAIN.search(files[parts])]
        mains = mains or (python + others if len(python + others) == 1 else [])
    if not mains:
        held = listed((quoted(parts[-1]) for parts in files), 5) or "nothing"
        if packed := [parts[-1] for parts in files if PurePath(parts[-1]).suffix.lower() in ARCHIVES]:
            raise BadSubmission(f"{quoted(packed[0])} cannot be unpacked, since it is not a zip. Make a zip instead.")
        needed = listed([PYTHON_FILE, *SOURCE_FILES, MANIFEST])
        raise BadSubmission(f"There is no bot in it; it holds {held}. It needs one of {needed}, alone or in a zip.")
    mains = [parts for parts in mains if len(parts) == min(map(len, mains))]
    if len({parts[:-1] for parts in mains}) == 1:  # within one folder, these two come first
        mains = next(filter(None, ([m for m in mains if m[-1].lower() == name] for name in MAIN_FILES[:2])), mains)
    if len(mains) > 1:
        raise BadSubmission(
            f"It is ambiguous which is the bot: {listed(quoted('/'.join(m)) for m in mains)}. Keep one."
        )
    *folder, main = mains[0]
    return main, {parts[len(folder) :]: data for parts, data in files.items() if [*parts[: len(folder)]] == folder}


def _as_meant(files: Mapping[Parts, bytes]) -> dict[Parts, bytes]:
    """Notepad saves `bot.py` as `bot.py.txt`, and PowerShell writes UTF-16, which no compiler reads."""
    meant = {}
    for parts, data in files.items():
        name = PurePath(parts[-1])
        if name.suffix.lower() == ".txt" and name.stem.lower() in MAIN_FILES and (*parts[:-1], name.stem) not in files:
            parts = (*parts[:-1], name.stem)
        if PurePath(parts[-1]).suffix.lower() in SOURCE_SUFFIXES and data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            data = data.decode("utf-16", errors="replace").encode()
        meant[parts] = data
    return meant


def first_name_of(file: str) -> tuple[str, int]:
    """The name under which it was first handed in, and how many times it has been since."""
    found = AGAIN.fullmatch(file)
    if found is None or found["suffix"].lower() not in SOURCE_SUFFIXES | ARCHIVES:
        return file, 0
    return found["stem"] + found["suffix"], int(found["dash"] or found["bracket"])


def latest_versions(names: Collection[str]) -> dict[str, str]:
    """The names that count, each with the name to give it. `team-2.py` is a later `team.py` only if that is there."""

    def version_of(name: str) -> tuple[str, int]:
        first, number = first_name_of(name)
        return (first, number) if first in names or PurePath(first).stem.lower() == "bot" else (name, 0)

    versions = {name: version_of(name) for name in names}
    last = {versions[name][0]: name for name in sorted(names, key=lambda name: versions[name][1])}
    return {name: first for first, name in last.items()}


def _without_earlier_versions(files: Mapping[Parts, bytes]) -> dict[Parts, bytes]:
    latest, kept = latest_versions({parts[0] for parts in files}), dict[Parts, bytes]()
    for top, name in latest.items():
        inside = {parts[1:]: data for parts, data in files.items() if parts[0] == top}
        inside = inside if () in inside else _without_earlier_versions(inside)
        kept |= {(name, *parts): data for parts, data in inside.items()}
    return kept
