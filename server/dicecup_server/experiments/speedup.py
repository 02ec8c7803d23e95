"""The experiment of Lamanosa, Lim, Manarang, Sagum and Vitug (2013): two bots timed on the first moves of many games.

Both get every turn, one after the other, and the game goes on by the first one's play. Unlike the paper, it checks
that they chose alike.
"""

import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError, Game, Turn
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_protocol.games.game import is_over
from dicecup_runner.runner import Runner
from dicecup_server.experiments.peak_memory import peak_megabytes

DEFAULT_KEYS = {"backgammon": "depth=3,width=5", "nim": "depth=6"}


@dataclass(frozen=True)
class Row:
    figure: str
    old_ms: float
    new_ms: float
    reduction_percent: float | None


@dataclass(frozen=True)
class Speedup:
    """What comes in twos is the old bot's and then the new one's."""

    bots: list[str]
    workers: list[int]
    games: int
    moves: int
    table: list[Row]
    speedup: float  # of the total time
    agreed: bool
    disagreements: int
    peak_megabytes: list[float]  # over all of a bot's workers


async def speedup(
    bots: Sequence[str],
    game: Game,
    games: int,
    moves: int,
    workers: int | None,
    seed: str,
    on_game: Callable[[], object],
    seconds: float | None = None,
) -> Speedup:
    """Without `bots`, it times serial against parallel expectimax."""
    if bots and (len(bots) != 2 or workers):
        raise DicecupError("Give two bots, each with its own workers= if need be; or none, and --workers.")
    keys = DEFAULT_KEYS.get(game.name, "")
    parallel_keys = f"{keys},workers={workers}" if workers else keys
    old, new = map(parse_bot, bots or [f"expectimax:{keys}", f"parallel-expectimax:{parallel_keys}"])
    for bot in old, new:
        bot.check_game(game)
    async with Runner(old) as first, Runner(new) as second:
        return await _measure([first, second], game, games, moves, seed, on_game, seconds)


async def _measure(
    runners: Sequence[Runner],
    game: Game,
    games: int,
    moves: int,
    seed: str,
    on_game: Callable[[], object],
    seconds: float | None,
) -> Speedup:
    """`moves` counts, for each game, the turns that have a choice."""
    by_game, disagreements = [], 0
    for number in range(games):
        draws = PairDice(seed, DiceMode.PAIRED, number, number)
        position, times = game.start(draws.start()), list[list[float]]()
        for turn_number in itertools.count():
            if is_over(game, position) or len(times) == moves:
                break
            turn = Turn.of(game, position, game.roll(draws.roll(0, turn_number), position, turn_number))
            reached = [turn.legal[0].position]
            if len(turn.legal) > 1:
                answers = [await _timed(runner, turn, seconds) for runner in runners]
                reached = [position for position, _ in answers]
                times.append([ms for _, ms in answers])
            disagreements += len(set(reached)) > 1
            position = reached[0]
        by_game += [times] if times else []
        on_game()
    if not by_game:
        raise DicecupError("No turn of these games had a choice.")
    old, new = ([[turn[side] for turn in times] for times in by_game] for side in (0, 1))
    return Speedup(
        bots=[runner.bot.name for runner in runners],
        workers=[runner.bot.cores_per_search for runner in runners],
        games=games,
        moves=sum(map(len, by_game)),
        table=list(table_of(old, new)),
        speedup=round(sum(map(sum, old)) / sum(map(sum, new)), 3),
        agreed=not disagreements,
        disagreements=disagreements,
        peak_megabytes=[peak_megabytes(runner) for runner in runners],
    )


def table_of(old: list[list[float]], new: list[list[float]]) -> Iterator[Row]:
    """From each game's times."""
    figures: list[tuple[str, Callable[[list[float]], float], Callable[[list[float]], float]]] = [
        ("Overall min", min, min),
        ("Overall max", max, max),
        ("Average mean", statistics.fmean, statistics.fmean),
        ("Average median", statistics.fmean, statistics.median),
        ("Average standard deviation", statistics.fmean, statistics.pstdev),
    ]
    for name, over_games, within_game in figures:
        before, after = (over_games([within_game(times) for times in games]) for games in (old, new))
        yield Row(
            name, round(before, 3), round(after, 3), round(100 * (before - after) / before, 3) if before else None
        )


async def _timed(runner: Runner, turn: Turn, seconds: float | None) -> tuple[str, float]:
    choice, ms = await runner.ask(turn, seconds)
    return turn.read_move(choice.move).position, ms
