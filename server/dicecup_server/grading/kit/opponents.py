"""The kit's built-in bots. Dicecup's own need its compiled searches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from dicecup_bots.builtin.seeds import seed_for
from dicecup_protocol import Play, Turn, load_game
from dicecup_runner.description.bot import Bot, SearchResult, SerialBot
from dicecup_runner.description.setting_values import short_text
from dicecup_runner.kinds.program_bot import ProgramBot
from dicecup_runner.kinds.reading import HandedIn, read_description


@dataclass(frozen=True, kw_only=True)
class _KitBot(SerialBot):
    def identity(self) -> Iterator[str]:
        yield self.description


@dataclass(frozen=True, kw_only=True)
class RandomBot(_KitBot):
    """It plays just as Dicecup's `random` does."""

    kind = "random"

    seed: Annotated[str, short_text] = "0"

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        return SearchResult(turn.legal[seed_for(self.seed, turn) % len(turn.legal)].move)


@dataclass(frozen=True, kw_only=True)
class SimpleBot(_KitBot):
    kind = "simple"

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        merit = _backgammon_merit if turn.game == "backgammon" else _two_move_merit
        return SearchResult(max(turn.legal, key=lambda play: merit(turn, play)).move)


def _backgammon_merit(turn: Turn, play: Play) -> float:
    """Hit, leave no blots, and bear off."""
    board = turn.board_after(play)
    ours: list[int] = board["theirs"]
    on_their_bar: int = board["mine"][24]
    return 2 * on_their_bar - ours.count(1) - 3 * sum(ours)


def _two_move_merit(turn: Turn, play: Play) -> float:
    """Win now, or else leave the opponent the fewest rolls that win."""
    game = load_game(turn.game, turn.rules)
    return game.result(play.position) or -sum(
        ways * max(game.result(reply.position) for reply in game.legal(play.position, dice))
        for dice, ways in game.rolls.items()
    )


BUILTINS: dict[str, type[Bot]] = {bot.kind: bot for bot in (RandomBot, SimpleBot, ProgramBot)}


def parse_bot(description: str, handed_in: HandedIn = HandedIn.FOLDERS) -> Bot:
    return read_description(description, BUILTINS, handed_in=handed_in)
