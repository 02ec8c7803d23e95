"""Has many bots answer the same turns, and measures each answer. It needs no arena."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from dicecup_protocol import Turn
from dicecup_runner.description.bot import Bot, OutsideBot
from dicecup_runner.runner import Runner
from dicecup_server.experiments.journal import Journal
from dicecup_server.experiments.peak_memory import peak_megabytes
from dicecup_server.experiments.progress import Progress

BOTS_AT_ONCE = 8
WARMING_MS = 300  # a first search that is quicker is timed again, since it has had to make its tables


@dataclass(frozen=True)
class Answer:
    move: str
    ms: float
    cpu_ms: float | None
    nodes: int | None
    depth: int | None
    value: float | None


@dataclass(frozen=True)
class Measured:
    answers: list[Answer]
    peak_megabytes: float | None


async def measure(
    bots: Sequence[Bot],
    turns: Sequence[Turn],
    order: Sequence[int],
    seconds: float,
    journal: Journal,
    progress: Progress,
) -> list[Measured]:
    """Bots that are near each other in `order` take turns at each position, so that noise falls on them alike.

    Only a bot that is not built in is held to so many `seconds` a move.
    """
    for start in range(0, len(order), BOTS_AT_ONCE):
        await _measure_some(
            {n: bots[n] for n in order[start : start + BOTS_AT_ONCE]}, turns, seconds, journal, progress
        )
    return [
        Measured(
            [answer for place in range(len(turns)) if (answer := journal.get(f"{number}/{place}", Answer))],
            journal.get(f"{number}/memory", float),
        )
        for number in range(len(bots))
    ]


async def _measure_some(
    bots: dict[int, Bot], turns: Sequence[Turn], seconds: float, journal: Journal, progress: Progress
) -> None:
    runners: dict[int, Runner] = {}
    async with contextlib.AsyncExitStack() as stack:
        for place, turn in enumerate(turns):
            for number, bot in bots.items():
                if journal.get(key := f"{number}/{place}", Answer) is None:
                    if is_first := number not in runners:
                        runners[number] = await stack.enter_async_context(Runner(bot))
                    answer = await answer_of(runners[number], turn, seconds)
                    if is_first and answer.ms < WARMING_MS and not isinstance(bot, OutsideBot):
                        answer = await answer_of(runners[number], turn, seconds)
                    if place == len(turns) - 1:
                        journal.put(f"{number}/memory", peak_megabytes(runners[number]))
                    journal.put(key, answer)
                progress.advance(1)


async def answer_of(runner: Runner, turn: Turn, seconds: float) -> Answer:
    choice, ms = await runner.ask(turn, seconds if isinstance(runner.bot, OutsideBot) else None)
    cpu_ms = None if choice.cpu_seconds is None else 1000 * choice.cpu_seconds
    return Answer(choice.move, ms, cpu_ms, choice.nodes, choice.depth, choice.value)
