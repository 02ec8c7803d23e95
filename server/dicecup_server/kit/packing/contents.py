"""Which of Dicecup's modules the kit needs, found by following their imports, and the source of each."""

import ast
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.registry import GAMES
from dicecup_server.kit.packing.plain_kernels import NAMES_MODULE, plain_kernel, plain_names

COMMAND_MODULE = "dicecup_server.kit.command"
PACKAGES = ("dicecup_protocol", "dicecup_client", "dicecup_bots", "dicecup_server")

_OWN_FILES = {
    # Dicecup's own offers the arena's functions, which would bring everything along.
    "dicecup_server/__init__.py": '"""The parts of the arena that the kit uses."""\n',
    # For `python -m dicecup_kit`, since pip's commands are often not on a Windows PATH.
    "dicecup_kit.py": f'from {COMMAND_MODULE} import main\n\nif __name__ == "__main__":\n    main()\n',
    "dicecup_protocol/py.typed": "",
}


def kit_files() -> dict[str, str]:
    """The text of each file, by its path in the wheel."""
    rules = _folder_of("dicecup_protocol") / "games"
    names = plain_names([rules / "kernel/kernel.pxd", *sorted(set(rules.rglob("*.pxd")) - {*rules.glob("kernel/*")})])
    files = _OWN_FILES | {f"{NAMES_MODULE.replace('.', '/')}.py": names}
    wanted = [COMMAND_MODULE, *imports_of(names), *(game.partition(":")[0] for game in GAMES.values())]
    while wanted:
        module = wanted.pop()
        if (found := _source_of(module)) and found[0] not in files:
            name, path = found
            files[name] = plain_kernel(path) if path.with_suffix(".pxd").exists() else path.read_text("utf-8")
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
                return f"{package}/{name}", path
    return None


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise DicecupError(f"The source of {package} cannot be found; install Dicecup again.")
    return Path(spec.origin).parent
