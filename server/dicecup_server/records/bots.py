"""Registered bots, and what they may be called. The fields are the JSON keys."""

import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.records import limits


class Hosted(StrEnum):
    HOUSE = "house"
    UPLOADED = "uploaded"


@dataclass(frozen=True)
class RegisteredBot:
    name: str
    created_at: datetime
    has_token: bool
    connections: int | None = None  # None where only the database was asked
    hosted: Hosted | None = None  # if the arena runs it itself

    @property
    def can_be_entered(self) -> bool:
        return self.has_token or self.hosted is not None


@dataclass(frozen=True)
class NewBot:
    name: str


@dataclass(frozen=True)
class NewName:
    name: str
    new_name: str


@dataclass(frozen=True)
class Joining:
    code: str = field(repr=False)
    name: str


@dataclass(frozen=True)
class Credentials:
    name: str
    token: str = field(repr=False)


def checked_name(name: str, whose: str = "bot") -> str:
    if not 1 <= len(name) <= limits.NAME_LENGTH:
        raise DicecupError(
            f"A {whose}'s name has 1 to {limits.NAME_LENGTH} characters; {quoted(name)} has {len(name)}."
        )
    if not name.isprintable() or name != name.strip():
        raise DicecupError(f"A {whose}'s name must be printable, with no space at either end; {quoted(name)} is not.")
    return unicodedata.normalize("NFC", name)  # or two names could look exactly alike


@dataclass(frozen=True)
class OwnBot:
    """How `dicecup play` starts an entrant. Release 0.1.0 stored the description alone."""

    description: str
    fingerprint: str | None
    directory: str | None
