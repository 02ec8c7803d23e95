"""Lets a folder's own modules come first, for that folder's code alone.

At the front of `sys.path`, a folder's `random.py` would break the standard modules that import `random`. It would
also lose to the standard one wherever that had been imported already.
"""

import builtins
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = "dicecup_user_folder"  # holds the modules whose names are taken


def put_first(folder: Path) -> dict[str, str]:
    """Returns the full names that it gives to those of its modules whose own are taken."""
    own = [module.name for module in pkgutil.iter_modules([str(folder)]) if module.name != "__main__"]
    taken = {name for name in own if name in sys.modules or importlib.util.find_spec(name)}
    sys.path.append(str(folder))
    if not taken:
        return {}
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(folder)]
    plain_import, prefix = builtins.__import__, f"{folder}{os.sep}"

    def own_import(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if not level and top in taken and globals:
            file = str(globals.get("__file__"))
            # A module that imports its own name wants the other one.
            if file.startswith(prefix) and "site-packages" not in file[len(prefix) :] and file != f"{prefix}{top}.py":
                module = plain_import(f"{PACKAGE}.{name}", globals, locals, fromlist or (), 0)
                return module if fromlist else sys.modules[f"{PACKAGE}.{top}"]
        return plain_import(name, globals, locals, fromlist or (), level)

    builtins.__import__ = own_import
    return {name: f"{PACKAGE}.{name}" for name in taken}
