"""One self-contained page for each student. It names no other student."""

import io
import itertools
import re
import shlex
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from dicecup_bots.judges import has_judge, load_judge
from dicecup_protocol import Game, load_game
from dicecup_protocol.games.decisions import position_option
from dicecup_protocol.games.game import roll_in_words
from dicecup_protocol.games.match import Match, follow
from dicecup_protocol.games.pictures import picture_of
from dicecup_protocol.games.situation import Situation
from dicecup_server.files.output import open_output, replace_file
from dicecup_server.grading.grades import Grade
from dicecup_server.records import wording
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.settings import Settings

KINDS_OF_FORFEIT, CASES_SHOWN = 10, 5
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
    picture: str | None  # of a game that draws its own
    command: str  # which asks the bot again


def write_feedback(output: Path, grades: Sequence[Grade], settings: Settings, is_only_checked: bool) -> list[Path]:
    """A folder with a page for each student, and a zip with one for each hand-in, under the names of its download."""
    game, taken = load_game(settings.game, settings.rules), set[str]()
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.globals |= {"roll_in_words": roll_in_words, "wording": wording, "settings": settings}
    templates.globals |= {"is_only_checked": is_only_checked, "no_analysis": _why_no_analysis(game, settings)}
    render = templates.get_template("feedback.html").render
    (folder := output / "feedback").mkdir(exist_ok=True)
    pages = {}
    for grade in grades:
        details = _details(grade, game, settings)
        with open_output(folder / f"{_file_name(grade.entrant.name, taken)}.html") as stream:
            stream.write(render(details, name=grade.entrant.name))
        if grade.work:
            pages[grade.work.hand_in.page] = render(details, name=grade.work.name)
    for stale in folder.glob("*.html"):  # it would show an earlier run's mark
        if stale.stem.casefold() not in taken and b": feedback</title>" in stale.read_bytes():
            stale.unlink()
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in sorted(pages.items()):
            archive.writestr(name, page)
    replace_file(output / "feedback.zip", packed.getvalue())
    return [folder, output / "feedback.zip"]


def _why_no_analysis(game: Game, settings: Settings) -> str | None:
    if not has_judge(game) or not load_judge(game.name, game.rules).rates_plays:
        return "Your moves were not analysed, since this game has nothing to judge them by."
    return None if settings.luck else "Your moves were not analysed, since this class was graded without that."


def _details(grade: Grade, game: Game, settings: Settings) -> dict[str, object]:
    work, account = grade.work, grade.account
    submission = work.submission if work else None
    is_lone_script = submission and submission.is_python and "/" not in submission.main
    bot = f"./{submission.main}" if submission and is_lone_script else "."
    options = "--game", game.name, "--rules", game.rules, "--move-time", f"{settings.move_time:g}"

    def shown(situation: Situation) -> Shown:
        roll = ["--roll", roll_in_words(situation.dice)] if situation.dice else []
        command = _command("hint", bot, *options, f"--position={position_option(game, situation)}", *roll)
        checkers = _on_backgammon_board(game.board(situation.position)) if game.name == "backgammon" else ()
        return Shown(situation, list(checkers), picture_of(game, situation.position), command)

    def cause_of(match: MatchRecord) -> str:
        return grade.in_own_words((match.reason or "").replace(f"{grade.played_as} forfeited", "It forfeited", 1))

    failed = [(at, each) for at, each in enumerate(work.verdicts if work else (), 1) if each.complaint]
    log = submission.log.read_text("utf-8", "replace") if submission and submission.log.exists() else ""
    return {
        "grade": grade,
        "check": _command("check", ".", *options),
        "log": grade.in_own_words(log),
        "cases": [
            (number, grade.in_own_words(complaint or ""), shown(case.turn.situation))
            for number, (case, complaint) in failed[:CASES_SHOWN]
        ],
        "other_cases": [number for number, _ in failed[CASES_SHOWN:]],
        "forfeits": [
            (count, match := account.first_forfeits[kind], cause_of(match), match.forfeited and shown(match.forfeited))
            for kind, count in account.forfeits.most_common(KINDS_OF_FORFEIT)
        ],
        "mistakes": [
            (loss, match.moves[number], shown(_situation_before(game, match, number)))
            for loss, match, number in account.worst_moves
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
