"""A real PostgreSQL server in a temporary folder, on a free loopback port."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.commands import free_port
from tests.support.outside import missing


class Postgres:
    def __init__(self):
        found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
        if not found:
            missing("PostgreSQL")
        self._programs, self._port, self._names = Path(found).resolve().parent, free_port(), itertools.count()
        self._folder = tempfile.mkdtemp(prefix="dicecup-postgres-")
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=dicecup", "--encoding=UTF8", "data")
        self.start()

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "--mode=fast")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        name = f"test{next(self._names)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self._port), "-U", "dicecup", name)
        return f"postgresql://dicecup@127.0.0.1:{self._port}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
