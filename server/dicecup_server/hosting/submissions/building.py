"""From somebody's files to a packed folder that is ready to run. Its build runs in the sandbox."""

import asyncio
import subprocess
import sys
import tarfile
import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dicecup_client.bot import Bot, SearchResult
from dicecup_client.building import first_lines
from dicecup_client.executor import Executor
from dicecup_client.fingerprint import fingerprint_of
from dicecup_client.folder import MANIFEST, Recipe, read_manifest, recipe_of, usual_recipe
from dicecup_client.program_bot import READY_SECONDS, LineProgram
from dicecup_protocol import Turn
from dicecup_protocol.errors import DicecupError
from dicecup_server.hosting.submissions.main_file import bot_among
from dicecup_server.hosting.submissions.process_limits import CHECK_SECONDS, ProcessLimits
from dicecup_server.hosting.submissions.sandbox import Sandbox
from dicecup_server.hosting.submissions.unpacking import BadSubmission, Entry, unpacked, write_files

BUILD_SECONDS, BUILD_MEGABYTES = 120, 1000
BUILT = Path(".built")
MANIFEST_BYTES = 10_000  # it is read outside the sandbox, and a dotted key takes memory by the square of its length


@dataclass(frozen=True, kw_only=True)
class Submission(Bot):
    """No description gives it, so that it cannot be started by mistake outside a sandbox."""

    main: str  # the name of its main file
    packed: Path  # a tar of its folder, as its build left it
    log: Path  # the first of what it has printed, once it has run
    command: list[str]
    start_seconds: float

    @property
    def description(self) -> str:
        return "a submission"

    @property
    def is_python(self) -> bool:
        return self.main.lower().endswith(".py")

    @property
    def advice_if_late(self) -> str:  # type: ignore[override]
        return "" if self.is_python else LineProgram.advice_if_late

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        raise DicecupError("A submission runs only in its sandbox.")


async def build_submission(name: str, entries: Iterable[Entry], sandbox: Sandbox, store: Path, core: int) -> Submission:
    """What is built is kept in the folder `store`, and is not built twice. Raises BadSubmission."""
    is_unwanted = threading.Event()
    try:
        return await asyncio.to_thread(_build_submission, name, entries, _Builder(sandbox, core, is_unwanted), store)
    finally:
        is_unwanted.set()


@dataclass(frozen=True)
class _Builder:
    sandbox: Sandbox
    core: int
    is_unwanted: threading.Event

    def pack(self, folder: Path, words: list[str], packed: Path) -> None:
        """Builds the folder, and packs the result. Only a whole file ever has that name."""
        with tarfile.open(source := folder.with_suffix(".tar"), "w") as archive:
            archive.add(folder, ".")
        with tempfile.TemporaryDirectory(dir=packed.parent) as drafts:
            with (draft := Path(drafts, packed.name)).open("wb") as output:
                script = f'mkdir -p {BUILT} && "$@" >&2 && tar -cf - .'
                self._run(self.sandbox.command(source, script, words or ["true"], folder), folder, output)
            draft.replace(packed)

    def _run(self, command: list[str], folder: Path, output: IO[bytes]) -> None:
        with tempfile.TemporaryFile() as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output.fileno(), "stderr": log.fileno()}
            build = subprocess.Popen(command, cwd=folder, process_group=0, **streams)  # type: ignore[call-overload]
            limits = ProcessLimits(build.pid, max(self.sandbox.megabytes, BUILD_MEGABYTES), self.sandbox.wrappers)
            limits.keep_to(self.core)
            for _ in range(int(BUILD_SECONDS / CHECK_SECONDS)):  # in steps, so that a sleeping laptop loses only one
                if self.is_unwanted.wait(CHECK_SECONDS) or build.poll() is not None:
                    break
                limits.check()
            else:
                limits.kill(f"It took more than {BUILD_SECONDS} s.")
            limits.kill()
            if build.wait():
                raise BadSubmission(f"The build failed. {limits.excess or ''}".strip() + first_lines(log))


def _build_submission(name: str, entries: Iterable[Entry], builder: _Builder, store: Path) -> Submission:
    main, files = bot_among(unpacked(entries))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        paths = write_files(files, folder := Path(scratch, "bot"))
        others = (part for path in paths if path != folder / main for part in (str(path.relative_to(folder)), path))
        fingerprint = fingerprint_of([Path(main).suffix.lower(), folder / main, *others])  # not the main file's name
        try:
            recipe, start_seconds = _recipe(folder / main, paths)
        except DicecupError as mistake:
            raise BadSubmission(str(mistake).replace(f"{folder}/", "")) from None
        if not (packed := store.absolute() / f"{fingerprint_of([fingerprint, main])}.tar").exists():
            builder.pack(folder, recipe.build, packed)
    return Submission(
        name=name,
        fingerprint=fingerprint,
        main=main,
        packed=packed,
        log=packed.with_name(f"{fingerprint_of([name, fingerprint])}.log"),
        command=recipe.command,
        start_seconds=start_seconds,
    )


def _recipe(main: Path, paths: list[Path]) -> tuple[Recipe, float]:
    if main.name.lower() == MANIFEST:
        if main.stat().st_size > MANIFEST_BYTES:
            raise BadSubmission(f"{MANIFEST} may have at most {MANIFEST_BYTES:,} bytes.")
        manifest = read_manifest(main)
        recipe = recipe_of(manifest, main)
        if any("\0" in word for word in (*recipe.build, *recipe.command)):
            raise BadSubmission(f"A command in {MANIFEST} has a null character.")
        return recipe, manifest.ready_within or READY_SECONDS
    if main.suffix.lower() == ".py":
        return Recipe([], [sys.executable, "-I", "-u", "-m", "dicecup_client.as_program", main.name]), READY_SECONDS
    return usual_recipe(main, paths, BUILT), READY_SECONDS
