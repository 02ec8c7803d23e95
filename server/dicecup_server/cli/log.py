"""The log, on standard error."""

import contextlib
import logging
import os
import queue
import sys
import threading
from collections.abc import Iterator

CHUNK_BYTES, CHUNKS_KEPT = 4096, 4096
LAST_LINES_SECONDS = 2.0


def log_to_standard_error(verbose: bool) -> None:
    """A command shows only warnings, bare. A service is `verbose`, and says when each thing happened."""
    layout = "%(asctime)s %(levelname)s %(message)s" if verbose else "%(message)s"
    logging.basicConfig(format=layout, handlers=[_StandardError()], force=True)
    for package in "dicecup_server", "dicecup_bots", "dicecup_runner":
        logging.getLogger(package).setLevel(logging.INFO if verbose else logging.WARNING)


class _StandardError(logging.Handler):
    """Looks the stream up each time, because a progress bar replaces it in order to keep lines above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # as when its terminal has gone
            print(self.format(record), file=sys.stderr, flush=True)


@contextlib.contextmanager
def unblocked_standard_error() -> Iterator[None]:
    """Within it, no write to standard error waits or fails, here or in a child. What cannot be passed on is lost.

    A terminal is left as it is, since programs treat one differently, and somebody is reading it.
    """
    if sys.stderr is None:  # it was closed before the start, and a socket must not get its number
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.set_inheritable(2, True)
        sys.stderr = os.fdopen(2, "w", closefd=False)
    if os.isatty(2):
        yield
        return
    real, (reading, writing) = os.dup(2), os.pipe()
    backlog = queue.Queue[bytes](CHUNKS_KEPT)

    def collect() -> None:
        while chunk := os.read(reading, CHUNK_BYTES):
            with contextlib.suppress(queue.Full):
                backlog.put_nowait(chunk)
        backlog.put(b"")

    def pass_on() -> None:
        while text := backlog.get():
            with contextlib.suppress(OSError):
                while text:
                    text = text[os.write(real, text) :]

    threads = [threading.Thread(target=work, daemon=True) for work in (collect, pass_on)]
    for thread in threads:
        thread.start()
    os.dup2(writing, 2)
    os.close(writing)
    try:
        yield
    finally:
        os.dup2(real, 2)
        threads[-1].join(LAST_LINES_SECONDS)
