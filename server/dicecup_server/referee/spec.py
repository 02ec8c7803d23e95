"""What is fixed about a tournament before its first roll, the secret seed included."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dicecup_protocol import Game, load_game
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_server.records.settings import Extension, Settings


class Fixture(NamedTuple):
    """A pair's place in the schedule."""

    pair: int
    round: int  # one pair of each pairing of a stage; the numbers run on from stage to stage
    first: int  # the entrant who moves first in its first match; always the earlier of the two
    second: int


class CommonDice(NamedTuple):
    """The rolls that all pairs of one round share."""

    tournament: int
    round: int


@dataclass(frozen=True)
class TournamentSpec:
    tournament: int
    settings: Settings
    bots: Sequence[str]  # the entrants, in order
    seed: str = field(repr=False)
    positions: Sequence[str] = ()
    extensions: Sequence[Extension] = ()

    @cached_property
    def game(self) -> Game:
        return load_game(self.settings.game, self.settings.rules)

    def dice(self, fixture: Fixture) -> PairDice:
        return PairDice(self._seed_of(fixture), self.settings.dice, fixture.pair, fixture.round)

    def common_dice(self, fixture: Fixture) -> CommonDice | None:
        return CommonDice(self.tournament, fixture.round) if self.settings.dice is DiceMode.COMMON else None

    def start(self, fixture: Fixture) -> str:
        if self.positions:
            return self.positions[fixture.round % len(self.positions)]
        return self.game.start(self.dice(fixture).start())

    def seats(self, fixture: Fixture, mirror: int) -> tuple[str, str]:
        first, second = self.bots[fixture.first], self.bots[fixture.second]
        return (second, first) if mirror else (first, second)

    def match_id(self, fixture: Fixture, mirror: int) -> str:
        """Opaque, so that it tells a bot nothing of the round and so of common dice; and the same after a restart."""
        label = f"dicecup/match/{self.tournament}/{fixture.pair}/{mirror}"
        return hmac.digest(self._seed_of(fixture).encode(), label.encode(), "sha256")[:8].hex()

    def _seed_of(self, fixture: Fixture) -> str:
        seed = next((each.seed for each in reversed(self.extensions) if each.first_pair <= fixture.pair), self.seed)
        assert seed is not None
        return seed
