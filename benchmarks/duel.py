"""The champion and GNU Backgammon in this process, on one core, with the champion held to the other's mean time."""

import math
import time

import psutil
from common import BACKGAMMON

from dicecup_bots.builtin.champion import ChampionBot
from dicecup_bots.builtin.gnubg import Gnubg, board_line


class Timed:
    def __init__(self):
        self.seconds, self.moves = 0.0, 0

    @property
    def mean_ms(self):
        return 1000 * self.seconds / self.moves

    def timed(self, work):
        start = time.perf_counter()
        move = work()
        self.seconds, self.moves = self.seconds + time.perf_counter() - start, self.moves + 1
        return move


class Theirs(Timed):
    def __init__(self, ply, game=BACKGAMMON):
        super().__init__()
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])  # which the engine inherits
        self._game, self._engine = game, Gnubg(ply, cubeful=game.cube_rules is not None)

    def play(self, turn):
        question = board_line(self._game, turn.situation)
        return self.timed(lambda: self._engine.ask(question))


class Ours(Timed):
    """`time` is a limit that easy moves do not use up, so it is steered until the mean is just under the rival's."""

    def __init__(self, rival):
        super().__init__()
        self._rival = rival
        ChampionBot(name="").warm_up()

    def play(self, turn):
        allowed = self._rival.seconds / self._rival.moves if self._rival.moves else 0.0002
        moves_in_hand = (0.98 * allowed * self.moves - self.seconds) / allowed
        bot = ChampionBot(name="", workers=1, time=allowed * 1.5 * math.exp(max(-2, min(moves_in_hand / 20, 2))))
        search = bot.decide_cube if turn.is_about_cube else bot.begin
        return self.timed(lambda: search(turn, math.inf).move)
