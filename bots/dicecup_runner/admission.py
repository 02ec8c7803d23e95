"""From a stranger's files to a bot that may meet others. None of its code runs outside its sandbox."""

import asyncio
import contextlib
import statistics
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from dicecup_protocol import Game
from dicecup_protocol.errors import listed, one_line, quoted
from dicecup_runner.check import findings
from dicecup_runner.description.bot import Bot
from dicecup_runner.faults import BotFault, MachineFault
from dicecup_runner.kinds.submission import Submission, build_submission
from dicecup_runner.processes.sandbox import Sandbox
from dicecup_runner.processes.scratch import scratch_folder
from dicecup_runner.runner import Runner
from dicecup_runner.source.building import in_background
from dicecup_runner.source.languages import LANGUAGES, Language
from dicecup_runner.source.main_file import bot_among
from dicecup_runner.source.unpacking import Entry, Parts, unpacked


class Workshop:
    """Builds submissions. It first tries each language's tools, so that no author is blamed for them."""

    def __init__(self, sandbox: Sandbox, store: Path) -> None:
        self._sandbox, self._store = sandbox, store
        self._works: set[Language] = set()
        self._trying = asyncio.Lock()

    async def build(self, name: str, entries: Iterable[Entry], core: int, passed_over: list[str]) -> Submission:
        """Raises BotFault or MachineFault. The files that are no part of the bot are added to `passed_over`."""
        main, files = await asyncio.to_thread(lambda: bot_among(unpacked(entries), passed_over))
        await self._try([main], core)
        try:
            return await self._built(name, main, files, self._store, core)
        except BotFault:
            await self._try([parts[-1] for parts in files] if main.lower().endswith(".toml") else [], core)
            raise
        except OSError as error:
            raise MachineFault(f"This machine cannot build it: {error.strerror}.") from None

    async def _try(self, files: list[str], core: int) -> None:
        for language in {LANGUAGES.get(Path(file).suffix.lower()) for file in files} - self._works:
            async with self._trying:
                if language and language not in self._works:
                    await self._try_language(language, core)
                    self._works.add(language)

    async def _try_language(self, language: Language, core: int) -> None:
        with scratch_folder() as store:
            try:
                files: dict[Parts, bytes] = {(language.main_file,): language.trial.encode()}
                runner = Runner(await self._built(language.name, language.main_file, files, store, core))
                async with contextlib.AsyncExitStack() as stack:
                    stack.push_async_callback(runner.stop)
                    await runner.start()
            except (BotFault, MachineFault) as fault:
                cause = one_line(str(fault), 300)
                raise MachineFault(
                    f"This machine cannot run {language.name}, even a program of one line. {cause}"
                ) from None

    async def _built(self, name: str, main: str, files: Mapping[Parts, bytes], store: Path, core: int) -> Submission:
        return await in_background(partial(build_submission, name, main, files, self._sandbox, store, core))


async def check_submission(bot: Bot, game: Game, seconds: float, core: int | None) -> float:
    """Returns the seconds that it took for a usual turn. Raises BotFault."""
    times = []
    async with contextlib.aclosing(findings(bot, game, seconds, core, with_advice=False)) as found:
        async for finding in found:
            if finding.fails:
                raise BotFault(finding.detail + _what_it_lacks(bot) * ("ModuleNotFoundError" in finding.detail))
            times.append(finding.ms or 0)
    return statistics.median(times) / 1000


def _what_it_lacks(bot: Bot) -> str:
    lines = listed(map(quoted, bot.lacking), 10) if isinstance(bot, Submission) else ""
    return f" Its requirements.txt asks for {lines}, which this machine lacks; nothing is fetched." * bool(lines)
