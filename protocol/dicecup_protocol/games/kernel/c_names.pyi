"""For mypy: the names that the game kernels get from their `.pxd` files."""

from typing import Any

def malloc(size: int) -> Any: ...
def free(memory: Any) -> None: ...
def memcmp(left: Any, right: Any, size: int) -> int: ...
def memcpy(target: Any, source: Any, size: int) -> None: ...
def memset(target: Any, value: int, size: int) -> None: ...
def highest_bit(mask: int) -> int: ...
def bit_count(mask: int) -> int: ...
def scramble(bits: int) -> int: ...

MAX_OUTCOMES: int

class State: ...

# plain.pxd
RESULT: int
ESTIMATE: int
IS_DRAW: int
MOVES_AGAIN: int

# backgammon/board.pxd
CHECKERS: int
POINTS: int
HOME: int
THEIR_BAR: int
BAR: int
OFF: int
THEIR_OFF: int
CELLS: int
MAX_STEPS: int

class Board:
    cell: list[int]
    steps: list[int]

def pack_step(source: int, die: int) -> int: ...
def step_source(step: int) -> int: ...
def step_target(step: int) -> int: ...
def at_least(board: Any, checkers: int) -> int: ...
def turn_round(board: Any, out: Any) -> None: ...

# backgammon/text.pxd
TEXT_LETTERS: int
LONGEST_ENTRY: int

class Text:
    length: int

def append(text: Any, letter: int) -> None: ...
def append_all(text: Any, letters: bytes) -> None: ...
def finish(text: Any) -> str: ...

# backgammon/notation_writer.pxd
class Journey:
    start: int
    end: int
    hits: int

# backgammon/position_id.pxd
ID_LENGTH: int
KEY_BITS: int

class Key:
    byte: list[int]

# backgammon/rules.pxd
MAX_PLAYS: int
TABLE_BITS: int
TABLE_SIZE: int
CELL_KEYS: list[int]

class Slot:
    generation: int
    play: int

# nim/rules.pxd
MAX_COUNTERS: int
SIZE_KEYS: list[int]

class Run:
    size: int
    count: int

class Heaps:
    length: int
    runs: list[Run]

def hash_of(board: Any) -> int: ...
def address_of(view: Any) -> Any: ...
def take_step(board: Any, source: int, target: int, steps_cell: int, step: int, out: Any) -> None: ...
def lowest_bit(mask: int) -> int: ...
