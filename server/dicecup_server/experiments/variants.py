"""From a description with lists in it, such as `star2:depth=1/2/3`, to a bot for each combination."""

import glob
import itertools
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dicecup_bots.catalog import BUILTINS, parse_bot
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.description.bot import Bot, keys_of
from dicecup_runner.description.setting_list import Setting, join_settings, split_settings
from dicecup_runner.description.setting_values import as_number
from dicecup_runner.kinds.reading import split_description

MOST_VARIANTS = 1000
CHECKPOINT = "checkpoint"
SWITCH_WORDS = ("on", "off", "true", "false")
LIKE_A_PATH = re.compile(r"^[/~]|://|\.[A-Za-z]\w*$")

Value = int | float | str


@dataclass(frozen=True)
class Variant:
    bot: Bot
    description: str  # as it would be typed
    family: str  # the description without its lists, or its `name`
    settings: dict[str, Value]
    swept: tuple[str, ...]  # the keys that had lists

    @property
    def label(self) -> str:
        """Its description; or, if it has a name, that and its values from the lists."""
        if not self.bot.is_named:
            return self.description
        return described(self.family, [Setting(key, str(self.settings[key])) for key in self.swept])


def described(head: str, settings: Sequence[Setting]) -> str:
    return f"{head}:{join_settings(settings)}" if settings else head


def head_and_settings(description: str) -> tuple[str, list[Setting]]:
    head, text = split_description(description, BUILTINS)
    return head, list(split_settings(head, text))


def value_of(setting: Setting) -> Value:
    return setting.text if setting.is_quoted else as_number(setting.text)


def variants_of(descriptions: Sequence[str]) -> list[Variant]:
    """The last list of a description changes fastest."""
    families = []
    for head, settings in map(head_and_settings, descriptions):
        families.append((head, [_choices(head, setting) for setting in settings]))
    count = sum(math.prod(map(len, choices)) for _, choices in families)
    if not 1 <= count <= MOST_VARIANTS:
        raise DicecupError(f"A sweep takes from 1 to {MOST_VARIANTS:,} combinations of settings, not {count:,}.")
    return [variant for family in families for variant in _combinations(*family)]


def _combinations(head: str, choices: list[list[Setting]]) -> Iterator[Variant]:
    lists, fixed = [each for each in choices if each[1:]], [each[0] for each in choices if not each[1:]]
    files = next((each for each in lists if isinstance(value_of(each[0]), str) and _is_path(head, each[0].text)), [])
    numbers = dict(zip(files, _numbers_in([each.text for each in files]), strict=True))
    swept = tuple(CHECKPOINT if each is files and any(numbers.values()) else each[0].key for each in lists)
    for settings in itertools.product(*choices):
        bot = parse_bot(description := described(head, settings))
        values = {setting.key: value_of(setting) for setting in settings if setting.key != "name"}
        if (number := next((numbers[each] for each in settings if each in numbers), None)) is not None:
            values[CHECKPOINT] = number
        own = tuple(key if key in values else files[0].key for key in swept)
        yield Variant(bot, description, bot.name if bot.is_named else described(head, fixed), values, own)


def _choices(head: str, setting: Setting) -> list[Setting]:
    parts = [part.strip() for part in setting.text.split("/")]
    if setting.is_quoted or setting.key in ("name", "version", "command", "dir"):
        return [setting]
    if "*" in setting.text and _is_path(head, setting.text):
        return _files_for(head, setting)
    if not all(_is_plain(head, setting.key, part) for part in parts if part) and _is_path(head, setting.text):
        return [setting]
    if not all(parts):
        problem = f"has a gap, in {quoted(setting.text)}" if any(parts) else "is empty"
        raise DicecupError(f"The list of {setting.key} of {head} {problem}; write it like {setting.key}=1/2/3.")
    if len({as_number(part) for part in parts}) < len(parts):
        raise DicecupError(f"The list of {setting.key} of {head} has a value twice, in {quoted(setting.text)}.")
    return [Setting(setting.key, part) for part in parts]


def _files_for(head: str, pattern: Setting) -> list[Setting]:
    """In the order of their numbers. A folder's bot runs in that folder, so it is looked in first."""
    home, text = os.path.expanduser(head), os.path.expanduser(pattern.text)  # noqa: PTH111
    names = glob.glob(text, root_dir=home if os.path.isdir(home) else None)  # noqa: PTH112, PTH207
    if not (names := sorted(names or map(os.path.abspath, glob.glob(text)))):  # noqa: PTH207
        raise DicecupError(f"No file fits {quoted(pattern.text, 200)}, the {pattern.key} of {head}.")
    in_order = sorted(zip(_numbers_in(names), names, strict=True), key=lambda each: (each[0] is None, each[0] or 0))
    return [Setting(pattern.key, name) for _, name in in_order]


def _numbers_in(names: Sequence[str]) -> list[int | None]:
    """Of each name, the first number in which the names differ, as 500 is in `run2/step-500-loss-3.npz`."""
    found = [[int(digits) for digits in re.findall(r"\d+", name)] for name in names]
    longest = max(map(len, found), default=0)
    varying = (place for place in range(longest) if len({each[place] for each in found if each[place:]}) > 1)
    place = next(varying, longest - 1)
    return [each[place] if each[place:] else None for each in found]


def _is_plain(head: str, key: str, text: str) -> bool:
    """Whether it is a number, a switch, or a value that this key of a built-in bot takes."""
    if not isinstance(as_number(text), str) or text.lower() in SWITCH_WORDS:
        return True
    try:
        return bool(keys_of(BUILTINS[head.lower()])[key](text))
    except (KeyError, ValueError):
        return False


def _is_path(head: str, text: str) -> bool:
    """It need not exist, since the bot may write it. Then it starts or ends as a path does, or its folder exists."""
    first = text.partition("/")[0]
    places = (os.path.join(place, first) for place in (os.curdir, os.path.expanduser(head)))  # noqa: PTH111, PTH118
    return bool(LIKE_A_PATH.search(text)) or any(map(os.path.isdir, places))
