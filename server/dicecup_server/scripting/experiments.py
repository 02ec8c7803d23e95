"""The public functions `sweep`, `tune` and `rollout`, on the same terms as those in `functions.py`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, cast

from msgspec import Meta

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_server.experiments.progress import Progress
from dicecup_server.files.situations import read_situation
from dicecup_server.records import limits
from dicecup_server.records.settings import Settings
from dicecup_server.results.choice import default_database
from dicecup_server.scripting import rows
from dicecup_server.scripting.calling import call, checked
from dicecup_server.scripting.functions import AnyPath, Count, new_tournament_of, path_of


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
    judge_depth: float = Settings.judge_depth,
    move_time: float = Settings.move_time,
    bank: float = Settings.bank,
    increment: float = Settings.increment,
    lag: float = Settings.lag,
    grace: float = Settings.grace,
    absent_after: float | None = None,
    concurrency: int | None = None,
    cluster: str | None = None,
    db: AnyPath | None = None,
) -> list[dict[str, Any]]:
    """A row for each combination of the lists in `bots`, such as `star2:depth=1/2/3`. Each setting is a key."""
    from dicecup_server.experiments import sweep as study
    from dicecup_server.experiments.sweep_plot import plot_of, plot_sweep

    new, figure = new_tournament_of(locals() | {"positions": None}), plot_of(path_of(plot), x, y)
    descriptions = [*map(str, bots)] if isinstance(bots, Sequence) and not isinstance(bots, str) else [str(bots)]
    what = (
        path_of(positions),
        None if against is None else str(against),
        checked("pairs", pairs, int | None),
        path_of(load),
    )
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
    judge_depth: float = Settings.judge_depth,
    move_time: float = Settings.move_time,
    bank: float = Settings.bank,
    increment: float = Settings.increment,
    lag: float = Settings.lag,
    grace: float = Settings.grace,
    absent_after: float | None = None,
    concurrency: int | None = None,
    cluster: str | None = None,
    db: AnyPath | None = None,
) -> rows.Tuning:
    """The best values, and their gain. `param` is like `["blot=0.0..2.5"]`, or like `{"blot": (0.0, 2.5)}`."""
    from dicecup_server.experiments import tune as study
    from dicecup_server.experiments.same_dice import Venue

    new, figure, venue = new_tournament_of(locals()), path_of(plot), Venue(str(db or default_database()), cluster)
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


def rollout(
    *,
    position: str,
    roll: str | int | Sequence[int] | None = None,
    top: int = 3,
    trials: int | None = None,
    bot: AnyPath | None = None,
    seed: str | int = "rollout",
    game: str = Settings.game,
    rules: str | None = None,
) -> rows.Rollout:
    """The best plays of a position, or its cube actions, played out with luck taken out."""
    from dicecup_server.experiments import rollout as study

    situation = read_situation(played := load_game(game, rules), str(position), roll)
    most = checked("trials", trials, Annotated[int, Meta(ge=2, le=limits.MOST_ROLLOUT_TRIALS)] | None)
    player = None if bot is None else str(bot)
    job = study.rollout(played, situation, checked("top", top, Count), most, player, str(seed), Progress())
    return cast(rows.Rollout, call(job))


def _range(name: str, ends: object) -> str:
    if isinstance(ends, tuple | list) and len(ends) == 2:
        return f"{ends[0]}..{ends[1]}"
    if isinstance(ends, str):
        return ends
    raise DicecupError(f"Give the range of {name} as its two ends, like (0.0, 2.5).")
