"""Beside busy loops, all on one core. The bounds are wide, since they only tell waiting from sleep and from work."""

import os
import subprocess
import sys

import pytest

from dicecup_runner.processes.stopwatch import CAN_TELL, Stopwatch

pytestmark = pytest.mark.skipif(not CAN_TELL, reason="only Linux says how long a process has waited")

WORK = "end = time.process_time() + 0.1\nwhile time.process_time() < end: pass"
BOTS = {
    "works": WORK,
    "sleeps": "time.sleep(0.1)",
    "works in a child that ends": f"import os\nif not os.fork():\n    exec({WORK!r}), os._exit(0)\nos.wait()",
}


@pytest.mark.parametrize("what", BOTS)
@pytest.mark.slow
def test_waiting_is_forgiven_but_work_and_sleep_are_charged(what, start):
    core = [min(os.sched_getaffinity(0))]
    for _ in range(4):
        start(command=["sh", "-c", "while :; do :; done"]).cpu_affinity(core)
    script = f"import time\nprint(flush=True), input()\n{BOTS[what]}\nprint(flush=True), input()"
    (bot := start(command=[sys.executable, "-c", script], stdin=subprocess.PIPE)).cpu_affinity(core)
    bot.stdout.readline()
    (stopwatch := Stopwatch(lambda: [bot.pid])).start()
    print(file=bot.stdin, flush=True)
    bot.stdout.readline()
    times = stopwatch.times()
    assert times.charged_ms > 70
    if what == "works":
        assert times.charged_ms < times.wall_ms / 2
        assert stopwatch.cpu_ms == pytest.approx(100, abs=30)
