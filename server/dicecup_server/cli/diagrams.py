"""Positions and their best plays, for a person to read."""

from dicecup_protocol import Turn
from dicecup_protocol.games import Board
from dicecup_server.cli.output import print_table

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
        print(nim_heaps(turn.board))
    print()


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
