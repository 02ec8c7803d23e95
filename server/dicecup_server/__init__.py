"""The arena. The names exported here are public; everything else may change between releases."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dicecup_server.scripting.experiments import rollout, sweep, tune
    from dicecup_server.scripting.functions import (
        compare,
        errors,
        export,
        hint,
        leaderboard,
        markdown,
        play,
        speedup,
        timing,
    )

__all__ = [
    "compare",
    "errors",
    "export",
    "hint",
    "leaderboard",
    "markdown",
    "play",
    "rollout",
    "speedup",
    "sweep",
    "timing",
    "tune",
]


def __getattr__(name: str) -> object:
    """They are imported on first use, since every worker and command imports this package and needs none of them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dicecup_server.scripting import experiments, functions

    return getattr(functions if hasattr(functions, name) else experiments, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
