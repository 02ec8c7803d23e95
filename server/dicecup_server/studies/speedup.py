"""The experiment of Lamanosa, Lim, Manarang, Sagum and Vitug (2013): two bots timed on the first moves of many games.

Both get every turn, one after the other, and the game goes on by the first one's play. Unlike the paper, it checks
that they chose alike.
"""

import itertools
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dicecup_bots.catalog import parse_bot
from dicecup_client.player import Player
from dicecup_protocol import DicecupError, Game, Turn
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_server.studies.peak_memory import peak_megabytes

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
) -> Speedup:
    """Without `bots`, it times serial against parallel expectimax."""
    if bots and (len(bots) != 2 or workers):
        raise DicecupError("Give two bots, each with its own workers= if need be; or none, and --workers.")
    keys = DEFAULT_KEYS.get(game.name, "")
    parallel_keys = f"{keys},workers={workers}" if workers else keys
    old, new = map(parse_bot, bots or [f"expectimax:{keys}", f"parallel-expectimax:{parallel_keys}"])
    for bot in old, new:
        bot.check_game(game)
    async with Player(old) as first, Player(new) as second:
        return await _measure([first, second], game, games, moves, seed, on_game)


async def _measure(
    players: Sequence[Player], game: Game, games: int, moves: int, seed: str, on_game: Callable[[], object]
) -> Speedup:
    """`moves` counts, for each game, the turns that have a choice."""
    by_game, disagreements = [], 0
    for number in range(games):
        draws = PairDice(seed, DiceMode.PAIRED, number, number)
        position, times = game.start(draws.start()), list[list[float]]()
        for turn_number in itertools.count():
            if game.result(position) or len(times) == moves:
                break
            turn = Turn.of(game, position, game.roll(draws.roll(0, turn_number), position, turn_number))
            reached = [turn.legal[0].position]
            if len(turn.legal) > 1:
                answers = [await _timed(player, game, turn) for player in players]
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
        bots=[player.bot.name for player in players],
        workers=[player.bot.cores_per_search for player in players],
        games=games,
        moves=sum(map(len, by_game)),
        table=list(table_of(old, new)),
        speedup=round(sum(map(sum, old)) / sum(map(sum, new)), 3),
        agreed=not disagreements,
        disagreements=disagreements,
        peak_megabytes=[await peak_megabytes(player) for player in players],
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


async def _timed(player: Player, game: Game, turn: Turn) -> tuple[str, float]:
    start = time.perf_counter()
    choice = await player.choose(turn)
    ms = 1000 * (time.perf_counter() - start)
    return game.read_move(turn.position, choice.move, turn.legal).position, ms
