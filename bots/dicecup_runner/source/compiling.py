"""The program that builds a project, in the first of its language's ways that works. It may run in a sandbox."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from dicecup_runner.source.languages import LANGUAGES
from dicecup_runner.source.project import NotThisWay, Project

LACKS_A_TOOL = 69  # its exit status, when the machine is to blame
JAVAS_COPIES = re.compile(rb"(?m)^\S*[/\\]tmp\w{8}[/\\]")


@dataclass(frozen=True)
class Recipe:
    """Both commands run in the main file's folder."""

    build: list[str]
    command: list[str]


def usual_recipe(project: Project) -> Recipe:
    language, tree = LANGUAGES[project.main.suffix.lower()], os.path.relpath(project.tree, project.main.parent)
    build = [sys.executable, "-P", "-m", __name__, project.main.name, tree, str(project.output)]
    return Recipe(build if language.ways else [], language.command(project))


def build(project: Project) -> int:
    """If no way works, it prints what the first that applied had to say."""
    failures = []
    for way in LANGUAGES[project.main.suffix.lower()].ways:
        try:
            way(project)
        except NotThisWay:
            continue
        except subprocess.CalledProcessError as error:
            failures.append((JAVAS_COPIES.sub(b"", error.output), 1))
        except FileNotFoundError as error:
            failures.append((f"It needs `{error.filename}`, which is not installed.".encode(), LACKS_A_TOOL))
        else:
            return 0
    sys.stderr.buffer.write(failures[0][0])
    return failures[0][1]


if __name__ == "__main__":
    main, tree, output = map(Path, sys.argv[1:])
    sys.exit(build(Project(Path.cwd() / main, tree.resolve(), output)))
