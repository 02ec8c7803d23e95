"""Connects to PostgreSQL by a URL as `psql` takes it. asyncpg reads most of one; this sees to libpq's other keys."""

import importlib.util
import logging
import os
import re
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

from dicecup_client.network import system_trust
from dicecup_protocol.errors import DicecupError, quoted

logger = logging.getLogger(__name__)

OLDEST_POSTGRESQL = 10
CONNECT_SECONDS = 5
# These tune libpq's own sockets and choices. asyncpg would send them to the server, which would refuse them.
IGNORED_KEYS = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),
    *("client_encoding", "sslcompression", "sslsni", "sslcertmode", "sslcrldir", "gssdelegation", "load_balance_hosts"),
    *("min_protocol_version", "max_protocol_version"),
}
# These can ask for a safeguard that asyncpg lacks, so their other values earn a warning.
SAFEGUARDS = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "require_auth": (),
    "requirepeer": (),
}


class PostgresServer:
    def __init__(self, url: str) -> None:
        if importlib.util.find_spec("asyncpg") is None:
            raise DicecupError("PostgreSQL needs asyncpg; install Dicecup with its extra, as dicecup[postgres].")
        self._address, _, query = url.partition("://")[2].partition("?")
        self.label = "postgresql://" + re.sub(r"^([^:/@]*):.*@", r"\1:***@", self._address)
        # Not parse_qsl, which would take a plus for a space.
        keys = {
            unquote(key): unquote(value) for key, _, value in (part.partition("=") for part in query.split("&") if part)
        }
        self._options = _take_options(keys)
        self._query = "&".join(f"{quote(key)}={quote(value)}" for key, value in keys.items() if key not in IGNORED_KEYS)

    async def connect(self, statement_seconds: float | None) -> Any:
        import asyncpg

        url = f"postgresql://{self._address}?{self._query}"
        connection = await asyncpg.connect(url, command_timeout=statement_seconds, **self._options)
        if (major := connection.get_server_version().major) < OLDEST_POSTGRESQL:
            connection.terminate()
            raise DicecupError(
                f"Dicecup needs PostgreSQL {OLDEST_POSTGRESQL} or later, but {self.label} is on {major}."
            )
        return connection


def _take_options(keys: dict[str, str]) -> dict[str, Any]:
    """Takes out the keys that asyncpg wants as arguments, or under other names."""
    timeout = keys.pop("connect_timeout", None) or os.environ.get("PGCONNECT_TIMEOUT") or str(CONNECT_SECONDS)
    if not re.fullmatch(r"-?[0-9]{1,9}", timeout):
        raise DicecupError(f"The connect_timeout of a database URL is in whole seconds, not {quoted(timeout)}.")
    options: dict[str, Any] = {"timeout": int(timeout) if int(timeout) > 0 else None}
    keys.setdefault("application_name", keys.pop("fallback_application_name", "dicecup"))
    keys.pop("fallback_application_name", None)
    if "hostaddr" in keys:
        options["host"] = keys.pop("hostaddr").split(",")
    if ssl := keys.pop("ssl", None):
        keys.setdefault("sslmode", "require" if ssl == "true" else ssl)
    if keys.pop("requiressl", "0") == "1" or keys.get("channel_binding") == "require":
        keys.setdefault("sslmode", "require")
    if keys.get("sslrootcert") == "system":
        del keys["sslrootcert"]
        options["ssl"] = system_trust()
    for key, harmless in SAFEGUARDS.items():
        if key in keys and (value := keys.pop(key)) not in harmless:
            _warn_once(key, value)
    return options


@cache
def _warn_once(key: str, value: str) -> None:
    logger.warning(
        "The database driver cannot enforce %s=%s; sslmode=verify-full checks the server instead.", key, value
    )
