import csv
from pathlib import Path

import numpy as np
import pytest

from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_bots.backgammon.network.weights import read_weights
from dicecup_bots.backgammon.training import refiner, run, stage, trainer
from dicecup_bots.backgammon.training.learner import Learner, activations, gradients, random_layers
from dicecup_bots.backgammon.training.run import Plan, TrainingRun
from dicecup_bots.backgammon.training.self_play import SelfPlay
from dicecup_protocol import DicecupError
from tests.support.commands import json_of, mistake_of
from tests.support.positions import BACKGAMMON, START


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(1)
    layers, inputs = [rng.standard_normal(shape) for shape in ((4, 6), (7, 3), (4, 2))], rng.standard_normal((5, 4))
    found = activations(layers, inputs)
    for layer, gradient in zip(layers, gradients(layers, found, found[-1]), strict=True):
        for place in np.ndindex(layer.shape):
            layer[place] += 1e-7
            slope = ((activations(layers, inputs)[-1] ** 2).sum() - (found[-1] ** 2).sum()) / 2e-7
            layer[place] -= 1e-7
            assert gradient[place] == pytest.approx(slope, rel=1e-3, abs=1e-4)


def test_a_learner_fits_a_simple_function():
    rng = np.random.default_rng(1)
    learner = Learner(random_layers([(3, 16), (17, 1)], rng))
    for _ in range(600):
        inputs = rng.standard_normal((64, 3)).astype(np.float32)
        found = activations(learner.layers, inputs)
        errors = found[-1] - np.abs(inputs[:, :1] - inputs[:, 1:2])
        learner.learn(found, errors, rate=0.01, forgetting=0.1)
    assert np.abs(errors).mean() < 0.05


@pytest.mark.parametrize("all_rolls", [False, True])
@pytest.mark.slow
def test_the_first_targets_of_games_average_to_the_value_of_the_start(all_rolls):
    net = net_evaluator(BACKGAMMON.new_kernel())
    first = np.array([SelfPlay(net, seed, all_rolls).samples(1)["target"][0] for seed in range(150)])
    _, (win, gammon, *_) = Lookahead(net).appraise(START, 2)  # for the player who moves second
    assert first.mean(0)[[0, 3]] == pytest.approx([1 - win, gammon], abs=0.025)


@pytest.fixture
def small_cycles(monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer, "BATCH", 64)
    monkeypatch.setattr(refiner, "TURNS_A_BATCH", 24)
    monkeypatch.setattr(stage, "POSITIONS_A_CYCLE", 512)


def cut_short(name, plan, cycles):
    points = TrainingRun(Path(name), plan, resume=False).run(workers=2)
    for _ in range(cycles):
        next(points)
    points.close()


@pytest.mark.slow
@pytest.mark.parametrize("cut_at", [2, 3, 5])
def test_resuming_and_the_number_of_workers_change_no_weight(small_cycles, cut_at):
    plan = Plan(seed=7, cycles=3, refining_cycles=4)
    list(TrainingRun(Path("whole"), plan, resume=False).run(workers=1))
    cut_short("cut", plan, cut_at)
    for seed, resume, cause in (7, False, "give --resume"), (8, True, "--seed 7 --cycles 3 --refine 4"):
        with pytest.raises(DicecupError, match=cause):
            TrainingRun(Path("cut"), plan._replace(seed=seed), resume)
    resumed = TrainingRun(Path("cut"), plan, resume=True).run(workers=3)
    assert [point.cycle for point in resumed] == [*range(cut_at + 1, 8)]
    assert Path("cut").read_bytes() == Path("whole").read_bytes()


@pytest.mark.slow
def test_refining_a_first_stages_file_gives_the_weights_of_one_whole_run(small_cycles):
    list(TrainingRun(Path("whole"), Plan(7, 3, 3), resume=False).run(workers=1))
    list(TrainingRun(Path("first"), Plan(7, 3), resume=False).run(workers=1))
    list(TrainingRun(Path("second"), Plan(7, 0, 3), False, read_weights(Path("first"))).run(workers=1))
    assert Path("second").read_bytes() == Path("whole").read_bytes() != Path("first").read_bytes()


@pytest.mark.slow
def test_a_checkpoint_without_a_second_stage_as_the_first_release_wrote_it_goes_on(small_cycles):
    cut_short("old", Plan(7, 3), 2)
    with np.load("old.checkpoint") as saved:
        arrays = dict(saved) | {"identity": [1, 7, 3]}
    with Path("old.checkpoint").open("wb") as file:
        np.savez(file, **arrays)
    assert [point.cycle for point in TrainingRun(Path("old"), Plan(7, 3, 2), resume=True).run(workers=1)] == [3, 4, 5]


@pytest.mark.slow
def test_a_users_own_weights_are_trained_and_played():
    assert json_of("train", "--cycles", 2, "--output", "own.weights")["positions"] == 16_384
    assert [row["cycle"] for row in csv.DictReader(Path("own.weights.csv").read_text().splitlines())] == ["1", "2"]
    own, shipped = (
        json_of("hint", f"star2:{keys}", "--position", START, "--roll", 31) for keys in ("weights=own.weights", "")
    )
    assert own["value"] != shipped["value"]
    assert json_of("train", "--from", "own.weights", "--refine", 2, "--output", "refined.weights")["cycle"] == 2
    assert "no --cycles" in mistake_of("train", "--from", "own.weights", "--cycles", 2)
    assert "exists already" in mistake_of("train", "--output", "own.weights")
    assert "not a weights file" in mistake_of(
        "hint", "champion:weights=own.weights.csv", "--position", START, "--roll", 31
    )
