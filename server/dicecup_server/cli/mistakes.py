"""Losses against the judge, as tables."""

from collections import Counter
from collections.abc import Sequence

from dicecup_protocol.games.game import roll_in_words
from dicecup_server.cli.output import formatted, print_columns
from dicecup_server.records.losses import KindOfLoss
from dicecup_server.records.reports import Blunder, ErrorRate
from dicecup_server.records.wording import about_judges, millipoints, performance_rating_of

BLUNDERS_SHOWN = 3
NOTHING_JUDGED = "No move of these has been judged. A game may have no judge, and --no-luck skips it."


def print_error_rates(rates: Sequence[ErrorRate], is_whole: bool) -> None:
    if not rates:
        print(NOTHING_JUDGED)
        return
    print_mean_losses(rates)
    most = None if is_whole else BLUNDERS_SHOWN
    _print_blunders([(rate.bot, it) for rate in rates for it in rate.blunders[:most] + rate.cube_blunders[:most]])


def print_kinds_of_loss(rows: Sequence[KindOfLoss]) -> None:
    if not rows:
        print(NOTHING_JUDGED)
        return
    totals = Counter[str]()
    for row in rows:
        totals[row.bot] += row.total_loss  # type: ignore[assignment]
    print_columns(
        {
            "Bot": [row.bot for row in rows],
            "Phase": [row.phase for row in rows],
            "Cube error": [row.cube_error for row in rows],
            "Decisions": formatted(rows, "decisions", ","),
            "Mistakes": formatted(rows, "mistakes", ","),
            "Millipoints lost on each": [millipoints(row.mean_loss, row.mean_loss_error) for row in rows],
            "Points lost": formatted(rows, "total_loss", ",.2f"),
            "Share": [f"{row.total_loss / totals[row.bot]:.0%}" if totals[row.bot] else None for row in rows],
        }
    )
    _print_blunders([(row.bot, each) for row in rows for each in row.blunders])


def print_mean_losses(rates: Sequence[ErrorRate]) -> None:
    has_cube = any(rate.performance_rating is not None for rate in rates)
    print_columns(
        {
            "Bot": [rate.bot for rate in rates],
            "Plays" if has_cube else "Decisions": formatted(rates, "decisions", ","),
            "Millipoints lost on each": [millipoints(rate.mean_loss, rate.mean_loss_error) for rate in rates],
            "Cube decisions": formatted(rates, "cube_decisions", ",") if has_cube else [],
            "Lost on each": [
                None if rate.cube_loss is None else millipoints(rate.cube_loss, rate.cube_loss_error) for rate in rates
            ],
            "Performance Rating": [*map(performance_rating_of, rates)],
        }
    )
    if has_cube:
        print("Losses are normalised to a cube of 1. The Performance Rating is 500 times the mean loss; 0 is perfect.")
    print(about_judges(rates))


def _print_blunders(found: Sequence[tuple[str, Blunder]]) -> None:
    if not (blunders := [each for _, each in found]):
        return
    print()
    print_columns(
        {
            "Bot": [bot for bot, _ in found],
            "Position": [each.gnubg_id or each.position for each in blunders],
            "Phase": [each.phase for each in blunders],
            "Roll": [roll_in_words(each.dice) or ("cube" if each.gnubg_id else None) for each in blunders],
            "Played": [each.move for each in blunders],
            "The judge's choice": [each.best for each in blunders],
            "Loss": [f"{1000 * each.loss:,.0f}" for each in blunders],
            "Tournament": [each.tournament for each in blunders],
            "Pair": [each.pair for each in blunders],
        }
    )
