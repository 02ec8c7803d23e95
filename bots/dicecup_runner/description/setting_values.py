"""Readers for the values in a bot's description. Each raises ValueError with what the value should have been."""

import math
import os
import re
from collections.abc import Callable, Collection
from fractions import Fraction
from pathlib import Path
from typing import Annotated

from dicecup_protocol.errors import listed
from dicecup_runner.limits import LONGEST_LOAD_SECONDS

_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
_REAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_POWER_OF_TEN = re.compile(r"[+-]?[0-9]{1,20}(?:\.[0-9]{1,20})?[eE]\+?[0-9]{1,2}")


def as_number(text: str) -> int | float | str:
    """The text itself, if it spells none. `1e3` and `2.5e6` are whole."""
    if _WHOLE.fullmatch(text) or (_POWER_OF_TEN.fullmatch(text) and Fraction(text).denominator == 1):
        return int(Fraction(text))
    return float(text) if _REAL.fullmatch(text) else text


def whole_number(most: int, least: int = 1) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not isinstance(number := as_number(text), int) or not least <= number <= most:
            raise ValueError(f"a whole number from {least} to {most:,}")
        return number

    return read


def real_number(most: int, unit: str = "", may_be_zero: bool = True) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not 0 <= number <= most or not (number or may_be_zero):
            raise ValueError(f"a number{unit} {'from 0' if may_be_zero else 'above 0 and up'} to {most:,}")
        return number

    return read


def one_of(choices: Collection[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"one of: {listed(choices)}")
        return text.lower()

    return read


def switch(text: str) -> bool:
    if text.lower() not in ("on", "off", "true", "false"):
        raise ValueError("on or off")
    return text.lower() in ("on", "true")


def existing_file(text: str) -> Path:
    return _existing(text, os.path.isfile, "a file that exists")


def existing_folder(text: str) -> Path:
    return _existing(text, os.path.isdir, "a folder that exists")


def _existing(text: str, is_there: Callable[[str], bool], wanted: str) -> Path:
    """By `os.path`, since a Path's methods raise for a name that is too long, or for `~` with an unknown user."""
    if not is_there(path := os.path.expanduser(text) or os.curdir):  # noqa: PTH111
        raise ValueError(wanted)
    return Path(path).absolute()


def short_text(text: str) -> str:
    if not 0 < len(text) <= 200 or not text.isprintable():
        raise ValueError("up to 200 printable characters")
    return text


Switch = Annotated[bool, switch]
Seconds = Annotated[float | None, real_number(86_400, " of seconds", may_be_zero=False)]
SpareSeconds = Annotated[float | None, real_number(86_400, " of seconds")]
StartSeconds = Annotated[float | None, real_number(LONGEST_LOAD_SECONDS, " of seconds", may_be_zero=False)]
