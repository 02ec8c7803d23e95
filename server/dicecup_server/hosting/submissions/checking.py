"""Whether a submission loads and plays, before it meets anybody."""

import time

from dicecup_client.hard_cases import hard_cases
from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.games.decisions import situation_in_words
from dicecup_protocol.messages import Move, Resign
from dicecup_server.hosting.submissions.building import Submission
from dicecup_server.hosting.submissions.program import SandboxedProgram
from dicecup_server.hosting.submissions.sandbox import Sandbox
from dicecup_server.hosting.submissions.unpacking import BadSubmission

TOO_RARE = "A huge list of plays"  # to fail a bot that searches honestly
LATE_SECONDS = 0.2  # more than the clock allows, since one slow turn here would cost it every match


async def check_submission(bot: Submission, sandbox: Sandbox, game: Game, seconds: float, core: int) -> float:
    """Gives it so many `seconds` for each turn, and returns the mean that it took. Raises DicecupError."""
    program, times = SandboxedProgram(bot, sandbox), []
    situations = [situation for case, situation in hard_cases(game)[0].items() if case != TOO_RARE]
    try:
        for turn in (Turn.asking(game, situation, round(1000 * seconds)) for situation in situations):
            await program.start(core)
            start, answer = time.monotonic(), await program.answer(turn)
            times.append(time.monotonic() - start)
            program.check()
            if program.has_overrun:  # its own reason says that it is started again, as it would be in a match
                failure: str | None = _lateness(turn, bot.advice_if_late)
            else:
                failure = program.excess or _failure(turn, answer, times[-1] > seconds + LATE_SECONDS)
            if failure:
                raise BadSubmission(f"It failed the check in {situation_in_words(game, turn.situation)}. {failure}")
    finally:
        await program.stop()
    return sum(times) / len(times)


def _lateness(turn: Turn, advice: str | None) -> str:
    return f"It did not answer within the time limit of {turn.time_ms:,} ms. {advice or ''}".strip()


def _failure(turn: Turn, answer: Move | Resign, is_late: bool) -> str | None:
    reason = (answer.reason or "It resigned.") if isinstance(answer, Resign) else None
    if is_late:
        return _lateness(turn, reason)
    if isinstance(answer, Move):
        try:
            turn.read_move(answer.move)
        except IllegalMove as mistake:
            return f"Its move is illegal: {mistake}"
    return reason
