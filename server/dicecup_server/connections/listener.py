"""The socket that an arena listens on."""

import contextlib
import resource
import socket

from dicecup_protocol.errors import DicecupError

BACKLOG = 4096
OPEN_FILES = 16_384, 10_240, 4096, 1024  # macOS refuses more than its OPEN_MAX, whatever the hard limit says


def listen(host: str, port: int) -> socket.socket:
    try:
        family = (
            socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0] if host != "localhost" else socket.AF_INET
        )
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise DicecupError(f"The arena cannot listen on {host} port {port}: {reason}.") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in OPEN_FILES:
        if 0 <= soft < (wanted := wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)):
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return
