"""eXtreme Gammon's position IDs, such as XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10.

A letter for each cell: the upper player's bar, the lower player's points 1 to 24, and the lower player's bar. Capitals
count the lower player's checkers. Then come the cube's doublings, its owner, the turn, the dice, the lower player's
score, the upper's, the Crawford game (for money, the Jacoby rule), the match's length and the most doublings.
"""

import re

from dicecup_protocol.errors import BadPosition, quoted
from dicecup_protocol.games.backgammon.id_fields import IdFields, position_id
from dicecup_protocol.games.cube_rules import LARGEST_CUBE
from dicecup_protocol.games.game import Board, roll_as_text
from dicecup_protocol.games.situation import Cube, Owner, Score

_XGID = re.compile(
    r"(?i:XGID=)?([-a-o][-a-oA-O]{24}[-A-O]):-?(\d{1,3}):(-?\d{1,9}):(1|-1):([1-6]{2}|00|[DBR])((?::-?\d{1,9})*)",
    re.ASCII,
)
_OWNERS = {Owner.MINE: 1, Owner.THEIRS: -1, Owner.CENTRE: 0}


def is_xgid(text: str) -> bool:
    return ":" in text or text[:5].upper() == "XGID="


def read_xgid(text: str) -> IdFields:
    """It may be followed by its diagram, as eXtreme Gammon copies it."""
    line, _, diagram = text.strip().partition("\n")
    found = _XGID.fullmatch(line.strip())
    if found is None or _XGID.search(diagram):
        raise BadPosition(
            f"{quoted(text, 80)} is not an XGID, like XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10."
        )
    cells, doublings, owner, turn, dice, rest = found.groups()
    lower = [ord(cell) - ord("@") if cell.isupper() else 0 for cell in cells[1:]]
    upper = [ord(cell) - ord("`") if cell.islower() else 0 for cell in reversed(cells[:-1])]
    if max(sum(lower), sum(upper)) > 15:
        raise BadPosition(f"The position {quoted(text, 80)} is impossible: a player has more than 15 checkers.")
    lower_score, upper_score, rule, length = [*map(int, rest.split(":")[1:]), 0, 0, 0, 0][:4]
    cube = Cube(2 ** int(doublings), {1: Owner.MINE, -1: Owner.THEIRS}.get(int(owner), Owner.CENTRE))
    score = Score(lower_score, upper_score, length, bool(rule))
    if turn != "1":
        lower, upper, cube, score = upper, lower, cube.flipped(), score.flipped()
    roll = tuple(int(die) for die in dice if die in "123456")
    position, is_doubled = position_id(lower, upper), dice == "D"
    jacoby = not length and rule % 2 == 1  # the next bit allows beavers
    return IdFields(position, roll, cube, score if length else None, is_doubled, jacoby, is_beavered=dice in ("B", "R"))


def write_xgid(fields: IdFields, board: Board) -> str:
    """The player on roll is the lower one. `board` is that of the position."""
    cube, score = fields.cube or Cube(), fields.score or Score(0, 0, 0)
    cells = "".join(
        chr(ord("@") + mine) if mine else chr(ord("`") + theirs) if theirs else "-"
        for mine, theirs in zip([0, *board["mine"]], [*reversed(board["theirs"]), 0], strict=True)
    )
    dice = "D" if fields.is_doubled else roll_as_text(fields.dice) or "00"
    rule = int(score.crawford if score.length else fields.jacoby)
    numbers = cube.value.bit_length() - 1, _OWNERS[cube.owner], 1, dice, score.mine, score.theirs, rule, score.length
    return ":".join(map(str, (f"XGID={cells}", *numbers, LARGEST_CUBE.bit_length() - 1)))
