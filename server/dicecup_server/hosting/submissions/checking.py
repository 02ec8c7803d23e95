"""Whether a submission loads and plays, before it meets anybody."""

import itertools
import time

from dicecup_client.check import BACKGAMMON_CASES
from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.games import Dice
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.game import situation_in_words
from dicecup_protocol.messages import Move, Resign
from dicecup_server.hosting.submissions.building import Submission
from dicecup_server.hosting.submissions.program import SandboxedProgram
from dicecup_server.hosting.submissions.sandbox import Sandbox
from dicecup_server.hosting.submissions.unpacking import BadSubmission

TOO_RARE = "A huge list of plays"  # to fail a bot that searches honestly
TURNS_OF_ANOTHER_GAME = 5
LATE_SECONDS = 0.2  # more than the clock allows, since one slow turn here would cost it every match


async def check_submission(bot: Submission, sandbox: Sandbox, game: Game, seconds: float, core: int) -> float:
    """Gives it so many `seconds` for each turn, and returns the mean that it took. Raises DicecupError."""
    program, times = SandboxedProgram(bot, sandbox), []
    try:
        for turn in _turns(game, round(1000 * seconds)):
            await program.start(core)
            start, answer = time.monotonic(), await program.answer(turn)
            times.append(time.monotonic() - start)
            program.check()
            if failure := program.excess or _failure(game, turn, answer, times[-1] > seconds + LATE_SECONDS):
                raise BadSubmission(f"It failed the check in {situation_in_words(turn.position, turn.dice)}. {failure}")
    finally:
        await program.stop()
    return sum(times) / max(len(times), 1)


def _turns(game: Game, time_ms: int) -> list[Turn]:
    situations: list[tuple[str, Dice]]
    if game.name == "backgammon":
        situations = [situation for case, situation in BACKGAMMON_CASES.items() if case != TOO_RARE]
    else:
        unforced = (turn for turn in random_turns(game, 20) if len(game.legal(*turn)) > 1)
        situations = list(itertools.islice(unforced, TURNS_OF_ANOTHER_GAME))
    return [Turn.of(game, game.canonical(position), dice, time_ms) for position, dice in situations]


def _failure(game: Game, turn: Turn, answer: Move | Resign, is_late: bool) -> str | None:
    reason = (answer.reason or "It resigned.") if isinstance(answer, Resign) else None
    if is_late:
        return f"It did not answer within the time limit of {turn.time_ms:,} ms. {reason or ''}".strip()
    if isinstance(answer, Move):
        try:
            game.read_move(turn.position, answer.move, turn.legal)
        except IllegalMove as mistake:
            return f"Its move is illegal: {mistake}"
    return reason
