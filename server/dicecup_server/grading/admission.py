"""Builds and checks every hand-in, one to a core, and notes why any has failed."""

import asyncio
import logging
import time
from collections.abc import Sequence
from pathlib import Path

from dicecup_client.fingerprint import fingerprint_of
from dicecup_protocol import Game
from dicecup_protocol.errors import DicecupError, first_error
from dicecup_server.grading.students import Entrant
from dicecup_server.hosting.on_demand_host import usable_cores
from dicecup_server.hosting.submissions.building import Submission, build_submission
from dicecup_server.hosting.submissions.checking import check_submission
from dicecup_server.hosting.submissions.sandbox import Sandbox
from dicecup_server.records.settings import Settings

logger = logging.getLogger(__name__)

PROGRESS_SECONDS = 10


async def admit_all(entrants: Sequence[Entrant], game: Game, settings: Settings, sandbox: Sandbox, work: Path) -> None:
    waiting = [(entrant, entrant.hand_in) for entrant in reversed(entrants) if entrant.hand_in]
    total, done, last_said = len(waiting), 0, time.monotonic()
    logger.warning("Building and checking %d %s.", total, "hand-in" if total == 1 else "hand-ins")

    async def admit_some(core: int) -> None:
        nonlocal done, last_said
        while waiting:
            entrant, hand_in = waiting.pop()
            try:
                entrant.submission = await build_submission(entrant.name, hand_in.entries, sandbox, work, core)
                entrant.seconds_a_turn = await _check_once(entrant.submission, game, settings, sandbox, core)
            except DicecupError as mistake:
                entrant.reason = str(mistake)
            done += 1
            if done < total and time.monotonic() > last_said + PROGRESS_SECONDS:
                last_said = time.monotonic()
                logger.warning("%d of %d are checked.", done, total)

    with first_error():
        async with asyncio.TaskGroup() as tasks:
            for core in usable_cores():
                tasks.create_task(admit_some(core))
    logger.warning("%d of %d passed.", sum(entrant.is_sound for entrant in entrants), total)


async def _check_once(bot: Submission, game: Game, settings: Settings, sandbox: Sandbox, core: int) -> float:
    """A pass is remembered, or a bot that fails now and then could drop out of a tournament that it has begun."""
    seconds = settings.move_time + settings.bank
    terms = bot.name, bot.packed.name, game.name, game.rules, str(seconds), repr(sandbox)
    note = bot.packed.with_name(f"{fingerprint_of(terms)}.passed")
    if not note.exists():
        bot.log.unlink(missing_ok=True)
        note.write_text(str(await check_submission(bot, sandbox, game, seconds, core)))
    return float(note.read_text() or 0)
