"""The public functions `sweep` and `tune`, on the same terms as those in `functions.py`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from dicecup_protocol.errors import DicecupError
from dicecup_server.client.choice import default_database
from dicecup_server.records.settings import Settings
from dicecup_server.scripting import rows
from dicecup_server.scripting.calling import call, checked
from dicecup_server.scripting.functions import AnyPath, new_tournament_of
from dicecup_server.studies.experiments.progress import Progress


def sweep(
    bots: Sequence[AnyPath] | AnyPath = (),
    *,
    positions: AnyPath | None = None,
    against: AnyPath | None = None,
    pairs: int | None = None,
    plot: AnyPath | None = None,
    x: str | None = None,
    y: str | None = None,
    load: AnyPath | None = None,
    game: str = Settings.game,
    rules: str | None = None,
    seed: str | int | None = None,
    luck: bool = Settings.luck,
    no_luck: bool = False,
    judge_depth: int = Settings.judge_depth,
    move_time: float = Settings.move_time,
    bank: float = Settings.bank,
    lag: float = Settings.lag,
    grace: float = Settings.grace,
    absent_after: float | None = None,
    concurrency: int | None = None,
    cluster: str | None = None,
    db: AnyPath | None = None,
) -> list[dict[str, Any]]:
    """A row for each combination of the lists in `bots`, such as `star2:depth=1/2/3`. Each setting is a key."""
    from dicecup_server.studies.experiments import sweep as study
    from dicecup_server.studies.experiments.sweep_plot import plot_of, plot_sweep

    new, figure = new_tournament_of(locals() | {"positions": None}), plot_of(_path(plot), x, y)
    descriptions = [*map(str, bots)] if isinstance(bots, Sequence) and not isinstance(bots, str) else [str(bots)]
    what = _path(positions), None if against is None else str(against), checked("pairs", pairs, int | None), _path(load)
    found: list[dict[str, Any]] = call(
        study.sweep(descriptions, new, *what, str(db or default_database()), cluster, figure, Progress())
    )
    if figure:
        plot_sweep(found, figure)
    return found


def tune(
    bot: AnyPath,
    *,
    param: Mapping[str, tuple[float, float] | str] | Sequence[str] | str,
    against: AnyPath,
    pairs: int = 2000,
    plot: AnyPath | None = None,
    game: str = Settings.game,
    rules: str | None = None,
    seed: str | int | None = None,
    positions: AnyPath | None = None,
    luck: bool = Settings.luck,
    no_luck: bool = False,
    judge_depth: int = Settings.judge_depth,
    move_time: float = Settings.move_time,
    bank: float = Settings.bank,
    lag: float = Settings.lag,
    grace: float = Settings.grace,
    absent_after: float | None = None,
    concurrency: int | None = None,
    cluster: str | None = None,
    db: AnyPath | None = None,
) -> rows.Tuning:
    """The best values, and their gain. `param` is like `["blot=0.0..2.5"]`, or like `{"blot": (0.0, 2.5)}`."""
    from dicecup_server.studies.experiments import tune as study
    from dicecup_server.studies.experiments.same_dice import Venue

    new, figure, venue = new_tournament_of(locals()), _path(plot), Venue(str(db or default_database()), cluster)
    if isinstance(param, Mapping):
        param = [f"{name}={_range(name, ends)}" for name, ends in param.items()]
    ranges = [param] if isinstance(param, str) else [*map(str, param)]

    async def job() -> object:
        found = await study.tune(
            str(bot), ranges, str(against), checked("pairs", pairs, int), new, venue, figure, Progress()
        )
        if figure:
            study.plot_tuning(found, figure)
        return study.as_json(found)

    return cast(rows.Tuning, call(job()))


def _path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)


def _range(name: str, ends: object) -> str:
    if isinstance(ends, tuple | list) and len(ends) == 2:
        return f"{ends[0]}..{ends[1]}"
    if isinstance(ends, str):
        return ends
    raise DicecupError(f"Give the range of {name} as its two ends, like (0.0, 2.5).")
