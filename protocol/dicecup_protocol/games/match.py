"""A match: the state machine above a game. It has no I/O, and no dice of its own.

    OPEN ──> ROLL ──> PLAY ──> DOUBLE ──> TAKE
     ^        ^        │         │          │
     │        └────────┴─────────┴──────────┤  the game goes on
     └──────────────────────────────────────┤  it has ended, but the match has not
                                           OVER

Without a cube there is one game, and only ROLL and PLAY. A move's number, its roll's number and its seat are three
different things.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from dicecup_protocol.dice import PairDice
from dicecup_protocol.games.cube_rules import DOUBLE, TAKE
from dicecup_protocol.games.decisions import options_of, read_answer
from dicecup_protocol.games.game import Game, Play, match_points
from dicecup_protocol.games.situation import Cube, Decision, Dice, Owner, Score, Situation


class Phase(IntEnum):
    """In the order in which they come within one roll."""

    OPEN = 0  # who begins this game is yet to be drawn
    DOUBLE = 1
    TAKE = 2
    ROLL = 3
    PLAY = 4
    OVER = 5


class Step(NamedTuple):
    """How far a match has come. A later step compares as greater."""

    game: int
    roll: int  # within that game
    phase: Phase


class Result(NamedTuple):
    winner: int | None  # a seat
    points: int


class Action(NamedTuple):
    """One recorded decision."""

    seat: int
    dice: Dice
    move: str | None  # None for the turn that was forfeited


_OPEN, _ROLL, _PLAY = Phase.OPEN, Phase.ROLL, Phase.PLAY  # an enum's attributes are slow, and every move needs these
_DECISIONS = {Phase.DOUBLE: Decision.DOUBLE, Phase.TAKE: Decision.TAKE}


class Match:
    """Seat 0 begins the first game. `position` and `cube` are seen from `seat`, who is the next to act."""

    def __init__(self, game: Game, start: str) -> None:
        self.game, self._start = game, start
        self.games: list[Result] = []  # that have ended, with points that are not cut to the match's length
        self.result: Result | None = None
        self._score = game.cube_rules.first_score if game.cube_rules else None  # seat 0's
        self.seat, self.phase, self.position, self.rolls = 0, Phase.ROLL, start, 0
        self.cube = Cube() if game.cube_rules else None
        self.dice: Dice = ()
        self._options: tuple[object, list[Play]] | None = None  # the latest, with what they are for

    @classmethod
    def at(cls, game: Game, situation: Situation) -> "Match":
        """In the middle of a game, with seat 0 asked. Only that game's end counts."""
        match = cls(game, situation.position)
        match.dice, match.cube, match._score, match.rolls = situation.dice, situation.cube, situation.score, 1
        match.phase = next((phase for phase, asked in _DECISIONS.items() if asked is situation.decision), _PLAY)
        return match

    @property
    def step(self) -> Step:
        return Step(len(self.games), self.rolls, self.phase)

    def is_level_with(self, other: "Match") -> bool:
        """Whether their steps are equal, found without making them."""
        return self.rolls == other.rolls and self.phase is other.phase and len(self.games) == len(other.games)

    @property
    def score(self) -> Score | None:
        return self._score.flipped() if self._score and self.seat else self._score

    @property
    def decision(self) -> Decision | None:
        return None if self.cube is None else _DECISIONS.get(self.phase, Decision.PLAY)

    @property
    def situation(self) -> Situation:
        return Situation(self.position, self.dice, self.decision, self.cube, self.score)

    def options(self) -> list[Play]:
        question = self.position, self.dice, self.decision
        if self._options is None or self._options[0] != question:
            self._options = question, options_of(self.game, *question)
        return self._options[1]

    def read(self, move: str) -> Play:
        """Raises IllegalMove."""
        return read_answer(self.game, self.position, self.decision, move, self.options())

    def throw(self, dice: PairDice, mirror: int) -> None:
        """Takes from the seed whatever chance has to say before the next decision."""
        if self.phase is _OPEN:
            self.open(dice.opener(mirror, len(self.games)).below(2))
        if self.phase is _ROLL:
            self.roll(self.game.roll(dice.roll(mirror, self.rolls, len(self.games)), self.position, self.rolls))

    def open(self, seat: int) -> None:
        self.seat, self.phase = seat, Phase.ROLL

    def roll(self, dice: Dice) -> None:
        self.dice, self.phase = dice, _PLAY

    def decide(self, play: Play) -> None:
        """`play` is one of the `options`."""
        if self.phase is _PLAY:
            self._play(play.position)
        elif self.phase is Phase.DOUBLE:
            if play.move == DOUBLE:
                self._hand_over(play.position)
            self.phase = Phase.TAKE if play.move == DOUBLE else Phase.ROLL
        else:
            assert self.cube
            self._hand_over(play.position)
            if play.move == TAKE:
                self.cube, self.phase = Cube(2 * self.cube.value, Owner.THEIRS), Phase.ROLL
            else:
                self.end_game(Result(self.seat, self.cube.value))

    def forfeit(self) -> Result:
        """By the seat that is to act. It costs the most that this game can cost a player who drops every double."""
        self.games.append(Result(1 - self.seat, self.game.max_points * (self.cube.value if self.cube else 1)))
        return self._end(self.games[-1])

    def call_off(self) -> None:
        self._end(Result(None, 0))

    def _play(self, position: str) -> None:
        game, mover = self.game, self.seat
        self.rolls, self.dice = self.rolls + 1, ()
        if game.moves_again(position):
            self.position = position
        else:
            self._hand_over(position)
        rules, cube = game.cube_rules, self.cube
        if won := game.result(position):
            self.end_game(Result(mover, rules.points(won, cube) if rules and cube else won))
        elif game.is_draw(position):
            self.end_game(Result(None, 0))
        else:
            self.phase = Phase.DOUBLE if rules and cube and not rules.why_no_double(cube, self.score) else _ROLL

    def _hand_over(self, position: str) -> None:
        self.seat, self.position = 1 - self.seat, position
        if self.cube:
            self.cube = self.cube.flipped()

    def end_game(self, result: Result) -> None:
        self.games.append(result)
        if (before := self._score) is None:
            self._end(result)
            return
        totals = [sum(each.points for each in self.games if each.winner == seat) for seat in (0, 1)]
        is_crawford = max(before.mine, before.theirs) < max(totals) == before.length - 1
        self._score = Score(totals[0], totals[1], before.length, is_crawford)
        if max(totals) >= before.length:
            self._end(result)
        else:
            self.phase, self.position, self.rolls, self.cube = Phase.OPEN, self._start, 0, Cube()

    def _end(self, result: Result) -> Result:
        self.phase = Phase.OVER
        self.result = Result(result.winner, min(result.points, match_points(self.game)))
        return self.result


def follow(match: Match, actions: Iterable[Action]) -> Iterator[tuple[Action, Play | None]]:
    """Takes a match through a record that is trusted. It pauses before each action, with the dice rolled."""
    for action in actions:
        if match.phase is Phase.OPEN:
            match.open(action.seat)
        if match.phase is Phase.ROLL:
            match.roll(action.dice)
        play = None if action.move is None else match.read(action.move)
        yield action, play
        if play:
            match.decide(play)
