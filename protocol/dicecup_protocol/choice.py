"""What a Python bot may return, to say more than its move."""

from dataclasses import dataclass

from dicecup_protocol.games import Play


@dataclass(frozen=True)
class Choice:
    """A play, and the bot's own account of the search that found it. The account is stored with the move."""

    play: Play | str
    nodes: int | None = None
    depth: int | None = None
    value: float | None = None  # the points that the bot expects after this play
