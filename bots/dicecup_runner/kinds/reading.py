"""From a description such as `star2:depth=3`, `./mine.py` or `./folder` to a bot."""

import contextlib
import glob
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from typing import Any

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_runner.description.bot import Bot, OutsideBot, keys_of
from dicecup_runner.description.setting_list import Setting, join_settings, split_settings
from dicecup_runner.kinds.file_bot import FileBot
from dicecup_runner.kinds.folder_bots import FolderProgram, PythonFolder
from dicecup_runner.kinds.other_python import find_python
from dicecup_runner.source.folder import NoMainFile, main_file_of
from dicecup_runner.source.handed_in import as_handed_in
from dicecup_runner.source.revisions import checked_out

NEVER_PATHS = ("name", "version", "command", "python")  # or they are from another folder


def is_description(text: str, builtins: Mapping[str, type[Bot]]) -> bool:
    """Whether the text describes a bot to run, as opposed to naming a registered one."""
    if (
        text.strip().lower() in builtins
        or ":" in text
        or re.search(r"\.(py|ipynb|zip)(@|$)", text)
        or text.startswith(("./", "../", "/"))
    ):
        return True
    try:
        return bool(main_file_of(Path(text)))
    except DicecupError:
        return "/" in text and os.path.exists(text)  # noqa: PTH110


class HandedIn(IntEnum):
    """Which paths are taken as the grader would take them, besides a zip or a lone source file."""

    NO_OTHERS = 0
    FOLDERS = 1
    ALL = 2  # a Python file too, which then has no neighbours


def read_description(
    description: str,
    builtins: Mapping[str, type[Bot]],
    directory: Path | None = None,
    handed_in: HandedIn = HandedIn.NO_OTHERS,
) -> Bot:
    """Without a `name`, a built-in bot is called by its description, and a file or a folder by its own name.

    `directory` is where a lone file or a command runs; by default, this process's own.
    """
    directory = directory or Path.cwd()
    head, _, settings = description.partition(":")
    if kind := builtins.get(head.strip().lower()):
        place = {"directory": directory} if issubclass(kind, OutsideBot) else {}
        return _with_settings(kind, head, settings, name=description.strip(), **place)
    path, revision, settings = _split_off_path(description, builtins)
    home, defaults = path if path.is_dir() else path.parent, {"name": path.name if path.is_dir() else path.stem}
    if revision:
        copy, commit = checked_out(path, revision)
        defaults = {"name": f"{defaults['name']}@{revision}", "version": commit[:12], "origin": f"{path}@{commit}"}
        path = copy
    if not path.is_dir() and path.suffix.lower() == ".py" and handed_in is not HandedIn.ALL:
        bot = _with_settings(FileBot, path.name, settings, **defaults, path=path, directory=directory)
    else:
        main, tree = _main_and_tree(path, bool(handed_in))
        defaults = defaults if main.parent == path else {"origin": str(path)} | defaults
        folder_kind = PythonFolder if main.suffix.lower() == ".py" else FolderProgram
        bot = _with_settings(folder_kind, path.name, settings, **defaults, path=main, directory=main.parent, tree=tree)
    if isinstance(bot, FileBot):
        return replace(bot, python=find_python(bot.python, home, path.is_dir() and not handed_in))
    return bot


def _main_and_tree(path: Path, is_handed_in: bool) -> tuple[Path, Path]:
    """A folder without a main file of the usual name may be a project, whose bot is found as the grader finds it."""
    if path.is_dir() and not is_handed_in:
        with contextlib.suppress(NoMainFile):
            return main_file_of(path), path
    return as_handed_in(path)


def split_description(description: str, builtins: Mapping[str, type[Bot]]) -> tuple[str, str]:
    """The built-in bot's name or the path, as it was typed; and the settings."""
    head, _, settings = description.partition(":")
    if head.strip().lower() in builtins:
        return head.strip(), settings
    *_, settings = _split_off_path(description, builtins)
    return description[: len(description) - len(settings)].removesuffix(":"), settings


def as_seen_from(folder: Path, description: str, builtins: Mapping[str, type[Bot]]) -> str:
    """A description whose paths are from that folder, with paths from this process's own."""
    if folder.resolve() == Path.cwd().resolve():
        return description
    head, _, text = description.partition(":")
    if head.strip().lower() not in builtins:
        there = os.path.join(folder, os.path.expanduser(description))  # noqa: PTH111, PTH118
        if not is_description(description, builtins) and not os.path.exists(there.partition("@")[0]):  # noqa: PTH110
            return description  # the name of a registered bot
        head, text = split_description(there, builtins)
        if _split_off_path(there, builtins)[0].is_dir():  # which runs in its own folder
            return there

    def moved(setting: Setting) -> Setting:
        is_a_path = setting.key not in NEVER_PATHS and re.search(r"[./]", setting.text)
        is_there = is_a_path and glob.glob(setting.text, root_dir=folder)  # noqa: PTH207
        return setting._replace(text=str(folder / setting.text)) if is_there or setting.key == "dir" else setting

    given = list(split_settings(head, text))
    settings = [*map(moved, given)]
    if (
        "command" in (keys := [setting.key for setting in settings])
        and "dir" not in keys
        and head.strip().lower() in builtins
    ):
        settings.append(Setting("dir", str(folder)))
    return f"{head}:{join_settings(settings)}" if settings != given else f"{head}:{text}".removesuffix(":")


def _split_off_path(description: str, builtins: Mapping[str, type[Bot]]) -> tuple[Path, str, str]:
    """With its revision and its settings. A path may hold colons and at signs, so the longest that exists is meant."""
    for end in reversed([found.start() for found in re.finditer(r"(?<=.)(?:[:@]|\Z)", description, re.DOTALL)]):
        if os.path.exists(expanded := os.path.expanduser(description[:end])):  # noqa: PTH110, PTH111 (the methods may raise)
            found, (revision, _, settings) = Path(expanded).absolute(), description[end:].partition(":")
            return found.resolve() if found.name == ".." else found, revision[1:] or revision, settings
    head = description.partition(":")[0]
    if os.path.splitdrive(description)[0]:  # as in C:\bots, on Windows
        head = description[: len(head) + 1] + description[len(head) + 1 :].partition(":")[0]
    if ".py" in description or "/" in head or os.sep in head:
        missing = "".join(description.partition(".py")[:2]) if ".py" in description else head
        raise DicecupError(f"There is no file or folder {quoted(missing, 200)}.")
    raise DicecupError(
        f"There is no bot called {quoted(head)}; give a .py file, a folder or one of {listed(builtins, 20)}."
    )


def _with_settings(kind: type[Bot], bot: str, text: str, **defaults: Any) -> Bot:
    readers, settings = keys_of(kind), list(split_settings(bot, text))
    values: dict[str, Any] = {}
    for number, setting in enumerate(settings):
        key = "move_time" if setting.key == "move-time" else setting.key
        if key in values or any(earlier.key == key for earlier in settings[:number]):
            raise DicecupError(f"{bot} is given {quoted(key)} twice.")
        if key in readers:
            try:
                values[key] = readers[key](setting.text)
            except ValueError as error:
                raise DicecupError(f"The {key} of {bot} must be {error}, not {quoted(setting.text)}.") from None
        elif issubclass(kind, OutsideBot) and kind.takes(key):
            values["extra"] = (*values.get("extra", ()), setting)
        else:
            raise DicecupError(f"{bot} has no setting {quoted(key)}; it takes {listed(readers, 20)}.")
    return kind(**defaults | values, is_named="name" in values)
