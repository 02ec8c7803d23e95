"""Where an arena is."""

import ipaddress
from urllib.parse import urlsplit

from dicecup_protocol.errors import DicecupError, quoted

PLAY_PATH = "/play"
API_PATH = "/api/v1"
DEFAULT_PORT = 8750
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"
_HTTP_SCHEMES = {"http": "http", "ws": "http", "https": "https", "wss": "https"}


class ArenaAddress:
    """An arena's HTTP and websocket URLs, from either of them or from a bare `host:port`."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            usable = parts.scheme in _HTTP_SCHEMES and parts.port != 0 and url.isprintable() and " " not in url
        except ValueError:
            usable = False
        if not usable or not parts.hostname:
            raise DicecupError(f"{quoted(url)} is not an arena's address; write it like http://127.0.0.1:8750.")
        self.host = parts.hostname
        self.http = f"{_HTTP_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/').removesuffix(PLAY_PATH)}"
        self.is_secure = self.http.startswith("https")
        self.websocket = "ws" + self.http.removeprefix("http") + PLAY_PATH

    @property
    def is_local(self) -> bool:
        """Clients skip the environment's proxy for these: it could not reach them."""
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host == "localhost"
        return address.is_loopback or address.is_unspecified
