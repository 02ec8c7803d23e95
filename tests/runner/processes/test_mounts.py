import sys
from pathlib import Path

import pytest

from dicecup_runner.processes import mounts
from tests.support.bots import write_files


@pytest.mark.parametrize("prefix", ["home", "home/.local"])
def test_of_tools_that_are_installed_right_into_a_home_folder_only_their_own_parts_are_shown(prefix, monkeypatch):
    needed = [Path(prefix, part).absolute() for part in ("bin/python3", "bin/java", "lib/python3/os.py", "release")]
    private = [Path(part).absolute() for part in ("home/.ssh/key", f"{prefix}/bin/backup", f"{prefix}/share/notes")]
    write_files(dict.fromkeys([*needed, *private], ""))
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    monkeypatch.setattr(sys, "base_prefix", str(Path(prefix).absolute()))
    monkeypatch.setattr(mounts, "_tool_homes", lambda: {"javac": Path(prefix).absolute()})
    monkeypatch.setattr(mounts, "programs", lambda: needed[1:2])
    found = mounts.mounts.__wrapped__()
    assert [path for path in (*needed, *private) if mounts.shown_by(path, found)] == needed


def test_a_home_folder_within_the_system_is_hidden(monkeypatch):
    monkeypatch.setenv("HOME", "/usr/share/doc")
    found = mounts.mounts.__wrapped__()
    assert [mounts.shown_by(Path(path), found) for path in ("/usr/share/doc/x", "/usr/share/x")] == [None, Path("/usr")]
