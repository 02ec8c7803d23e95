"""The settings that `tune` varies, each with its range, as in `blot=0.0..2.5` or `nodes=100..100000:log`."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.description.setting_values import as_number

MOST_PARAMETERS = 20
LARGEST = 1e15
STEPS = 10_000  # a real number is rounded to about this many values in its range

Number = int | float
Values = dict[str, Number]

_RANGE = re.compile(r"\s*([^=,]*[^=,\s])\s*=\s*(\S+?)\s*\.\.\s*([^\s:]+)\s*(:\s*log)?\s*")


@dataclass(frozen=True)
class Parameter:
    name: str
    low: Number
    high: Number
    is_whole: bool
    is_logarithmic: bool = False

    def __str__(self) -> str:
        scale = ", on a log scale" if self.is_logarithmic else ""
        return f"{self.name}: {'whole' if self.is_whole else 'real'} numbers from {self.low} to {self.high}{scale}"

    def at(self, share: float, rounding: float = 0.5) -> Number:
        """The value at this share of the range. With a random `rounding` from 0 to 1, a whole number has no bias."""
        low, high = self.low, self.high
        if self.is_whole:  # so that the two ends have as much room as the numbers between them
            low, high = low - 0.5, high + 0.5
        value = low * (high / low) ** share if self.is_logarithmic else low + share * (high - low)
        if self.is_whole:
            return min(max(math.floor(value + rounding), self.low), self.high)
        step = (value if self.is_logarithmic else high - low) / STEPS
        return float(min(max(round(value, -math.floor(math.log10(step))), low), high))


def read_parameters(texts: Sequence[str]) -> list[Parameter]:
    """A range between two whole numbers has only whole numbers."""
    if not 1 <= len(texts) <= MOST_PARAMETERS:
        raise DicecupError(f"Give from 1 to {MOST_PARAMETERS} settings to tune, each like --param blot=0.0..2.5.")
    parameters = [*map(_read, texts)]
    for place, parameter in enumerate(parameters):
        if any(earlier.name == parameter.name for earlier in parameters[:place]):
            raise DicecupError(f"The setting {quoted(parameter.name)} is given two ranges.")
    return parameters


def in_words(values: Mapping[str, Number]) -> str:
    return ",".join(f"{name}={value}" for name, value in values.items())


def _read(text: str) -> Parameter:
    found = _RANGE.fullmatch(text)
    low, high = (as_number(found[2]), as_number(found[3])) if found and "..." not in text else ("", "")
    if not found or isinstance(low, str) or isinstance(high, str):
        raise DicecupError(f"{quoted(text)} is not a range; write NAME=LOW..HIGH, like blot=0.0..2.5 or depth=1..3.")
    if not low < high:
        raise DicecupError(f"In the range {quoted(text)}, the first number must be below the second.")
    if low < -LARGEST or high > LARGEST or high - low < 1 / LARGEST:
        raise DicecupError(f"The range {quoted(text)} must lie within ±{LARGEST:g}, and be {1 / LARGEST:g} wide.")
    if found[4] and low <= 0:
        raise DicecupError(f"The range {quoted(text)} must be above 0, to be on a log scale.")
    return Parameter(found[1], low, high, isinstance(low, int) and isinstance(high, int), bool(found[4]))
