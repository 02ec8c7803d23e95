"""The pipes that Windows uses, tried here."""

import sys
from pathlib import Path

import pytest

from dicecup_runner.processes import line_process
from dicecup_runner.processes.line_process import Ended, LineProcess


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    monkeypatch.setattr(line_process, "ON_WINDOWS", True)
    monkeypatch.setattr(line_process, "adopt_orphans", lambda: None)


def program(source):
    return LineProcess([sys.executable, "-S", "-u", "-c", source], Path.cwd())


def test_a_line_longer_than_any_buffer_arrives_whole_and_the_end_of_input_follows():
    process = program("import sys; print(len(input())); sys.stdin.read(); open('ended', 'w')")
    process.send(b"x" * 2_000_000 + b"\n")
    assert process.read_line(10) == "2000000"
    process.stop()
    assert Path("ended").exists()


def test_a_program_that_ends_is_noticed_though_input_is_waiting():
    process = program("raise SystemExit(3)")
    process.send(b"x" * 2_000_000)
    with pytest.raises(Ended, match="exited with status 3"):
        process.read_line(10)
