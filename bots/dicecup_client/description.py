"""From a description such as `star2:depth=3` or `./mine.py` to a bot."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dicecup_client.bot import Bot, keys_of
from dicecup_client.file_bot import FileBot
from dicecup_protocol.errors import DicecupError, listed, quoted


def is_description(text: str, builtins: Mapping[str, type[Bot]]) -> bool:
    """Whether the text describes a bot to run, as opposed to naming a registered one."""
    return text.strip().lower() in builtins or ":" in text or text.endswith(".py")


def read_description(description: str, builtins: Mapping[str, type[Bot]]) -> Bot:
    """Without a `name`, a built-in bot is called by its description, and a file by its name less `.py`."""
    head, _, options = description.partition(":")
    if kind := builtins.get(head.strip().lower()):
        return kind(**{"name": description.strip(), **_read_options(head, options, kind)})
    file = re.fullmatch(r"(?P<path>.+?\.py)(?::(?P<options>.*))?", description)
    if file is None:
        raise DicecupError(f"There is no bot called {quoted(head)}; give a .py file or one of {listed(builtins)}.")
    path = Path(file["path"]).expanduser()
    if not path.is_file():
        raise DicecupError(f"There is no file {quoted(file['path'], 200)}.")
    settings = _read_options(path.name, file["options"] or "", FileBot)
    return FileBot(**{"name": path.stem, "path": path.absolute(), **settings})


def _read_options(bot: str, options: str, kind: type[Bot]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for option in filter(str.strip, re.split(r",(?=\s*\w+\s*=)" if "command" in keys_of(kind) else ",", options)):
        key, equals, value = (part.strip() for part in option.partition("="))
        if not equals:
            raise DicecupError(f"Write each setting of {bot} as key=value, not as {quoted(option)}.")
        if key not in keys_of(kind):
            raise DicecupError(f"{bot} has no setting {quoted(key)}; it takes {listed(keys_of(kind))}.")
        if key in settings:
            raise DicecupError(f"{bot} is given {key} twice.")
        try:
            settings[key] = keys_of(kind)[key](value)
        except ValueError as error:
            raise DicecupError(f"The {key} of {bot} must be {error}, not {quoted(value)}.") from None
    return settings
