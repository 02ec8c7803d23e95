"""Takes uploaded bots, one at a time: it builds and checks each in the sandbox, and puts it in play if it passes."""

import asyncio
import contextlib
import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn, Self

import platformdirs

from dicecup_client.fingerprint import fingerprint_of
from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_server.files import admin_token
from dicecup_server.hosting.hosted_bot import HostedBot
from dicecup_server.hosting.hosted_bots import HostedBots
from dicecup_server.hosting.submissions.building import Submission, build_submission
from dicecup_server.hosting.submissions.checking import check_submission
from dicecup_server.hosting.submissions.program import SandboxedProgram
from dicecup_server.hosting.submissions.sandbox import Sandbox
from dicecup_server.hosting.submissions.unpacking import BadSubmission, Entry
from dicecup_server.records import limits
from dicecup_server.records.bots import Hosted
from dicecup_server.records.errors import Unavailable
from dicecup_server.records.settings import Settings
from dicecup_server.records.uploads import UploadStatus
from dicecup_server.store import ladders, uploads
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.store.uploads import Code, Version

logger = logging.getLogger(__name__)

LOG_SECONDS = 2.0
PRIVATE = "Only its owner can read why, on the upload page."


@dataclass
class _InPlay:
    version: Version
    bot: Submission
    fault: str | None = None
    stored: tuple[str | None, int] | None = None  # its fault and the size of its log, as the database has them

    def tell_owner(self, reason: str) -> str:
        self.fault = reason
        return PRIVATE


class UploadDesk:
    def __init__(self, database: Database, registry: Registry, bots: HostedBots, folder: Path) -> None:
        """`folder` keeps what has been built, so that a restart is quick. Nothing is lost with it."""
        self._database, self._registry, self._bots, self._folder = database, registry, bots, folder
        self._sandbox = Sandbox()
        self._in_play: dict[str, _InPlay] = {}
        self._to_restore: set[str] = set()
        self._has_work = asyncio.Event()

    @classmethod
    async def open(cls, database: Database, registry: Registry, bots: HostedBots) -> Self:
        """Raises DicecupError if there can be no sandbox, or if it would show a secret."""
        place = str(database.path.resolve()) if database.path else database.label
        folder = platformdirs.user_cache_path("dicecup") / "uploads" / fingerprint_of([place])
        desk = cls(database, registry, bots, folder)
        await asyncio.to_thread(desk._sandbox.check, folder, admin_token.token_file(), *filter(None, [database.path]))
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise DicecupError(f"Uploads are built in {folder}, which cannot be made: {error.strerror}.") from None
        desk.reconsider(await uploads.playing(database))
        return desk

    def is_restoring(self, bot: str) -> bool:
        return bot in self._to_restore

    async def submit(self, bot: str, file: str, game: str, code: bytes) -> int:
        version = await uploads.add(self._database, bot, Code(file, load_game(game).name, code))
        self._has_work.set()
        return version.number

    def reconsider(self, bots: Collection[str]) -> None:
        """An upload plays only while its bot has a token."""
        for bot in bots:
            if self._has_token(bot):
                self._to_restore.add(bot)
            elif self._in_play.pop(bot, None):
                self._bots.put(bot, None)
        self._has_work.set()

    async def run(self) -> NoReturn:
        self._has_work.set()
        while True:
            try:
                await self._store_logs()
                if self._has_work.is_set():
                    self._has_work.clear()
                    await self._restore()
                    for version in await uploads.waiting(self._database):
                        await self._admit(version)
            except Unavailable:
                await asyncio.sleep(LOG_SECONDS)
                self._has_work.set()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._has_work.wait(), LOG_SECONDS)

    async def _restore(self) -> None:
        playing = await uploads.playing(self._database) if self._to_restore else {}
        for name in sorted(self._to_restore):
            if version := playing.get(name):
                code = await uploads.code_of(self._database, version)
                try:
                    async with self._bots.core_for_a_check() as core:
                        self._put_in_play(version, await self._build(version, code, core), code.game)
                except (DicecupError, OSError) as mistake:
                    logger.warning("The upload of %s cannot be built again; its owner can read why.", name)
                    await uploads.note(
                        self._database, version, UploadStatus.PASSED, f"It cannot be built again. {mistake}", ""
                    )
            self._to_restore.discard(name)

    async def _admit(self, version: Version) -> None:
        code, bot, reason = await uploads.code_of(self._database, version), None, None
        settings = await self._terms(code.game)
        try:
            async with self._bots.core_for_a_check() as core:
                bot = await self._build(version, code, core)
                bot.log.unlink(missing_ok=True)
                self._check_room(bot)
                await check_submission(
                    bot, self._sandbox, load_game(settings.game, settings.rules), settings.move_time, core
                )
        except DicecupError as mistake:
            reason = str(mistake)
        except Exception as error:
            logger.exception("The upload of %s could not be checked.", version.bot)
            reason = f"The arena failed to check it ({type(error).__name__}); tell whoever runs the arena."
        status = UploadStatus.FAILED if reason else UploadStatus.PASSED
        await uploads.note(self._database, version, status, reason, _log_of(bot) if bot else "")
        logger.info("Version %d of %s has %s its check.", version.number, version.bot, status)
        if bot and not reason:
            self._put_in_play(version, bot, code.game)
        self._tidy()

    async def _terms(self, game: str) -> Settings:
        """It is checked as the ladder would play it; or, for another game, as a tournament does by default."""
        ladder = await ladders.latest_settings(self._database)
        if ladder and ladder.game == game:
            return Settings(game=game, rules=ladder.rules, move_time=min(ladder.move_time, Settings.move_time))
        return Settings(game=game)

    async def _build(self, version: Version, code: Code, core: int) -> Submission:
        entry = Entry((code.file,), lambda most: code.data[:most])
        bot = await build_submission(version.bot, [entry], self._sandbox, self._folder, core)
        return replace(
            bot,
            version=f"v{version.number}",
            log=self._folder / f"{fingerprint_of([version.bot])}-{version.number}.log",
        )

    def _check_room(self, bot: Submission) -> None:
        if bot.packed.stat().st_size > limits.BUILT_UPLOAD_BYTES:
            raise BadSubmission(f"Once built, it takes more than {limits.BUILT_UPLOAD_BYTES >> 20} MiB.")
        if sum(path.stat().st_size for path in self._folder.iterdir()) > limits.ALL_BUILT_UPLOADS_BYTES:
            raise BadSubmission(
                f"The arena holds at most {limits.ALL_BUILT_UPLOADS_BYTES >> 30} GiB of built bots, and is full."
            )

    def _put_in_play(self, version: Version, bot: Submission, game: str) -> None:
        if self._has_token(version.bot):
            self._in_play[version.bot] = in_play = _InPlay(version, bot, stored=(None, _size_of(bot.log)))
            new_runner = partial(SandboxedProgram, bot, self._sandbox)
            self._bots.put(version.bot, HostedBot(bot, Hosted.UPLOADED, [game], new_runner, in_play.tell_owner))

    def _has_token(self, bot: str) -> bool:
        hosted = self._bots.bots.get(bot)
        return not self._registry.without_token([bot]) and not (hosted and hosted.kind is Hosted.HOUSE)

    async def _store_logs(self) -> None:
        for each in list(self._in_play.values()):
            if (now := (each.fault, _size_of(each.bot.log))) != each.stored:
                await uploads.note(self._database, each.version, UploadStatus.PASSED, each.fault, _log_of(each.bot))
                each.stored = now

    def _tidy(self) -> None:
        """A version that has been replaced may still be in its last pair."""
        bots = [*(each.bot for each in self._in_play.values()), *(each.bot for each in self._bots.bots.values())]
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
