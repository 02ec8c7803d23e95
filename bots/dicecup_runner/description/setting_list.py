"""The settings in a bot's description, such as `blot=2,name="Team A, B"`, to and from text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, quoted

# Without quotes, these values run on past a comma unless another key follows it.
MAY_HOLD_COMMAS = {"command", "dir", "weights"}

_KEY = re.compile(r"[\s,]*([^=,]*[^=,\s])\s*=\s*")
_QUOTED = re.compile(r"""(["'])((?:(?!\1).|\1\1)*)\1\s*(?=,|\Z)""", re.DOTALL)
_UP_TO_A_COMMA = re.compile(r"[^,]*")
_UP_TO_A_KEY = re.compile(r".*?(?=,\s*(?:\w+|move-time|option\.[^=,]+?)\s*=|\Z)", re.DOTALL)


class Setting(NamedTuple):
    key: str
    text: str
    is_quoted: bool = False  # which makes it text, even if it looks like a number


def split_settings(bot: str, text: str) -> Iterator[Setting]:
    """Within quotes, a quote is written twice."""
    start = 0
    while rest := text[start:].strip(", \t"):
        if not (key := _KEY.match(text, start)):
            raise DicecupError(
                f"Write each setting of {bot} as key=value, not as {quoted(rest.partition(',')[0])}. "
                "Put a value that has a comma in quotes. A list for `sweep` has slashes, as in depth=1/2/3."
            )
        if value := _QUOTED.match(text, key.end()):
            yield Setting(key[1], value[2].replace(2 * value[1], value[1]), is_quoted=True)
        else:
            value = (_UP_TO_A_KEY if key[1] in MAY_HOLD_COMMAS else _UP_TO_A_COMMA).match(text, key.end())
            assert value is not None
            yield Setting(key[1], value[0].strip())
        start = value.end()


def join_settings(settings: Iterable[Setting]) -> str:
    return ",".join(f"{key}={_spelled(text, is_quoted)}" for key, text, is_quoted in settings)


def _spelled(text: str, is_quoted: bool) -> str:
    if is_quoted or "," in text or text != text.strip() or text.startswith(("'", '"')):
        return '"' + text.replace('"', '""') + '"'
    return text
