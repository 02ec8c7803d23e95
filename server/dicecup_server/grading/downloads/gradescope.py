"""A folder `submission_N` for each hand-in, and `submission_metadata.yml`, which names all who made it."""

import contextlib
from collections.abc import Iterator, Sequence
from datetime import datetime

import msgspec
import yaml

from dicecup_protocol.errors import DicecupError, one_line
from dicecup_runner.source.unpacking import MOST_BYTES, Entry
from dicecup_server.grading.downloads.claim import PAGE, Claim, Person

METADATA = "submission_metadata.yml"


class _Submitter(msgspec.Struct, rename=":{}".format):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[_Submitter]
    created_at: str = ""


def read(entries: Sequence[Entry]) -> Iterator[Claim]:
    if not (metadata := next((entry for entry in entries if entry.parts == (METADATA,)), None)):
        return
    try:  # this loader makes only text, lists and dicts, so an ID keeps its leading zeros
        submissions = msgspec.convert(yaml.load(metadata.read(MOST_BYTES), yaml.BaseLoader), dict[str, _Submission])
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise DicecupError(f"{METADATA} cannot be read: {one_line(str(error), 200)}. Export it again.") from None
    yield Claim(metadata, (), (), "")
    for entry in entries:
        top, *rest = entry.parts
        if (submission := submissions.get(top)) and submission.submitters:
            people = [
                Person(each.name or top, (*filter(None, [each.sid, each.email]),)) for each in submission.submitters
            ]
            yield Claim(entry, (*people,), (*rest,) or (top,), f"{top}/{PAGE}", top, _time_of(submission.created_at))


def _time_of(text: str) -> datetime | None:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    return None
