import subprocess
import sys

from dicecup_runner.processes.scratch import scratch_folder
from tests.support.commands import dicecup

KILLED = """
import os
from dicecup_runner.processes.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "file").touch()
    os.kill(os.getpid(), 9)
"""


def test_the_next_command_removes_what_a_kill_has_left_and_nothing_that_is_in_use(tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    subprocess.run([sys.executable, "-c", KILLED])
    with scratch_folder(temporary) as in_use:
        assert len(list(temporary.iterdir())) == 2
        dicecup("--version", stdin=subprocess.DEVNULL)
        assert list(temporary.iterdir()) == [in_use]
    assert list(temporary.iterdir()) == []
