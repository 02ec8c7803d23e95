"""From a description such as `star2:depth=3`, `./mine.py` or `./folder` to a bot."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dicecup_client.bot import Bot, OutsideBot, keys_of
from dicecup_client.file_bot import FileBot
from dicecup_client.folder import MANIFEST, PYTHON_FILE, main_file_of
from dicecup_client.folder_bots import FolderProgram, PythonFolder
from dicecup_client.setting_list import split_settings
from dicecup_protocol.errors import DicecupError, listed, quoted


def is_description(text: str, builtins: Mapping[str, type[Bot]]) -> bool:
    """Whether the text describes a bot to run, as opposed to naming a registered one."""
    if text.strip().lower() in builtins or ":" in text or text.endswith(".py") or text.startswith(("./", "../", "/")):
        return True
    try:
        return bool(main_file_of(Path(text)))
    except DicecupError:
        return "/" in text and os.path.exists(text)  # noqa: PTH110


def read_description(description: str, builtins: Mapping[str, type[Bot]], directory: Path | None = None) -> Bot:
    """Without a `name`, a built-in bot is called by its description, and a file or a folder by its own name.

    `directory` is where a lone file or a command runs; by default, this process's own.
    """
    directory = directory or Path.cwd()
    head, _, settings = description.partition(":")
    if kind := builtins.get(head.strip().lower()):
        place = {"directory": directory} if issubclass(kind, OutsideBot) else {}
        return _with_settings(kind, head, settings, name=description.strip(), **place)
    path, settings = _split_off_path(description, builtins)
    if path.is_dir():
        main = main_file_of(path)
        folder_kind = PythonFolder if main.name.lower() == PYTHON_FILE else FolderProgram
        return _with_settings(folder_kind, path.name, settings, name=path.name, path=main, directory=path)
    if path.suffix.lower() != ".py":
        raise DicecupError(
            f"{quoted(path.name)} is not a Python file. Give the folder that holds a bot's source or its {MANIFEST}, "
            "or run a program as program:command=./bot."
        )
    return _with_settings(FileBot, path.name, settings, name=path.stem, path=path, directory=directory)


def split_description(description: str, builtins: Mapping[str, type[Bot]]) -> tuple[str, str]:
    """The built-in bot's name or the path, as it was typed; and the settings."""
    head, _, settings = description.partition(":")
    if head.strip().lower() in builtins:
        return head.strip(), settings
    _, settings = _split_off_path(description, builtins)
    return description[: len(description) - len(settings)].removesuffix(":"), settings


def _split_off_path(description: str, builtins: Mapping[str, type[Bot]]) -> tuple[Path, str]:
    """A path may hold colons, so the longest one that exists is meant."""
    path = description
    while path:
        if os.path.exists(expanded := os.path.expanduser(path)):  # noqa: PTH110, PTH111 (the methods may raise)
            found = Path(expanded).absolute()
            return found.resolve() if found.name == ".." else found, description[len(path) + 1 :]
        path = path.rpartition(":")[0]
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
        key = setting.key
        if any(earlier.key == key for earlier in settings[:number]):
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
