"""Positions and their best plays, for a person to read."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dicecup_protocol import Turn
from dicecup_protocol.games import Board
from dicecup_server.cli.output import print_table

if TYPE_CHECKING:
    from dicecup_bots.search.tree import Twig

RELATIONS = {"=": "=", "<=": "≤", ">=": "≥"}
ROWS = 5
PLAYS_SHOWN = 5
PLAYS_JUDGED = 12
JUDGE_DEPTH = 3


def backgammon_board(board: Board) -> str:
    mine, theirs = board["mine"], board["theirs"]

    def cell(point: int, row: int) -> str:
        count, mark = (mine[point - 1], "X") if mine[point - 1] else (theirs[24 - point], "O")
        return str(count) if row == ROWS - 1 and count > ROWS else mark if count > row else "." if row == 0 else ""

    def line(cells: list[str], edge: str = "|") -> str:
        left, right = ("".join(f"{text:>3}" for text in half) for half in (cells[:6], cells[6:]))
        return f"{edge}{left} {edge}{right} {edge}".rstrip()

    def side(mark: str, checkers: list[int]) -> str:
        pips = sum(point * count for point, count in enumerate(checkers, 1))
        return f"{mark}: {pips} pips, {checkers[24]} on the bar, {15 - sum(checkers)} off"

    top, bottom = range(13, 25), range(12, 0, -1)
    return "\n".join(
        [
            line([str(point) for point in top], " "),
            *(line([cell(point, row) for point in top]) for row in range(ROWS)),
            line([""] * 12),
            *(line([cell(point, row) for point in bottom]) for row in reversed(range(ROWS))),
            line([str(point) for point in bottom], " "),
            side("X (to play)", mine),
            side("O", theirs),
        ]
    )


def nim_heaps(board: Board) -> str:
    return "\n".join(f"{size:>3} {'|' * min(size, 70)}{'...' * (size > 70)}" for size in board["heaps"])


def print_position(turn: Turn, chosen: str) -> None:
    if turn.game == "backgammon":
        print(backgammon_board(turn.board), end="\n\n")
        _print_best_plays(turn, chosen)
    else:
        print(nim_heaps(turn.board) if turn.game == "nim" else turn.board)
    print()


def print_tree(turn: Turn, twigs: Sequence["Twig"]) -> None:
    print(f"{turn.position}  MAX to move; all values are MAX's")
    for line in _tree_lines(twigs, "", ("MAX", "MIN")):
        print(line)
    print()


def _tree_lines(twigs: Sequence["Twig"], indent: str, movers: tuple[str, str]) -> Iterator[str]:
    for twig in twigs:
        elbow, stem = ("└─", "   ") if twig is twigs[-1] else ("├─", "│  ")
        roll = f"{''.join(map(str, twig.dice))}: " if twig.dice else ""
        value = "pruned" if twig.value is None else f"{RELATIONS[twig.relation]} {twig.value:+.3g}"
        ending = f", {movers[0]} wins" if twig.ends_game and twig.value is not None else ""
        yield f"{indent}{elbow} {movers[0]} {roll}{twig.move}  [{twig.position}]  {value}{ending}"
        yield from _tree_lines(twig.replies, indent + stem, (movers[1], movers[0]))


def _print_best_plays(turn: Turn, chosen: str) -> None:
    """Always by the shipped network, so that any bot's choice can be held against it."""
    from dicecup_bots.search.filtered import lookahead

    judge = lookahead(turn.rules, None)
    leaders = sorted(turn.legal, key=lambda play: -judge.appraise(play.position, 1)[0])
    judged = [play for place, play in enumerate(leaders) if place < PLAYS_JUDGED or play.move == chosen]
    ranked = sorted(((*judge.appraise(play.position, JUDGE_DEPTH), play.move) for play in judged), reverse=True)
    print_table(
        ["", f"By the network, depth {JUDGE_DEPTH}", "Points", "Win", "Gammon", "Backg.", "Lose gammon", "Backg."],
        (
            ["*" * (move == chosen), move, f"{points:+.3f}", *(f"{chance:.1%}" for chance in chances)]
            for place, (points, chances, move) in enumerate(ranked)
            if place < PLAYS_SHOWN or move == chosen
        ),
        text_columns=(0, 1),
    )
