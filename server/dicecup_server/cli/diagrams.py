"""Positions and their best plays, for a person to read."""

from collections.abc import Iterator, Sequence

from dicecup_bots.search.tree import TreeNode
from dicecup_protocol import Game, Turn
from dicecup_protocol.games import Board
from dicecup_protocol.games.game import roll_as_text
from dicecup_protocol.games.situation import Decision, Situation
from dicecup_server.cli.output import print_table
from dicecup_server.cli.reports import heading_of
from dicecup_server.experiments.hint import RANKING_DEPTH, CubeHint, Hint, HintWithTree, ranked_plays
from dicecup_server.records.wording import stakes_in_words

RELATIONS = {"=": "=", "<=": "≤", ">=": "≥"}
ROWS = 5
PLAYS_SHOWN = 5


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
    return "\n".join(f"{size:>3} {'|' * min(size, 70)}{'...' if size > 70 else ''}" for size in board["heaps"])


def print_hint(game: Game, hint: Hint) -> None:
    decision = Decision.DOUBLE if isinstance(hint, CubeHint) else Decision.PLAY if hint.cube else None
    turn = Turn.asking(game, Situation(hint.position, hint.dice, decision, hint.cube, hint.score))
    if isinstance(hint, HintWithTree):
        _print_tree(turn, hint.tree)
    elif isinstance(hint, CubeHint):
        _print_board(turn)
        _print_equities(hint)
    else:
        _print_position(turn, hint.move)
    facts = {"value": "{:+.3f} points", "depth": "depth {}", "nodes": "{:,} nodes", "think_ms": "{:,.1f} ms"}
    known = [layout.format(value) for key, layout in facts.items() if (value := getattr(hint, key)) is not None]
    answer = f"{hint.move}, {hint.reply}" if isinstance(hint, CubeHint) else hint.move
    print(f"{heading_of(hint.position, hint.dice)}: {answer}  ({', '.join(known)})")


def _print_position(turn: Turn, chosen: str) -> None:
    if turn.game == "backgammon":
        _print_board(turn)
        _print_best_plays(turn, chosen)
    else:
        print(nim_heaps(turn.board) if turn.game == "nim" else turn.board)
    print()


def _print_board(turn: Turn) -> None:
    print(backgammon_board(turn.board))
    if turn.cube:
        print(stakes_in_words(turn.cube, turn.score, "X", "O"))
    print()


def _print_equities(hint: CubeHint) -> None:
    equities = {"No double": hint.no_double, "Double, take": hint.double_take, "Double, pass": hint.double_pass}
    print_table([f"By {hint.equities_by}", "Equity"], ([action, f"{value:+.3f}"] for action, value in equities.items()))
    print()


def _print_tree(turn: Turn, nodes: Sequence[TreeNode]) -> None:
    print(f"{turn.position}  MAX to move; all values are MAX's")
    for line in _tree_lines(nodes, "", ("MAX", "MIN")):
        print(line)
    print()


def _tree_lines(nodes: Sequence[TreeNode], indent: str, movers: tuple[str, str]) -> Iterator[str]:
    for node in nodes:
        elbow, stem = ("└─", "   ") if node is nodes[-1] else ("├─", "│  ")
        roll = f"{roll_as_text(node.dice)}: " if node.dice else ""
        value = "pruned" if node.value is None else f"{RELATIONS[node.relation]} {node.value:+.3g}"
        ending = ", a draw" if node.is_draw else f", {movers[0]} wins"
        ending = ending if node.ends_game and node.value is not None else ""
        yield f"{indent}{elbow} {movers[0]} {roll}{node.move}  [{node.position}]  {value}{ending}"
        yield from _tree_lines(node.replies, indent + stem, movers if node.moves_again else (movers[1], movers[0]))


def _print_best_plays(turn: Turn, chosen: str) -> None:
    unit = "Equity" if turn.cube else "Points"
    print_table(
        ["", f"By the network, depth {RANKING_DEPTH}", unit, "Win", "Gammon", "Backg.", "Lose gammon", "Backg."],
        (
            ["*" if move == chosen else "", move, f"{points:+.3f}", *(f"{chance:.1%}" for chance in chances)]
            for place, (points, chances, move) in enumerate(ranked_plays(turn, chosen))
            if place < PLAYS_SHOWN or move == chosen
        ),
        text_columns=(0, 1),
    )
