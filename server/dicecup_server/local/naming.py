"""Names for the bots of one command."""

from collections.abc import Sequence

from dicecup_runner.description.bot import Bot
from dicecup_runner.description.setting_list import join_settings
from dicecup_server.records import limits

LONGEST = limits.NAME_LENGTH - 5  # which leaves room for a number


def names_of(bots: Sequence[Bot]) -> list[str]:
    """Namesakes that were given no `name` are told apart by the settings in which they differ, or else by numbers."""
    names = list[str]()
    for bot in bots:
        name = bot.name
        if not bot.is_named:
            namesakes = [{*other.settings()} for other in bots if other.name == bot.name]
            own = [setting for setting in bot.settings() if any(setting not in other for other in namesakes)]
            name = stem = _shortened(f"{name}:{join_settings(own)}" if own else name)
            for copy in range(2, len(bots) + 1):
                name = f"{stem}#{copy}" if name in names else name
        names.append(name)
    return names


def _shortened(name: str) -> str:
    """In the middle, since the end of a path or of a list of settings is what differs."""
    return name if len(name) <= LONGEST else f"{name[: LONGEST // 3]}…{name[-(2 * LONGEST // 3 - 1) :]}"
