"""A bot at a commit of a real repository."""

import subprocess
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError
from tests.support.bots import fingerprint, first_reply, opening, write_files
from tests.support.commands import json_of, lines_of

ASKS = "from pick import PLACE\ndef choose(turn): return turn.legal[PLACE]"


def git(*arguments):
    author = "-c", "user.name=Dicecup", "-c", "user.email=dicecup@example.com", "-c", "commit.gpgsign=false"
    return subprocess.check_output(["git", "-C", "my repo", *author, *arguments], text=True).strip()


@pytest.fixture(autouse=True)
def repository(own_folder):
    """It makes the first play at HEAD~1, the second at HEAD, and the third in the working tree."""
    write_files({"my repo/engine/bot.py": ASKS})
    git("init", "--quiet")
    for place in range(3):
        write_files({"my repo/engine/pick.py": f"PLACE = {place}"})
        if place < 2:
            git("add", ".")
            git("commit", "--quiet", "--message", "Change")
    git("branch", "old/one@work", "HEAD~1")


@pytest.mark.slow
async def test_a_folder_or_a_file_has_its_modules_of_that_commit_and_the_repository_stays_as_it_is():
    before, places = (
        git("status", "--porcelain"),
        {"engine@HEAD~1": 0, "engine/bot.py@old/one@work": 0, "engine@HEAD": 1},
    )
    moves = {name: (await first_reply(f"my repo/{name}")).move for name in [*places, "engine"]}
    assert moves == {name: opening().legal[place].move for name, place in (places | {"engine": 2}).items()}
    assert git("status", "--porcelain", "--untracked-files=no") == before


def test_its_description_holds_the_commit_and_equal_files_have_one_fingerprint():
    bot = parse_bot("my repo/engine@HEAD~1")
    assert (bot.name, bot.version) == ("engine@HEAD~1", git("rev-parse", "HEAD~1")[:12])
    git("commit", "--quiet", "--all", "--message", "Change")
    assert fingerprint(bot.description) == fingerprint("my repo/engine@HEAD~2") != fingerprint("my repo/engine")
    assert fingerprint("my repo/engine@HEAD") == fingerprint("my repo/engine")


def test_a_path_that_exists_as_written_wins():
    write_files({"my repo/engine@HEAD/bot.py": ASKS})
    assert parse_bot("my repo/engine@HEAD").directory == Path("my repo/engine@HEAD").absolute()


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("my repo/engine@v9", "'engine@v9': there is no such commit"),
        ("my repo/engine@--all", "there is no such commit"),
        ("my repo/new.py@HEAD", r"commit \w{12} has no 'new.py'"),
        ("outside.py@HEAD", "not a git repository"),
    ],
)
def test_a_mistake_is_named(description, cause):
    write_files({"my repo/new.py": "", "outside.py": ""})
    with pytest.raises(DicecupError, match=cause):
        parse_bot(description)


@pytest.mark.slow
def test_a_tournament_goes_on_with_the_same_commit_after_the_branch_has_moved():
    json_of("play", "my repo/engine@HEAD~1", "random", "--game", "nim", "--pairs", 1)
    first = git("rev-parse", "HEAD~1")[:12]
    git("commit", "--quiet", "--all", "--message", "Change")
    json_of("tournament", "extend", 1, "--pairs", 1)
    assert {row["programs"] for row in json_of("play", "--resume", 1)["leaderboard"]} == {1}
    assert [first in match["versions"] for match in lines_of("export", 1)] == [True] * 4
