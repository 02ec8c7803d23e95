"""What an unfinished experiment has found so far, so that the same command can go on from there."""

import contextlib
import hashlib
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, TypeVar

import filelock
import msgspec
import platformdirs

from dicecup_protocol import Game
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.registry import GAMES
from dicecup_runner.description.bot import Bot
from dicecup_runner.source.bot_files import files_of_plug_in
from dicecup_runner.source.fingerprint import File, fingerprint_of

Entry = TypeVar("Entry")

KEPT_DAYS = 90
VERSION = r"'dicecup_version': '[^']*', "  # an upgrade begins no new experiment
HOW_TO_GO_ON = "run the same command again"


class Journal:
    """A line of JSON for each entry. A later line replaces an earlier one of the same key."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._entries = file, dict[str, object]()
        file.seek(0)
        for line in file:
            with contextlib.suppress(msgspec.DecodeError):  # a line that a crash has cut short
                self._entries.update([msgspec.json.decode(line, type=tuple[str, object])])
        self.is_resumed = bool(self._entries)

    def get(self, key: str, kind: type[Entry]) -> Entry | None:
        entry = self._entries.get(key)
        return None if entry is None else msgspec.convert(entry, kind)

    def put(self, key: str, entry: object) -> None:
        self._entries[key] = msgspec.to_builtins(entry)
        self._file.write(b"\n" + msgspec.json.encode([key, entry]))
        self._file.flush()


@contextlib.contextmanager
def open_journal(
    game: Game, bots: Sequence[Bot], experiment: Callable[[list[str | None]], tuple[object, ...]]
) -> Iterator[Journal]:
    """`experiment` says what it is, given the bots' fingerprints. The same, in the same folder, has the same journal.

    That is removed when the block ends well.
    """
    folder = platformdirs.user_state_path("dicecup") / "experiments"
    clocks = [[bot.clock for bot in bots]] * any(bot.clock for bot in bots)
    text, former_text = (
        repr((Path.cwd(), *experiment(each), *clocks))
        for each in ([bot.fingerprint for bot in bots], [bot.former_fingerprint or bot.fingerprint for bot in bots])
    )
    text += "" if game.name in GAMES else fingerprint_of(map(File, files_of_plug_in(game.name).values()))
    path, *formers = (
        folder / f"{hashlib.sha256(each.encode()).hexdigest()[:32]}.jsonl"
        for each in (re.sub(VERSION, "", text), *_as_first_released(former_text))
    )
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds seeds
            _remove_old(folder)
            stack.enter_context(filelock.FileLock(path.with_suffix(".lock"), blocking=False))
            for former in formers:
                if former.exists() and not path.exists():
                    former.rename(path)
            file = stack.enter_context(path.open("a+b"))
        except filelock.Timeout:
            raise DicecupError("The same experiment is running already, in this folder.") from None
        except OSError as error:
            raise DicecupError(f"Progress cannot be kept in {folder}: {error.strerror}. Set XDG_STATE_HOME.") from None
        yield Journal(file)
        path.unlink(missing_ok=True)
        path.with_suffix(".lock").unlink(missing_ok=True)


def _as_first_released(text: str) -> Iterator[str]:
    """How release 0.2.0 would have said the same. It had a judge only for backgammon and dice Nim."""
    text = re.sub(r", increment=0\.0, odds=\(\)|, '\S+ s a move'", "", text)
    yield (text := re.sub(VERSION, "'dicecup_version': '0.2.0', ", text))
    if not re.search(r"game='backgammon'|game='nim', rules='dice'", text):
        yield text.replace("luck=True", "luck=False")


def _remove_old(folder: Path) -> None:
    for path in folder.glob("*.jsonl"):
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                path.unlink()
                path.with_suffix(".lock").unlink()
