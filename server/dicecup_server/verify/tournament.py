"""Checks a whole tournament: its seed, its schedule, each match and the totals."""

from dataclasses import dataclass, field

from dicecup_protocol.dice import DICE_VERSION, commitment
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Report, Status, TestVerdict
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.settings import Extension
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.results.source import Source, every_pair
from dicecup_server.verify.luck import LuckCheck
from dicecup_server.verify.replay import replay
from dicecup_server.verify.schedule import schedule_check
from dicecup_server.verify.totals import Totals

PROBLEMS_SHOWN = 20


@dataclass
class Verification:
    tournament: int
    ok: bool = True
    matches: int = 0
    moves: int = 0
    problems: list[str] = field(default_factory=list)  # the first few
    luck_checked: bool = False
    luck: str = ""  # a sentence: by which judge, or why not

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
    seals: list[Report | Extension] = [report, *report.extensions]
    for seal in seals:
        if commitment(seal.seed or "", seal.salt) != seal.commitment:
            verification.add_problem("A seed does not match the hash that was published for it.")
    positions = await source.positions(tournament)
    spec = TournamentSpec(tournament, report.settings, report.bots, report.seed, positions, report.extensions)
    schedule, luck, totals = schedule_check(spec), LuckCheck(report, spec.game), Totals(report)
    async for pair in every_pair(source, tournament):
        verification.matches += len(pair)
        verification.moves += sum(len(match.moves) for match in pair)
        if _is_legal(spec, schedule.fixture_of(pair), pair, verification):
            totals.add(pair)
            if problem := luck.problem(pair):
                verification.add_problem(f"Pair {pair[0].pair}: {problem}.")
    is_decided = report.test is not None and report.test.verdict is not TestVerdict.UNDECIDED
    is_whole = report.status is Status.FINISHED and not is_decided
    if verification.matches != (expected := 2 * (schedule.total_pairs if is_whole else report.finished_pairs)):
        verification.add_problem(f"There are {verification.matches:,} matches, but there should be {expected:,}.")
    for problem in totals.problems():
        verification.add_problem(problem)
    verification.luck_checked, verification.luck = luck.can_judge, luck.remark
    return verification


def _is_legal(
    spec: TournamentSpec, fixture: Fixture | None, pair: list[MatchRecord], verification: Verification
) -> bool:
    problems = [replay(spec, fixture, match) if fixture else "it is not in the schedule" for match in pair]
    for match, problem in zip(pair, problems, strict=True):
        if problem:
            verification.add_problem(f"Match {match.match} (pair {match.pair}): {problem}.")
    return len(pair) == 2 and not any(problems)
