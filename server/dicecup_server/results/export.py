"""A tournament's matches as JSON Lines, CSV or .mat files, written as they are read."""

import asyncio
import logging
from pathlib import Path

from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.cube_rules import CUBE_RULES, CubeRules
from dicecup_server.files.exports import WRITERS, ExportFormat
from dicecup_server.files.mat import Session, file_name
from dicecup_server.files.output import open_output
from dicecup_server.results.source import Source, every_pair

logger = logging.getLogger(__name__)


async def export(source: Source, tournament: int, layout: ExportFormat, output: Path | None) -> None:
    await source.matches(tournament, 0, 1)  # a refusal should come before the file is emptied
    if layout is ExportFormat.MAT:
        await _export_sessions(source, tournament, output)
        return
    with open_output(output) as stream:
        write = WRITERS[layout](stream)
        async for pair in every_pair(source, tournament):
            for match in pair:
                write(match)


async def _export_sessions(source: Source, tournament: int, output: Path | None) -> None:
    """To a folder; but two bots' one session may also go to a .mat file, or to standard output."""
    about = await source.tournament(tournament)
    if about.game != "backgammon":
        raise DicecupError(f"A .mat file holds backgammon, and tournament {tournament} is {about.game}.")
    folder = output if output and str(output) != "-" and output.suffix.lower() != ".mat" else None
    rules = CUBE_RULES.get(about.rules, CubeRules())
    if folder is None and rules.length:
        raise DicecupError("Each match to N points gets its own .mat file; give a folder with --output.")
    if folder is None and len(about.bots) > 2:
        raise DicecupError("Each pairing gets its own .mat file; give a folder with --output.")
    if folder:
        try:
            await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
        except OSError as error:
            raise DicecupError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    sessions, places = dict[Path | None, Session](), {bot: place for place, bot in enumerate(about.bots, 1)}
    async for pair in every_pair(source, tournament):
        bots = pair[0].bots
        for match in pair:
            name = file_name(bots, (places[bots[0]], places[bots[1]]), match if rules.length else None)
            path = folder / name if folder else output
            session = sessions.get(path) or Session(bots, about.rules)
            if games := session.add(match):
                with open_output(path, "a" if path in sessions else "w") as stream:
                    stream.write(games)
                sessions[path] = session
    cube = "" if about.rules in CUBE_RULES else " and `set cube use off`"
    advice = f" In GNU Backgammon, `set jacoby {'on' if rules.jacoby else 'off'}`{cube} before importing one."
    logger.warning("Files written: %d.%s", len(sessions), "" if rules.length else advice)
