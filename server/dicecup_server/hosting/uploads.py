"""Takes uploaded bots, one at a time: it builds and checks each in the sandbox, and puts it in play if it passes."""

import asyncio
import contextlib
import logging
from dataclasses import replace
from pathlib import Path
from typing import NoReturn, Self

import platformdirs

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_runner.admission import Workshop, check_submission
from dicecup_runner.faults import MachineFault
from dicecup_runner.kinds.submission import Submission
from dicecup_runner.processes.sandbox import Sandbox
from dicecup_runner.source.fingerprint import fingerprint_of
from dicecup_runner.source.unpacking import Entry
from dicecup_server.files import admin_token
from dicecup_server.hosting.hosted_bots import HostedBots
from dicecup_server.hosting.lineup import Built, Lineup
from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict, NotFound, Unavailable
from dicecup_server.records.ladder import LadderSettings
from dicecup_server.records.results import MatchRecord, Program
from dicecup_server.records.settings import Settings
from dicecup_server.records.uploads import UploadStatus
from dicecup_server.records.wording import about_closing
from dicecup_server.referee.spec import TournamentSpec
from dicecup_server.store import ladders, uploads
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.store.uploads import Code, Version

logger = logging.getLogger(__name__)

LOG_SECONDS = 2.0
FILES_NAMED = 20


class UploadDesk:
    def __init__(self, database: Database, registry: Registry, bots: HostedBots, folder: Path, core: int) -> None:
        """`folder` keeps what has been built, so that a restart is quick. Nothing is lost with it.

        It builds and checks on that `core`, which no pair has if there is another.
        """
        self._database, self._bots, self._folder = database, bots, folder
        self._workshop, self._core = Workshop(Sandbox(), folder), core
        self.lineup = Lineup(database, registry, bots)
        self._has_work = asyncio.Event()

    @classmethod
    async def open(cls, database: Database, registry: Registry, bots: HostedBots, core: int) -> Self:
        """Raises DicecupError if there can be no sandbox, or if it would show a secret."""
        place = str(database.path.resolve()) if database.path else database.label
        folder = platformdirs.user_cache_path("dicecup") / "uploads" / fingerprint_of([place])
        desk = cls(database, registry, bots, folder, core)
        await asyncio.to_thread(Sandbox().check, folder, admin_token.token_file(), *filter(None, [database.path]))
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise DicecupError(f"Uploads are built in {folder}, which cannot be made: {error.strerror}.") from None
        async with database.write() as connection:
            await uploads.pin(connection)  # for tournaments that an earlier release began
        await desk.reconsider()
        return desk

    async def submit(self, bot: str, file: str, game: str, code: bytes) -> int:
        await self._refuse_if_closed()
        version = await uploads.add(self._database, bot, Code(file, load_game(game).name, code))
        self._has_work.set()
        return version.number

    async def use(self, version: Version) -> None:
        await self._refuse_if_closed()
        await uploads.check_again(self._database, version)
        self._has_work.set()

    async def reconsider(self) -> None:
        await self.lineup.reload()
        self._has_work.set()

    def note_results(self, spec: TournamentSpec, pair: list[MatchRecord], on_ladder: bool) -> None:
        """A tournament's short clock is no reason to bench a bot."""
        for name in pair[0].bots:
            if built := self.lineup.cast(name, spec.settings.game, spec.tournament):
                for match in pair:
                    if match.fingerprints[match.bots.index(name)] == built.bot.fingerprint:
                        built.count(match, on_ladder or spec.settings.move_time >= LadderSettings.move_time)
                if built.forfeits_in_a_row >= limits.FORFEITS_TO_BENCH:
                    self._has_work.set()

    async def run(self) -> NoReturn:
        self._has_work.set()
        while True:
            try:
                if self._has_work.is_set() or self.lineup.has_tournaments:  # which may have ended
                    self._has_work.clear()
                    await self._look_after_those_in_play()
                    for version in await uploads.waiting(self._database):
                        await self._admit(version)
                        await self._look_after_those_in_play()
                await self._store_logs()
            except NotFound:  # its name has just passed to another owner, or been changed
                self._has_work.set()
            except Unavailable:
                await asyncio.sleep(LOG_SECONDS)
                self._has_work.set()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._has_work.wait(), LOG_SECONDS)

    async def _refuse_if_closed(self) -> None:
        if (ladder := await ladders.latest_contest(self._database)) and ladder.has_closed:
            raise Conflict(f"{about_closing(ladder)} No bot can be uploaded or changed until another season starts.")

    async def _look_after_those_in_play(self) -> None:
        for version, built in list(self.lineup.built.items()):
            if built and built.forfeits_in_a_row >= limits.FORFEITS_TO_BENCH:
                reason = f"It forfeited {limits.FORFEITS_TO_BENCH} matches in a row. {built.fault or ''}".strip()
                await self._store_logs()
                await uploads.bench(self._database, version, built.game, reason)
                built.forfeits_in_a_row = 0
                logger.info("Version %d of %s is benched.", version.number, version.bot)
        await self.lineup.reload()
        for version in sorted(self.lineup.needed - {*self.lineup.built}):
            await self._restore(version)
            await self.lineup.reload()
        self._tidy()

    async def _restore(self, version: Version) -> None:
        try:
            code = await uploads.code_of(self._database, version)
            await self._keep(version, code, await self._build(version, code, []))
        except Unavailable:
            raise
        except (DicecupError, OSError) as mistake:
            logger.warning("The upload of %s cannot be built again; its owner can read why.", version.bot)
            self.lineup.built[version] = None
            async with self._database.write() as connection:
                await uploads.note(connection, version, f"It cannot be built again. {mistake}", "")

    async def _admit(self, version: Version) -> None:
        code, bot, reason = await uploads.code_of(self._database, version), None, None
        settings = await self._terms(code.game)
        try:
            bot = await self._build(version, code, passed_over := list[str]())
            bot.log.write_text("".join(f"Passed over: {file}\n" for file in passed_over[:FILES_NAMED]))
            self._check_room(bot)
            await check_submission(bot, load_game(settings.game, settings.rules), settings.move_time, self._core)
        except MachineFault as fault:
            logger.warning("The upload of %s could not be checked. %s", version.bot, fault)
            reason = f"The fault is the arena's, so tell whoever runs it. {fault}"
        except DicecupError as mistake:
            reason = str(mistake)
        except Exception as error:
            logger.exception("The upload of %s could not be checked.", version.bot)
            reason = f"The arena failed to check it ({type(error).__name__}); tell whoever runs the arena."
        if bot and not reason:
            await self._keep(version, code, bot)
        status = UploadStatus.FAILED if reason else UploadStatus.PASSED
        async with self._database.write() as connection:
            await uploads.note(connection, version, reason, _log_of(bot) if bot else "", status)
            if not reason:
                await uploads.choose(connection, version.bot, code.game, version.number)
        logger.info("Version %d of %s has %s its check.", version.number, version.bot, status)

    async def _terms(self, game: str) -> Settings:
        """It is checked as the ladder would play it; or, for another game, as a tournament does by default."""
        ladder = await ladders.latest_settings(self._database)
        if ladder and ladder.game == game:
            return Settings(game=game, rules=ladder.rules, move_time=min(ladder.move_time, Settings.move_time))
        return Settings(game=game)

    async def _build(self, version: Version, code: Code, passed_over: list[str]) -> Submission:
        entry = Entry((code.file,), lambda most: code.data[:most])
        bot = await self._workshop.build(version.bot, [entry], self._core, passed_over)
        return replace(bot, log=self._folder / f"{fingerprint_of([version.bot])}-{version.number}.log")

    def _check_room(self, bot: Submission) -> None:
        if bot.packed.stat().st_size > limits.BUILT_UPLOAD_BYTES:
            raise DicecupError(f"Once built, it takes more than {limits.BUILT_UPLOAD_BYTES >> 20} MiB.")
        if sum(path.stat().st_size for path in self._folder.iterdir()) > limits.ALL_BUILT_UPLOADS_BYTES:
            raise DicecupError(
                f"The arena holds at most {limits.ALL_BUILT_UPLOADS_BYTES >> 30} GiB of built bots, and is full."
            )

    async def _keep(self, version: Version, code: Code, bot: Submission) -> None:
        program = Program(None, bot.fingerprint, bot.former_fingerprint)
        bot = replace(bot, version=await uploads.name_in_play(self._database, version, code, program))
        self.lineup.built[version] = Built(bot, code.game, stored=(None, _size_of(bot.log)))

    async def _store_logs(self) -> None:
        for version, each in list(self.lineup.built.items()):
            if each and (now := (each.fault, _size_of(each.bot.log))) != each.stored:
                async with self._database.write() as connection:
                    await uploads.note(connection, version, each.fault, _log_of(each.bot))
                each.stored = now

    def _tidy(self) -> None:
        """A version that has been replaced may still be in its last pair."""
        for version in {*self.lineup.built} - self.lineup.needed:
            del self.lineup.built[version]
        bots = [*(each.bot for each in self.lineup.built.values() if each), *self._bots.host.bots_in_play]
        needed = {path for bot in bots if isinstance(bot, Submission) for path in (bot.packed, bot.log)}
        for path in set(self._folder.iterdir()) - needed:
            with contextlib.suppress(OSError):
                path.unlink()


def _size_of(log: Path) -> int:
    try:
        return log.stat().st_size
    except OSError:
        return 0


def _log_of(bot: Submission) -> str:
    try:
        return bot.log.read_text(errors="replace")
    except OSError:
        return ""
