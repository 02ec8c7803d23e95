"""What the owner of an uploaded bot may know of it. The fields are the JSON keys."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class UploadStatus(StrEnum):
    WAITING = "waiting"  # for its build and its check, or in them
    PASSED = "passed"
    FAILED = "failed"
    BENCHED = "benched"  # it passed, and then forfeited match after match


@dataclass(frozen=True)
class Upload:
    bot: str
    version: int  # from 1
    created_at: datetime
    file: str
    game: str
    bytes: int
    status: UploadStatus
    playing: bool  # it `plays_in` something; or no ladder is running, and any tournament would take it
    reason: str | None  # why it failed its check; or, once it has passed, its latest fault
    log: str  # the first of what it has printed
    has_code: bool  # only the latest versions keep their code and their log
    chosen: bool = False  # for its game: the ladder and new tournaments take it
    plays_in: list[str] = field(default_factory=list)  # "the ladder", "tournament 3"
    same_as: int | None = None  # an earlier version that is the same program, and whose name and rating it has
    summary: str = ""  # all that in a sentence or two


@dataclass(frozen=True)
class Uploads:
    bot: str
    versions: list[Upload]  # the latest first
