"""A training run and its three files: the weights, a checkpoint to resume from, and the learning curve."""

import contextlib
import csv
import io
import os
import time
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.tables import Tables
from dicecup_bots.backgammon.network.weights import VERSION, to_bytes
from dicecup_bots.backgammon.training.quality import Decision, static_loss
from dicecup_bots.backgammon.training.trainer import POSITIONS_A_CYCLE, Trainer
from dicecup_protocol import DicecupError
from dicecup_protocol.games.backgammon.game import Backgammon

CHECKPOINT_SECONDS = 60
CYCLES_A_MEASURE = 20


class Point(msgspec.Struct):
    """Of the learning curve."""

    cycle: int
    positions: int
    core_seconds: float
    error: float
    loss: float | None  # in millipoints, if there are scored decisions to measure it on


class TrainingRun:
    def __init__(self, output: Path, seed: int, cycles: int, resume: bool) -> None:
        self.output = output
        self.checkpoint, self.curve_file = Path(f"{output}.checkpoint"), Path(f"{output}.csv")
        self.trainer = Trainer(seed, cycles)
        self.curve: list[Point] = []
        if resume:
            self._restore()
        elif self.checkpoint.exists():
            raise DicecupError(f"{self.checkpoint} is from an unfinished run; give --resume, or remove it.")
        elif output.exists():
            raise DicecupError(f"{output} exists already; remove it, or give another --output.")

    def run(self, workers: int, decisions: Sequence[Decision] = ()) -> Iterator[Point]:
        self._save()  # to find out now if that cannot be done
        cpu_start = time.process_time() - (self.curve[-1].core_seconds if self.curve else 0)
        saved_at, executor = time.monotonic(), ThreadPoolExecutor(workers)
        try:
            for progress in self.trainer.run(executor):
                seconds, loss = round(time.process_time() - cpu_start, 1), self._loss(decisions)
                self.curve.append(
                    Point(progress.cycle, progress.cycle * POSITIONS_A_CYCLE, seconds, progress.error, loss)
                )
                if time.monotonic() - saved_at > CHECKPOINT_SECONDS or progress.cycle == self.trainer.cycles:
                    self._save()
                    saved_at = time.monotonic()
                yield self.curve[-1]
        finally:
            executor.shutdown(cancel_futures=True)
        self.checkpoint.unlink()

    def _loss(self, decisions: Sequence[Decision]) -> float | None:
        if not decisions or (self.trainer.cycle % CYCLES_A_MEASURE and self.trainer.cycle < self.trainer.cycles):
            return None
        return static_loss(
            NetEvaluator(Backgammon("money").new_kernel(), Tables(self.trainer.weights)).evaluate, decisions
        )

    @property
    def _identity(self) -> list[int]:
        return [VERSION, self.trainer.seed, self.trainer.cycles]

    def _save(self) -> None:
        curve = np.frombuffer(msgspec.json.encode(self.curve), np.uint8)
        with _replacing(self.checkpoint) as file:
            np.savez(file, allow_pickle=False, identity=self._identity, curve=curve, **self.trainer.state())
        with _replacing(self.output) as file:
            file.write(to_bytes(self.trainer.weights))
        table = io.StringIO()
        csv.writer(table).writerows([Point.__struct_fields__, *map(msgspec.structs.astuple, self.curve)])
        with _replacing(self.curve_file) as file:
            file.write(table.getvalue().encode())

    def _restore(self) -> None:
        try:
            with np.load(self.checkpoint) as saved:
                _, seed, cycles = identity = saved["identity"].tolist()
                if identity != self._identity:
                    raise DicecupError(f"{self.checkpoint} is from a run with --seed {seed} --cycles {cycles}.")
                for name, array in self.trainer.state().items():
                    array[...] = saved[name]
                self.curve = msgspec.json.decode(saved["curve"].tobytes(), type=list[Point])
        except FileNotFoundError:
            raise DicecupError(f"There is no {self.checkpoint} to resume from.") from None
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            raise DicecupError(f"{self.checkpoint} is damaged, or is not a checkpoint of this release.") from None
        self.trainer.cycle = len(self.curve)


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
