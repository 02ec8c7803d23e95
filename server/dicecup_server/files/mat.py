"""Backgammon matches as Jellyfish .mat files, as GNU Backgammon imports them.

A file holds one match to N points, or else all of a pairing's matches as a money session.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.games.backgammon.game import START
from dicecup_protocol.games.cube_rules import DOUBLE, DROP, LARGEST_CUBE, ROLL, TAKE, CubeRules
from dicecup_protocol.messages import Ending
from dicecup_server.records.results import GameRecord, MatchRecord, MoveRecord

WALKOVER_ROLL = (2, 1)
NAME_BYTES = 28  # GNU Backgammon keeps 31


class Session:
    """The text of one file, a match at a time."""

    def __init__(self, bots: tuple[str, str], rules: str) -> None:
        self._bots, self._game, self._games, self._score = bots, load_game("backgammon", rules), 0, Counter[str]()
        left, right = map(_player_name, bots)
        self._names = (left, right) if left.casefold() != right.casefold() else (f"{left} 1", f"{right} 2")

    def add(self, match: MatchRecord) -> str:
        """The format has no way to write a game that nobody won."""
        if match.start != START:
            raise DicecupError("A .mat file cannot hold a match that began from a given position; use jsonl.")
        walkover = [GameRecord(match.winner, match.points)] if match.ending is Ending.ABSENT and match.winner else []
        return "".join(self._game_text(match, number, game) for number, game in enumerate(match.games or walkover))

    def _game_text(self, match: MatchRecord, number: int, game: GameRecord) -> str:
        assert game.winner
        head = "" if self._games else _header(self._game.cube_rules)
        self._games += 1
        left, right = (f"{name} : {self._score[bot]}" for name, bot in zip(self._names, self._bots, strict=True))
        self._score[game.winner] += game.points
        moves = self._moves_written(match, number)
        opener = moves[0].bot if moves else next(bot for bot in match.bots if bot != game.winner)
        # The importer drops a game without a roll, so a walkover is given one.
        cells = [*map(_cell, moves)] or ["{}{}:".format(*match.forfeited.dice if match.forfeited else WALKOVER_ROLL)]
        cells = cells if opener == self._bots[0] else ["", *cells]
        # Rows are padded: past the end of a lone cube action, the importer would read on in the row before.
        rows = [
            f"{n:3d}) {one:<27} {other:<1}"
            for n, (one, other) in enumerate(zip_longest(cells[::2], cells[1::2], fillvalue=""), 1)
        ]
        wins = f"Wins {game.points} {'points' if game.points > 1 else 'point'}"
        rows.append(" " * (6 if game.winner == self._bots[0] else 34) + wins)
        return "\n".join([head, f" Game {self._games}", f" {left:<31} {right}", *rows, ""])

    def _moves_written(self, match: MatchRecord, game: int) -> Sequence[MoveRecord]:
        moves = [move for move in match.moves if move.game == game and move.move != ROLL]
        if moves and moves[-1].move == DOUBLE:
            return moves[:-1]  # the take was forfeited, which the importer can only read as resigning before the double
        if self._game.rules == "one-point" and match.ending is Ending.PLAYED and _is_gammon(moves[-1]):
            return moves[:-1]  # the importer would score it 2, so the loser resigns just before it
        return moves


def _header(rules: CubeRules | None) -> str:
    """The tags are eXtreme Gammon's, which would otherwise assume its own rules. GNU Backgammon ignores them."""
    tags: dict[str, object] = {"Variation": "Backgammon"}
    if rules and rules.length:
        tags |= {"Crawford": "On", "CubeLimit": 1024}  # no match is long enough to reach it
    else:
        tags |= {"Jacoby": "On" if rules and rules.jacoby else "Off", "Beaver": "Off"}
        tags |= {"CubeLimit": LARGEST_CUBE if rules else 1}
    lines = [f'; [{name} "{value}"]' for name, value in tags.items()]
    return "\n".join([*lines, "", f" {rules.length if rules else 0} point match", ""])


def _cell(move: MoveRecord) -> str:
    """Without its leading space, a cube action after a full cell cannot be read."""
    actions = {DOUBLE: f" Doubles => {2 * move.cube}", TAKE: " Takes", DROP: " Drops"}
    return actions.get(move.move) or "{}{}: ".format(*move.dice) + " ".join(_steps(move.move))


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


def file_name(bots: tuple[str, str], places: tuple[int, int], match: MatchRecord | None = None) -> str:
    """The entrants' numbers keep apart names that come out alike. With a `match`, the file is for that one alone."""
    first, second = (re.sub(r"[^A-Za-z0-9]+", "-", bot).strip("-")[:40] for bot in bots)
    which = f"_pair-{match.pair}-{match.mirror}" if match else ""
    return f"{places[0]}-{first}_vs_{places[1]}-{second}{which}.mat"
