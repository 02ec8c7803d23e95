"""Connects to PostgreSQL by a URL as `psql` takes it. asyncpg reads most of one; this sees to libpq's other keys."""

import configparser
import importlib.util
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.wire.network import system_trust

OLDEST_POSTGRESQL = 10
CONNECT_SECONDS = 5
MUST_OWN = "the user must own the database, as after ALTER DATABASE name OWNER TO user"
# These tune libpq's own sockets and choices. asyncpg would send them to the server, secrets and all.
IGNORED_KEYS = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),
    *("client_encoding", "sslcompression", "sslsni", "sslkeylogfile", "gssdelegation", "load_balance_hosts"),
    *("oauth_issuer", "oauth_client_id", "oauth_client_secret", "oauth_scope", "scram_client_key", "scram_server_key"),
    "max_protocol_version",
}
CHECK_THE_SERVER = "check the server with sslmode=verify-full&sslrootcert=system, or with the path of its authority"
# What asyncpg cannot enforce: each key's harmless values, and what to do in place of any other.
SAFEGUARDS = {
    "channel_binding": (("disable", "prefer"), CHECK_THE_SERVER),
    "gssencmode": (("disable", "prefer"), CHECK_THE_SERVER),
    "require_auth": ((), CHECK_THE_SERVER),
    "requirepeer": ((), "keep the socket in a folder that only the server's user can write"),
    "sslcertmode": (("allow",), "have the server's pg_hba.conf ask for a certificate or not"),
    "sslcrldir": ((), "give the lists as one file, with sslcrl"),
    "min_protocol_version": (("3.0",), "use version 3.0"),
}
# asyncpg applies these only to a context of its own making, which the system's certificates are not.
NOT_WITH_SYSTEM_TRUST = "sslcert", "sslcrl", "ssl_min_protocol_version", "ssl_max_protocol_version"
_OTHER_SPELLING = re.compile(
    r"(?i)\s*postgres(ql)?:(?!//)|([^/]*[\s;])?(host|hostaddr|port|dbname|user|password|passfile|service|ssl\w+)\s*="
)


def is_other_spelling(location: str) -> bool:
    """Whether it is libpq's `host=... dbname=...`, or a URL that has lost a slash. Neither is meant as a file."""
    return bool(_OTHER_SPELLING.match(location))


class PostgresServer:
    def __init__(self, url: str) -> None:
        if importlib.util.find_spec("asyncpg") is None:
            raise DicecupError("PostgreSQL needs asyncpg; install Dicecup with its extra, as dicecup[postgres].")
        user, at, rest = re.findall(r"(?s)://(?:([^/@]*)(@))?(.*)", url)[0]
        place, _, query = rest.partition("?")
        self._address = quote(user, safe="%:") + at + place  # libpq takes a password with a bare ? or #
        self.label = "postgresql://" + re.sub(r"^([^:/@]*):.*@", r"\1:***@", user + at + place)
        # Not parse_qsl, which would take a plus for a space.
        keys = {
            unquote(key): unquote(value) for key, _, value in (part.partition("=") for part in query.split("&") if part)
        }
        self._options = _take_options(keys)
        sent = [key for key in keys if key not in IGNORED_KEYS and key not in SAFEGUARDS]
        self._query = "&".join(f"{quote(key)}={quote(keys[key])}" for key in sent)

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
    given, service = dict(keys), _service(keys.get("service") or os.environ.get("PGSERVICE"))

    def setting(key: str) -> str | None:
        """From wherever libpq would look for it."""
        return given.get(key, service.get(key, os.environ.get(f"PG{key.replace('_', '').upper()}")))

    for key, (harmless, instead) in SAFEGUARDS.items():
        if (value := setting(key)) and value not in harmless:
            raise DicecupError(
                f"The database driver cannot enforce {key}={value}, so it does not connect. To go on, take that out of "
                f"the URL, the service file or the environment, and {instead}."
            )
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
    if setting("requiressl") == "1" and not setting("sslmode"):
        keys.setdefault("sslmode", "require")
    keys.pop("requiressl", None)
    if setting("sslrootcert") == "system":
        if setting("sslmode") not in (None, "verify-full"):
            raise DicecupError("sslrootcert=system goes only with sslmode=verify-full, as in psql.")
        if others := [*filter(setting, NOT_WITH_SYSTEM_TRUST)]:
            raise DicecupError(f"With {others[0]}, give sslrootcert the path of the certificates, in place of system.")
        options["ssl"] = system_trust()
    return options


def _service(name: str | None) -> Mapping[str, str]:
    """Its section of the service file."""
    services = configparser.ConfigParser(interpolation=None, strict=False)
    if name:
        try:
            services.read(os.environ.get("PGSERVICEFILE") or Path.home() / ".pg_service.conf")
        except (configparser.Error, UnicodeError):  # its message would quote a line, which may hold a password
            raise DicecupError("PostgreSQL's service file is not a list of [service] and key=value lines.") from None
    return services[name] if name and name in services else {}
