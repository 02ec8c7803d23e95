"""For mypy: the names that the cube's kernels get from their `.pxd` files."""

# model.pxd
LEVELS: int
KINDS: int
CENTRE: int
OWNERS: int
STATES: int

class Prospects:
    chance: list[float]
    mean_win: list[list[float]]
    take_point: list[list[float]]

# lookahead.pxd
CONTACT: int
LATE_CONTACT: int
RACE: int
BEAR_OFF: int
FOUR_ROLLS: int
TWO_ROLLS: int
LAST_ROLL: int
CLASSES: int
