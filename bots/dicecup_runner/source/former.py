"""The fingerprint that release 0.2.0 stored for a bot, by which its tournaments, experiments and ratings are found.

That release left out the files that it took for outputs, by the look of the source. It is never used for anything new.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from dicecup_runner.source.bot_files import is_called
from dicecup_runner.source.fingerprint import File, Part, fingerprint_of

LONGEST_SOURCE_BYTES = 2**20
SOURCE_SUFFIXES = {".py", ".c", ".cpp", ".h", ".hpp", ".js", ".mjs", ".java", ".rs", ".go", ".sh"}
UNLESS_NAMED = ("*.db", "*.db-*", "*.sqlite*")
OUTPUT_KEY = re.compile(r"(?i)(?:^|[_-])(?:log|out|trace|record|save)")
WRITTEN = re.compile(
    r""""([^"\n]+)"\s*\)?\s*(?:,\s*(?:mode\s*=\s*)?"[wax][bt+]*"|\.(?:write_\w+|touch|mkdir)\(|\.open\(\s*"[wax])"""
    r"""|(?:(?:write|append)File(?:Sync)?|FileWriter|PrintWriter|FileOutputStream|ofstream \w+)\(\s*"([^"\n]+)\""""
)


def former_fingerprint(parts: Sequence[Part], known: dict[Path, bytes]) -> str:
    sources = [part.path for part in parts if isinstance(part, File) and part.path.suffix in SOURCE_SUFFIXES]
    texts = (path.read_bytes() for path in sources if path.stat().st_size < LONGEST_SOURCE_BYTES)
    source = b"\n".join(texts).decode(errors="replace").replace("'", '"')
    written = {Path(found[1] or found[2]).name for found in WRITTEN.finditer(source)}

    def counted(file: File) -> bool:
        if file.key and OUTPUT_KEY.search(file.key):
            return False
        if file.key and not file.key.startswith("-"):
            return True
        if file.place and is_called(file.path, UNLESS_NAMED) and file.path.name not in source:
            return False
        return file.path.name not in written or file.path.suffix in SOURCE_SUFFIXES

    return fingerprint_of((part for part in parts if isinstance(part, str) or counted(part)), known)
