"""Checks a whole tournament: its seed, its schedule, each match and the totals."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from dicecup_protocol.dice import DICE_VERSION, commitment
from dicecup_server.client.source import Source, every_pair
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Report, Status, TestVerdict
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.formats.schedule import Schedule
from dicecup_server.verify.replay import replay

PROBLEMS_SHOWN = 20


@dataclass
class Verification:
    tournament: int
    ok: bool = True
    matches: int = 0
    moves: int = 0
    problems: list[str] = field(default_factory=list)  # the first few

    def add_problem(self, problem: str) -> None:
        self.ok = False
        if len(self.problems) < PROBLEMS_SHOWN:
            self.problems.append(problem)


async def verify(source: Source, tournament: int) -> Verification:
    report = await source.report(tournament)
    if report.seed is None:
        raise Conflict(f"Tournament {tournament} is {report.status}; its seed is revealed only once it has ended.")
    if report.dice_version != DICE_VERSION:
        raise Conflict(f"Tournament {tournament} was rolled with dice version {report.dice_version}; upgrade Dicecup.")
    verification = Verification(tournament)
    if commitment(report.seed, report.salt) != report.commitment:
        verification.add_problem("The seed does not match the hash that was published for it.")
    spec = TournamentSpec(tournament, report.settings, report.bots, report.seed, await source.positions(tournament))
    schedule = schedule_of(len(spec.bots), spec.settings)
    fixture_of = _SwissCheck(spec, schedule).fixture_of if schedule.stages > 1 else _finder(schedule.fixtures())
    wins, points = Counter[str](), Counter[str]()
    async for pair in every_pair(source, tournament):
        fixture = fixture_of(pair[0])
        for match in pair:
            verification.matches += 1
            verification.moves += len(match.moves)
            if problem := replay(spec, fixture, match) if fixture else "it is not in the schedule":
                verification.add_problem(f"Match {match.match} (pair {match.pair}): {problem}.")
            for bot in match.bots:
                wins[bot] += bot == match.winner
                points[bot] += match.points_of(bot)
    for problem in _check_totals(report, verification.matches, wins, points):
        verification.add_problem(problem)
    return verification


def _finder(fixtures: Iterator[Fixture]) -> Callable[[MatchRecord], Fixture | None]:
    return lambda match: next((fixture for fixture in fixtures if fixture.pair == match.pair), None)


class _SwissCheck:
    """That in each round every bot has one opponent at most. Not who that is, so that the pairing rule can improve."""

    def __init__(self, spec: TournamentSpec, schedule: Schedule) -> None:
        self._schedule, self._places = schedule, {bot: place for place, bot in enumerate(spec.bots)}
        self._tables: dict[tuple[int, int], int] = {}  # by stage and entrant
        self._pairings: dict[tuple[int, int], list[int]] = {}  # by stage and table

    def fixture_of(self, match: MatchRecord) -> Fixture | None:
        round_number, table = divmod(match.pair, self._schedule.entrants // 2)
        stage, pairing = round_number // self._schedule.settings.pairs, sorted(self._places[bot] for bot in match.bots)
        is_steady = self._pairings.setdefault((stage, table), pairing) == pairing
        if is_steady and all(self._tables.setdefault((stage, entrant), table) == table for entrant in pairing):
            return Fixture(match.pair, round_number, *pairing)
        return None


def _check_totals(report: Report, matches: int, wins: Counter[str], points: Counter[str]) -> Iterator[str]:
    is_whole = report.status is Status.FINISHED and (
        report.test is None or report.test.verdict is TestVerdict.UNDECIDED
    )
    expected = 2 * (schedule_of(len(report.bots), report.settings).total_pairs if is_whole else report.finished_pairs)
    if matches != expected:
        yield f"There are {matches:,} matches, but there should be {expected:,}."
    for standing in report.leaderboard:
        if (standing.wins, standing.points) != (wins[standing.bot], points[standing.bot]):
            yield f"The leaderboard's line for {standing.bot} does not agree with the matches."
