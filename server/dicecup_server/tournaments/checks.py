"""Refuses a new tournament that the arena could not honour, and says what to change."""

from collections import Counter
from dataclasses import replace

from dicecup_bots.judges import has_judge
from dicecup_protocol import Game, load_game
from dicecup_protocol.errors import BadPosition, DicecupError, quoted
from dicecup_protocol.games.cube_rules import is_for_money_with_cube
from dicecup_server.records import limits
from dicecup_server.records.bots import checked_name
from dicecup_server.records.settings import Format, Hypotheses, NewTournament, Scale, Settings
from dicecup_server.tournaments.formats import schedule_of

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
    settings = replace(new.settings, game=game.name, rules=game.rules, luck=new.settings.luck and has_judge(game))
    return replace(new, bots=bots, settings=settings, positions=_checked_positions(game, new.positions))


def check_seconds(name: str, seconds: float, least: float = 0) -> None:
    if not least <= seconds <= limits.SECONDS:
        raise DicecupError(f"The {name} must be from {least:g} to {limits.SECONDS:,} seconds, not {seconds:g}.")


def check_judge_depth(depth: int) -> None:
    if not 1 <= depth <= limits.JUDGE_DEPTH:
        raise DicecupError(f"The judge's depth must be from 1 to {limits.JUDGE_DEPTH}, not {depth}.")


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
    check_judge_depth(settings.judge_depth)
    check_seconds("move time", settings.move_time, SHORTEST_MOVE_TIME)
    check_seconds("bank", settings.bank)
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
