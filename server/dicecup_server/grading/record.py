"""What one output folder remembers of its class: the settings, and every tournament that has been planned.

The *class* is the programs that were first ranked together. Any other is a *latecomer*, whose matches count
only for it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from dicecup_protocol.dice import new_secret
from dicecup_protocol.errors import DicecupError, listed
from dicecup_runner.description.bot import Bot
from dicecup_runner.kinds.submission import Submission
from dicecup_server.files.output import replace_file
from dicecup_server.records.settings import NewTournament, Settings
from dicecup_server.store.database import Database

WORK_FOLDER = "work"
OF_NO_ACCOUNT = ("grace", "absent_after", "concurrency", "format")

AnyBot = TypeVar("AnyBot", bound=Bot)
Programs = dict[str, str]  # fingerprints by name, in the entrants' order


@dataclass
class Planned:
    programs: Programs
    settings: Settings
    yardstick: str | None = None  # its fingerprint; it is the first of the programs
    number: int | None = None  # once it is stored
    is_over: bool = False
    latecomer: str | None = None  # the fingerprint of the only one that it counts for
    replaces: list[tuple[int, int]] = field(default_factory=list)  # tournaments and pairs, after an appeal
    repeat: int = 0  # of earlier ones among the same programs

    @property
    def students(self) -> Programs:
        return dict([*self.programs.items()][bool(self.yardstick) :])

    def is_against(self, yardstick: Bot) -> bool:
        return bool(self.yardstick) and next(iter(self.programs.items())) == (yardstick.name, yardstick.fingerprint)


@dataclass
class State:
    settings: Settings
    positions: list[str]
    seed: str
    database: str | None  # as --db gave it, but for any password
    tournaments: list[Planned]
    the_class: dict[str, int] = field(default_factory=dict)  # how many students had each program
    aliases: dict[str, str] = field(default_factory=dict)  # the fingerprints that release 0.2.0 gave, by today's


class Record:
    def __init__(self, output: Path, location: str | None, new: NewTournament) -> None:
        self.location = location or str(output / "grades.db")
        self._path = output / WORK_FOLDER / "state.json"
        self.state = State(
            new.settings, new.positions, new.seed or new_secret(), location and Database(location).label, []
        )
        if self._path.exists() and (earlier := self._load()).tournaments:
            ours = asdict(new.settings) | {"positions": new.positions, "seed": new.seed or earlier.seed}
            theirs = asdict(earlier.settings) | {"positions": earlier.positions, "seed": earlier.seed}
            ours["luck"] = ours["luck"] and theirs["luck"]  # the game may have had no judge then
            if changed := [
                key.replace("_", "-") for key in ours if ours[key] != theirs[key] and key not in OF_NO_ACCOUNT
            ]:
                options = listed(f"--{key}" for key in changed)
                raise DicecupError(f"{output} was graded with another {options}; give the same, or another --output.")
            if earlier.database != self.state.database:
                raise DicecupError(f"{output} was graded with another --db; give the same, or another --output.")
            self.state = replace(earlier, settings=replace(earlier.settings, concurrency=new.settings.concurrency))
        self.is_from_first_release = bool(self.state.tournaments) and not self.state.the_class

    @property
    def stored(self) -> list[Planned]:
        return [planned for planned in self.state.tournaments if planned.number is not None]

    @property
    def names(self) -> Mapping[str, str]:
        """By fingerprint, the name under which each student's program first played."""
        return {fingerprint: name for name, fingerprint in reversed([*self._entries()])}

    @property
    def replaced(self) -> set[tuple[int, int]]:
        return {pair for planned in self.state.tournaments for pair in planned.replaces}

    @property
    def how_to_mend(self) -> str:
        return f"Put it back from a backup; or to play the whole class again, delete {self._path}."

    def as_known(self, bot: AnyBot) -> AnyBot:
        """A class that release 0.2.0 began keeps the fingerprints that it gave."""
        entered = {fingerprint for planned in self.state.tournaments for fingerprint in planned.programs.values()}
        may_be_former = self.is_from_first_release or not isinstance(bot, Submission)
        if may_be_former and bot.fingerprint and bot.former_fingerprint in entered:
            self.state.aliases[bot.fingerprint] = bot.former_fingerprint or ""
        return replace(bot, fingerprint=self.state.aliases.get(bot.fingerprint or "", bot.fingerprint))

    def save(self) -> None:
        replace_file(self._path, msgspec.json.encode(self.state))

    def _entries(self) -> Iterator[tuple[str, str]]:
        return (entry for planned in self.state.tournaments for entry in planned.students.items())

    def _load(self) -> State:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=State)
        except msgspec.DecodeError:
            raise DicecupError(f"The record of what has been played is damaged. {self.how_to_mend}") from None
