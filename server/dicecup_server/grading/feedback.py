"""One self-contained page for each student. It names no other student."""

import itertools
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from dicecup_protocol import Game
from dicecup_protocol.games.decisions import position_option
from dicecup_protocol.games.game import roll_as_text
from dicecup_protocol.games.match import Match, follow
from dicecup_protocol.games.situation import Situation
from dicecup_server.files.output import open_output
from dicecup_server.grading.grades import Grade
from dicecup_server.records import wording
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.settings import Settings

KINDS_OF_FORFEIT = 10
STACK = 5  # checkers drawn on a point; a higher stack shows its number


class Checker(NamedTuple):
    column: int  # of 13, the bar in the middle
    row: int  # of 11, from the top
    is_mine: bool
    label: str


class Shown(NamedTuple):
    """A turn on a student's page."""

    situation: Situation
    checkers: list[Checker]  # none, in another game than backgammon
    command: str  # which asks the bot again


def write_feedback(
    folder: Path, grades: Sequence[Grade], yardsticks: Sequence[str], game: Game, settings: Settings
) -> None:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.globals |= {"roll_as_text": roll_as_text, "wording": wording, "settings": settings}
    ranked, taken = sum(grade.rank is not None for grade in grades), set[str]()
    folder.mkdir(exist_ok=True)
    for grade in grades:
        page = templates.get_template("feedback.html").render(
            grade=grade, ranked=ranked, yardsticks=yardsticks, **_details(grade, game, settings)
        )
        with open_output(folder / f"{_file_name(grade.entrant.name, taken)}.html") as stream:
            stream.write(page)


def _details(grade: Grade, game: Game, settings: Settings) -> dict[str, object]:
    submission = grade.entrant.submission
    bot = f"./{submission.main}" if submission and submission.is_python else "."
    options = "--game", game.name, "--rules", game.rules, "--move-time", f"{settings.move_time:g}"

    def shown(situation: Situation) -> Shown:
        roll = ["--roll", roll_as_text(situation.dice)] if situation.dice else []
        command = _command("hint", bot, *options, f"--position={position_option(game, situation)}", *roll)
        checkers = _on_backgammon_board(game.board(situation.position)) if game.name == "backgammon" else ()
        return Shown(situation, list(checkers), command)

    return {
        "check": _command("check", bot, *options),
        "log": submission.log.read_text("utf-8", "replace") if submission and submission.log.exists() else "",
        "forfeits": [
            (count, match := grade.first_forfeits[kind], match.forfeited and shown(match.forfeited))
            for kind, count in grade.forfeits.most_common(KINDS_OF_FORFEIT)
        ],
        "mistakes": [
            (loss, match.moves[number], shown(_situation_before(game, match, number)))
            for loss, match, number in grade.worst_moves
        ],
    }


def _command(*words: str) -> str:
    return " ".join(["dicecup-kit", *map(_as_argument, words)])


def _as_argument(word: str) -> str:
    """In double quotes where it can be, since those mean the same to Windows' shells as to the others."""
    return f'"{word}"' if shlex.quote(word) != word and re.fullmatch(r"[\w./ ()'-]+", word) else shlex.quote(word)


def _situation_before(game: Game, record: MatchRecord, number: int) -> Situation:
    """A stored move does not say who owned the cube, nor what the score was."""
    match = Match(game, record.start)
    next(itertools.islice(follow(match, record.actions()), number, None))
    return match.situation


def _file_name(student: str, taken: set[str]) -> str:
    """One that every system allows, and that none takes for another's."""
    name = re.sub(r"[^\w .,'#()-]", "_", student).strip(". ") or "_"
    while name.casefold() in taken:
        name += "_"
    taken.add(name.casefold())
    return name


def _on_backgammon_board(board: dict[str, list[int]]) -> Iterator[Checker]:
    for is_mine, counts in (True, board["mine"]), (False, board["theirs"]):
        for index, count in enumerate(counts):
            point = index + 1 if is_mine else 24 - index
            place = 12 - point if point <= 12 else point - 13
            column, is_top = (6, is_mine) if index == 24 else (place + (place >= 6), point > 12)
            for height in range(min(count, STACK)):
                label = str(count) if count > STACK == height + 1 else ""
                yield Checker(column, height if is_top else 10 - height, is_mine, label)
