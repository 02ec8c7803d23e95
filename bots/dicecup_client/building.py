"""Runs a bot's build, and keeps what comes of it in the user's cache."""

import contextlib
import json
import logging
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from dicecup_client.bot_files import files_in
from dicecup_client.commands import as_started_in
from dicecup_client.faults import BotFault, how_it_ended
from dicecup_client.fingerprint import fingerprint_of
from dicecup_client.process_tree import kill_descendants
from dicecup_protocol.errors import quoted

logger = logging.getLogger(__name__)

BUILD_SECONDS = 600
LINES_SHOWN, BYTES_SHOWN = 20, 4000
KEPT_SECONDS = 30 * 86_400  # since a build was last used


def cache_for(key: str) -> Path:
    import platformdirs

    return platformdirs.user_cache_path("dicecup") / "builds" / key


def build_once(command: list[str], folder: Path, output: Path) -> None:
    """`output` is named after all that goes into the build, so one that has succeeded is never run again."""
    with _locked(output):
        if not (output / "built").exists():
            _run(command, folder)
            (output / "built").touch()


def build_in_place(command: list[str], folder: Path, ignored: list[str]) -> None:
    """Notes the files that the build writes, which are no part of the bot's source."""
    with _locked(notes := _notes_on(folder)):
        known, before = outputs_in(folder), _times_of(folder, ignored)
        try:
            _run(command, folder)
        finally:
            after = _times_of(folder, ignored)
            written = {name for name in after if after[name] != before.get(name)}
            outputs = {name: after[name] for name in after if name in written or name in known}
            (notes / "outputs.json").write_text(json.dumps(outputs))


def outputs_in(folder: Path) -> set[str]:
    """The files that are still as a build left them."""
    try:
        times: dict[str, int] = json.loads((_notes_on(folder) / "outputs.json").read_text())
    except (OSError, ValueError):
        return set()
    return {name for name in times if (folder / name).is_file() and (folder / name).stat().st_mtime_ns == times[name]}


def _notes_on(folder: Path) -> Path:
    return cache_for(fingerprint_of([str(folder.resolve())]))


def _times_of(folder: Path, ignored: list[str]) -> dict[str, int]:
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in files_in(folder, ignored)}


@contextlib.contextmanager
def _locked(cache: Path) -> Iterator[None]:
    from filelock import FileLock

    try:
        cache.mkdir(parents=True, exist_ok=True)
        cache.touch()
        for other in cache.parent.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                    shutil.rmtree(other, ignore_errors=True)
    except OSError as error:
        raise BotFault(f"Builds are kept in {cache.parent}: {error.strerror}. Set XDG_CACHE_HOME.") from None
    with FileLock(cache / "lock"):
        yield


def _run(command: list[str], folder: Path) -> None:
    logger.info("Building %s.", folder.name)
    with tempfile.TemporaryFile() as output:  # a pipe would be held open by a compiler's daemon
        try:
            words = as_started_in(folder, command)
            build = subprocess.Popen(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        except OSError as error:
            raise BotFault(f"To build {folder.name}, {quoted(command[0])} is needed: {error.strerror}.") from None
        try:
            status = build.wait(BUILD_SECONDS)
            failure = how_it_ended(status) if status else None
        except subprocess.TimeoutExpired:
            kill_descendants(build.pid)
            build.kill()
            build.wait()
            failure = f"had not ended after {BUILD_SECONDS} s"
        if failure:
            raise BotFault(f"The build of {folder.name} failed: it {failure}.{first_lines(output)}")


def first_lines(output: IO[bytes]) -> str:
    """Of what a build printed, each on a new and indented line."""
    output.seek(0)
    lines = output.read(BYTES_SHOWN).decode(errors="replace").expandtabs().splitlines()[:LINES_SHOWN]
    return "".join(f"\n  {''.join(filter(str.isprintable, line))}" for line in lines)
