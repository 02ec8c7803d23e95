"""Backgammon matches as Jellyfish .mat files, one for each pairing: a money session, as GNU Backgammon imports it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.games.backgammon.game import START
from dicecup_protocol.messages import Ending
from dicecup_server.records.results import MatchRecord, MoveRecord

WALKOVER_ROLL = (2, 1)
NAME_BYTES = 28  # GNU Backgammon keeps 31


class Session:
    def __init__(self, bots: tuple[str, str], rules: str) -> None:
        self._bots, self._rules, self._games, self._score = bots, rules, 0, Counter[str]()
        left, right = map(_player_name, bots)
        self._names = (left, right) if left.casefold() != right.casefold() else (f"{left} 1", f"{right} 2")

    def game(self, match: MatchRecord) -> str:
        """The text of the next match. The format has no way to write one that nobody won."""
        if match.start != START:
            raise DicecupError("A .mat file cannot hold a match that began from a given position; use jsonl.")
        head = "" if self._games else " 0 point match\n"
        if match.winner is None:
            return ""
        self._games += 1
        left, right = (f"{name} : {self._score[bot]}" for name, bot in zip(self._names, self._bots, strict=True))
        self._score[match.winner] += match.points
        cells = ([] if match.bots == self._bots else [""]) + list(self._cells(match))
        rows = [
            f"{n:3d}) {one:<27} {other}".rstrip()
            for n, (one, other) in enumerate(zip_longest(cells[::2], cells[1::2], fillvalue=""), 1)
        ]
        wins = (
            " " * (6 if match.winner == self._bots[0] else 34)
            + f"Wins {match.points} {'points' if match.points > 1 else 'point'}"
        )
        return "\n".join([head, f" Game {self._games}", f" {left:<31} {right}", *rows, wins, ""])

    def _cells(self, match: MatchRecord) -> Iterator[str]:
        moves = match.moves
        if self._rules == "one-point" and match.ending is Ending.PLAYED and _is_gammon(moves[-1]):
            moves = moves[:-1]  # the importer would score it 2, so the loser resigns just before it
        for move in moves:
            yield "{}{}: ".format(*move.dice) + " ".join(_steps(move.move))
        if not moves:  # the importer drops a game without a roll, so a walkover is given one
            yield "{}{}:".format(*match.forfeited.dice if match.forfeited else WALKOVER_ROLL)


def _is_gammon(last: MoveRecord) -> bool:
    return bool(sum(load_game("backgammon").board(last.position)["theirs"]) == 15)


def _steps(move: str) -> Iterator[str]:
    for journey in move.replace("bar", "25").replace("off", "0").split() if move != "pass" else ():
        way, _, repeats = journey.partition("(")
        for repeat in range(int(repeats.rstrip(")") or 1)):
            for source, target in pairwise(way.split("/")):
                yield f"{source.rstrip('*')}/{target.rstrip('*') if repeat else target}"


def _player_name(bot: str) -> str:
    """A colon would crash the importer, and other marks can be taken for its own."""
    name = re.sub(r"[^\w=+#@<>.' -]", "_", bot).encode()[:NAME_BYTES].decode(errors="ignore")
    return name.strip()


def file_name(bots: tuple[str, str], places: tuple[int, int]) -> str:
    """The entrants' numbers keep apart names that come out alike."""
    first, second = (re.sub(r"[^A-Za-z0-9]+", "-", bot).strip("-")[:40] for bot in bots)
    return f"{places[0]}-{first}_vs_{places[1]}-{second}.mat"
