"""A kernel for any game in plain Python, so that every search can play it, slowly. A state is the position's text."""

from __future__ import annotations

import cython
from cython import cast, pointer, sizeof

from dicecup_protocol.errors import BadPosition, DicecupError, quoted
from dicecup_protocol.games.game import Game

if not cython.compiled:
    from dicecup_protocol.games.kernel.c_names import (
        ESTIMATE,
        IS_DRAW,
        MOVES_AGAIN,
        RESULT,
        State,
        memcpy,
        memset,
        scramble,
    )
    from dicecup_protocol.games.kernel.kernel import Kernel

MAX_PLAYS = 1024


class PlainKernel(Kernel):
    def __init__(self, game: Game) -> None:
        super().__init__(game.max_points, MAX_PLAYS, game.rolls.values())
        self.game, self.rolls = game, list(game.rolls)
        self.has_draws = type(game).is_draw is not Game.is_draw
        self.has_extra_turns = type(game).moves_again is not Game.moves_again

    def plays(self, state: pointer[State], outcome: cython.int, out: pointer[State]) -> cython.int:
        return self.ask_plays(state, outcome, out)

    def flip(self, after: pointer[State], out: pointer[State]) -> cython.void:
        out[0] = after[0]  # the game's plays are seen from the next player already

    def result(self, after: pointer[State]) -> cython.int:
        return cast(cython.int, self.ask(after, RESULT))

    def is_draw(self, after: pointer[State]) -> cython.bint:
        return self.ask(after, IS_DRAW) != 0

    def moves_again(self, after: pointer[State]) -> cython.bint:
        return self.ask(after, MOVES_AGAIN) != 0

    def estimate(self, after: pointer[State]) -> cython.double:
        return self.ask(after, ESTIMATE)

    def key(self, state: pointer[State]) -> cython.ulonglong:
        mixed: cython.ulonglong = 0
        for word in range(sizeof(State) // 8):
            mixed = scramble(mixed + state.words[word])
        return mixed

    def read(self, position: str, out: pointer[State]) -> cython.void:
        text: bytes = position.encode()
        if len(text) >= cast(cython.int, sizeof(State)):
            raise BadPosition(f"The searches take positions of under {sizeof(State)} bytes, not {quoted(position)}.")
        memset(out, 0, sizeof(State))
        memcpy(out, cast(cython.p_char, text), len(text))

    def write(self, state: pointer[State]) -> str:
        text: bytes = cast(cython.p_char, state)
        return text.decode()

    def ask_plays(self, state: pointer[State], outcome: cython.int, out: pointer[State]) -> cython.int:
        try:
            plays = self.game.legal(self.write(state), self.rolls[outcome])
            if not 1 <= len(plays) <= MAX_PLAYS:
                raise DicecupError(f"The searches take from 1 to {MAX_PLAYS:,} plays a turn, not {len(plays):,}.")
            for index in range(len(plays)):
                self.read(plays[index].position, out + index)
            return len(plays)
        except Exception as error:
            self.failure, out[0] = self.failure or error, state[0]
            return 1

    def ask(self, after: pointer[State], question: cython.int) -> cython.double:
        """After a failure every game is over, so that the search ends at once."""
        try:
            if self.failure is None:
                position = self.write(after)
                if question == IS_DRAW:
                    return 1 if self.game.is_draw(position) else 0
                if question == MOVES_AGAIN:
                    return 1 if self.game.moves_again(position) else 0
                points: cython.double = (self.game.result if question == RESULT else self.game.estimate)(position)
                return max(-self.max_points, min(points, self.max_points))
        except Exception as error:
            self.failure = error
        return question == RESULT
