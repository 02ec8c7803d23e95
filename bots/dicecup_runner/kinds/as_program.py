"""Runs a folder's Python bot as a program, so that only lines of JSON pass between it and whoever started it."""

import os
import sys
from pathlib import Path

from dicecup_protocol.messages import Info, Move, Resign, Turn, decode_from_arena, encode
from dicecup_runner.faults import BotFault
from dicecup_runner.kinds.folder_bots import PythonFolder


def main(file: Path, tree: Path) -> None:
    with os.fdopen(os.dup(0), "rb") as turns, os.fdopen(os.dup(1), "wb", buffering=0) as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # what the bot prints is its log
        sys.stdout = sys.stderr
        bot = PythonFolder(name=file.stem, path=file, directory=file.parent, tree=tree)
        try:
            bot.warm_up()
        except BotFault as fault:
            answers.write(encode(Resign(0, fault.reason)) + b"\n")
            return
        answers.write(b"ready\n")
        for line in turns:
            turn = decode_from_arena(line)
            assert isinstance(turn, Turn)
            try:
                found = bot.think_and_measure(turn, 0)
                cpu_ms = 1000 * (found.cpu_seconds or 0)
                info = Info(cpu_ms=cpu_ms, nodes=found.nodes, depth=found.depth, value=found.value)
                answers.write(encode(Move(turn.id, found.move, info)) + b"\n")
            except BotFault as fault:
                print(fault)
                answers.write(encode(Resign(turn.id, fault.reason)) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).resolve())
