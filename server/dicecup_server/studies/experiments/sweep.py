"""One tidy row for each combination of settings: measured on a file of positions, or against a bot."""

import logging
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from dicecup_bots.catalog import parse_bot
from dicecup_client.bot import Bot
from dicecup_client.fingerprint import fingerprint_of
from dicecup_protocol import Game, Turn, load_game
from dicecup_protocol.errors import DicecupError
from dicecup_server.files.positions import read_positions
from dicecup_server.files.scored_positions import read_scored_positions
from dicecup_server.files.text import read_text
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.wording import counted
from dicecup_server.stats.means import mean_with_error, ratio_with_error
from dicecup_server.studies.experiments.journal import HOW_TO_GO_ON, Journal, open_journal
from dicecup_server.studies.experiments.measuring import Answer, Measured, measure
from dicecup_server.studies.experiments.progress import Progress
from dicecup_server.studies.experiments.provenance import provenance
from dicecup_server.studies.experiments.sweep_plot import Plot, Row, check_plot
from dicecup_server.studies.experiments.variants import Variant, variants_of

logger = logging.getLogger(__name__)

DEFAULT_PAIRS = 100
BUDGETS = ("time", "nodes", "simulations")
COSTS = ("mean_ms", "mean_cpu_ms", "mean_nodes", "mean_depth")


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
    turns, losses = zip(*read_scored_positions(positions, game), strict=True)
    check_plot(plot, variants, [*COSTS, "peak_megabytes", "speedup", *(["mean_loss"] if any(losses) else [])])
    return await _on_positions(variants, game, turns, losses, progress)


async def _on_positions(
    variants: list[Variant], game: Game, turns: Sequence[Turn], losses: Sequence[dict[str, float]], progress: Progress
) -> list[Row]:
    bots, baselines = [*map(_built, variants)], _baselines(variants)
    origin = provenance(game) | {
        "positions_fingerprint": fingerprint_of([msgspec.json.encode([turns, losses]).decode()])
    }
    order = sorted(range(len(bots)), key=lambda number: _first_baseline(baselines, number))
    with open_journal("sweep", [bot.fingerprint for bot in bots], origin) as journal:
        total = len(bots) * len(turns)
        plan = f"{counted(len(bots), 'setting')} on {counted(len(turns), 'position')}: {total:,} searches."
        progress.begin(_announced(plan, journal), total, "searches")
        try:
            found = await measure(bots, turns, order, journal, progress)
        except BaseException as stop:
            if not isinstance(stop, Exception):
                logger.warning("Stopped; the finished searches are kept. To go on: %s", HOW_TO_GO_ON)
            raise
    figures: list[Row] = []
    for own, baseline in zip(found, baselines, strict=True):
        lost = [loss[answer.move] for loss, answer in zip(losses, own.answers, strict=True) if loss]
        name, base = (None, []) if baseline is None else (variants[baseline].label, found[baseline].answers)
        figures.append(_costs(own) | _with_error("mean_loss", lost) | _against_baseline(own.answers, name, base))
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
    from dicecup_server.studies.experiments.same_dice import SameDice, Venue, checked_for_same_dice, seed_of

    opponent.check_game(game)
    new, opponent, bots = checked_for_same_dice(new, pairs), opponent.built(), [*map(_built, variants)]
    with open_journal("sweep", [bot.fingerprint for bot in (opponent, *bots)], new, new.seed, location) as journal:
        total, seed = pairs * len(bots), seed_of(new, journal)
        each = f"{counted(pairs, 'pair')} each against {opponent.name}"
        plan = f"{counted(len(bots), 'setting')}, {each}: {2 * total:,} matches."
        progress.begin(_announced(plan, journal), total, "pairs")
        same_dice = SameDice(Venue(location, cluster), new, opponent, bots, journal, progress)
        outcomes = await same_dice.play("sweep", bots, pairs, seed)
    figures: list[Row] = [
        {
            **_with_error("strength", outcome.points),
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
        "positions_fingerprint": fingerprint_of(new.positions) if new.positions else None,
    }
    return _rows(variants, bots, figures, provenance(game) | origin)


def _saved_rows(path: Path) -> list[Row]:
    try:
        rows = msgspec.json.decode(read_text(path), type=list[Row])
    except msgspec.DecodeError:
        rows = []
    if not rows or not all(isinstance(row.get(key), str) for row in rows for key in ("bot", "family", "swept")):
        raise DicecupError(f"{path} is not what `dicecup sweep --json` prints.")
    return rows


def _built(variant: Variant) -> Bot:
    return replace(variant.bot, name=variant.label).built()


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
