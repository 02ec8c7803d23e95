"""A tournament's matches as JSON Lines, CSV or .mat files, written as they are read."""

import asyncio
import contextlib
import csv
import dataclasses
import sys
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Literal, TextIO

import msgspec

from dicecup_protocol.errors import DicecupError
from dicecup_server.cli.jellyfish import Session, file_name
from dicecup_server.cli.output import say
from dicecup_server.records import MatchRecord, MoveRecord
from dicecup_server.source import Source, every_pair
from dicecup_server.spreadsheet import as_cells

MATCH_COLUMNS = ["match", "pair", "round", "first_bot", "second_bot", "winner", "points", "ending", "reason"]
MOVE_COLUMNS = ["number", *(field.name for field in dataclasses.fields(MoveRecord))]
SQLITE_HEADER = b"SQLite format 3\0"


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    MAT = "mat"


async def export(source: Source, tournament: int, layout: ExportFormat, output: Path | None) -> None:
    await source.matches(tournament, 0, 1)  # a refusal should come before the file is emptied
    if layout is ExportFormat.MAT:
        await _export_sessions(source, tournament, output)
        return
    with _opened(output) as stream:
        write = _csv_writer(stream) if layout is ExportFormat.CSV else _jsonl_writer(stream)
        async for pair in every_pair(source, tournament):
            for match in pair:
                write(match)


async def _export_sessions(source: Source, tournament: int, output: Path | None) -> None:
    """To a folder; but two bots' one session may also go to a .mat file, or to standard output."""
    about = await source.tournament(tournament)
    if about.game != "backgammon":
        raise DicecupError(f"A .mat file holds backgammon, and tournament {tournament} is {about.game}.")
    folder = output if output and str(output) != "-" and output.suffix.lower() != ".mat" else None
    if folder is None and len(about.bots) > 2:
        raise DicecupError("Each pairing gets its own .mat file; give a folder with --output.")
    if folder:
        try:
            await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
        except OSError as error:
            raise DicecupError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    sessions, places = dict[tuple[str, str], Session](), {bot: place for place, bot in enumerate(about.bots, 1)}
    async for pair in every_pair(source, tournament):
        bots = pair[0].bots
        session = sessions.get(bots) or Session(bots, about.rules)
        if games := "".join(map(session.game, pair)):
            path = folder / file_name(bots, (places[bots[0]], places[bots[1]])) if folder else output
            with _opened(path, "a" if bots in sessions else "w") as stream:
                stream.write(games)
            sessions[bots] = session
    say(f"Sessions written: {len(sessions):,}. In GNU Backgammon, `set jacoby off` before importing one.")


@contextlib.contextmanager
def _opened(output: Path | None, mode: Literal["w", "a"] = "w") -> Iterator[TextIO]:
    if output is None or str(output) == "-":
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
            yield stream
        return
    try:
        if output.is_file():
            with output.open("rb") as existing:
                if existing.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
                    raise DicecupError(f"{output} is a database; it was not overwritten.")
        with output.open(mode, encoding="utf-8", newline="") as stream:
            yield stream
    except OSError as error:
        raise DicecupError(f"{output} cannot be written: {error.strerror}.") from None


def _jsonl_writer(stream: TextIO) -> Callable[[MatchRecord], object]:
    return lambda match: stream.write(msgspec.json.encode(match).decode() + "\n")


def _csv_writer(stream: TextIO) -> Callable[[MatchRecord], object]:
    """A row for each move, and one for a match that had none."""
    writer = csv.writer(stream)
    writer.writerow(MATCH_COLUMNS + MOVE_COLUMNS)

    def write(match: MatchRecord) -> None:
        result = match.winner, match.points, match.ending, match.reason
        head = as_cells([match.match, match.pair, match.round, *match.bots, *result])
        for number, move in enumerate(match.moves, 1):
            cells = {column: getattr(move, column) for column in MOVE_COLUMNS[1:]} | {
                "dice": "".join(map(str, move.dice))
            }
            writer.writerow([*head, number, *as_cells(cells.values())])
        if not match.moves:
            writer.writerow(head + [None] * len(MOVE_COLUMNS))

    return write
