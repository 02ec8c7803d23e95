"""Finds the best values of a bot's settings, by matches against one opponent."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Game, load_game
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.game import match_points
from dicecup_runner.description.bot import Bot, keys_of
from dicecup_runner.description.setting_list import Setting
from dicecup_runner.kinds.file_bot import FileBot, setup_defaults
from dicecup_runner.preparing import all_built
from dicecup_runner.runner import Runner
from dicecup_server.experiments.journal import open_journal
from dicecup_server.experiments.optimising import CANDIDATES, Optimum, optimise, plan_for
from dicecup_server.experiments.parameters import Parameter, Values, in_words, read_parameters
from dicecup_server.experiments.progress import Progress
from dicecup_server.experiments.provenance import provenance
from dicecup_server.experiments.same_dice import SameDice, Venue, checked_for_same_dice, seed_of
from dicecup_server.experiments.variants import described, head_and_settings, value_of
from dicecup_server.files.extras import require_lab
from dicecup_server.files.plots import Axis, Panel, Point, Series, check_plot_file, write_plot
from dicecup_server.records import limits
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.wording import counted

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tuning(Optimum):
    bot: str  # with the best values
    start: str  # the bot that the gain is measured from
    against: str
    parameters: list[Parameter]
    pairs: int  # that were played
    check_pairs: int
    judge: str | None
    tournaments: list[int]
    dice_seed: str
    fingerprint: str | None
    start_fingerprint: str | None
    against_fingerprint: str | None
    origin: dict[str, object]


class Tunable:
    """A description, into which values can be put: as settings, or in place of `{NAME}` within a setting."""

    def __init__(self, description: str) -> None:
        self._head, self.settings = head_and_settings(description)

    def has_place_for(self, name: str) -> bool:
        return any(f"{{{name}}}" in setting.text for setting in self.settings)

    def with_values(self, values: Values) -> str:
        settings = [setting for setting in self.settings if setting.key not in values]
        for name, value in values.items():
            if self.has_place_for(name):
                settings = [each._replace(text=each.text.replace(f"{{{name}}}", str(value))) for each in settings]
            else:
                settings.append(Setting(name, str(value)))
        return described(self._head, settings)


async def tune(
    description: str,
    ranges: Sequence[str],
    against: str,
    pairs: int,
    new: NewTournament,
    venue: Venue,
    plot: Path | None,
    progress: Progress,
) -> Tuning:
    """`pairs` is for the whole job. `plot` is only checked, before any work."""
    game, tunable = load_game(new.settings.game, new.settings.rules), Tunable(description)
    plan = plan_for(len(parameters := read_parameters(ranges)), pairs)
    if pairs > limits.PAIRS:
        raise DicecupError(f"Tuning takes at most {limits.PAIRS:,} pairs in all.")
    require_lab("cmaes", "Tuning")
    if plot:
        check_plot_file(plot)
    new = checked_for_same_dice(new, plan.check_pairs)
    parameters, start = await _fit_to_bot(tunable, parameters, game, loads_here=venue.cluster is None)
    old, opponent = await all_built([_bot(start, game), _bot(against, game)], must_load_here=not venue.cluster)

    def tuned(values: Values) -> Bot:
        return old.with_settings_of(parse_bot(tunable.with_values(values)))

    with open_journal(
        game, [old, opponent], lambda programs: ("tune", *programs, parameters, plan, new, new.seed, venue.location)
    ) as journal:
        seed, played, judges = seed_of(new, journal), dict[int, int](), list[str | None]()
        each_plays = counted(plan.pairs_a_candidate, "pair")
        outline = (
            f"{plan.generations} generations of {CANDIDATES} candidates play {each_plays} each. "
            f"Then the best and {start} play {plan.check_pairs:,} fresh pairs each: {plan.total_pairs:,} pairs in all."
        )
        resumed = ["It goes on where it was stopped."] if journal.is_resumed else []
        progress.begin("\n".join([*map(str, parameters), outline, *resumed]), plan.total_pairs, "pairs")
        same_dice = SameDice(venue, new, opponent, journal, progress)

        async def play(step: str, candidates: Sequence[Values | None], each: int, dice: str) -> list[list[float]]:
            # The names repeat in each generation, so that a leaderboard over all tournaments stays short.
            names = ["tuned", "untuned"] if step == "check" else [f"candidate {n + 1}" for n in range(len(candidates))]
            bots = [
                replace(old if values is None else tuned(values), name=name)
                for values, name in zip(candidates, names, strict=True)
            ]
            outcomes = await same_dice.play(step, bots, each, dice)
            progress.advance(0 if step == "check" else plan.pairs_a_candidate * CANDIDATES - each * len(bots))
            played[outcomes[0].tournament] = each * len(bots)
            judges.append(outcomes[0].judge)
            return [outcome.points for outcome in outcomes]

        found = await optimise(parameters, plan, seed, play, match_points(game))
    return Tuning(
        **vars(found),
        bot=tunable.with_values(found.best),
        start=start,
        against=against,
        parameters=parameters,
        pairs=sum(played.values()),
        check_pairs=plan.check_pairs,
        judge=judges[-1],
        tournaments=[*played],
        dice_seed=seed,
        fingerprint=tuned(found.best).fingerprint,
        start_fingerprint=old.fingerprint,
        against_fingerprint=opponent.fingerprint,
        origin=provenance(game),
    )


def as_json(tuning: Tuning) -> dict[str, object]:
    return {key: value for key, value in vars(tuning).items() if key != "origin"} | tuning.origin


def plot_tuning(tuning: Tuning, path: Path) -> None:
    """A panel for each setting: the values that were tried, and how the optimiser's guess moved."""
    panels = [
        Panel(
            Axis("Generation", is_logarithmic=False),
            Axis(each.name, is_logarithmic=each.is_logarithmic, limits=(each.low, each.high)),
            [
                Series("Guess", [Point(n, values[each.name]) for n, values in enumerate(tuning.path, 1)]),
                Series("Chosen", [Point(None, tuning.best[each.name])]),
                Series("Tried", [Point(one.generation, one.values[each.name]) for one in tuning.trials], joined=False),
            ],
        )
        for each in tuning.parameters
    ]
    title = f"Gain on fresh pairs: {tuning.gain:+.3f} ± {tuning.gain_error:.3f} points a match (95%)"
    write_plot(path, panels, {"bot": tuning.bot, "dice_seed": tuning.dice_seed} | tuning.origin, title)


def _bot(description: str, game: Game) -> Bot:
    (bot := parse_bot(description)).check_game(game)
    return bot


async def _fit_to_bot(
    tunable: Tunable, parameters: list[Parameter], game: Game, loads_here: bool
) -> tuple[list[Parameter], str]:
    """The parameters, real where the bot's own values are; and the bot to measure the gain from.

    That is the bot as it was given. A setting that has no value there starts in the middle of its range.
    """
    given = {setting.key: value_of(setting) for setting in tunable.settings}
    middle = _bot(tunable.with_values({each.name: each.at(0.5) for each in parameters}), game)
    defaults: dict[str, float | None] = {}
    if isinstance(middle, FileBot) and loads_here:  # a cluster may have libraries that this machine lacks
        async with Runner(middle) as runner:
            defaults = await runner.pool.submit(setup_defaults)

    def is_real(name: str) -> bool:
        if name in (readers := keys_of(type(middle))):
            try:
                return isinstance(readers[name]("0.5"), float)
            except ValueError:
                return False
        return isinstance(given.get(name), float) or isinstance(defaults.get(name), float)

    parameters = [replace(each, is_whole=False) if is_real(each.name) else each for each in parameters]
    for share in 0, 1:  # a range that the bot would refuse
        parse_bot(tunable.with_values({each.name: each.at(share) for each in parameters}))
    unset = {
        each.name: each.at(0.5)
        for each in parameters
        if tunable.has_place_for(each.name) or (each.name not in given and defaults.get(each.name, 0) is None)
    }
    if unset:
        logger.warning("The gain is measured from %s, since the bot has no value of its own there.", in_words(unset))
    return parameters, tunable.with_values(unset)
