import csv
from pathlib import Path

import numpy as np
import pytest

from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_bots.backgammon.training import run, trainer
from dicecup_bots.backgammon.training.learner import Learner, activations, gradients
from dicecup_bots.backgammon.training.run import TrainingRun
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
    learner = Learner([(3, 16), (17, 1)], rng)
    for _ in range(600):
        inputs = rng.standard_normal((64, 3)).astype(np.float32)
        found = activations(learner.layers, inputs)
        errors = found[-1] - np.abs(inputs[:, :1] - inputs[:, 1:2])
        learner.learn(found, errors, rate=0.01, forgetting=0.1)
    assert np.abs(errors).mean() < 0.05


@pytest.mark.parametrize("all_rolls", [False, True])
def test_the_first_targets_of_games_average_to_the_value_of_the_start(all_rolls):
    net = net_evaluator(BACKGAMMON.new_kernel())
    first = np.array([SelfPlay(net, seed, all_rolls).samples(1)["target"][0] for seed in range(150)])
    _, (win, gammon, *_) = Lookahead(net).appraise(START, 2)  # for the player who moves second
    assert first.mean(0)[[0, 3]] == pytest.approx([1 - win, gammon], abs=0.025)


@pytest.mark.slow
def test_resuming_and_the_number_of_workers_change_no_weight(monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer, "BATCH", 64)
    monkeypatch.setattr(trainer, "POSITIONS_A_TASK", 64)
    monkeypatch.setattr(trainer, "POSITIONS_A_CYCLE", 64 * trainer.TASKS_A_CYCLE)
    list(TrainingRun(Path("whole"), 7, 5, resume=False).run(workers=1))
    cut = TrainingRun(Path("cut"), 7, 5, resume=False).run(workers=2)
    next(cut), next(cut), next(cut), cut.close()
    for seed, resume, cause in (7, False, "give --resume"), (8, True, "--seed 7 --cycles 5"):
        with pytest.raises(DicecupError, match=cause):
            TrainingRun(Path("cut"), seed, 5, resume)
    assert [point.cycle for point in TrainingRun(Path("cut"), 7, 5, resume=True).run(workers=3)] == [4, 5]
    assert Path("cut").read_bytes() == Path("whole").read_bytes()


@pytest.mark.slow
def test_a_users_own_weights_are_trained_and_played():
    assert json_of("train", "--cycles", 2, "--output", "own.weights")["positions"] == 16_384
    assert [row["cycle"] for row in csv.DictReader(Path("own.weights.csv").read_text().splitlines())] == ["1", "2"]
    own, shipped = (
        json_of("hint", f"star2:{keys}", "--position", START, "--roll", 31) for keys in ("weights=own.weights", "")
    )
    assert own["value"] != shipped["value"]
    assert "exists already" in mistake_of("train", "--output", "own.weights")
    assert "not a weights file" in mistake_of(
        "hint", "champion:weights=own.weights.csv", "--position", START, "--roll", 31
    )
