"""The pairs of a tournament that have yet to be played, in 8 bytes each, and which of them should start next.

A pairing's *claim* is stronger the fewer pairs it has in flight, and then the earlier its next round is. A bot keeps
its free seats for its strongest claims. So rounds advance level, and a slow bot cannot gather all its opponents' seats.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from dicecup_server.referee.spec import Fixture

NO_PAIR = -1
# A claim is one number: the pairs in flight, the round and the pair's number, each in so many bits. Lower is stronger.
BITS = 21
NO_CLAIM = 2**62
ROUNDS_AHEAD = 1  # of a bot's strongest claim; with none, bots would idle at the end of every round


class PairQueue:
    """Each pairing has a linked list of its pairs, so that those of busy or absent bots cost nothing to pass over."""

    def __init__(self, entrants: int, total_pairs: int) -> None:
        self._claims = np.full((entrants, entrants), NO_CLAIM, np.int64)  # symmetric
        self._successors = np.empty(total_pairs, np.int32)
        self._rounds = np.empty(total_pairs, np.int32)
        self._in_flight = Counter[tuple[int, int]]()
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def push(self, fixture: Fixture) -> None:
        """Each list stays in order, which a sequential test needs. So it is quickest to push the last pair first."""
        before, after = NO_PAIR, self._head(fixture.first, fixture.second)
        while after != NO_PAIR and after < fixture.pair:
            before, after = after, int(self._successors[after])
        self._successors[fixture.pair], self._rounds[fixture.pair] = after, fixture.round
        if before == NO_PAIR:
            self._set_head(fixture.first, fixture.second, fixture.pair)
        else:
            self._successors[before] = fixture.pair
        self._length += 1

    def next_among(self, free: Sequence[int], present: Sequence[int]) -> Fixture | None:
        """The pair to start among the `free` entrants, unless they should wait for others who are `present`."""
        if len(free) < 2:
            return None
        rows = self._claims.take(free, 0)
        strongest = (rows if len(present) == len(self._claims) else rows.take(present, 1)).min(1)
        too_weak = np.minimum(((strongest >> BITS) + ROUNDS_AHEAD + 1) << BITS, NO_CLAIM)
        claims = rows.take(free, 1)
        claims[(claims >= too_weak) | (claims >= too_weak[:, None])] = NO_CLAIM
        row, column = divmod(int(claims.argmin()), len(free))
        return None if claims[row, column] == NO_CLAIM else self._fixture(*sorted((free[row], free[column])))

    def next_of_first_pairing(self, free: Sequence[int]) -> Fixture | None:
        """Whatever the claims. So two bots that have just played mostly go on together."""
        rows, columns = np.nonzero(self._claims[np.ix_(free, free)] != NO_CLAIM)
        return self._fixture(*sorted((free[rows[0]], free[columns[0]]))) if len(rows) else None

    def start(self, fixture: Fixture) -> None:
        """Only for a pair that it has just given as the next."""
        self._in_flight[fixture.first, fixture.second] += 1
        self._remove(fixture)

    def take(self, first: Fixture, most: int) -> list[Fixture]:
        """A pair that it has just given as the next, and those of its pairing that follow. None counts as in flight."""
        taken: list[Fixture] = []
        while len(taken) < most and self._head(first.first, first.second) != NO_PAIR:
            taken.append(self._fixture(first.first, first.second))
            self._remove(taken[-1])
        return taken

    def finish(self, fixture: Fixture) -> None:
        pairing = fixture.first, fixture.second
        self._in_flight[pairing] -= 1
        self._set_head(*pairing, self._head(*pairing))
        if not self._in_flight[pairing]:
            del self._in_flight[pairing]

    def drain(self) -> Iterator[Fixture]:
        for first, claims in enumerate(self._claims):
            for second in np.flatnonzero(claims != NO_CLAIM).tolist():
                while self._head(first, second) != NO_PAIR:
                    self._remove(fixture := self._fixture(*sorted((first, second))))
                    yield fixture

    def entrants(self) -> list[int]:
        """Those who still have a pair to play."""
        return np.flatnonzero((self._claims != NO_CLAIM).any(1)).tolist()

    def _remove(self, fixture: Fixture) -> None:
        self._set_head(fixture.first, fixture.second, int(self._successors[fixture.pair]))
        self._length -= 1

    def _head(self, first: int, second: int) -> int:
        claim = int(self._claims[first, second])
        return NO_PAIR if claim == NO_CLAIM else claim % (1 << BITS)

    def _set_head(self, first: int, second: int, pair: int) -> None:
        claim = NO_CLAIM
        if pair != NO_PAIR:
            claim = (self._in_flight[first, second] << BITS | int(self._rounds[pair])) << BITS | pair
        self._claims[first, second] = self._claims[second, first] = claim

    def _fixture(self, first: int, second: int) -> Fixture:
        pair = self._head(first, second)
        return Fixture(pair, int(self._rounds[pair]), first, second)
