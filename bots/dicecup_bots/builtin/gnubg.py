"""The installed GNU Backgammon, through its `external` socket, on one thread. It is cubeful if the rules are."""

import os
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from dicecup_protocol import Game, Turn, load_game
from dicecup_protocol.errors import quoted
from dicecup_protocol.games import decisions
from dicecup_protocol.games.situation import Cube, Decision, Owner, Score, Situation
from dicecup_runner.description.bot import SearchResult, SerialBot
from dicecup_runner.description.setting_values import whole_number
from dicecup_runner.faults import BotBroken, BotFault
from dicecup_runner.processes.scratch import scratch_folder

MAX_PLY = 4
START_SECONDS = 30
SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games", "/usr/local/games"])
# It would wait for its next connection for ever, so a shell ends it when our pipe closes, however we end.
WATCHDOG = '"$0" --tty --quiet --no-rc --commands="$1" >/dev/null 2>&1 & read -r _; kill -9 $! 2>/dev/null; wait'


class Gnubg:
    def __init__(self, ply: int, cubeful: bool = False) -> None:
        program = shutil.which("gnubg", path=SEARCH_PATH)
        if program is None:
            raise BotFault("GNU Backgammon is not installed, or not on the PATH; on Debian, `apt install gnubg`.")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        settings = [
            "threads 1",
            "jacoby off",
            "beavers 0",  # it cannot be said on the socket
            *(f"evaluation {kind} evaluation plies {ply}" for kind in ("chequerplay", "cubedecision")),
            f"evaluation chequerplay evaluation cubeful {'on' if cubeful else 'off'}",
            "evaluation cubedecision evaluation cubeful on",
        ]
        with scratch_folder() as folder:
            commands = folder / "commands"
            commands.write_text("".join(f"set {line}\n" for line in settings) + f"external localhost:{port}\n")
            self._process = subprocess.Popen(
                ["sh", "-c", WATCHDOG, program, commands], stdin=subprocess.PIPE, process_group=0
            )
            self._socket = _connect(port)
        self._lines = self._socket.makefile("r", encoding="ascii", errors="replace")

    def close(self) -> None:
        self._process.communicate()
        self._lines.close()
        self._socket.close()

    def ask(self, line: str) -> str:
        try:
            self._socket.sendall(f"{line}\n".encode())
            answer = self._lines.readline()
        except OSError:
            answer = ""
        if not answer or answer.startswith("Error"):
            raise BotFault(f"GNU Backgammon gave no answer but {quoted(answer)}.")
        return answer.strip()


def board_line(game: Game, asked: Situation) -> str:
    """In the format of FIBS, with the player on roll going from 24 to 1. For a take, that is the doubler."""
    is_take = asked.decision is Decision.TAKE
    on_roll = decisions.on_roll(game, asked)
    board, owner = game.board(on_roll.position), (on_roll.cube or Cube()).owner
    mine, theirs = board["mine"], board["theirs"]
    cells = [-theirs[24], *(mine[point] - theirs[23 - point] for point in range(24)), mine[24]]
    score = asked.score or Score(0, 0, 1 if game.rules == "one-point" else 0)
    match = score.length, score.theirs, score.mine  # the side that is not asked comes first
    # Even in the Crawford game somebody must have the cube, or it takes the line for a double that has been offered.
    cube = (asked.cube or Cube()).value, owner is not Owner.THEIRS, owner is not Owner.MINE, is_take
    checkers = 15 - sum(mine), 15 - sum(theirs), mine[24], theirs[24]  # borne off, and on the bar
    after_crawford = score.length > 1 and score.length - 1 in (score.mine, score.theirs) and not score.crawford
    turn_and_dice = 1, *(asked.dice or (0, 0)), 0, 0  # the other side has no dice
    orientation = 1, -1, 0, 25  # colour, direction, home and bar
    unused = 0, 0, 0
    fields = *match, *cells, *turn_and_dice, *cube, *orientation, *checkers, *unused, after_crawford
    jacoby = " jacobyrule on" if game.cube_rules and game.cube_rules.jacoby else " jacobyrule off"
    return "board:me:opponent:" + ":".join(str(int(field)) for field in fields) + (jacoby if asked.cube else "")


def _connect(port: int) -> socket.socket:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        try:
            return socket.create_connection(("127.0.0.1", port))
        except ConnectionRefusedError:
            time.sleep(0.02)
    raise BotFault(f"GNU Backgammon did not open its socket within {START_SECONDS} s.")


_engine = cache(Gnubg)


@dataclass(frozen=True, kw_only=True)
class GnubgBot(SerialBot):
    """The installed GNU Backgammon; its 0-ply is our depth 1."""

    kind = "gnubg"
    games = ("backgammon",)

    ply: Annotated[int, whole_number(MAX_PLY, least=0)] = 0

    def warm_up(self) -> None:
        for cubeful in False, True:  # the rules are not known yet, and it cannot be switched once it listens
            _engine(self.ply, cubeful)

    def decide_cube(self, turn: Turn, deadline: float) -> SearchResult:
        return self.think(turn, deadline)

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        question = board_line(load_game(turn.game, turn.rules), turn.situation)
        try:
            move = _engine(self.ply, turn.cube is not None).ask(question)
        except BotFault as fault:
            raise BotBroken(str(fault)) from None
        return SearchResult(move or "pass", depth=self.ply + 1)
