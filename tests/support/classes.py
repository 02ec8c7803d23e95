"""A class's hand-ins, made up: sound ones in four languages, and ones that are broken in every way."""

import io
import zipfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
GREEDY = (EXAMPLES / "greedy.py").read_text()
PROGRAMS = {
    name: (EXAMPLES / folder / name).read_text()
    for folder, name in [("c_bot", "bot.c"), ("java_bot", "Bot.java"), ("js_bot", "bot.mjs")]
}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return data.getvalue()


def moodle(students):
    """From each student's files, by name."""
    return zipped(
        {
            f"{name}_{number}_assignsubmission_file_/{file}": contents
            for number, (name, files) in enumerate(students.items(), 100)
            for file, contents in files.items()
        }
    )


def choosing(line):
    return {"bot.py": f"import os, time\ndef choose(turn):\n    {line}\n"}


def broken_hand_ins():
    """Each with words that its reason must have, under `--memory 300`."""
    hoards = "hoard = [b'x' * 10**7 for _ in range(60)]; time.sleep(5)"
    forks = "[os.fork() or time.sleep(9) for _ in range(80)]; time.sleep(5)"
    return {
        "syntax": ({"bot.py": "def choose(turn)\n"}, "SyntaxError: expected ':' (bot.py, line 1)"),
        "import": ({"bot.py": "import a_library_of_mine"}, "ModuleNotFoundError"),
        "no choose": ({"bot.py": "print('hello')"}, "must define a function choose"),
        "raises": (choosing("turn.board['oops']"), "KeyError: 'oops' (bot.py, line 3)"),
        "illegal": (choosing("return '24/1'"), "'24/1' is not a legal play"),
        "hangs": (choosing("time.sleep(600)"), "did not answer within"),
        "memory": (choosing(hoards), "used more than 300 MB of memory"),
        "forks": (choosing(forks), "more than 64 processes"),
        "compiler": ({"bot.c": "int main(void) { return oops; }"}, "oops"),
        "chatter": ({"bot.js": "console.log('Hello')"}, "printed 'Hello' where `ready` was due"),
        "essay": ({"report.pdf": "%PDF"}, "There is no bot in it; it holds 'report.pdf'"),
        "two bots": ({"a.py": GREEDY, "b.py": GREEDY}, "ambiguous"),
        "torn zip": ({"bot.zip": b"PK\x03\x04"}, "cannot be unpacked"),
        "huge zip": ({"bot.zip": zipped({"bot.py": GREEDY, "zeros": bytes(101 * 2**20)})}, "more than 100 MB"),
        "outside": ({"bot.zip": zipped({"bot.py": GREEDY, "../../planted": ""})}, "leads outside"),
    }
