"""A training run and its three files: the weights, a checkpoint to resume from, and the learning curve."""

import contextlib
import csv
import io
import os
import time
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
import numpy as np

from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.tables import Tables
from dicecup_bots.backgammon.network.weights import Weights, to_bytes
from dicecup_bots.backgammon.training.quality import ScoredDecision, static_loss
from dicecup_bots.backgammon.training.refiner import Refiner
from dicecup_bots.backgammon.training.stage import POSITIONS_A_CYCLE, Stage
from dicecup_bots.backgammon.training.trainer import Trainer
from dicecup_protocol import DicecupError
from dicecup_protocol.games.backgammon.compiled import CompiledBackgammon

CHECKPOINT_VERSION = 1
CHECKPOINT_SECONDS = 60
CYCLES_A_MEASURE = 20


class Point(msgspec.Struct):
    """Of the learning curve."""

    cycle: int
    positions: int
    core_seconds: float
    error: float
    loss: float | None  # in millipoints, if there are scored decisions to measure it on


class Plan(NamedTuple):
    """What fixes the weights that a run ends with."""

    seed: int
    cycles: int  # of the first stage; 0 if the second starts from given weights
    refining_cycles: int = 0

    @property
    def total(self) -> int:
        return self.cycles + self.refining_cycles


class TrainingRun:
    def __init__(self, output: Path, plan: Plan, resume: bool, start: Weights | None = None) -> None:
        self.output, self.plan = output, plan
        self.checkpoint, self.curve_file = Path(f"{output}.checkpoint"), Path(f"{output}.csv")
        self.stage: Stage = (
            Refiner(start, plan.seed, plan.refining_cycles) if start else Trainer(plan.seed, plan.cycles)
        )
        self.curve: list[Point] = []
        if resume:
            self._restore()
        elif self.checkpoint.exists():
            raise DicecupError(f"{self.checkpoint} is from an unfinished run; give --resume, or remove it.")
        elif output.exists():
            raise DicecupError(f"{output} exists already; remove it, or give another --output.")

    def run(self, workers: int, decisions: Sequence[ScoredDecision] = ()) -> Iterator[Point]:
        self._save()  # to find out now if that cannot be done
        cpu_start = time.process_time() - (self.curve[-1].core_seconds if self.curve else 0)
        saved_at, executor = time.monotonic(), ThreadPoolExecutor(workers)
        try:
            for cycle, error in enumerate(self._cycles(executor), len(self.curve) + 1):
                seconds, is_last = round(time.process_time() - cpu_start, 1), cycle == self.plan.total
                loss = self._loss(decisions) if decisions and (is_last or not cycle % CYCLES_A_MEASURE) else None
                self.curve.append(Point(cycle, cycle * POSITIONS_A_CYCLE, seconds, error, loss))
                if time.monotonic() - saved_at > CHECKPOINT_SECONDS or is_last:
                    self._save()
                    saved_at = time.monotonic()
                yield self.curve[-1]
        finally:
            executor.shutdown(cancel_futures=True)
        self.checkpoint.unlink()

    def _cycles(self, executor: Executor) -> Iterator[float]:
        yield from self.stage.run(executor)
        if isinstance(self.stage, Trainer) and self.plan.refining_cycles:
            self._start_refining()
            yield from self.stage.run(executor)

    def _start_refining(self) -> None:
        self.stage = Refiner(self.stage.weights, self.plan.seed, self.plan.refining_cycles)

    def _loss(self, decisions: Sequence[ScoredDecision]) -> float:
        net = NetEvaluator(CompiledBackgammon("money").new_kernel(), Tables(self.stage.weights))
        return static_loss(net.evaluate, decisions)

    def _save(self) -> None:
        curve = np.frombuffer(msgspec.json.encode(self.curve), np.uint8)
        with _replacing(self.checkpoint) as file:
            np.savez(
                file, allow_pickle=False, identity=[CHECKPOINT_VERSION, *self.plan], curve=curve, **self.stage.state()
            )
        with _replacing(self.output) as file:
            file.write(to_bytes(self.stage.weights))
        table = io.StringIO()
        csv.writer(table).writerows([Point.__struct_fields__, *map(msgspec.structs.astuple, self.curve)])
        with _replacing(self.curve_file) as file:
            file.write(table.getvalue().encode())

    def _restore(self) -> None:
        try:
            with np.load(self.checkpoint) as saved:
                version, *numbers = saved["identity"].tolist()
                self.curve = msgspec.json.decode(saved["curve"].tobytes(), type=list[Point])
                self._check_plan(version, Plan(*numbers))
                refined = len(self.curve) - self.plan.cycles
                if refined > 0:
                    self._start_refining()
                for name, array in self.stage.state().items():
                    array[...] = saved[name]
        except FileNotFoundError:
            raise DicecupError(f"There is no {self.checkpoint} to resume from.") from None
        except (OSError, ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile):
            raise DicecupError(f"{self.checkpoint} is damaged, or is not a checkpoint of this release.") from None
        self.stage.cycle = refined if refined > 0 else len(self.curve)

    def _check_plan(self, version: int, saved: Plan) -> None:
        """Until refining has begun, its length may change."""
        fixed = 2 if len(self.curve) < saved.cycles else len(saved)
        if version != CHECKPOINT_VERSION or saved[:fixed] != self.plan[:fixed]:
            start = f"--cycles {saved.cycles}" if saved.cycles else "--from FILE"
            options = f"--seed {saved.seed} {start} --refine {saved.refining_cycles}"
            raise DicecupError(f"{self.checkpoint} is from a run with {options}.")


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """Whole or not at all, whenever the run is killed."""
    draft = Path(f"{path}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise DicecupError(f"{path} cannot be written: {error.strerror}.") from None
