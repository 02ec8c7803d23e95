"""Finds the bot in a zip, a lone source file or an untidy folder, just as `dicecup grade` does."""

import contextlib
import hashlib
from collections.abc import Collection
from pathlib import Path

from dicecup_client.bot import Bot
from dicecup_client.building import cache_for
from dicecup_client.faults import BotFault
from dicecup_client.folder import main_file_of
from dicecup_client.folder_bots import FolderProgram, PythonFolder
from dicecup_server.hosting.submissions.main_file import bot_among
from dicecup_server.hosting.submissions.unpacking import entries_of, file_entry, unpacked, write_files


def as_graded(description: str, builtins: Collection[str]) -> Bot | None:
    """It runs from a copy. None if the description is no path, or is one that any command takes as it is."""
    path = Path(description).absolute()
    try:
        if description.lower() in builtins or not path.exists() or _is_tidy(path):
            return None
    except OSError:
        return None
    with entries_of(path) if path.is_dir() else contextlib.nullcontext([file_entry(path, (path.name,))]) as entries:
        main, files = bot_among(unpacked(entries))
    folder = cache_for(hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]) / "hand-in"
    write_files(files, folder)
    kind = PythonFolder if main.lower().endswith(".py") else FolderProgram
    return kind(name=path.resolve().stem, path=folder / main, directory=folder)


def _is_tidy(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() == ".py"
    with contextlib.suppress(BotFault):
        return bool(main_file_of(path))
    return False
