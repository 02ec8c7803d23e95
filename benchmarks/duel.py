"""The champion and another engine in this process, on one core, with the champion held to the other's mean time."""

import math
import time

import psutil
from common import BACKGAMMON

from dicecup_bots.builtin.champion import ChampionBot
from dicecup_bots.builtin.gnubg import Gnubg, board_line
from dicecup_protocol.games.backgammon.game import START


class Timed:
    def __init__(self):
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])  # which an engine inherits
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
        self._game, self._engine = game, Gnubg(ply, cubeful=game.cube_rules is not None)

    def play(self, turn):
        question = board_line(self._game, turn.situation)
        return self.timed(lambda: self._engine.ask(question))


class Bgsage(Timed):
    """Cubeless. It counts plies from 1, and is asked here by GNU Backgammon's count."""

    def __init__(self, ply, game):
        from bgsage import BgBotAnalyzer

        super().__init__()
        if game.rules != "money":
            raise SystemExit("bgsage is played under money rules only.")
        self._engine = BgBotAnalyzer(eval_level=f"{ply + 1}ply", cubeful=False, parallel_threads=1)
        self._engine.checker_play(self._cells(**game.board(START)), 2, 1)  # it loads on first use

    @staticmethod
    def _cells(mine, theirs):
        return [theirs[24], *(mine[point] - theirs[23 - point] for point in range(24)), mine[24]]

    def play(self, turn):
        cells = self._cells(**turn.board)
        ranked = self.timed(lambda: self._engine.checker_play(cells, *turn.dice).moves)
        boards = {play.move: BACKGAMMON.board(play.position) for play in turn.legal}  # seen from the next player
        legal = {tuple(self._cells(board["theirs"], board["mine"])): move for move, board in boards.items()}
        return next(legal[tuple(play.board)] for play in ranked if tuple(play.board) in legal)


class Ours(Timed):
    """`time` is a limit that easy moves do not use up, so it is steered until the mean is just under the rival's."""

    def __init__(self, rival):
        super().__init__()
        self._rival = rival
        ChampionBot(name="").warm_up()

    def play(self, turn):
        allowed = self._rival.seconds / self._rival.moves if self._rival.moves else 0.0002
        moves_in_hand = (0.98 * allowed * self.moves - self.seconds) / allowed
        bot = ChampionBot(name="", workers=1, time=allowed * 1.5 * math.exp(max(-2, min(moves_in_hand / 20, 3))))
        search = bot.decide_cube if turn.is_about_cube else bot.begin
        return self.timed(lambda: search(turn, math.inf).move)
