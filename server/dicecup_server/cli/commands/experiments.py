"""Experiments on a bot's settings."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dicecup_protocol.errors import DicecupError, listed
from dicecup_server.cli.options import BOT_HELP, AsJson, Cluster, Db, with_tournament_options
from dicecup_server.cli.output import emit, print_table
from dicecup_server.cli.running import run
from dicecup_server.files.spreadsheet import rows_to_csv
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.wording import counted, twins_of_the_judge, within
from dicecup_server.results.choice import DEFAULT_DB

if TYPE_CHECKING:
    from dicecup_server.experiments.tune import Tuning

FIXED_BY_EXPERIMENTS = "pairs", "format", "rounds", "seeds", "dice"
# For each column that people see: its heading, its layout and a factor.
COLUMNS = {
    "strength": ("Points a match", "+.3f", 1),
    "solved": ("Solved", ",", 1),
    "mean_loss": ("Millipoints lost", ",.2f", 1000),
    "mean_ms": ("Ms a move", ",.2f", 1),
    "speedup": ("Speed-up", ".2f", 1),
    "baseline": ("Against", "", 1),
    "mean_nodes": ("Nodes", ",.0f", 1),
    "mean_depth": ("Depth", ".1f", 1),
    "peak_megabytes": ("MB", ",.0f", 1),
    "forfeits": ("Forfeits", ",", 1),
}
WITH_INTERVALS = "strength", "mean_loss", "speedup"

PlotFile = Annotated[Path | None, Option("--plot", metavar="FILE", help="Draw a figure: .svg, .png or .pdf.")]


@with_tournament_options(without=(*FIXED_BY_EXPERIMENTS, "positions"))
def sweep(
    new: NewTournament,
    bots: Annotated[
        list[str] | None, Argument(metavar="BOT...", help="Any number may be a list, as in star2:depth=1/2/3.")
    ] = None,
    positions: Annotated[
        Path | None, Option(metavar="FILE", help="The turns to measure on; with --against, the start positions.")
    ] = None,
    against: Annotated[str | None, Option(metavar="BOT", help="Play each setting against this bot.")] = None,
    pairs: Annotated[int | None, Option(metavar="N", help="For each setting, with --against.  [default: 100]")] = None,
    plot: PlotFile = None,
    x: Annotated[str | None, Option("--x", metavar="KEY", help="Of the plot.  [default: the list]")] = None,
    y: Annotated[
        str | None, Option("--y", metavar="KEY", help="Such as speedup.  [default: strength, mean_loss or mean_ms]")
    ] = None,
    load: Annotated[
        Path | None, Option(metavar="FILE", help="Measure nothing, and take the rows that --json has printed.")
    ] = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure every combination of settings: on a file of positions, or against a bot on the same dice.

    If it is stopped, the same command goes on from there.
    """
    from dicecup_server.cli.experiment_progress import ExperimentBar
    from dicecup_server.experiments import sweep as study
    from dicecup_server.experiments.sweep_plot import plot_of, plot_sweep

    if as_json and as_csv:
        raise DicecupError("Give --json or --csv, not both.")
    figure = plot_of(plot, x, y)
    with ExperimentBar() as bar:
        rows = run(study.sweep(bots or [], new, positions, against, pairs, load, db, cluster, figure, bar))
    if as_csv:
        sys.stdout.buffer.write(rows_to_csv([*rows[0]], rows).encode())
    else:
        emit(rows, as_json, _print_rows)
    if figure:
        plot_sweep(rows, figure)


@with_tournament_options(without=FIXED_BY_EXPERIMENTS)
def tune(
    new: NewTournament,
    bot: Annotated[str, Argument(metavar="BOT", help=BOT_HELP)],
    param: Annotated[
        list[str],
        Option(metavar="NAME=LOW..HIGH", help="A setting to tune, such as blot=0.0..2.5 or depth=1..3. Repeat it."),
    ],
    against: Annotated[str, Option(metavar="BOT", help="The opponent of every candidate.")],
    pairs: Annotated[int, Option(metavar="N", help="For the whole job; about a quarter check the gain.")] = 2000,
    plot: PlotFile = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Find the best values of a bot's settings, and measure their gain on fresh pairs.

    If it is stopped, the same command goes on from there.
    """
    from dicecup_server.cli.experiment_progress import ExperimentBar
    from dicecup_server.experiments import tune as study
    from dicecup_server.experiments.same_dice import Venue

    with ExperimentBar() as bar:
        found = run(study.tune(bot, param, against, pairs, new, Venue(db, cluster), plot, bar))
    emit(study.as_json(found), as_json, lambda _: _print_tuning(found))
    if plot:
        study.plot_tuning(found, plot)


def _print_rows(rows: list[dict[str, Any]]) -> None:
    keys = [key for key in COLUMNS if any(row.get(key) is not None for row in rows)]
    if "forfeits" in keys and not any(row.get("forfeits") for row in rows):
        keys.remove("forfeits")
    print_table(
        ["Bot", *(COLUMNS[key][0] for key in keys)],
        ([row["bot"], *(_cell(row, key) for key in keys)] for row in rows),
        text_columns=[0, *(place for place, key in enumerate(keys, 1) if key == "baseline")],
    )
    first = rows[0]
    if "against" in first:
        luck = ", with luck taken out" if first["judge"] else ""
        print(f"\nEach played {first['matches']:,} matches{luck}. Intervals are 95%. Seed: {first['dice_seed']}")
        if "mean_loss" in keys and first["game"] == "backgammon":
            print("Losses are by the judge, so they are too high for a bot that searches deeper than it does.")
        twins = [row["bot"] for row in rows if row.get("mean_loss") == 0]
        if sentence := twins_of_the_judge(twins, [first["judge"] or ""]):
            print(sentence)
    else:
        print(f"\nMeans over {counted(first['positions'], 'position')}, on {first['processor']}. Intervals are 95%.")
        for row in (row for row in rows if row.get("mended") is not None):
            mended, broken = (
                f"{row[key]:,}" + f" (lines {listed(str(row[f'{key}_lines']).split(), 20)})" * bool(row[key])
                for key in ("mended", "broken")
            )
            print(f"Against {rows[-1]['bot']}, {row['bot']} has mended {mended} and broken {broken}.")


def _cell(row: dict[str, Any], key: str) -> str | None:
    from dicecup_server.experiments.sweep_plot import possible_values

    (_, layout, factor), error = COLUMNS[key], row.get(f"{key}_error") if key in WITH_INTERVALS else None
    if row.get(key) is None:
        return None
    if error is None:
        return format(row[key] * factor, layout)
    sign = "+z" if key == "strength" else ""
    return within(row[key] * factor, error * factor, *possible_values(key, row), int(layout[-2]), sign)


def _print_tuning(found: "Tuning") -> None:
    from dicecup_server.experiments.sweep_plot import possible_values

    print_table(
        ["Setting", "Best", "From", "To"],
        ([each.name, found.best[each.name], each.low, each.high] for each in found.parameters),
    )
    luck = ", with luck taken out" if found.judge else ""
    print(f"\n{found.bot}")
    most = 2 * possible_values("strength", found.origin)[1]
    print(f"Gain over {found.start}: {within(found.gain, found.gain_error, -most, most, 3)} points a match{luck}.")
    verdict = "" if (found.gain or 0) > (found.gain_error or 0) else " They show no gain."
    print(f"That is a 95% interval, from {found.check_pairs:,} fresh pairs of each against {found.against}.{verdict}")
    print(f"Seed: {found.dice_seed}")
