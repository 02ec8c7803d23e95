"""Whether an answer stands. The referee, the check and the commands that ask about one turn all go by this."""

from dicecup_protocol.errors import DicecupError, IllegalMove
from dicecup_protocol.games import Play, load_game
from dicecup_protocol.games.decisions import situation_in_words
from dicecup_protocol.messages import Ending, Move, Resign, Turn

RESIGNED_BECAUSE = "It resigned: "  # in a stored reason, what follows is the bot's own


class Forfeit(DicecupError):
    def __init__(self, ending: Ending, cause: str) -> None:
        super().__init__(cause)
        self.ending = ending

    def reason(self, bot: str, turn: Turn) -> str:
        return f"{bot} forfeited in {situation_in_words(load_game(turn.game, turn.rules), turn.situation)}. {self}"


def accepted(turn: Turn, answer: Move | Resign | None, charged_ms: float, lag_ms: float) -> Play:
    """Raises Forfeit."""
    if answer is None or charged_ms > turn.time_ms + lag_ms:
        raise Forfeit(Ending.TIMEOUT, f"It did not answer within {turn.time_ms:,} ms.")
    if isinstance(answer, Resign):
        raise Forfeit(Ending.RESIGNED, RESIGNED_BECAUSE + answer.reason if answer.reason else "It resigned.")
    try:
        return turn.read_move(answer.move)
    except IllegalMove as mistake:
        raise Forfeit(Ending.ILLEGAL_MOVE, str(mistake)) from None


def charged_by_own_account(answer: Move | Resign) -> float:
    """In milliseconds."""
    return (answer.info.think_ms or 0.0) - (answer.info.forgiven_ms or 0.0) if answer.info else 0.0
