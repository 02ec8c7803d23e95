"""Refuses a new tournament that the arena could not honour, and says what to change."""

import logging
from collections import Counter
from dataclasses import replace
from functools import cache

from dicecup_bots.judges import has_judge
from dicecup_protocol import Game, load_game
from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition, DicecupError, quoted
from dicecup_protocol.games.cube_rules import is_for_money_with_cube
from dicecup_server.records import limits
from dicecup_server.records.bots import checked_name
from dicecup_server.records.settings import Format, Hypotheses, NewTournament, Scale, Settings
from dicecup_server.records.wording import counted
from dicecup_server.tournaments.formats import schedule_of

logger = logging.getLogger(__name__)

SHORTEST_MOVE_TIME = 0.001
WIDEST_HYPOTHESES = {Scale.POINTS: 0.9, Scale.ELO: 500, Scale.NELO: 100}


def checked_tournament(new: NewTournament) -> NewTournament:
    """The same tournament, with its game, rules and positions in their standard spellings."""
    game = load_game(new.settings.game, new.settings.rules)
    if not 2 <= len(new.bots) <= limits.ENTRANTS:
        raise DicecupError(f"A tournament has from 2 to {limits.ENTRANTS:,} bots, not {len(new.bots):,}.")
    bots = [checked_name(name) for name in new.bots]
    name, times = Counter(bots).most_common(1)[0]
    if times > 1:
        raise DicecupError(f"{quoted(name)} is entered more than once; each bot needs a name of its own.")
    _check_numbers(new.settings, len(bots))
    if (test := new.settings.test) and test.scale is not Scale.POINTS and is_for_money_with_cube(game.name, game.rules):
        raise DicecupError(f"Under {game.rules} rules, never dropping wins more games; test on points, not Elo.")
    if new.seed is not None and not (1 <= len(new.seed) <= limits.SEED_LENGTH and new.seed.isprintable()):
        raise DicecupError(f"A seed is from 1 to {limits.SEED_LENGTH} printable characters.")
    luck, depth = new.settings.luck and has_judge(game), checked_judge_depth(new.settings.judge_depth)
    settings = replace(new.settings, game=game.name, rules=game.rules, luck=luck, judge_depth=depth)
    positions = _checked_positions(game, new.positions)
    if (starts := _starts_without_dice(game, positions)) and starts < settings.pairs:
        _warn_of_repeats(game.name, starts, is_test=bool(test))
        settings = replace(settings, pairs=starts) if test else settings
    return replace(new, bots=bots, settings=settings, positions=positions)


def check_seconds(name: str, seconds: float, least: float = 0) -> None:
    if not least <= seconds <= limits.SECONDS:
        raise DicecupError(f"The {name} must be from {least:g} to {limits.SECONDS:,} seconds, not {seconds:g}.")


def checked_judge_depth(depth: float) -> float:
    """A whole one is an int, as it is stored and shown."""
    if depth not in limits.JUDGE_DEPTHS:
        raise DicecupError(
            f"The judge's depth must be one of {', '.join(map(str, limits.JUDGE_DEPTHS))}, not {depth:g}."
        )
    return limits.JUDGE_DEPTHS[limits.JUDGE_DEPTHS.index(depth)]


def _check_numbers(settings: Settings, bots: int) -> None:
    if settings.pairs < 1:
        raise DicecupError("The number of pairs must be at least 1.")
    (schedule := schedule_of(bots, settings)).check()
    if (total := schedule.total_pairs) > limits.PAIRS:
        most = limits.PAIRS // (total // settings.pairs)
        raise DicecupError(f"A tournament has at most {limits.PAIRS:,} pairs: with {bots} bots, {most:,} a pairing.")
    if settings.test:
        _check_test(settings.test, bots == 2 and settings.format in (Format.ROUND_ROBIN, Format.GAUNTLET))
    if settings.concurrency is not None and not 1 <= settings.concurrency <= limits.CONCURRENCY:
        raise DicecupError(f"The concurrency must be from 1 to {limits.CONCURRENCY:,}.")
    places = [each.place for each in settings.odds]
    if len({*places} & {*range(bots)}) < len(places):
        raise DicecupError("Each of the `odds` needs the `place` of another entrant, counted from 0.")
    for clock in settings.clock_of(-1), *settings.odds:
        check_seconds("move time", clock.move_time, SHORTEST_MOVE_TIME)
        check_seconds("bank", clock.bank)
        check_seconds("increment", clock.increment)
    check_seconds("lag allowance", settings.lag)
    check_seconds("grace", settings.grace)
    check_seconds("wait for absent bots", settings.absent_after or 0)


def _check_test(test: Hypotheses, is_duel: bool) -> None:
    if not is_duel:
        raise DicecupError("A sequential test is between two bots, and is no Swiss tournament or knockout.")
    widest = WIDEST_HYPOTHESES[test.scale]
    if not -widest <= test.h0 < test.h1 <= widest:
        raise DicecupError(f"h0 must be below h1, and in {test.scale} both must be from {-widest:g} to {widest:g}.")
    if not (1e-6 <= test.alpha < 0.5 and 1e-6 <= test.beta < 0.5):
        raise DicecupError("The error rates alpha and beta must be from 0.000001 to below 0.5.")


def _checked_positions(game: Game, positions: list[str]) -> list[str]:
    if len(positions) > limits.START_POSITIONS:
        raise DicecupError(f"A tournament has at most {limits.START_POSITIONS:,} start positions.")
    checked = []
    for number, position in enumerate(positions, 1):
        try:
            checked.append(game.playable(position))
        except BadPosition as mistake:
            raise BadPosition(f"Start position {number}: {mistake}") from None
    return checked


def _starts_without_dice(game: Game, positions: list[str]) -> int | None:
    """How many pairs can differ between bots that always play alike. None if chance makes each pair a new sample."""
    if len(game.rolls) > 1:
        return None
    if positions:
        return len(positions)
    starts = (game.start(Draws(str(seed), "start")) for seed in range(50))
    first = next(starts)
    return 1 if all(start == first for start in starts) else None


@cache
def _warn_of_repeats(game: str, starts: int, is_test: bool) -> None:
    outcome = "The test plays each start once" if is_test else "The results hold for no other start"
    logger.warning(
        "Here %s has no dice and just %s, so pairs may repeat. %s. Give more --positions.",
        *(game, counted(starts, "start"), outcome),
    )
