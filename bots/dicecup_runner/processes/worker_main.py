"""What runs in a worker process: it reads pickled tasks from a socket, and writes their outcomes back."""

import contextlib
import os
import pickle
import signal
import socket
import struct
import sys
import traceback

LENGTH = struct.Struct("<Q")  # before each pickle


def frame(value: object) -> bytes:
    pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(pickled)) + pickled


def _detach() -> None:
    """Standard input is a pipe that closes when the parent ends, however it ends."""
    for terminal_use in signal.SIGTTIN, signal.SIGTTOU:  # which would stop a process group in the background
        signal.signal(terminal_use, signal.SIG_IGN)
    # A shell, because a thread could not run while a bot's C code holds the GIL.
    os.posix_spawnp("sh", ["sh", "-c", "read -r _; kill -9 0"], os.environ)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def _outcome(task: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(task)
        return frame((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In the worker: {traceback.format_exc()}")
        return frame((None, error))


def _channel(descriptor: int) -> socket.socket:
    if sys.platform == "win32":  # see `windows_worker`
        channel = socket.fromshare(sys.stdin.buffer.read())
    else:
        channel = socket.socket(fileno=descriptor)
    channel.set_inheritable(False)  # a child that kept it open would hide this worker's death
    return channel


def main(descriptor: int) -> None:
    with _channel(descriptor) as channel, channel.makefile("rb") as tasks:
        if sys.platform != "win32":
            _detach()
        sys.stdout = sys.stderr
        while header := tasks.read(LENGTH.size):
            channel.sendall(_outcome(tasks.read(*LENGTH.unpack(header))))


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        main(int(sys.argv[1]))
