"""Plays the tournaments that have been planned for a class."""

import hmac
import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from dicecup_protocol.errors import DicecupError
from dicecup_runner.description.bot import Bot
from dicecup_runner.kinds.submission import Submission
from dicecup_server.grading.forecast import Ahead, forecast
from dicecup_server.grading.record import Planned, Record
from dicecup_server.hosting.host import Host, usable_cores
from dicecup_server.hosting.hosted_bots import HostedBot, HostedBots
from dicecup_server.local.own_bots import within_the_cores
from dicecup_server.local.private_arena import play_to_the_end, private_arena
from dicecup_server.records.bots import OwnBot
from dicecup_server.records.errors import Conflict, Unavailable
from dicecup_server.records.reports import Status
from dicecup_server.records.settings import NewTournament
from dicecup_server.results.following import Observer
from dicecup_server.results.reader import Reader
from dicecup_server.store import schema
from dicecup_server.store import tournaments as store
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.tournaments.checks import checked_tournament
from dicecup_server.tournaments.formats import schedule_of

logger = logging.getLogger(__name__)

HOW_TO_GO_ON = "run the same command again."
IDLE_BOTS = 150  # that stay loaded, if they fit


async def check_database(record: Record) -> None:
    """Before anything is built: it must still hold what has been played."""
    if not record.stored:
        return
    async with Database(record.location) as database:
        try:
            await schema.open_existing(database)
            for planned in record.stored:
                await store.load(database, planned.number or 0)
        except (Conflict, Unavailable):
            raise
        except DicecupError as lack:
            raise DicecupError(f"This class's matches are missing. {lack} {record.how_to_mend}") from None


async def play_planned(record: Record, bots: Mapping[str, Bot], paces: Mapping[str, float], observer: Observer) -> bool:
    """`paces` has each bot's seconds for a turn. Returns whether there was anything to play."""
    waiting, ahead = [planned for planned in record.state.tournaments if not planned.is_over], []
    for planned in waiting:
        _as_new(record, planned)  # which refuses settings that this field cannot have
        pairs = schedule_of(len(planned.programs), planned.settings).total_pairs
        if planned.number is not None:
            async with Database(record.location) as database:
                pairs -= (await Reader(database).tournament(planned.number)).finished_pairs
        ahead.append(Ahead(pairs, planned.settings, [paces[name] for name in planned.programs]))
    if any(each.pairs for each in ahead):
        logger.warning("%s", forecast(ahead))
    record.save()
    for planned in waiting:
        await _play(record, planned, bots, observer)
    return bool(waiting)


def _as_new(record: Record, planned: Planned) -> NewTournament:
    """The seed follows from who plays, so no new or changed hand-in meets rolls that a feedback page has shown."""
    label = repr(planned.programs) + "+" * planned.repeat
    seed = hmac.digest(record.state.seed.encode(), label.encode(), "sha256").hex()
    bots, positions = list(planned.programs), record.state.positions
    return checked_tournament(NewTournament(bots=bots, settings=planned.settings, seed=seed, positions=positions))


async def _play(record: Record, planned: Planned, bots: Mapping[str, Bot], observer: Observer) -> None:
    resources, cores = within_the_cores({name: bots[name] for name in planned.programs}), usable_cores()
    hosted = HostedBots(Host(cores, 2 * len(cores) + IDLE_BOTS, on_change=resources.changed.set))
    async with private_arena(record.location, replace(resources, hosting=hosted)) as arena:
        hosted.join(arena.lobby)
        for name, program in planned.programs.items():
            await arena.registry.temporary_token(name)  # so that it can be entered
            if not isinstance(bot := bots[name], Submission):
                # A yardstick is in every pair, so it has a copy for each core. It remembers no earlier student.
                hosted.put(name, HostedBot(bot, capacity=len(cores), is_fresh_for_each_pair=True))
            else:  # what it prints against a latecomer stays off its page
                is_guest = planned.latecomer not in (None, program)
                hosted.put(name, HostedBot(replace(bot, log=Path(os.devnull)) if is_guest else bot))
        if planned.number is None:
            own = {name: OwnBot(bots[name].description, program, None) for name, program in planned.programs.items()}
            planned.number = await arena.director.create(_as_new(record, planned), own)
            record.save()
        async with DatabaseLock(arena.database, planned.number).holding():
            if not (await Reader(arena.database).tournament(planned.number)).status.ended:
                await arena.director.resume(planned.number, own_bots=True)
            arena.analyst.wake(planned.number)
            report = await play_to_the_end(arena, planned.number, observer, how_to_go_on=HOW_TO_GO_ON)
    if report.status is Status.CANCELLED:
        planned.number = None
        record.save()
        raise DicecupError(f"Tournament {report.tournament} was cancelled. To play it anew, {HOW_TO_GO_ON}")
    planned.is_over = True
    record.save()
