"""What runs on a Dask worker, for one run. Its tasks only hand each batch on, to a process for each of its threads.

In Dask's own threads, referees would share a GIL.
"""

import asyncio
import multiprocessing.util
import os
import pickle
import socket
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from dicecup_protocol import DicecupError
from dicecup_runner.description.bot import Bot
from dicecup_runner.faults import naming
from dicecup_runner.processes.scratch import remove_abandoned
from dicecup_runner.source.snapshot import SentFile, Snapshot
from dicecup_server.hosting.cluster.site import Site

EXPIRY_SECONDS = 300  # without a keep-alive from its run, as after kill -9
LOG_BYTES = 2**16  # of what its bots print, that are passed on


class Parcel(NamedTuple):
    """Bots, with the files of their snapshots."""

    bots: Mapping[str, Bot]
    files: Mapping[Path, Mapping[Path, SentFile]]  # by a snapshot's root

    @classmethod
    def of(cls, bots: Mapping[str, Bot]) -> "Parcel":
        return cls(bots, {each.root: each.to_send() for each in {bot.snapshot for bot in bots.values()} if each})

    def unpacked(self) -> dict[str, Bot]:
        """It may run a compiler."""
        remove_abandoned()
        sent = {bot.snapshot.root: bot.snapshot for bot in self.bots.values() if bot.snapshot}
        snapshots = {root: Snapshot.received(each.digests, self.files[root]) for root, each in sent.items()}
        bots = {}
        for name, bot in self.bots.items():
            with naming(name):
                bots[name] = replace(bot, snapshot=bot.snapshot and snapshots[bot.snapshot.root]).built_here()
        return bots


class _Run:
    def __init__(self, run: str, bots: Mapping[str, Bot], worker: Any) -> None:
        self._run, self._worker, self._room = run, worker, LOG_BYTES
        self._printed, self._log = os.pipe()
        self.site = Site(bots, worker.state.nthreads, self._log)
        self.expiry: asyncio.TimerHandle | None = None
        # Also run as Dask's worker exits, which would otherwise leave the files behind.
        self._end = multiprocessing.util.Finalize(None, self._kill, [bots], exitpriority=100)
        asyncio.get_running_loop().add_reader(self._printed, self._pass_log_on)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._printed)
        os.close(self._printed)
        os.close(self._log)
        self._end()

    def _kill(self, bots: Mapping[str, Bot]) -> None:
        self.site.kill()
        for bot in bots.values():
            if bot.snapshot:
                bot.snapshot.held.close()

    def _pass_log_on(self) -> None:
        if text := os.read(self._printed, LOG_BYTES)[: max(0, self._room)]:
            self._room -= len(text)
            ending = "" if self._room else "\nThe rest of what its bots print is not shown."
            self._worker.log_event(self._run, [self._worker.address, text.decode(errors="replace") + ending])


_runs: dict[str, _Run] = {}


async def open_run(run: str, parcel: bytes, dask_worker: Any) -> tuple[str, str | None]:
    """Returns this machine's name, and what went wrong, if anything."""
    await close_run(run)
    try:
        _runs[run] = _Run(run, await asyncio.to_thread(pickle.loads(parcel).unpacked), dask_worker)
        await _runs[run].site.open()
    except DicecupError as error:
        await close_run(run)
        return socket.gethostname(), str(error)
    await keep_alive(run)
    return socket.gethostname(), None


async def keep_alive(run: str) -> None:
    if state := _runs.get(run):
        if state.expiry:
            state.expiry.cancel()
        state.expiry = asyncio.get_running_loop().call_later(EXPIRY_SECONDS, _close, run)


async def close_run(run: str) -> None:
    if state := _runs.get(run):
        await state.site.close()
    _close(run)


def _close(run: str) -> None:
    if state := _runs.pop(run, None):
        state.close()


async def play(run: str, place: int, batch: bytes) -> bytes | str | None:
    """What was played; or why the run must stop; or None if this worker does not have the run, or is closing."""
    from distributed import get_worker

    try:
        return await _runs[run].site.play(place, pickle.loads(batch)) if run in _runs else None
    except DicecupError as error:
        return str(error) if run in _runs and get_worker().status.name == "running" else None
