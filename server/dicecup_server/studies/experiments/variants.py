"""From a description with lists in it, such as `star2:depth=1/2/3`, to a bot for each combination."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dicecup_bots.catalog import BUILTINS, parse_bot
from dicecup_client.bot import Bot, keys_of
from dicecup_client.description import split_description
from dicecup_client.setting_list import Setting, join_settings, split_settings
from dicecup_client.setup_call import as_number
from dicecup_protocol.errors import DicecupError, quoted

MOST_VARIANTS = 1000
SWITCH_WORDS = ("on", "off", "true", "false")
KEYS_WITH_WORDS = ("eval", "leaf", "split")  # of the built-in bots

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
    swept, fixed = tuple(each[0].key for each in choices if each[1:]), [each[0] for each in choices if not each[1:]]
    for settings in itertools.product(*choices):
        bot = parse_bot(description := described(head, settings))
        values = {setting.key: value_of(setting) for setting in settings if setting.key != "name"}
        yield Variant(bot, description, bot.name if bot.is_named else described(head, fixed), values, swept)


def _choices(head: str, setting: Setting) -> list[Setting]:
    """Other text with slashes, such as a path, is one value."""
    parts = [part.strip() for part in setting.text.split("/")]
    if setting.is_quoted or setting.key in ("name", "version", "command", "dir"):
        return [setting]
    if not all(_may_be_listed(head, setting.key, part) for part in parts if part):
        return [setting]
    if not all(parts):
        problem = f"has a gap, in {quoted(setting.text)}" if any(parts) else "is empty"
        raise DicecupError(f"The list of {setting.key} of {head} {problem}; write it like {setting.key}=1/2/3.")
    if len({as_number(part) for part in parts}) < len(parts):
        raise DicecupError(f"The list of {setting.key} of {head} has a value twice, in {quoted(setting.text)}.")
    return [Setting(setting.key, part) for part in parts]


def _may_be_listed(head: str, key: str, text: str) -> bool:
    if not isinstance(as_number(text), str) or text.lower() in SWITCH_WORDS:
        return True
    if key not in KEYS_WITH_WORDS or not (kind := BUILTINS.get(head.lower())) or key not in keys_of(kind):
        return False
    try:
        return isinstance(keys_of(kind)[key](text), str)
    except ValueError:
        return False
