"""Plays many bots against one opponent, all on the same dice. Each few are one gauntlet, stored like any other."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dicecup_protocol.dice import DiceMode, new_secret
from dicecup_protocol.errors import DicecupError
from dicecup_runner.description.bot import Bot
from dicecup_server.experiments.journal import HOW_TO_GO_ON, Journal
from dicecup_server.experiments.progress import Progress
from dicecup_server.local.play import play
from dicecup_server.local.private_arena import resume
from dicecup_server.records.errors import NotFound
from dicecup_server.records.reports import Report, Standing, Status, Timing, Tournament
from dicecup_server.records.settings import Format, NewTournament
from dicecup_server.results.following import Observer
from dicecup_server.results.reader import Reader
from dicecup_server.store import schema
from dicecup_server.store.database import Database
from dicecup_server.tournaments.checks import checked_tournament

logger = logging.getLogger(__name__)

BOTS_A_TOURNAMENT = 12  # each has processes of its own


@dataclass(frozen=True)
class Outcome:
    """Of one bot against the opponent."""

    tournament: int
    standing: Standing
    timing: Timing | None
    points: list[float]  # a match, in each pair; with luck taken out, if the standing has that
    judge: str | None
    mean_loss: float | None  # by the judge
    mean_loss_error: float | None


@dataclass(frozen=True)
class Venue:
    location: str
    cluster: str | None


def checked_for_same_dice(new: NewTournament, pairs: int) -> NewTournament:
    settings = replace(new.settings, format=Format.GAUNTLET, dice=DiceMode.COMMON, pairs=pairs)
    return checked_tournament(replace(new, bots=["one", "other"], settings=settings))


def seed_of(new: NewTournament, journal: Journal) -> str:
    """A seed that was not given is drawn once, so that a resumed experiment goes on with it."""
    journal.put("seed", seed := new.seed or journal.get("seed", str) or new_secret())
    return seed


class SameDice:
    def __init__(self, venue: Venue, new: NewTournament, opponent: Bot, journal: Journal, progress: Progress) -> None:
        """Every bot that it is given has been built."""
        self._venue, self._new, self._opponent = venue, new, opponent
        self._journal, self._progress = journal, progress

    async def play(self, step: str, bots: Sequence[Bot], pairs: int, seed: str) -> list[Outcome]:
        """`step` names this call in the journal. Each bot plays that many pairs."""
        new, outcomes = replace(self._new, seed=seed, settings=replace(self._new.settings, pairs=pairs)), []
        for start in range(0, len(bots), BOTS_A_TOURNAMENT):
            key, some = f"{step}/{start}", bots[start : start + BOTS_A_TOURNAMENT]
            if found := self._journal.get(key, list[Outcome]):
                self._progress.advance(pairs * len(some))
            else:
                self._journal.put(key, found := await self._gauntlet(f"{key}/tournament", new, some))
            outcomes += found
        return outcomes

    async def _gauntlet(self, key: str, new: NewTournament, bots: Sequence[Bot]) -> list[Outcome]:
        location, cluster, observer = (
            self._venue.location,
            self._venue.cluster,
            _Noting(self._journal, key, self._progress),
        )
        if (number := await self._begun(key)) is None:
            report = await play(
                location, new, [replace(bot, is_named=False) for bot in (self._opponent, *bots)], cluster, observer
            )
        else:
            report = await resume(location, number, cluster, observer, False, [self._opponent, *bots])
        standings = {standing.bot: standing for standing in report.leaderboard}
        try:
            _check_forfeits(report, standings)
        except DicecupError:
            self._journal.put(key, None)  # the next run tries afresh
            raise
        points, timing = await _points_by_pair(location, report), {row.bot: row for row in report.timing}
        losses = {rate.bot: (rate.mean_loss, rate.mean_loss_error) for rate in report.error_rates}
        return [
            Outcome(
                report.tournament,
                standings[name],
                timing.get(name),
                points[name],
                report.judge,
                *losses.get(name, (None, None)),
            )
            for name in report.bots[1:]
        ]

    async def _begun(self, key: str) -> int | None:
        """The tournament that an earlier run left, unless it has been removed or cancelled since."""
        if (begun := self._journal.get(key, tuple[int, str])) is None:
            return None
        number, commitment = begun
        database = Database(self._venue.location)
        if database.path and not database.path.exists():
            return None
        async with database:
            await schema.upgrade(database)
            try:
                found = await Reader(database).tournament(number)
            except NotFound:
                return None
        return number if found.commitment == commitment and found.status is not Status.CANCELLED else None


class _Noting(Observer):
    """Notes the tournament in the journal, and passes its progress on."""

    how_to_go_on = HOW_TO_GO_ON

    def __init__(self, journal: Journal, key: str, progress: Progress) -> None:
        self._journal, self._key, self._progress, self._pairs = journal, key, progress, 0

    def begin(self, tournament: Tournament, page: str | None) -> None:
        self._journal.put(self._key, (tournament.tournament, tournament.commitment))
        self.update(tournament)

    def update(self, tournament: Tournament) -> None:
        self._progress.advance(tournament.finished_pairs - self._pairs)
        self._pairs = tournament.finished_pairs


def _check_forfeits(report: Report, standings: Mapping[str, Standing]) -> None:
    reasons = {incident.bot: incident.reason or f"It was {incident.ending}." for incident in reversed(report.incidents)}
    moves = {row.bot: row.moves for row in report.timing}
    causes = {
        name: f"{name} has forfeited {row.forfeits:,} of {row.matches:,} matches. {reasons.get(name, '')}".strip()
        for name, row in standings.items()
        if row.forfeits
    }
    broken = [name for name in causes if standings[name].forfeits == standings[name].matches or not moves.get(name)]
    opponent, *others = report.bots
    if opponent in broken or set(others) <= set(broken):
        raise DicecupError(f"{causes[opponent if opponent in broken else others[0]]} That leaves nothing to measure.")
    for cause in causes.values():
        logger.warning("Warning: %s", cause)


async def _points_by_pair(location: str, report: Report) -> dict[str, list[float]]:
    async with Database(location) as database:
        _, results = await Reader(database).report_and_results(report.tournament, with_timing=False)
    rounds, quantity = results.rounds[results.rounds["round"].argsort()], "adjusted" if report.judge else "points"
    return {bot.name: (rounds[rounds["bot"] == place][quantity] / 2).tolist() for place, bot in enumerate(results.bots)}
