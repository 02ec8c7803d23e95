"""Checks a finished tournament from its revealed seed: the schedule, every roll, every move and the score."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from dicecup_protocol.dice import DICE_VERSION, commitment
from dicecup_protocol.messages import Ending
from dicecup_server import limits
from dicecup_server.records import Conflict, MatchRecord, Report, Situation, Status, TestVerdict
from dicecup_server.source import Source, every_pair
from dicecup_server.terms import Fixture, Terms
from dicecup_server.tournaments.schedule import Schedule

PROBLEMS_SHOWN = 20


@dataclass
class Verdict:
    tournament: int
    ok: bool = True
    matches: int = 0
    moves: int = 0
    problems: list[str] = field(default_factory=list)  # the first few

    def add_problem(self, problem: str) -> None:
        self.ok = False
        if len(self.problems) < PROBLEMS_SHOWN:
            self.problems.append(problem)


async def verify(source: Source, tournament: int) -> Verdict:
    report = await source.report(tournament)
    if report.seed is None:
        raise Conflict(f"Tournament {tournament} is {report.status}; its seed is revealed only once it has ended.")
    if report.dice_version != DICE_VERSION:
        raise Conflict(f"Tournament {tournament} was rolled with dice version {report.dice_version}; upgrade Dicecup.")
    verdict = Verdict(tournament)
    if commitment(report.seed, report.salt) != report.commitment:
        verdict.add_problem("The seed does not match the hash that was published for it.")
    terms = Terms(tournament, report.settings, report.bots, report.seed, await source.positions(tournament))
    schedule = Schedule(len(terms.bots), terms.settings)
    fixture_of = _SwissCheck(terms, schedule).fixture_of if schedule.stages > 1 else _finder(schedule.first_stage())
    wins, points = Counter[str](), Counter[str]()
    async for pair in every_pair(source, tournament):
        fixture = fixture_of(pair[0])
        for match in pair:
            verdict.matches += 1
            verdict.moves += len(match.moves)
            if problem := replay(terms, fixture, match) if fixture else "it is not in the schedule":
                verdict.add_problem(f"Match {match.match} (pair {match.pair}): {problem}.")
            for bot in match.bots:
                wins[bot] += bot == match.winner
                points[bot] += match.points_of(bot)
    for problem in _check_totals(report, verdict.matches, wins, points):
        verdict.add_problem(problem)
    return verdict


def _finder(fixtures: Iterator[Fixture]) -> Callable[[MatchRecord], Fixture | None]:
    return lambda match: next((fixture for fixture in fixtures if fixture.pair == match.pair), None)


class _SwissCheck:
    """That in each round every bot has one opponent at most. Not who that is, so that the pairing rule can improve."""

    def __init__(self, terms: Terms, schedule: Schedule) -> None:
        self._schedule, self._places = schedule, {bot: place for place, bot in enumerate(terms.bots)}
        self._tables: dict[tuple[int, int], int] = {}  # by stage and entrant
        self._pairings: dict[tuple[int, int], list[int]] = {}  # by stage and table

    def fixture_of(self, match: MatchRecord) -> Fixture | None:
        round_number, table = divmod(match.pair, self._schedule.entrants // 2)
        stage, pairing = round_number // self._schedule.settings.pairs, sorted(self._places[bot] for bot in match.bots)
        is_steady = self._pairings.setdefault((stage, table), pairing) == pairing
        if is_steady and all(self._tables.setdefault((stage, entrant), table) == table for entrant in pairing):
            return Fixture(match.pair, round_number, *pairing)
        return None


def replay(terms: Terms, fixture: Fixture, match: MatchRecord) -> str | None:
    """What is wrong with a match, if anything. It shares no logic with the referee, whom it checks."""
    game, position = terms.game, terms.start(fixture)
    expected = terms.seats(fixture, match.mirror), fixture.round, position, terms.match_id(fixture, match.mirror)
    if (match.bots, match.round, match.start, match.match) != expected:
        return "its bots, round, start or id are not those that the schedule and the seed give"
    for number, move in enumerate(match.moves):
        if game.result(position):
            return f"move {number + 1} comes after the end of the game"
        if (move.bot, move.position) != (match.bots[number % 2], position):
            return f"move {number + 1} does not follow from the one before it"
        dice = game.roll(terms.dice(fixture).roll(match.mirror, number), position, number)
        if move.dice != dice:
            return f"move {number + 1} has the dice {list(move.dice)}, but the seed gives {list(dice)}"
        reached = {play.move: play.position for play in game.legal(position, dice)}
        if move.move not in reached:
            return f"move {number + 1} is not a legal play"
        position = reached[move.move]
    if match.forfeited:
        number = len(match.moves)
        if match.forfeited != Situation(
            position, game.roll(terms.dice(fixture).roll(match.mirror, number), position, number)
        ):
            return "the turn that was forfeited is not the one that the seed gives"
    if (match.winner, match.points) not in _possible_results(terms, match, game.result(position)):
        return "its winner, points or ending do not follow from its moves"
    return None


def _possible_results(terms: Terms, match: MatchRecord, points_won: int) -> list[tuple[str | None, int]]:
    last_mover, forfeit = match.bots[(len(match.moves) + 1) % 2], terms.game.max_points
    if points_won or match.ending is Ending.PLAYED:
        return [(last_mover, points_won)] if points_won and match.ending is Ending.PLAYED else []
    if match.ending is Ending.TOO_LONG:
        return [(None, 0)] if len(match.moves) >= limits.MATCH_TURNS else []
    if match.ending is Ending.ABSENT:
        return [] if match.moves else [(None, 0), (match.bots[0], forfeit), (match.bots[1], forfeit)]
    return [(last_mover, forfeit)]


def _check_totals(report: Report, matches: int, wins: Counter[str], points: Counter[str]) -> Iterator[str]:
    is_whole = report.status is Status.FINISHED and (
        report.test is None or report.test.verdict is TestVerdict.UNDECIDED
    )
    expected = 2 * (Schedule(len(report.bots), report.settings).total_pairs if is_whole else report.finished_pairs)
    if matches != expected:
        yield f"There are {matches:,} matches, but there should be {expected:,}."
    for standing in report.leaderboard:
        if (standing.wins, standing.points) != (wins[standing.bot], points[standing.bot]):
            yield f"The leaderboard's line for {standing.bot} does not agree with the matches."
