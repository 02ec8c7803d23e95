"""One tidy row for each combination of settings: measured on a file of positions, or against a bot."""

import logging
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, cast

import msgspec

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Game, load_game
from dicecup_protocol.errors import DicecupError, listed
from dicecup_runner.description.bot import Bot
from dicecup_runner.preparing import all_built
from dicecup_runner.source.fingerprint import fingerprint_of
from dicecup_server.experiments.journal import HOW_TO_GO_ON, Journal, open_journal
from dicecup_server.experiments.measuring import Answer, Measured, measure
from dicecup_server.experiments.progress import Progress
from dicecup_server.experiments.provenance import provenance
from dicecup_server.experiments.sweep_plot import Plot, Row, check_plot
from dicecup_server.experiments.variants import Variant, variants_of
from dicecup_server.files.positions import read_positions
from dicecup_server.files.scored_positions import Case, read_cases
from dicecup_server.files.text import read_text
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.wording import counted
from dicecup_server.stats.means import mean_with_error, ratio_with_error

logger = logging.getLogger(__name__)

DEFAULT_PAIRS = 100
BUDGETS = ("time", "nodes", "simulations")
COSTS = ("mean_ms", "mean_cpu_ms", "mean_nodes", "mean_depth")
FIGURES = (*COSTS, "strength", "mean_points", "mean_loss", "speedup", "peak_megabytes", "forfeits", "solved")

# What a table or a plot needs of the rows that `--load` takes.
SavedRow = dict[str, str | int | float | bool | None]
_ANY_ROW: list[Any] = [
    *((key, str) for key in ("bot", "family", "swept", "game")),
    *((key + suffix, float | None, None) for key in FIGURES for suffix in ("", "_error")),
    *((key, str | None, None) for key in ("baseline", "rules")),
]
_OnPositions = msgspec.defstruct("Row", [*_ANY_ROW, ("positions", int), ("processor", str)], kw_only=True)
_AgainstABot = msgspec.defstruct(
    "Row", [*_ANY_ROW, ("judge", str | None), ("matches", int), ("dice_seed", str)], kw_only=True
)


async def sweep(
    descriptions: Sequence[str],
    new: NewTournament,
    positions: Path | None,
    against: str | None,
    pairs: int | None,
    load: Path | None,
    location: str,
    cluster: str | None,
    plot: Plot | None,
    progress: Progress,
) -> list[Row]:
    """With `against`, the positions are those that pairs start from. `plot` is only checked, before any work."""
    if load:
        if descriptions or positions or against:
            raise DicecupError("--load takes no bots, positions or opponent; it uses the rows in the file.")
        return _saved_rows(load)
    game, variants = load_game(new.settings.game, new.settings.rules), variants_of(descriptions)
    for variant in variants:
        variant.bot.check_game(game)
    if against is not None:
        if positions:
            new = replace(new, positions=[start.position for start in read_positions(positions, game)])
        check_plot(plot, variants, [*COSTS, "strength", "mean_points", "mean_loss"])
        pairs = DEFAULT_PAIRS if pairs is None else pairs
        return await _against(variants, game, new, parse_bot(against), pairs, location, cluster, progress)
    if positions is None:
        raise DicecupError("Give --positions to measure the bots on a file, or --against to play them against a bot.")
    if pairs is not None or cluster:
        raise DicecupError("--pairs and --cluster go with --against; positions are searched on this machine.")
    cases = read_cases(positions, game)
    if unscored := [str(case.line) for case in cases if not case.best]:
        which = f"These lines of {positions} have" if len(unscored) < len(cases) else f"{positions} has"
        lines = f": {listed(unscored)}" * (len(unscored) < len(cases))
        logger.warning("%s no `best` or `equity`, so only costs are measured there%s.", which, lines)
    scores = ["mean_loss"] * any(case.losses for case in cases) + ["solved"] * any(case.best for case in cases)
    check_plot(plot, variants, [*COSTS, "peak_megabytes", "speedup", *scores])
    return await _on_positions(variants, game, cases, new.settings.move_time, progress)


async def _on_positions(
    variants: list[Variant], game: Game, cases: Sequence[Case], seconds: float, progress: Progress
) -> list[Row]:
    turns, losses = [case.turn for case in cases], [case.losses for case in cases]
    bots, baselines = await all_built([*map(_labelled, variants)]), _baselines(variants)
    origin = provenance(game) | {
        "positions_fingerprint": fingerprint_of([msgspec.json.encode([turns, losses]).decode()])
    }
    order = sorted(range(len(bots)), key=lambda number: _first_baseline(baselines, number))
    with open_journal(game, bots, lambda programs: ("sweep", programs, origin, f"{seconds} s a move")) as journal:
        total = len(bots) * len(turns)
        plan = f"{counted(len(bots), 'setting')} on {counted(len(turns), 'position')}: {total:,} searches."
        progress.begin(_announced(plan, journal), total, "searches")
        try:
            found = await measure(bots, turns, order, seconds, journal, progress)
        except BaseException as stop:
            if not isinstance(stop, Exception):
                logger.warning("Stopped; the finished searches are kept. To go on: %s", HOW_TO_GO_ON)
            raise
    figures: list[Row] = []
    for own, baseline in zip(found, baselines, strict=True):
        lost = [scores[answer.move] for scores, answer in zip(losses, own.answers, strict=True) if scores]
        name, base = (None, []) if baseline is None else (variants[baseline].label, found[baseline].answers)
        mean_loss, error = mean_with_error(lost)
        loss: Row = {"mean_loss": mean_loss, "mean_loss_error": error or None}  # equal losses say nothing of the next
        figures.append(_costs(own) | loss | _solved(cases, own, found[-1]) | _against_baseline(own.answers, name, base))
    return _rows(variants, bots, figures, origin)


async def _against(
    variants: list[Variant],
    game: Game,
    new: NewTournament,
    opponent: Bot,
    pairs: int,
    location: str,
    cluster: str | None,
    progress: Progress,
) -> list[Row]:
    from dicecup_server.experiments.same_dice import SameDice, Venue, checked_for_same_dice, seed_of

    opponent.check_game(game)
    new = checked_for_same_dice(new, pairs)
    opponent, *bots = await all_built([opponent, *map(_labelled, variants)], must_load_here=not cluster)
    with open_journal(
        game, [opponent, *bots], lambda programs: ("sweep", programs, new, new.seed, location)
    ) as journal:
        total, seed = pairs * len(bots), seed_of(new, journal)
        each = f"{counted(pairs, 'pair')} each against {opponent.name}"
        plan = f"{counted(len(bots), 'setting')}, {each}: {2 * total:,} matches."
        progress.begin(_announced(plan, journal), total, "pairs")
        same_dice = SameDice(Venue(location, cluster), new, opponent, journal, progress)
        outcomes = await same_dice.play("sweep", bots, pairs, seed)
    figures: list[Row] = [
        {
            "strength": outcome.standing.adjusted_points if outcome.judge else outcome.standing.mean_points,
            "strength_error": getattr(outcome.standing, f"{'adjusted' if outcome.judge else 'mean'}_points_error"),
            **{key: getattr(outcome.standing, key) for key in ("mean_points", "mean_points_error")},
            **{key: getattr(outcome.standing, key) for key in ("matches", "wins", "forfeits")},
            **{key: getattr(outcome.timing, key, None) for key in COSTS},
            "mean_loss": outcome.mean_loss,
            "mean_loss_error": outcome.mean_loss_error,
            "judge": outcome.judge,
            "tournament": outcome.tournament,
        }
        for outcome in outcomes
    ]
    origin: Row = {
        "against": opponent.description,
        "against_fingerprint": opponent.fingerprint,
        "dice_seed": seed,
        "move_time": new.settings.move_time,
        "bank": new.settings.bank,
        "increment": new.settings.increment,
        "positions_fingerprint": fingerprint_of(new.positions) if new.positions else None,
    }
    return _rows(variants, bots, figures, provenance(game) | origin)


def _saved_rows(path: Path) -> list[Row]:
    try:
        rows = msgspec.json.decode(read_text(path), type=Annotated[list[SavedRow], msgspec.Meta(min_length=1)])
        msgspec.convert(rows, list[_AgainstABot] if "against" in rows[0] else list[_OnPositions])  # type: ignore[valid-type]
    except msgspec.DecodeError as error:
        raise DicecupError(f"{path} is not what `dicecup sweep --json` prints: {error}.") from None
    return cast(list[Row], rows)


def _labelled(variant: Variant) -> Bot:
    return replace(variant.bot, name=variant.label)


def _announced(plan: str, journal: Journal) -> str:
    return f"{plan} It goes on where it was stopped." if journal.is_resumed else plan


def _baselines(variants: Sequence[Variant]) -> list[int | None]:
    """For each variant, the earlier one on one worker that its speed is held against.

    The two must agree on all the settings that both have, but for `workers`. A serial variant takes the first such,
    and a parallel one the nearest, which is its own serial search if that is given just before it. A serial
    variant with a budget has none, since the budget sets its time.
    """
    baselines: list[int | None] = []
    for number, variant in enumerate(variants):
        alike = [
            earlier
            for earlier, other in enumerate(variants[:number])
            if other.bot.cores_per_search == 1
            and all(
                other.settings.get(key, value) == value for key, value in variant.settings.items() if key != "workers"
            )
        ]
        if variant.bot.cores_per_search > 1:
            baselines.append(alike[-1] if alike else None)
        else:
            baselines.append(alike[0] if alike and variant.settings.keys().isdisjoint(BUDGETS) else None)
    return baselines


def _first_baseline(baselines: Sequence[int | None], number: int) -> int:
    return number if (baseline := baselines[number]) is None else _first_baseline(baselines, baseline)


def _solved(cases: Sequence[Case], own: Measured, last: Measured) -> Row:
    """What was mended or broken is against the last bot, as in `sweep NEW OLD`."""
    right, before = (
        {case.line for case, it in zip(cases, each.answers, strict=True) if it.move in case.best}
        for each in (own, last)
    )
    scored = sum(bool(case.best) for case in cases)
    row: Row = {"scored": scored, "solved": len(right) if scored else None}
    for key, lines in ("mended", right - before), ("broken", before - right):
        is_known = scored and own is not last
        row |= (
            {key: len(lines), f"{key}_lines": " ".join(map(str, sorted(lines)))}
            if is_known
            else {key: None, f"{key}_lines": None}
        )
    return row


def _costs(measured: Measured) -> Row:
    answers = measured.answers
    return {
        "positions": len(answers),
        **_with_error("mean_ms", [answer.ms for answer in answers]),
        "mean_cpu_ms": _mean(answer.cpu_ms for answer in answers),
        **_with_error("mean_nodes", [answer.nodes for answer in answers if answer.nodes is not None]),
        "mean_depth": _mean(answer.depth for answer in answers),
        "peak_megabytes": measured.peak_megabytes,
    }


def _against_baseline(answers: Sequence[Answer], name: str | None, baseline: Sequence[Answer]) -> Row:
    speedup, error = (
        ratio_with_error([one.ms for one in baseline], [one.ms for one in answers]) if name else (None, None)
    )
    values = [(one.value, other.value) for one, other in zip(answers, baseline, strict=False)]
    gap = max((abs(one - other) for one, other in values if one is not None and other is not None), default=None)
    return {"baseline": name, "speedup": speedup, "speedup_error": error, "largest_value_gap": gap and round(gap, 9)}


def _with_error(key: str, samples: Sequence[float]) -> Row:
    return dict(zip((key, f"{key}_error"), mean_with_error(samples), strict=True))


def _mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return round(statistics.fmean(known), 6) if known else None


def _rows(variants: Sequence[Variant], bots: Sequence[Bot], figures: Sequence[Row], origin: Row) -> list[Row]:
    """All rows have the same keys. A setting that has the name of another column gets `setting_` before it."""
    keys = [*dict.fromkeys(key for variant in variants for key in variant.settings)]
    rows = []
    for variant, bot, own in zip(variants, bots, figures, strict=True):
        head: Row = {"bot": variant.label, "family": variant.family}
        about: Row = {"cores_per_search": bot.cores_per_search, "description": bot.description}
        tail = own | about | {"fingerprint": bot.fingerprint, "swept": ""} | origin
        columns = {key: f"setting_{key}" if key in head or key in tail else key for key in keys}
        tail["swept"] = ",".join(columns[key] for key in variant.swept)
        rows.append(head | {columns[key]: variant.settings.get(key) for key in keys} | tail)
    return rows
