"""The kinds of position that players know. Stored sums go by these rules, so they change only with a migration."""

from enum import StrEnum

from dicecup_protocol.games.backgammon.kernel import outline
from dicecup_protocol.games.backgammon.sides import CELLS, HOME

UNMOVED_IN_THE_OPENING = 11  # of each side's checkers, which is about two plays


class GamePhase(StrEnum):
    OPENING = "opening"
    CONTACT = "contact"
    BAR = "on the bar"
    CONTACT_BEAR_OFF = "bearing off against contact"
    RACE = "race"
    BEAR_OFF = "bear-off"


_OPENING, _CONTACT, _BAR, _CONTACT_BEAR_OFF, _RACE, _BEAR_OFF = GamePhase  # an enum's attributes are slow


def phase_of(position: str) -> GamePhase:
    """For the player to move."""
    mine, theirs, unmoved = outline(position)
    if mine + theirs < CELLS:
        return _BEAR_OFF if mine <= HOME else _RACE
    if mine == CELLS:
        return _BAR
    return _CONTACT_BEAR_OFF if mine <= HOME else _OPENING if unmoved >= UNMOVED_IN_THE_OPENING else _CONTACT
