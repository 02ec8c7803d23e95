"""Plays out the best plays of one position, or its cube actions, until it is clear which is best."""

import asyncio
import contextlib
import itertools
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from dicecup_bots.catalog import parse_bot
from dicecup_bots.judges import has_judge, load_judge
from dicecup_bots.search.rollout import by_the_judge, trial
from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import DicecupError, first_error
from dicecup_protocol.games.cube_rules import DOUBLE, DROP, ROLL, TAKE
from dicecup_protocol.games.decisions import on_roll
from dicecup_protocol.games.situation import Cube, Decision, Dice, Score, Situation
from dicecup_runner.description.bot import available_cores
from dicecup_runner.preparing import built
from dicecup_runner.processes.workers import Pool
from dicecup_runner.runner import Runner
from dicecup_server.experiments.progress import Progress
from dicecup_server.records import limits
from dicecup_server.records.wording import counted
from dicecup_server.stats.means import mean_with_error

LEAST_TRIALS, GROWTH, TRIALS_A_TASK = 144, 1.25, 6
CLEAR = 1.5  # times a gap's 95% interval, since it is looked at again and again
TOO_CLOSE_TO_MATTER, ALONE_TO = 0.001, 0.005

Moves = tuple[str, ...]
PlayOut = Callable[[Moves, Sequence[str]], Awaitable[list[float]]]  # from the first moves and each trial's seed


@dataclass(frozen=True)
class RolledOut:
    move: str
    after: str
    value: float  # for the player who is asked; with a cube, normalised
    value_error: float | None
    trials: int
    behind: float = 0.0  # the best, over the trials that both had
    behind_error: float | None = None


@dataclass(frozen=True)
class Rollout:
    position: str
    dice: Dice
    cube: Cube | None
    score: Score | None
    plays: list[RolledOut]  # the best first
    is_clear: bool
    played_by: str
    seed: str
    # Of a cube decision, for the doubler: `no_double`, `double_take` and their errors, and `double_pass`.
    equities: dict[str, float | None] = field(default_factory=dict)


async def rollout(
    game: Game, situation: Situation, top: int, trials: int | None, bot: str | None, seed: str, progress: Progress
) -> Rollout:
    """With a number of `trials`, every play gets just so many."""
    if not has_judge(game) or not (judge := load_judge(game.name, game.rules)).knows(situation.position):
        raise DicecupError("A rollout needs a judge to take luck out, and none knows this position.")
    start = on_roll(game, situation)
    lines: list[Moves] = [(ROLL,), (DOUBLE, TAKE)] if start.is_about_cube else _best_plays(game, start, top)
    samples, most = {line: list[float]() for line in lines}, trials or limits.ROLLOUT_TRIALS
    until = "" if trials else ", or until the best is clear"
    progress.begin(f"Playing out {counted(len(lines), 'line')}, {counted(most, 'time')} each{until}.", most, "trials")
    async with _by_bot(bot, game, start) if bot else _by_judge(game, start) as play_out:
        done = 0
        while lines and done < most:
            seeds = [f"{seed}/{number}" for number in range(done, min(max(LEAST_TRIALS, round(GROWTH * done)), most))]
            for line, values in await _all_trials(play_out, lines, seeds, progress):
                samples[line] += values
            done += len(seeds)
            lines = lines if trials else _undecided(samples, lines)
    plays, equities = _results(Turn.asking(game, situation), samples)
    is_clear = len(plays) == 1 or all(each.behind > CLEAR * (each.behind_error or 0) for each in plays[1:])
    where = situation.position, situation.dice, situation.cube, situation.score
    return Rollout(*where, plays, is_clear, bot or judge.identity, seed, equities)


def _best_plays(game: Game, situation: Situation, top: int) -> list[Moves]:
    judge, plays = load_judge(game.name, game.rules, 2), game.legal(situation.position, situation.dice)
    static = judge.values(situation)
    values = judge.values_to_judge(situation, static.index(max(static)))
    return [(plays[place].move,) for place in sorted(range(len(plays)), key=lambda place: -values[place])[:top]]


async def _all_trials(
    play_out: PlayOut, lines: Sequence[Moves], seeds: Sequence[str], progress: Progress
) -> list[tuple[Moves, list[float]]]:
    async def some(line: Moves, own: Sequence[str]) -> tuple[Moves, list[float]]:
        values = await play_out(line, own)
        progress.advance(len(own) * (line == lines[-1]))
        return line, values

    chunks = [seeds[start : start + TRIALS_A_TASK] for start in range(0, len(seeds), TRIALS_A_TASK)]
    with first_error():
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(some(line, chunk)) for chunk in chunks for line in lines]
    return [task.result() for task in tasks]


def _gap(one: Sequence[float], other: Sequence[float]) -> tuple[float, float | None]:
    """Trial by trial, since they had the same dice."""
    mean, error = mean_with_error([a - b for a, b in zip(one, other, strict=False)])
    return mean or 0.0, error


def _is_settled(one: Sequence[float], other: Sequence[float]) -> bool:
    gap, error = _gap(one, other)
    return error is not None and (abs(gap) > CLEAR * error or error < TOO_CLOSE_TO_MATTER)


def _undecided(samples: dict[Moves, list[float]], lines: list[Moves]) -> list[Moves]:
    """Those that need more trials. A play that is clearly worse than the best needs none."""
    if (taken := samples.get((DOUBLE, TAKE))) is not None:
        cashed = [1.0] * len(taken)
        is_decided = _is_settled(taken, cashed) and _is_settled(samples[ROLL,], min(taken, cashed, key=math.fsum))
        return [] if is_decided else lines
    if len(samples) == 1:
        return lines if (mean_with_error(samples[lines[0]])[1] or 0) > ALONE_TO else []
    best = max(lines, key=lambda line: math.fsum(samples[line]))
    rivals = [line for line in lines if line != best and not _is_settled(samples[best], samples[line])]
    return [line for line in lines if rivals and line in (best, *rivals)]


def _results(turn: Turn, samples: dict[Moves, list[float]]) -> tuple[list[RolledOut], dict[str, float | None]]:
    by_move, equities = {line[0]: values for line, values in samples.items()}, {}
    if turn.is_about_cube:
        kept, taken, cashed = by_move[ROLL], by_move[DOUBLE], [1.0] * len(by_move[DOUBLE])
        keys = "no_double", "no_double_error", "double_take", "double_take_error", "double_pass"
        equities = dict(zip(keys, (*mean_with_error(kept), *mean_with_error(taken), 1.0), strict=True))
        by_move[DOUBLE] = min(taken, cashed, key=math.fsum)
        if turn.decision is Decision.TAKE:
            by_move = {TAKE: [-value for value in taken], DROP: [-value for value in cashed]}
    # A play that was dropped early has had other luck than the best, so only the trials that they share compare them.
    best, plays = max(by_move.values(), key=lambda values: (len(values), math.fsum(values))), []
    for move in sorted(by_move, key=lambda move: _gap(best, by_move[move])[0]):
        value, error = mean_with_error(by_move[move])
        behind = _gap(best, by_move[move])
        plays.append(RolledOut(move, turn.read_move(move).position, value or 0.0, error, len(by_move[move]), *behind))
    return plays, equities


@contextlib.asynccontextmanager
async def _by_judge(game: Game, start: Situation) -> AsyncIterator[PlayOut]:
    pool = Pool(partial(_trials, game.name, game.rules, start, (), ()), available_cores())
    try:
        await pool.start()
        yield lambda first, seeds: pool.submit(_trials, game.name, game.rules, start, first, seeds)
    finally:
        pool.kill()


def _trials(game: str, rules: str, start: Situation, first: Moves, seeds: Sequence[str]) -> list[float]:
    judge = load_judge(game, rules)
    return [by_the_judge(judge, start, first, seed) for seed in seeds]


@contextlib.asynccontextmanager
async def _by_bot(description: str, game: Game, start: Situation) -> AsyncIterator[PlayOut]:
    (bot := parse_bot(description)).check_game(game)
    bot, judge, idle, numbers = (
        await built(bot),
        load_judge(game.name, game.rules),
        asyncio.Queue[Runner](),
        itertools.count(),
    )

    async def one_trial(runner: Runner, first: Moves, seed: str) -> float:
        choices, match = trial(judge, start, first, seed), f"rollout {next(numbers)}"
        try:
            situation = next(choices)
            while True:
                (turn := Turn.asking(game, situation)).match = match
                move = (await runner.ask(turn)).result.move
                situation = choices.send([play.move for play in turn.legal].index(move))
        except StopIteration as end:
            return float(end.value)

    async def play_out(first: Moves, seeds: Sequence[str]) -> list[float]:
        runner = await idle.get()
        try:
            return [await one_trial(runner, first, seed) for seed in seeds]
        finally:
            idle.put_nowait(runner)

    async with contextlib.AsyncExitStack() as stack:
        for _ in range(max(1, available_cores() // bot.cores_per_search)):
            idle.put_nowait(await stack.enter_async_context(Runner(bot)))
        yield play_out
