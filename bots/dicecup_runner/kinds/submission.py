"""A stranger's bot: a hand-in or an upload. It is built and run only in a `Sandbox`, and always as a program."""

import importlib.metadata
import math
import os
import posixpath
import re
import sys
import tarfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dicecup_protocol import Turn
from dicecup_protocol.errors import DicecupError
from dicecup_runner.description.bot import Bot, Processes, SearchResult
from dicecup_runner.faults import BotFault
from dicecup_runner.kinds.file_bot import FileBot
from dicecup_runner.kinds.program_bot import LineProgram
from dicecup_runner.kinds.sandboxed import IN_ITS_PLACE, Launch, Sandboxed
from dicecup_runner.limits import LOAD_SECONDS, STARVED_TIMES
from dicecup_runner.processes.executor import Executor
from dicecup_runner.processes.process_limits import ProcessLimits
from dicecup_runner.processes.sandbox import Sandbox
from dicecup_runner.processes.scratch import remove_abandoned, scratch_folder
from dicecup_runner.processes.stopwatch import Stopwatch
from dicecup_runner.source.building import STEP_SECONDS, run_build
from dicecup_runner.source.compiling import Recipe, usual_recipe
from dicecup_runner.source.encodings import decoded
from dicecup_runner.source.fingerprint import File, fingerprint_of
from dicecup_runner.source.folder import MANIFEST, read_manifest, recipe_of
from dicecup_runner.source.project import Project
from dicecup_runner.source.unpacking import Parts, write_files

BUILD_SECONDS, BUILD_MEGABYTES = 120, 1000
BUILT = Path(".built")
MANIFEST_BYTES = 10_000  # it is read outside the sandbox, and a dotted key takes memory by the square of its length


@dataclass(frozen=True, kw_only=True)
class Submission(Bot):
    """No description gives it, so that it cannot be started by mistake outside a sandbox."""

    is_a_strangers: ClassVar[bool] = True

    main: str  # the path of its main file
    packed: Path  # a tar of its folder, as its build left it
    log: Path  # the first of what it has printed, once it has run
    command: list[str]
    ready_within: float | None
    sandbox: Sandbox
    lacking: tuple[str, ...] = ()  # the lines of its requirements.txt that this machine cannot meet

    @property
    def description(self) -> str:
        return "a submission"

    @property
    def is_python(self) -> bool:
        return self.main.lower().endswith(".py")

    @property
    def may_remember(self) -> bool:
        return True

    @property
    def load_seconds(self) -> float:
        return self.ready_within or LOAD_SECONDS

    @property
    def advice_if_late(self) -> str:  # type: ignore[override]
        return (FileBot if self.is_python else LineProgram).advice_if_late

    @property
    def advice_if_slow_to_load(self) -> str:  # type: ignore[override]
        return (FileBot if self.is_python else LineProgram).advice_if_slow_to_load

    def new_processes(self) -> Processes:
        place = posixpath.dirname(self.main)
        return Sandboxed(Launch(self.sandbox, self.packed, place, self.command, self.log, self.is_python))

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        raise DicecupError("A submission runs only in its sandbox.")


def build_submission(
    name: str, main: str, files: Mapping[Parts, bytes], sandbox: Sandbox, store: Path, core: int
) -> Submission:
    """What is built is kept in the folder `store`, and is not built twice. Raises BotFault."""
    remove_abandoned(store)
    with scratch_folder() as scratch:
        paths = write_files(files, folder := scratch / "bot")
        project = Project(folder / main, folder, BUILT)
        fingerprint = _fingerprint(project.main, paths)
        # Release 0.2.0 kept only the main file's folder.
        former = _fingerprint(project.main, [path for path in paths if path.is_relative_to(project.main.parent)])
        try:
            recipe, ready_within = _recipe(project)
        except BotFault as mistake:
            raise BotFault(str(mistake).replace(f"{folder}/", "")) from None
        if not (packed := store.absolute() / f"{fingerprint_of([fingerprint, main])}.tar").exists():
            _pack(project, recipe.build, packed, sandbox, core)
    return Submission(
        name=name,
        fingerprint=fingerprint,
        former_fingerprint=None if former == fingerprint else former,
        main=main,
        packed=packed,
        log=packed.with_name(f"{fingerprint_of([name, fingerprint])}.log"),
        command=recipe.command,
        ready_within=ready_within,
        sandbox=sandbox,
        lacking=tuple(line for parts in files if parts[-1] == "requirements.txt" for line in _lacking(files[parts])),
    )


def _fingerprint(main: Path, paths: list[Path]) -> str:
    """The main file's name is no part of it."""
    others = (File(path, os.path.relpath(path, main.parent)) for path in paths if path != main)
    return fingerprint_of([main.suffix.lower(), File(main), *others])


def _lacking(requirements: bytes) -> Iterator[str]:
    for found in re.finditer(r"(?m)^[ \t]*(([A-Za-z0-9][\w.-]*)[^#\r\n]*)", decoded(requirements[:MANIFEST_BYTES])[0]):
        if not any(importlib.metadata.distributions(name=found[2])):
            yield found[1].strip()


def _pack(project: Project, words: list[str], packed: Path, sandbox: Sandbox, core: int) -> None:
    """Builds the folder, and packs the result. Only a whole file ever has that name."""

    def watcher(pid: int) -> Callable[[], str | None]:
        limits = ProcessLimits(pid, max(sandbox.megabytes, BUILD_MEGABYTES), sandbox.wrappers)
        limits.keep_to(core)
        (stopwatch := Stopwatch(lambda: [pid])).start()
        steps = iter(range(round(STARVED_TIMES * BUILD_SECONDS / STEP_SECONDS)))

        def why_to_end() -> str | None:
            limits.check()
            awake_ms = 1000 * STEP_SECONDS * next(steps, math.inf)  # so that a sleeping laptop loses only one step
            if min(awake_ms, stopwatch.times().charged_ms) > 1000 * BUILD_SECONDS or awake_ms == math.inf:
                limits.kill(f"It took more than {BUILD_SECONDS} s.")
            return limits.excess

        return why_to_end

    folder, place = project.tree, str(project.main.parent.relative_to(project.tree))
    with tarfile.open(source := folder.with_suffix(".tar"), "w") as archive:
        archive.add(folder, ".")
    with scratch_folder(packed.parent) as drafts:
        with (draft := drafts / packed.name).open("wb") as output:
            script = f'({IN_ITS_PLACE}mkdir -p {BUILT} && exec "$@") >&2 && tar -cf - .'
            run_build(sandbox.command(source, script, [place, *(words or ["true"])], folder), folder, output, watcher)
        draft.replace(packed)


def _recipe(project: Project) -> tuple[Recipe, float | None]:
    if (main := project.main).name.lower() == MANIFEST:
        if main.stat().st_size > MANIFEST_BYTES:
            raise BotFault(f"{MANIFEST} may have at most {MANIFEST_BYTES:,} bytes.")
        manifest = read_manifest(main)
        recipe = recipe_of(manifest, main)
        if any("\0" in word for word in (*recipe.build, *recipe.command)):
            raise BotFault(f"A command in {MANIFEST} has a null character.")
        return recipe, manifest.ready_within
    if main.suffix.lower() == ".py":
        python = sys.executable, "-I", "-u", "-m", "dicecup_runner.kinds.as_program"
        return Recipe([], [*python, main.name, os.path.relpath(project.tree, main.parent)]), None
    return usual_recipe(project), None
