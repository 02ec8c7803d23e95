"""The manual is what is promised, so its examples are run as it prints them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from dicecup_server.cli.app import app
from scripts.list_json_keys import PAGE, with_table
from tests.support.commands import free_port, json_of

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


def blocks(language, *names):
    texts = [text for page, text in PAGES.items() if page.stem in names or not names]
    found = [block for text in texts for block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text)]
    return [code for named, code in found if named == language]


def saved_as(name, page):
    Path(name).write_text(re.search(rf"(?s)Save this as `{name}`.*?```python\n(.*?)```", PAGES[ROOT / page])[1])


def run(*command, **environment):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, env=os.environ | environment | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def in_a_clone(own_folder):
    for folder in "examples", "benchmarks":
        Path(folder).symlink_to(ROOT / folder)


def test_every_command_and_option_exists():
    lines = re.findall(r"\bdicecup ([a-z][^|&>)\n]*)", "".join(blocks("sh")).replace("\\\n", ""))
    lines += [line for text in PAGES.values() for line in re.findall(r"`dicecup (?!network)([a-z][^`]*)`", text)]
    assert len(lines) > 100
    root = typer.main.get_command(app)
    for line in lines:
        command, words = root, shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for each in command.params for name in each.opts + each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"(?m)^#+ (.*)", PAGES[target]) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], page.name


def test_the_json_keys_are_those_of_today():
    assert with_table(PAGES[PAGE]) == PAGES[PAGE]
    assert "`adjusted_points_error`" in PAGES[PAGE]


@pytest.mark.slow
def test_the_tutorial_from_its_bot_to_its_arena():
    saved_as("mine.py", "docs/tutorial.md")
    port, (_, *steps), (choice, board) = free_port(), blocks("sh", "tutorial"), blocks("", "tutorial")
    opened = "until dicecup bot list --url $DICECUP_URL; do sleep 0.2; done"  # a reader looks at the pages meanwhile
    script = "".join(steps).replace("dicecup serve &", f"dicecup serve --port {port} &\n{opened}")
    script = script.replace("dicecup verify 1", f"dicecup verify 1; export DICECUP_URL=http://127.0.0.1:{port}")
    printed = run("bash", "-ec", f"trap 'kill $(jobs -p) || true' EXIT\n{script}", DICECUP_DB="tutorial.db")
    assert choice.partition("  (")[0] in printed
    assert board in printed
    assert "Tournament 2, backgammon (money): finished, 20 of 20 pairs" in printed


@pytest.mark.slow
def test_every_bot_plays_without_a_forfeit():
    bots = [code for code in blocks("python") if "def choose(" in code]
    (cube,) = [code for code in blocks("python") if "def choose_cube(" in code]
    for number, code in enumerate(bots):
        Path(f"bot{number}.py").write_text(code + cube)
    saved_as("first.py", "docs/programs.md")
    saved_as("race.py", "docs/experiments.md")
    entrants = *Path().glob("bot*.py"), "program:command=python3 first.py", "star2:eval=race.py,depth=1"
    report = json_of("play", "random", *entrants, "--format", "gauntlet", "--pairs", 1, "--rules", "cube", "--no-luck")
    assert [row["forfeits"] for row in report["leaderboard"]] == [0] * (len(bots) + 3)


@pytest.mark.slow
def test_the_scripts_give_tables():
    first, table, _ = blocks("python", "python")
    (sweep,) = [code for code in blocks("python", "experiments") if "dicecup.sweep" in code]
    sweep = sweep.replace("1/2/3", "1/2").replace("pandas.DataFrame", "swept = pandas.DataFrame")  # a tenth of the time
    printed = run(sys.executable, "-c", f"{first}{table}{sweep}print([*table['bot']], [*swept['depth']])")
    assert printed.splitlines()[-1] == "['star2:depth=2', 'greedy'] [1, 2]"
