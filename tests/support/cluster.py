"""A real Dask scheduler and workers on loopback, which share no folder with the test but by its full path."""

import subprocess
import sys
import tempfile

from tests.support.commands import free_port, wait_for

DASK = [sys.executable, "-m", "dask"]


class Cluster:
    def __init__(self):
        port, self._folder, self._processes = free_port(), tempfile.TemporaryDirectory(), []
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0")

    def add_worker(self, *options, **more):
        return self._start(
            "worker", self.address, "--nthreads", "1", "--dashboard-address", "127.0.0.1:0", *options, **more
        )

    def wait_for_workers(self, count):
        from distributed import Client

        with Client(self.address, timeout=60, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == count, 60)

    def close(self):
        for process in reversed(self._processes):
            process.terminate()
        for process in self._processes:
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()
        self._folder.cleanup()

    def _start(self, *arguments, **more):
        command = [*DASK, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        self._processes.append(subprocess.Popen(command, cwd=self._folder.name, stderr=subprocess.DEVNULL, **more))
        return self._processes[-1]
