"""What is stored comes back, and the running sums agree with the matches. On both databases."""

import random
from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

from dicecup_protocol.dice import DiceMode
from dicecup_protocol.games.backgammon.phases import phase_of
from dicecup_protocol.messages import Info, Move, Resign
from dicecup_server.records.scope import Scope
from dicecup_server.records.settings import NewTournament, Settings
from dicecup_server.referee.referee import Reply
from dicecup_server.results.reader import Reader
from dicecup_server.results.source import every_pair
from dicecup_server.store import schema, tournaments
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.store.results import store_pairs
from dicecup_server.tournaments.formats import schedule_of
from tests.support.pairs import referee_pair

BOTS = ["Robert'); DROP TABLE bots;--", "Zoë %s $1 ?", "=1+1"]


@pytest.fixture
async def database(location):
    async with Database(location) as database:
        await schema.upgrade(database)
        for name in BOTS:
            await Registry(database).temporary_token(name)
        yield database


async def play_and_store(database, bots=BOTS, rules="money", dice="paired"):
    rng, fixtures = random.Random(dice), list(schedule_of(len(bots), Settings(pairs=8)).fixtures())

    def reply(ask):
        move = Move(ask.turn.id, rng.choice(ask.turn.plays()).move, Info(0.25, 1e12, 2**53, 3))
        return Reply(Resign(ask.turn.id) if rng.random() < 0.003 else move, rng.uniform(1, 50))

    new = NewTournament(bots=bots, settings=Settings(rules=rules, dice=DiceMode(dice), pairs=8), seed=dice)
    stored = await tournaments.load(database, await tournaments.create(database, new, fixtures, len(fixtures), {}))
    pairs = [referee_pair(stored.spec, reply, fixture)[0] for fixture in fixtures]
    for batch in pairs[:5], pairs[3:], pairs[:1]:  # some twice
        async with database.write() as connection:
            await store_pairs(connection, stored, batch)
    return stored.spec.tournament, [match for pair in pairs for match in pair]


def points_of(bot, match):
    return match.points if match.winner == bot else -match.points


@pytest.mark.parametrize(("dice", "sample"), [("paired", "pair"), ("common", "round")])
async def test_a_report_agrees_with_the_matches(database, dice, sample):
    tournament, matches = await play_and_store(database, dice=dice)
    reader = Reader(database)
    for move in (move for match in matches for move in match.moves):
        move.phase = phase_of(move.position)
    assert [match async for pair in every_pair(reader, tournament) for match in pair] == matches
    report = await reader.report(tournament)
    assert (report.status, report.finished_pairs, report.ended_at >= report.created_at) == ("finished", 24, True)
    assert [row.points for row in report.leaderboard] == sorted(
        (row.points for row in report.leaderboard), reverse=True
    )
    for row, timing in zip(report.leaderboard, report.timing, strict=True):
        own = [match for match in matches if row.bot in match.bots]
        lost = [match for match in own if match.winner != row.bot]
        assert (row.matches, row.wins, row.losses) == (32, 32 - len(lost), len(lost))
        assert row.forfeits == sum(match.ending == "resigned" for match in lost)
        samples = defaultdict(list)
        for match in own:
            samples[getattr(match, sample)].append(points_of(row.bot, match))
        means = np.array([np.mean(points) for points in samples.values()])
        if sample == "round":
            low, high = stats.ttest_1samp(means, 0).confidence_interval()
        else:  # the mean of the means against two opponents, which take turns: Welch's interval
            low, high = np.array(stats.ttest_ind(means[::2], -means[1::2], equal_var=False).confidence_interval()) / 2
        unseen = stats.beta.ppf(0.975, 1, len(means)) * min(1 + abs(means.mean()), 2)  # Clopper and Pearson's bound
        expected = (low + high) / 2, max((high - low) / 2, unseen)
        assert (row.mean_points, row.mean_points_error) == pytest.approx(expected)
        times = [move.wall_ms for match in own for move in match.moves if move.bot == row.bot and move.wall_ms]
        assert (timing.moves, timing.max_ms, timing.mean_ms) == (len(times), max(times), round(np.mean(times), 4))
    for cell in report.cross_table:
        assert cell.points == sum(
            points_of(cell.bots[0], match) for match in matches if set(match.bots) == set(cell.bots)
        )


async def test_all_time_boards_add_up_tournaments_and_keep_rules_apart(database):
    _, first = await play_and_store(database, BOTS[:2])
    _, second = await play_and_store(database, BOTS[::-1], dice="common")
    await play_and_store(database, BOTS[:2], rules="one-point")
    reader = Reader(database)
    board = await reader.leaderboard(Scope(game="backgammon"))
    expected = {bot: sum(points_of(bot, match) for match in first + second if bot in match.bots) for bot in BOTS}
    assert {row.bot: row.points for row in board} == expected
    assert [row.elo for row in board] == sorted((row.elo for row in board), reverse=True)
    timed = sum(move.wall_ms is not None for match in first + second for move in match.moves)
    assert sum(row.moves for row in await reader.timing(Scope())) == timed
    assert await reader.leaderboard(Scope(game="nim")) == []
