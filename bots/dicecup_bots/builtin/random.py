"""The weakest yardstick."""

from dataclasses import dataclass

from dicecup_bots.builtin.keys import Seed
from dicecup_bots.builtin.seeds import seed_for
from dicecup_protocol import Turn
from dicecup_runner.description.bot import SearchResult, SerialBot


@dataclass(frozen=True, kw_only=True)
class RandomBot(SerialBot):
    """Any legal play or cube action, each as likely as the next."""

    kind = "random"

    seed: Seed = "0"

    def decide_cube(self, turn: Turn, deadline: float) -> SearchResult:
        return self.think(turn, deadline)

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        return SearchResult(turn.legal[seed_for(self.seed, turn) % len(turn.legal)].move, nodes=0, depth=0)
