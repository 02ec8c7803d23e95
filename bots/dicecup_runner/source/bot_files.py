"""Which files belong to a bot. In doubt a file does: a false change of fingerprint is loud, and a missed one silent."""

import ast
import contextlib
import os
import sqlite3
from collections.abc import Collection, Iterable
from fnmatch import fnmatch
from pathlib import Path

from dicecup_protocol.games.registry import source_of_plug_in
from dicecup_runner.faults import BotFault

MOST_FILES = 20_000
NEVER = (".*", "__pycache__", "__MACOSX", "*.log", "*.lock", "dicecup.db*")
DATABASES = ("*.db", "*.db[-.]*", "*.sqlite*")


def files_in(folder: Path, ignored: Collection[str] = ()) -> list[Path]:
    """`ignored` has patterns, for names or for paths within the folder."""
    found: list[Path] = []

    def counts(path: Path) -> bool:
        within = path.relative_to(folder).as_posix()
        is_ignored = any(fnmatch(within, pattern.rstrip("/")) for pattern in ignored)
        return not is_ignored and not is_called(path, [*NEVER, *ignored])

    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if counts(inner := Path(parent, name)) and not _is_virtual(inner)]
        found += [path for name in names if counts(path := Path(parent, name)) and path.is_file()]
        if len(found) > MOST_FILES:
            raise BotFault(f"{folder} holds over {MOST_FILES:,} files; give the bot a folder of its own.")
    ours = tuple(str(path) for path in found if is_called(path, DATABASES) and _holds_tournaments(path))
    beside = tuple(f"{database}{mark}" for database in ours for mark in "-.")
    return sorted(path for path in found if str(path) not in ours and not str(path).startswith(beside))


def files_used_by(script: Path) -> list[Path]:
    """A Python file, the modules beside it that it imports, and the files beside it that those name.

    Watching it load finds more, but not what it opens only in some later turn.
    """
    import modulefinder

    finder = modulefinder.ModuleFinder([str(script.parent)])
    with contextlib.suppress(SyntaxError, ValueError, ImportError, AttributeError):  # loading it will say what is wrong
        finder.run_script(str(script))
    modules = {Path(file) for module in finder.modules.values() if (file := getattr(module, "__file__", None))}
    texts = (text for module in modules for text in _texts_in(module) if not text.startswith("/"))
    return [script, *sorted({*modules, *files_named(texts, script.parent)} - {script})]


def files_named(words: Iterable[str], folder: Path) -> list[Path]:
    paths = (folder / word for word in words if word.isprintable())
    return [path for path in paths if os.path.isfile(path) and not is_called(path, NEVER[1:])]  # noqa: PTH113


def is_called(path: Path, patterns: Iterable[str]) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in patterns)


def _is_virtual(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 (the method raises where it may not look)


def _holds_tournaments(path: Path) -> bool:
    """One of Dicecup's own databases may lie in the folder. A new one has its tables only in its journal."""
    if path.with_name(f"{path.name}.write.lock").exists():
        return True
    address = f"{path.absolute().as_uri()}?immutable=1"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as database:
        return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'round_tallies'").fetchone())
    return False


def _texts_in(module: Path) -> list[str]:
    try:
        nodes = ast.walk(ast.parse(module.read_bytes()))
    except (SyntaxError, ValueError):
        return []
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def files_of_plug_in(game: str) -> dict[str, Path]:
    """By their paths from where they are imported."""
    return {
        path.relative_to(top.parent).as_posix(): path
        for top in source_of_plug_in(game)
        for path in (files_in(top) if top.is_dir() else [top])
    }
