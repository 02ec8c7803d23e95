"""The pairs of a tournament that have yet to be played, in 8 bytes each."""

from collections.abc import Iterator, Sequence

import numpy as np

from dicecup_server.referee.spec import Fixture

NONE = np.iinfo(np.int32).max


class PairQueue:
    """Each pairing has a linked list of its pairs, so that those of busy or absent bots cost nothing to pass over."""

    def __init__(self, entrants: int, total_pairs: int) -> None:
        self._heads = np.full((entrants, entrants), NONE, np.int32)
        self._successors = np.empty(total_pairs, np.int32)
        self._rounds = np.empty(total_pairs, np.int32)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def push(self, fixture: Fixture) -> None:
        """Puts a pair at the front of its pairing's list."""
        pair, pairing = fixture.pair, (fixture.first, fixture.second)
        self._successors[pair], self._rounds[pair] = self._heads[pairing], fixture.round
        self._heads[pairing] = pair
        self._length += 1

    def earliest(self, entrants: Sequence[int]) -> Fixture | None:
        """The first pair in the schedule that needs only these entrants."""
        if len(entrants) < 2:
            return None
        heads = self._heads.take(entrants, 0).take(entrants, 1)
        row, column = divmod(int(heads.argmin()), len(entrants))
        return self._head(entrants[row], entrants[column])

    def remove(self, fixture: Fixture) -> None:
        """Only for a pair that `earliest` has just given."""
        self._heads[fixture.first, fixture.second] = self._successors[fixture.pair]
        self._length -= 1

    def drain(self) -> Iterator[Fixture]:
        for first, heads in enumerate(self._heads):
            for second in np.flatnonzero(heads != NONE).tolist():
                while fixture := self._head(first, second):
                    self.remove(fixture)
                    yield fixture

    def entrants(self) -> list[int]:
        """Those who still have a pair to play."""
        waiting = self._heads != NONE
        return np.flatnonzero(waiting.any(0) | waiting.any(1)).tolist()

    def _head(self, first: int, second: int) -> Fixture | None:
        pair = int(self._heads[first, second])
        return None if pair == NONE else Fixture(pair, int(self._rounds[pair]), first, second)
