"""One self-contained page for each student. It names no other student."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from dicecup_protocol import Game
from dicecup_protocol.games.game import roll_as_text
from dicecup_server.files.output import open_output
from dicecup_server.grading.grades import Grade
from dicecup_server.records import wording
from dicecup_server.records.results import MoveRecord, Situation
from dicecup_server.records.settings import Settings

STACK = 5  # checkers drawn on a point; a higher stack shows its number


class Checker(NamedTuple):
    column: int  # of 13, the bar in the middle
    row: int  # of 11, from the top
    is_mine: bool
    label: str


def write_feedback(
    folder: Path, grades: Sequence[Grade], yardsticks: Sequence[str], game: Game, settings: Settings
) -> None:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    folder.mkdir(exist_ok=True)
    taken = set[str]()
    for grade in grades:
        submission = grade.entrant.submission
        bot = shlex.quote(f"./{submission.main}") if submission and submission.main.endswith(".py") else "."

        def repeat(at: Situation | MoveRecord, bot: str = bot) -> str:
            situation = "--game", game.name, "--rules", game.rules, f"--position={at.position}"
            roll = ["--roll", roll_as_text(at.dice)] if at.dice else []
            return f"dicecup-kit hint {bot} {shlex.join([*situation, *roll])}"

        page = templates.get_template("feedback.html").render(
            grade=grade,
            ranked=sum(other.rank is not None for other in grades),
            yardsticks=yardsticks,
            settings=settings,
            check=f"dicecup-kit check {bot} --game {game.name} --rules {game.rules} --move-time {settings.move_time:g}",
            log=submission.log.read_text("utf-8", "replace") if submission and submission.log.exists() else "",
            repeat=repeat,
            checkers=lambda position: _checkers(game, position),
            roll_as_text=roll_as_text,
            wording=wording,
        )
        name = re.sub(r"[^\w .,'#()-]", "_", grade.entrant.name).strip(". ") or "_"
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        with open_output(folder / f"{name}.html") as stream:
            stream.write(page)


def _checkers(game: Game, position: str) -> list[Checker]:
    return list(_on_backgammon_board(game.board(position))) if game.name == "backgammon" else []


def _on_backgammon_board(board: dict[str, list[int]]) -> Iterator[Checker]:
    for is_mine, counts in (True, board["mine"]), (False, board["theirs"]):
        for index, count in enumerate(counts):
            point = index + 1 if is_mine else 24 - index
            place = 12 - point if point <= 12 else point - 13
            column, is_top = (6, is_mine) if index == 24 else (place + (place >= 6), point > 12)
            for height in range(min(count, STACK)):
                label = str(count) if count > STACK == height + 1 else ""
                yield Checker(column, height if is_top else 10 - height, is_mine, label)
