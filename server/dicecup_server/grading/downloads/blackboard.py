"""`TASK_USER_attempt_TIME_FILE`, and for each attempt a `.txt` that begins `Name: Ada Ash (ada1)`."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from dicecup_runner.source.unpacking import Entry
from dicecup_server.grading.downloads.claim import PAGE, Claim, Person

# The word `attempt` is in the course's language.
NAME = re.compile(r"(?P<stem>(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))")
RECEIPT = re.compile(r"\w+ ?: (?P<name>.+) \((?P<user>.+)\)")


def read(entries: Sequence[Entry]) -> Iterator[Claim]:
    names = {entry: found for entry in entries if (found := NAME.fullmatch(entry.parts[0]))}
    people: dict[str, Person] = {}
    task = os.path.commonprefix([found["head"] for found in names.values()]).rpartition("_")[0]  # noqa: RUF071
    for entry, found in names.items():
        receipt = None if found["file"] else RECEIPT.search(entry.read(1000).decode(errors="replace"))
        if receipt and found["head"].endswith(f"_{receipt['user']}"):
            people[found["head"]] = Person(receipt["name"], (receipt["user"],))
            task = found["head"].removesuffix(f"_{receipt['user']}")
    for entry, found in names.items():
        user = found["head"].removeprefix(f"{task}_")
        parts = (found["file"], *entry.parts[1:]) if found["file"] else ()
        try:
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        person = people.get(found["head"], Person(user, (user,)))
        yield Claim(entry, (person,), parts, f"{found['stem']}_{PAGE}", found["time"], time)
