"""Which files belong to a bot: those that its fingerprint covers, and that a cluster is sent."""

import ast
import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from dicecup_client.faults import BotFault

MOST_FILES = 20_000
LONGEST_SOURCE_BYTES = 2**20
SOURCE_SUFFIXES = {".py", ".c", ".cpp", ".h", ".hpp", ".js", ".mjs", ".java", ".rs", ".go", ".sh"}
NEVER = (".*", "__pycache__", "__MACOSX", "*.log", "*.lock", "dicecup.db*")
UNLESS_NAMED = ("*.db", "*.db-*", "*.sqlite*")  # a tournament's own database may lie in the folder

# A setting or an option whose value is taken to be a file that the bot writes.
OUTPUT_KEY = re.compile(r"(?i)(?:^|[_-])(?:log|out|trace|record|save)")
# A name in quotes that is opened for writing, as the usual languages spell that.
_WRITTEN = re.compile(
    r""""([^"\n]+)"\s*\)?\s*(?:,\s*(?:mode\s*=\s*)?"[wax][bt+]*"|\.(?:write_\w+|touch|mkdir)\(|\.open\(\s*"[wax])"""
    r"""|(?:(?:write|append)File(?:Sync)?|FileWriter|PrintWriter|FileOutputStream|ofstream \w+)\(\s*"([^"\n]+)\""""
)


def files_in(folder: Path, ignored: Collection[str] = ()) -> list[Path]:
    """`ignored` has patterns, for names or for paths within the folder."""
    found: list[Path] = []

    def counts(path: Path) -> bool:
        within = path.relative_to(folder).as_posix()
        is_ignored = any(fnmatch(within, pattern.rstrip("/")) for pattern in ignored)
        return not is_ignored and not _is_called(path, [*NEVER, *ignored])

    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if counts(inner := Path(parent, name)) and not _is_virtual(inner)]
        found += [path for name in names if counts(path := Path(parent, name)) and path.is_file()]
        if len(found) > MOST_FILES:
            raise BotFault(f"{folder} holds over {MOST_FILES:,} files; give the bot a folder of its own.")
    source = _source_of(found)
    return sorted(path for path in found if not _is_called(path, UNLESS_NAMED) or path.name in source)


def files_used_by(script: Path) -> list[Path]:
    """A Python file, the modules beside it that it imports, and the files beside it that those name."""
    import modulefinder

    finder = modulefinder.ModuleFinder([str(script.parent)])
    with contextlib.suppress(SyntaxError, ValueError, ImportError, AttributeError):  # loading it will say what is wrong
        finder.run_script(str(script))
    modules = {Path(file) for module in finder.modules.values() if (file := getattr(module, "__file__", None))}
    texts = (text for module in modules for text in _texts_in(module) if not text.startswith("/"))
    return [script, *sorted({*modules, *files_named(texts, script.parent)} - {script})]


def files_named(words: Iterable[str], folder: Path) -> list[Path]:
    paths = (folder / word for word in words if word.isprintable())
    return [path for path in paths if os.path.isfile(path) and not _is_called(path, NEVER[1:])]  # noqa: PTH113


def without_outputs(files: Collection[Path]) -> list[Path]:
    """Less those that the bot's source plainly writes, such as a log, or each run would seem to be of a new program."""
    written = {Path(found[1] or found[2]).name for found in _WRITTEN.finditer(_source_of(files))}
    return [path for path in files if path.name not in written or path.suffix in SOURCE_SUFFIXES]


def contents_of(files: Collection[Path], folder: Path) -> Iterator[str | Path]:
    """For a fingerprint: each file, and its place within the folder."""
    for path in without_outputs(files):
        yield from (path.relative_to(folder).as_posix(), path)


def _is_called(path: Path, patterns: Iterable[str]) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in patterns)


def _is_virtual(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 (the method raises where it may not look)


def _source_of(files: Iterable[Path]) -> str:
    sources = (path for path in files if path.suffix in SOURCE_SUFFIXES and path.stat().st_size < LONGEST_SOURCE_BYTES)
    return b"\n".join(path.read_bytes() for path in sources).decode(errors="replace").replace("'", '"')


def _texts_in(module: Path) -> list[str]:
    try:
        nodes = ast.walk(ast.parse(module.read_bytes()))
    except (SyntaxError, ValueError):
        return []
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
