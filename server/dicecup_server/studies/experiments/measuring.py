"""Has many bots answer the same turns, and measures each answer. It needs no arena."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass

from dicecup_client.bot import Bot, OutsideBot
from dicecup_client.executor import WorkerDied
from dicecup_client.player import Player
from dicecup_protocol import Turn, load_game
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.decisions import situation_in_words
from dicecup_server.studies.experiments.journal import Journal
from dicecup_server.studies.experiments.progress import Progress
from dicecup_server.studies.peak_memory import peak_megabytes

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
    bots: Sequence[Bot], turns: Sequence[Turn], order: Sequence[int], journal: Journal, progress: Progress
) -> list[Measured]:
    """Bots that are near each other in `order` take turns at each position, so that noise falls on them alike."""
    for start in range(0, len(order), BOTS_AT_ONCE):
        await _measure_some({n: bots[n] for n in order[start : start + BOTS_AT_ONCE]}, turns, journal, progress)
    return [
        Measured(
            [answer for place in range(len(turns)) if (answer := journal.get(f"{number}/{place}", Answer))],
            journal.get(f"{number}/memory", float),
        )
        for number in range(len(bots))
    ]


async def _measure_some(bots: dict[int, Bot], turns: Sequence[Turn], journal: Journal, progress: Progress) -> None:
    players: dict[int, Player] = {}
    async with contextlib.AsyncExitStack() as stack:
        for place, turn in enumerate(turns):
            for number, bot in bots.items():
                if journal.get(key := f"{number}/{place}", Answer) is None:
                    if is_first := number not in players:
                        players[number] = await stack.enter_async_context(Player(bot))
                    answer = await answer_of(players[number], turn)
                    if is_first and answer.ms < WARMING_MS and not isinstance(bot, OutsideBot):
                        answer = await answer_of(players[number], turn)
                    if place == len(turns) - 1:
                        journal.put(f"{number}/memory", await peak_megabytes(players[number]))
                    journal.put(key, answer)
                progress.advance(1)


async def answer_of(player: Player, turn: Turn) -> Answer:
    start = time.perf_counter()
    try:
        choice = await player.choose(turn)
        ms = 1000 * (time.perf_counter() - start)
        move = turn.read_move(choice.move).move
    except (WorkerDied, DicecupError) as fault:
        cause = f"Its worker {fault}." if isinstance(fault, WorkerDied) else str(fault)
        where = situation_in_words(load_game(turn.game, turn.rules), turn.situation)
        raise DicecupError(f"{player.bot.name} failed in {where}. {cause}") from None
    cpu_ms = None if choice.cpu_seconds is None else 1000 * choice.cpu_seconds
    return Answer(move, ms, cpu_ms, choice.nodes, choice.depth, choice.value)
