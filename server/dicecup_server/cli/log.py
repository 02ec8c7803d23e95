"""The log, on standard error."""

import logging
import sys


def log_to_standard_error(verbose: bool) -> None:
    """A command shows only warnings, bare. A service is `verbose`, and says when each thing happened."""
    layout = "%(asctime)s %(levelname)s %(message)s" if verbose else "%(message)s"
    logging.basicConfig(format=layout, handlers=[_StandardError()], force=True)
    for package in "dicecup_server", "dicecup_bots", "dicecup_client":
        logging.getLogger(package).setLevel(logging.INFO if verbose else logging.WARNING)


class _StandardError(logging.Handler):
    """Looks the stream up each time, because a progress bar replaces it in order to keep lines above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)
