"""Kernels hold scratch space and run without the GIL, so no two threads may use the same one."""

import functools
import threading
from collections.abc import Callable
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])


def kept_per_thread(build: Function) -> Function:
    """Like `functools.cache`."""
    own = threading.local()

    @functools.wraps(build)
    def kept(*arguments: object) -> object:
        built: dict[object, object] = vars(own).setdefault("built", {})
        if arguments not in built:
            built[arguments] = build(*arguments)
        return built[arguments]

    return cast(Function, kept)
