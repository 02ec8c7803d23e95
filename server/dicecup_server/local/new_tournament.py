"""From the options that a person gives to a tournament that has yet to get its bots."""

from dataclasses import replace
from pathlib import Path

from dicecup_protocol import load_game
from dicecup_server.files.positions import read_positions
from dicecup_server.records.settings import Hypotheses, NewTournament, Scale, Settings

MOST_PAIRS_OF_A_TEST = 5000
DEFAULT_H1 = {Scale.POINTS: Hypotheses.h1, Scale.ELO: 10.0, Scale.NELO: 20.0}


def new_tournament(settings: Settings, seed: str | None, positions: Path | None) -> NewTournament:
    starts = read_positions(positions, load_game(settings.game, settings.rules)) if positions else []
    return NewTournament(bots=[], settings=settings, seed=seed, positions=[start.position for start in starts])


def with_test(new: NewTournament, pairs: int, test: Hypotheses) -> NewTournament:
    return replace(new, settings=replace(new.settings, pairs=pairs, test=test))
