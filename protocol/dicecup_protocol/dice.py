"""Every random number of a tournament, as a pure function of its seed. docs/fairness.md states the recipe."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

DICE_VERSION = 1
ROLLS_A_BATCH = 16  # hashes cost less in a row than one at a time, between other work


class DiceMode(StrEnum):
    PAIRED = "paired"  # every pair has its own dice
    COMMON = "common"  # the n-th pair of every pairing has the same dice
    INDEPENDENT = "independent"  # every match has its own


def new_secret() -> str:
    """256 random bits, in hexadecimal."""
    return secrets.token_hex(32)


def commitment(seed: str, salt: str) -> str:
    """The hash that is published before the first roll, and proves afterwards that the seed was not changed."""
    return hashlib.sha256(f"{salt}:{seed}".encode()).hexdigest()


def _block(seed: str, label: str, number: int) -> bytes:
    return hmac.digest(seed.encode(), f"dicecup/{DICE_VERSION}/{label}/{number}".encode(), "sha256")


class Draws:
    """An endless stream of uniform numbers that depends only on a seed and a label."""

    def __init__(self, seed: str, label: str) -> None:
        self._seed, self._label = seed, label
        self._unread, self._blocks_made = iter(_block(seed, label, 0)), 1

    def below(self, bound: int) -> int:
        """A number from 0 to `bound` - 1, for a bound of at most 256."""
        if not 1 <= bound <= 256:
            raise ValueError(f"one byte cannot choose among {bound}")
        unbiased = 256 - 256 % bound
        while True:
            for byte in self._unread:
                if byte < unbiased:
                    return byte % bound
            self._unread = iter(_block(self._seed, self._label, self._blocks_made))
            self._blocks_made += 1

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def die(self) -> int:
        return 1 + self.below(6)


@dataclass(frozen=True, repr=False)
class PairDice:
    """The draws of the pair at one place in a schedule."""

    seed: str
    mode: DiceMode
    pair: int  # its number in the whole schedule, from 0
    round: int  # its number among the pairs of its pairing, from 0

    def start(self) -> Draws:
        return Draws(self.seed, f"{self._place}/start")

    def roll(self, mirror: int, number: int, leg: int = 0) -> Draws:
        """The draws for roll `number` of game `leg`, in the pair's first match (`mirror` 0) or its second (1)."""
        match = self._matches[mirror]
        if (match, leg, number) not in self._ready:
            for ahead in range(number, number + ROLLS_A_BATCH):
                self._ready[match, leg, ahead] = Draws(self.seed, f"{match}/leg/{leg}/roll/{ahead}")
        return self._ready.pop((match, leg, number))

    def opener(self, mirror: int, leg: int) -> Draws:
        """The draws for the seat that begins a game, after the first."""
        return Draws(self.seed, f"{self._matches[mirror]}/leg/{leg}/opener")

    @cached_property
    def _ready(self) -> dict[tuple[str, int, int], Draws]:
        """Each is given out once, since reading uses it up."""
        return {}

    @cached_property
    def _matches(self) -> list[str]:
        is_shared = self.mode is not DiceMode.INDEPENDENT
        return [self._place if is_shared else f"{self._place}/match/{mirror}" for mirror in (0, 1)]

    @property
    def _place(self) -> str:
        return f"round/{self.round}" if self.mode is DiceMode.COMMON else f"pair/{self.pair}"
