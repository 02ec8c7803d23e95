"""What a search hands over when it is asked to share its work: a split point of its current line."""

from typing import NamedTuple


class RollSoFar(NamedTuple):
    best: float  # of the plays that are finished
    unsearched: list[int]  # places among the legal plays


class Offer(NamedTuple):
    """A split point is a node whose eldest play, or whose probes, gave no cut-off. The rest are likely needed."""

    line: tuple[int, ...]  # the plays that lead to it
    rolls: list[RollSoFar]  # just one, if it comes after its roll or the game has no dice
