"""The plug-in games that go into a kit."""

import logging
import re
from collections.abc import Iterable
from importlib.machinery import EXTENSION_SUFFIXES
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.registry import plug_ins
from dicecup_runner.source.bot_files import files_of_plug_in
from dicecup_server.grading.kit.packing.contents import GAMES_FOLDER

logger = logging.getLogger(__name__)


class PlugIn(NamedTuple):
    name: str
    entry_point: str
    files: dict[str, bytes]  # by their paths in the wheel
    requires: list[str]


def plug_in_games(names: Iterable[str], is_needed: bool) -> list[PlugIn]:
    games = []
    for name in sorted(names):
        entry = plug_ins()[name]
        paths = {f"{GAMES_FOLDER}/{place}": path for place, path in files_of_plug_in(name).items()}
        if not paths or any(path.endswith(tuple(EXTENSION_SUFFIXES)) for path in paths):
            if is_needed:
                raise DicecupError(f"The kit runs on any system, so it cannot carry {name}, which is not plain Python.")
            logger.warning("The game %s is left out, since it is not plain Python.", name)
            continue
        requires = (entry.dist and entry.dist.requires) or []
        others = [each for each in requires if re.split(r"[^\w-]", each)[0].lower() != "dicecup"]
        games.append(PlugIn(name, entry.value, {name: path.read_bytes() for name, path in paths.items()}, others))
    return games
