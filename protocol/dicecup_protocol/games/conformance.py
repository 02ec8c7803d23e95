"""What every game must do, checked over seeded random play."""

import contextlib
import json
import math
import random
import traceback
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from dicecup_protocol.dice import DiceMode, Draws, PairDice
from dicecup_protocol.errors import BadPosition, DicecupError
from dicecup_protocol.games.game import MAX_MOVE_LENGTH, Game, is_over
from dicecup_protocol.games.match import Match
from dicecup_protocol.games.pictures import MOST_BYTES
from dicecup_protocol.games.registry import load_game
from dicecup_protocol.games.situation import Decision, Dice

MATCHES = 10
MOST_TURNS = 2000
THROWS = 7200
SVG = "http://www.w3.org/2000/svg"
NONSENSE = ("?", " ", "\0", "9" * 500, "-1-")


def random_turns(game: Game, matches: int, seed: int = 0) -> Iterator[tuple[str, Dice]]:
    rng = random.Random(seed)
    for number in range(matches):
        position, turn = game.start(Draws(str(seed), f"{number}")), 0
        while not is_over(game, position):
            _require(turn < MOST_TURNS, f"Random play must end within {MOST_TURNS:,} turns; it is at {position!r}.")
            with _naming(position):
                dice = game.roll(Draws(str(seed), f"{number}/{turn}"), position, turn)
            yield position, dice
            with _naming(position):
                position, turn = rng.choice(game.legal(position, dice)).position, turn + 1


def check_game(game: Game) -> int:
    """Raises DicecupError at the first fault. Returns how many turns it tried."""
    _check_dice(game)
    by_board: dict[str, str] = {}
    for position, dice in random_turns(game, MATCHES):
        with _naming(position):
            _check_turn(game, position, dice)
            _check_picture(game, position)
            twin = by_board.setdefault(json.dumps(game.board(position), allow_nan=False), position)
        _require(twin == position, f"board() must tell different positions apart, but {twin!r} is as {position!r}.")
    turns = list(random_turns(game, MATCHES))
    for turn, again in zip(turns, random_turns(game, MATCHES), strict=False):
        _require(turn == again, f"The same draws must give the same match, but they gave {turn} and then {again}.")
    for text in NONSENSE:
        try:
            game.canonical(text)
        except BadPosition:
            continue
        raise DicecupError(f"canonical() must raise BadPosition for {text[:20]!r}.")
    if game.cube_rules:
        _check_cube(game)
    return len(turns)


def check_all_rules(name: str) -> dict[str, int]:
    """The turns that were tried under each of an installed game's rules."""
    _check_names(game := load_game(name))
    return {rules: check_game(load_game(name, rules)) for rules in game.rule_names}


def _check_names(game: Game) -> None:
    _require(not isinstance(game.rule_names, str), f'rule_names must be a tuple, like ("{game.rule_names}",).')
    for rules in game.rule_names:
        _require(rules == rules.lower(), f"The names of rules must be in small letters, and {rules!r} is not.")


def _check_cube(game: Game) -> None:
    """Plays one whole match, with random cube actions too."""
    match = Match(game, game.start(Draws("seed", "start")))
    dice, rng = PairDice("seed", DiceMode.PAIRED, 0, 0), random.Random(0)
    while match.result is None:
        match.throw(dice, 0)
        position, where = match.position, f"In {match.position!r}, "
        try:
            flipped_twice, text = game.flipped(game.flipped(position)), game.position_text(match.situation)
        except NotImplementedError:
            raise DicecupError("A game with a cube must define flipped() and position_text().") from None
        _require(flipped_twice == position, where + "flipped() must undo itself.")
        on_roll = game.flipped(position) if match.decision is Decision.TAKE else position
        _require(
            game.canonical(text) == on_roll, where + "position_text() must spell the position of the player on roll."
        )
        match.decide(rng.choice(match.options()))


def _check_dice(game: Game) -> None:
    start, total = game.start(Draws("seed", "start")), sum(game.rolls.values())
    _require(not is_over(game, start), f"A match must not be over at its start, as it is in {start!r}.")
    is_plain = all(roll == tuple(sorted(roll, reverse=True)) and set(roll) <= set(range(10)) for roll in game.rolls)
    _require(is_plain, "A roll must be a tuple of numbers from 0 to 9, the largest first.")
    counts = Counter(game.roll(Draws("seed", str(number)), start, 1) for number in range(THROWS))
    _require(set(counts) <= set(game.rolls), f"In {start!r}, roll() must give only what `rolls` has.")
    for roll, ways in game.rolls.items():
        expected = THROWS * ways / total
        is_fair = abs(counts[roll] - expected) < 5 * math.sqrt(expected)
        _require(is_fair, f"{roll} came {counts[roll]:,} times in {THROWS:,}, but `rolls` says about {expected:,.0f}.")


def _check_turn(game: Game, position: str, dice: Dice) -> None:
    legal, where = game.legal(position, dice), f"In {position!r} with dice {dice}, "
    _require(bool(legal), where + "there must be a play, if only to pass.")
    is_distinct = len(legal) == len({play.move for play in legal}) == len({play.position for play in legal})
    _require(is_distinct, where + "no two plays may have the same move, or reach the same position.")
    for play in legal[:20]:
        _require(0 < len(play.move) <= MAX_MOVE_LENGTH, where + f"a move must have 1 to {MAX_MOVE_LENGTH} characters.")
        _require((play.move + play.position).isprintable(), where + "moves and positions must be printable.")
        _require(game.canonical(play.position) == play.position, where + f"{play.position!r} must be canonical.")
        most, result, estimate = game.max_points, game.result(play.position), game.estimate(play.position)
        after = where + f"after {play.move!r}, "
        _require(
            result in range(most + 1),
            after + f"result() is {result!r}. It must be the mover's points, from 0 to max_points, which is {most}.",
        )
        _require(abs(estimate) <= most, after + f"estimate() is {estimate!r}, which is beyond max_points of {most}.")
        claims = bool(result), game.is_draw(play.position), game.moves_again(play.position)
        _require(sum(claims) <= 1, where + "a play may win, draw or give another turn, but only one of these.")


def _check_picture(game: Game, position: str) -> None:
    if (svg := game.board_svg(position)) is not None:
        is_svg = ElementTree.fromstring(svg).tag == f"{{{SVG}}}svg" and len(svg.encode()) <= MOST_BYTES
        _require(
            is_svg, f'In {position!r}, board_svg() must give an <svg xmlns="{SVG}"> of {MOST_BYTES:,} bytes at most.'
        )


@contextlib.contextmanager
def _naming(position: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if type(error) is DicecupError:
            raise
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = (
            f"{frame.name}() raised {type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"
        )
        raise DicecupError(f"In {position!r}, {where}.") from None


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise DicecupError(rule)
