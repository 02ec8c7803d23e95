"""One trial of a rollout: a game played to its end, with each roll's luck taken out."""

from collections.abc import Generator, Sequence

from dicecup_bots.search.judge import Judge
from dicecup_protocol import DicecupError, Draws
from dicecup_protocol.games.match import Match, Phase
from dicecup_protocol.games.situation import Situation

MOST_ROLLS = 2000


def trial(judge: Judge, start: Situation, first: Sequence[str], seed: str) -> Generator[Situation, int, float]:
    """After the `first` moves it yields each choice, and is sent the place of the answer among the legal ones.

    It returns the normalised value for the player at the `start`. Roll n is the same whatever came before it.
    """
    game, match, luck = judge.game, Match.at(judge.game, start), 0.0
    for move in first:
        match.decide(match.read(move))
    rolls_before = match.rolls
    while not match.games:
        if match.rolls > MOST_ROLLS:
            raise DicecupError(f"A game from this position had not ended after {MOST_ROLLS:,} rolls.")
        if match.phase is Phase.ROLL:
            match.roll(game.roll(Draws(seed, f"roll/{match.rolls - rolls_before}"), match.position, match.rolls))
            if judge.knows(match.position):
                luck += judge.luck(match.situation, match.step) * (-1 if match.seat else 1)
        options = match.options()
        match.decide(options[(yield match.situation) if len(options) > 1 else 0])
    winner, points = match.games[0]
    scale = judge.scale(start)
    return (judge.points_after(start, -points if winner else points) - luck - scale.middle) / scale.unit


def by_the_judge(judge: Judge, start: Situation, first: Sequence[str], seed: str) -> float:
    """It plays both sides."""
    choices = trial(judge, start, first, seed)
    try:
        situation = next(choices)
        while True:
            values = judge.quick_values(situation)
            situation = choices.send(values.index(max(values)))
    except StopIteration as end:
        return float(end.value)
