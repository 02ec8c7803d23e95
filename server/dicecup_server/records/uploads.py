"""What the owner of an uploaded bot may know of it. The fields are the JSON keys."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class UploadStatus(StrEnum):
    WAITING = "waiting"  # for its build and its check, or in them
    PASSED = "passed"
    FAILED = "failed"


@dataclass(frozen=True)
class Upload:
    bot: str
    version: int  # from 1
    created_at: datetime
    file: str
    game: str
    bytes: int
    status: UploadStatus
    playing: bool  # the last that has passed is the one that plays
    reason: str | None  # why it failed its check; or, once it has passed, its latest fault
    log: str  # the first of what it has printed
    has_code: bool  # only the latest versions keep their code and their log


@dataclass(frozen=True)
class Uploads:
    bot: str
    versions: list[Upload]  # the latest first
