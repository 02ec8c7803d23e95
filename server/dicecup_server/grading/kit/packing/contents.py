"""Which of Dicecup's modules the kit needs, found by following their imports. Each goes in as it is."""

import ast
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.registry import PLAIN_GAMES

COMMAND_MODULE = "dicecup_server.grading.kit.command"
PACKAGES = ("dicecup_protocol", "dicecup_runner", "dicecup_bots", "dicecup_server")
FOLDER = "dicecup_kit/subset"  # so that the kit shares no file with a Dicecup that is installed beside it
GAMES_FOLDER = "dicecup_kit/games"

_OWN_FILES = {
    "dicecup_kit.pth": "import dicecup_kit\n",  # Python runs this as it starts
    "dicecup_kit/__init__.py": """import os
import sys
from importlib.util import find_spec

if not find_spec("dicecup_protocol"):  # or all of Dicecup is installed, and serves in its place
    sys.path.append(os.path.join(os.path.dirname(__file__), "subset"))
sys.path.append(os.path.join(os.path.dirname(__file__), "games"))
""",
    # For `python -m dicecup_kit`, since pip's commands are often not on a Windows PATH.
    "dicecup_kit/__main__.py": f'from {COMMAND_MODULE} import main\n\nif __name__ == "__main__":\n    main()\n',
    # Dicecup's own offers the arena's functions, which would bring everything along.
    f"{FOLDER}/dicecup_server/__init__.py": '"""The parts of the arena that the kit uses."""\n',
    f"{FOLDER}/dicecup_protocol/py.typed": "",
}


def kit_files() -> dict[str, str]:
    """The text of each file, by its path in the wheel."""
    files, wanted = dict(_OWN_FILES), [COMMAND_MODULE, *(game.partition(":")[0] for game in PLAIN_GAMES.values())]
    wanted.append("dicecup_runner.kinds.other_python_main")  # which is run, and never imported
    while wanted:
        module = wanted.pop()
        if (found := _source_of(module)) and found[0] not in files:
            name, path = found
            files[name] = path.read_text("utf-8")
            wanted += [module.rpartition(".")[0], *imports_of(files[name])]
    return files


def imports_of(source: str) -> Iterator[str]:
    """Every name that may be that of an imported module."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def _source_of(module: str) -> tuple[str, Path] | None:
    """Its path in the wheel and on this machine, if it is one of our modules."""
    package, *inner = module.split(".")
    if package in PACKAGES:
        for name in "/".join([*inner, "__init__.py"]), "/".join(inner) + ".py":
            if (path := _folder_of(package) / name).is_file():
                return f"{FOLDER}/{package}/{name}", path
    return None


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise DicecupError(f"The source of {package} cannot be found; install Dicecup again.")
    return Path(spec.origin).parent
