"""The admin token: from the environment, or else from a file that only its owner can read."""

import os
import secrets
import tempfile
from pathlib import Path

import platformdirs

from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError

VARIABLE = "DICECUP_ADMIN_TOKEN"


def token_file() -> Path:
    return platformdirs.user_state_path("dicecup") / "admin-token"


def for_serving() -> str:
    if token := _from_environment() or _from_file():
        return token
    path, token = token_file(), secrets.token_hex(32)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            print(token, file=draft, flush=True)
            os.fsync(draft.fileno())
            os.link(draft.name, path)  # whole or not at all, and never over another arena's
    except FileExistsError:
        token = _from_file()
    except OSError as error:
        raise DicecupError(f"The admin token cannot be kept in {path} ({error.strerror}); set {VARIABLE}.") from None
    if not token:
        raise DicecupError(f"{path} is empty or cannot be read; remove it, or set {VARIABLE}.")
    return token


def for_asking(address: ArenaAddress) -> str:
    """This machine's own token is never sent to another."""
    if token := _from_environment() or (address.is_local and _from_file()):
        return token
    raise DicecupError(f"Changes need the arena's admin token; set {VARIABLE}.")


def _from_environment() -> str:
    token = os.environ.get(VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise DicecupError(f"{VARIABLE} must be printable ASCII, since it travels in an HTTP header.")
    return token


def _from_file() -> str:
    try:
        return token_file().read_text("ascii").strip()
    except (OSError, UnicodeError):
        return ""
