"""A program's standard input and output, in a form that `select` can wait on and that never blocks."""

import contextlib
import os
import socket
import threading
from typing import IO

BRIDGE_BYTES = 65_536


class Pipes:
    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._stdin = stdin
        self.input, self.output = stdin.fileno(), stdout.fileno()
        os.set_blocking(self.input, False)

    def read(self, size: int) -> bytes:
        return os.read(self.output, size)

    def write(self, data: bytes) -> int:
        return os.write(self.input, data)

    def end_input(self) -> None:
        self._stdin.close()


class BridgedPipes:
    """Windows can wait only on sockets, so a thread copies between each pipe and one."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        (self._sender, to_program), (self._receiver, from_program) = socket.socketpair(), socket.socketpair()
        self.input, self.output = self._sender.fileno(), self._receiver.fileno()
        self._sender.setblocking(False)
        for each in self._sender, from_program:
            with contextlib.suppress(OSError):  # only Windows' pairs are TCP
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=_copy_in, args=(to_program, stdin), daemon=True).start()
        threading.Thread(target=_copy_out, args=(stdout, from_program), daemon=True).start()

    def read(self, size: int) -> bytes:
        return self._receiver.recv(size)

    def write(self, data: bytes) -> int:
        return self._sender.send(data)

    def end_input(self) -> None:
        with contextlib.suppress(OSError):
            self._sender.shutdown(socket.SHUT_WR)


def _copy_in(source: socket.socket, pipe: IO[bytes]) -> None:
    with contextlib.suppress(OSError), source, pipe:
        while data := source.recv(BRIDGE_BYTES):
            while data:
                data = data[pipe.write(data) :]


def _copy_out(pipe: IO[bytes], target: socket.socket) -> None:
    with contextlib.suppress(OSError), target:
        while data := pipe.read(BRIDGE_BYTES):
            target.sendall(data)
