"""The public functions. Each does the job of the command of its name, and returns what that prints with `--json`.

An option `--move-time 2` is `move_time=2`. A mistake raises DicecupError. What is slow to import is imported on use.
"""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any, cast, overload

import msgspec
from msgspec import Meta

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.files.exports import ExportFormat
from dicecup_server.files.positions import given_situations
from dicecup_server.local import results
from dicecup_server.local.new_tournament import DEFAULT_H1, MOST_PAIRS_OF_A_TEST, new_tournament, with_test
from dicecup_server.records import limits
from dicecup_server.records.losses import ErrorsBy, read_kind
from dicecup_server.records.reports import Report
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.scope import Scope, TimingBy
from dicecup_server.records.settings import Hypotheses, NewTournament, Settings
from dicecup_server.results import export as exporting
from dicecup_server.results.choice import default_database, open_source, put_question
from dicecup_server.results.following import Observer
from dicecup_server.results.source import Source, every_pair
from dicecup_server.scripting import rows
from dicecup_server.scripting.calling import call, checked, record_of

AnyPath = str | os.PathLike[str]
TournamentNumber = Annotated[int, Meta(ge=0, le=limits.LARGEST_ID)]
Count = Annotated[int, Meta(ge=1)]


def play(
    bots: Sequence[AnyPath] = (),
    *,
    pairs: int = Settings.pairs,
    format: str = Settings.format.value,
    rounds: int | None = None,
    seeds: int | None = None,
    resume: int | None = None,
    allow_changed: bool = False,
    game: str = Settings.game,
    rules: str | None = None,
    seed: str | int | None = None,
    dice: str = Settings.dice.value,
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
) -> rows.Report:
    """Plays a tournament on this machine, or goes on with the one to `resume`, and returns its report."""
    from dicecup_server.local.play import play_or_resume

    new, number = new_tournament_of(locals()), checked("resume", resume, TournamentNumber | None)
    location = _text(db) or default_database()
    job = play_or_resume(location, new, _descriptions(bots), number, cluster, Observer(), allow_changed)
    return cast(rows.Report, call(job))


def compare(
    new: AnyPath,
    old: AnyPath,
    *,
    pairs: int = MOST_PAIRS_OF_A_TEST,
    h0: float = Hypotheses.h0,
    h1: float | None = None,
    scale: str = Hypotheses.scale.value,
    alpha: float = Hypotheses.alpha,
    beta: float = Hypotheses.beta,
    allow_forfeits: bool = False,
    url: str | None = None,
    game: str = Settings.game,
    rules: str | None = None,
    seed: str | int | None = None,
    dice: str = Settings.dice.value,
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
) -> rows.Comparison:
    """Plays until a sequential test decides, and returns the report with its `verdict`."""
    from dicecup_server.local import compare as study

    tournament = new_tournament_of(locals())
    test = record_of(Hypotheses, h0=h0, h1=h1, scale=scale, alpha=alpha, beta=beta)
    if h1 is None:
        test = replace(test, h1=DEFAULT_H1[test.scale])
    tournament = with_test(tournament, MOST_PAIRS_OF_A_TEST if pairs is None else tournament.settings.pairs, test)
    location = _text(db) or default_database()

    async def job() -> object:
        return study.with_verdict(
            await study.compare(tournament, str(new), str(old), location, url, cluster, Observer(), allow_forfeits)
        )

    return cast(rows.Comparison, call(job()))


def leaderboard(
    *,
    tournament: int | None = None,
    game: str | None = None,
    rules: str | None = None,
    anchor: str | None = None,
    versions: bool = False,
    db: AnyPath | None = None,
    url: str | None = None,
) -> list[rows.Standing]:
    """Of one tournament, or over all tournaments of one game and rules."""
    scope = _scope(tournament, game, rules)
    return _ask(db, url, scope.tournament, lambda source: source.leaderboard(scope, _text(anchor), bool(versions)))


def timing(
    *,
    tournament: int | None = None,
    game: str | None = None,
    rules: str | None = None,
    by: str | None = None,
    plot: AnyPath | None = None,
    db: AnyPath | None = None,
    url: str | None = None,
) -> list[rows.Timing]:
    """Each bot's move times. `by` breaks them down by game, tournament, match or phase."""
    scope, how = _scope(tournament, game, rules), checked("by", by, TimingBy | None)
    return _ask(db, url, scope.tournament, lambda source: results.timing(source, scope, how, path_of(plot)))


def errors(
    *,
    tournament: int | None = None,
    game: str | None = None,
    rules: str | None = None,
    bot: str | None = None,
    by: str | None = None,
    kind: str | None = None,
    top: int | None = None,
    min_loss: float | None = None,
    suite: AnyPath | None = None,
    db: AnyPath | None = None,
    url: str | None = None,
) -> list[rows.ErrorRate] | list[rows.KindOfLoss]:
    """What each bot loses a decision against the judge's play, and its worst mistakes; or its losses `by` phase."""
    from dicecup_server.local import errors as job

    question = job.Question(
        _text(bot),
        checked("by", by, ErrorsBy | None),
        kind and read_kind(kind),
        checked("top", top, Annotated[int, Meta(ge=1, le=limits.MISTAKES_LISTED)] | None),
        checked("min_loss", min_loss, Annotated[float, Meta(ge=0)] | None),
        path_of(suite),
    )
    scope = _scope(tournament, game, rules)
    return _ask(db, url, scope.tournament, lambda source: job.errors(source, scope, question))


def markdown(report: rows.Report) -> str:
    """What `--markdown` prints, from what `play` or `compare` has returned."""
    from dicecup_server.stats.duels import as_markdown

    try:
        return as_markdown(msgspec.convert(report, Report))
    except msgspec.ValidationError as error:
        raise DicecupError(f"That is no report of play or compare: {error}.") from None


def export(
    tournament: int,
    *,
    format: str = "jsonl",
    output: AnyPath | None = None,
    db: AnyPath | None = None,
    url: str | None = None,
) -> list[rows.Match]:
    """A tournament's matches, with their moves. With an `output` they are written there instead, in that `format`."""
    number: int = checked("tournament", tournament, TournamentNumber)
    layout = checked("format", format or "jsonl", ExportFormat)

    async def job(source: Source) -> list[MatchRecord]:
        if output is not None and str(output) != "-":
            await exporting.export(source, number, layout, Path(output))
            return []
        if layout is not ExportFormat.JSONL:
            raise DicecupError(f"Give an output for the format {layout}.")
        return [match async for pair in every_pair(source, number) for match in pair]

    return _ask(db, url, number, job)


@overload
def hint(
    bot: AnyPath,
    *,
    position: str,
    roll: str | int | Sequence[int] | None = ...,
    game: str = ...,
    rules: str | None = ...,
    tree: bool = ...,
    move_time: float | None = ...,
) -> rows.Hint: ...


@overload
def hint(
    bot: AnyPath,
    *,
    positions: AnyPath,
    roll: str | int | Sequence[int] | None = ...,
    game: str = ...,
    rules: str | None = ...,
    tree: bool = ...,
    move_time: float | None = ...,
) -> list[rows.Hint]: ...


def hint(
    bot: AnyPath,
    *,
    position: str | None = None,
    positions: AnyPath | None = None,
    roll: str | int | Sequence[int] | None = None,
    game: str = Settings.game,
    rules: str | None = None,
    tree: bool = False,
    move_time: float | None = None,
) -> rows.Hint | list[rows.Hint]:
    """A bot's choice in one `position`; or a list of them, for a file of `positions`."""
    from dicecup_server.experiments.hint import hints

    played, dice = load_game(game, rules), [*roll] if isinstance(roll, tuple) else roll
    situations = given_situations(played, _text(position), _text(dice), path_of(positions or None))

    async def job() -> list[object]:
        return [found async for found in hints(str(bot), played, situations, tree, _move_time(move_time))]

    found: list[rows.Hint] = call(job())
    return found if positions else found[0]


def speedup(
    bots: Sequence[AnyPath] = (),
    *,
    games: int = 50,
    moves: int = 5,
    workers: int | None = None,
    seed: str | int = "speedup",
    game: str = Settings.game,
    rules: str | None = None,
    move_time: float | None = None,
) -> rows.Speedup:
    """Times two bots on the same turns: by default, serial and parallel expectimax."""
    from dicecup_server.experiments import speedup as study

    games, moves = checked("games", games, Count), checked("moves", moves, Count)
    workers = checked("workers", workers, Count | None)
    played, seconds = load_game(game, rules), _move_time(move_time)
    job = study.speedup(_descriptions(bots), played, games, moves, workers, str(seed), lambda: None, seconds)
    return cast(rows.Speedup, call(job))


def _move_time(seconds: float | None) -> float | None:
    return None if seconds is None else checked("move_time", seconds, Annotated[float, Meta(gt=0, le=limits.SECONDS)])


def path_of(given: AnyPath | None) -> Path | None:
    if not isinstance(given, str | os.PathLike | None):
        raise DicecupError(f"A file's path is needed, not {quoted(repr(given))}.")
    return None if given is None else Path(given)


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _descriptions(bots: Sequence[AnyPath]) -> list[str]:
    if isinstance(bots, str | os.PathLike):
        raise DicecupError("Give the bots as a list, like ['star2', 'random'].")
    return [str(bot) for bot in bots]


def _scope(tournament: int | None, game: str | None, rules: str | None) -> Scope:
    return Scope(checked("tournament", tournament, TournamentNumber | None), game, rules)


def new_tournament_of(arguments: Mapping[str, Any]) -> NewTournament:
    """From the arguments of a function such as `play`, which have the names of the settings."""
    settings = record_of(Settings, **{field.name: arguments.get(field.name) for field in fields(Settings)})
    return new_tournament(settings, _text(arguments["seed"]), path_of(arguments["positions"] or None))


def _ask(
    db: AnyPath | None, url: str | None, tournament: int | None, question: Callable[[Source], Awaitable[object]]
) -> list[Any]:
    return cast(list[Any], call(put_question(open_source(_text(db), url, tournament), question)))
