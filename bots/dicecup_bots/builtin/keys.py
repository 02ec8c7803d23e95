"""The keys that several built-in bots have, with their bounds."""

import contextlib
from pathlib import Path
from typing import Annotated

from dicecup_bots.backgammon.evaluators import EVALUATORS
from dicecup_bots.search.depth_limited import MAX_DEPTH
from dicecup_bots.search.options import MOST_EXTRA_MOVES, MOST_PROBES
from dicecup_runner.description.setting_values import existing_file, short_text, whole_number

MOST_NODES = 10**12

Depth = Annotated[int | None, whole_number(MAX_DEPTH)]
Width = Annotated[int | None, whole_number(1_000_000)]
Nodes = Annotated[int | None, whole_number(MOST_NODES)]
WeightsFile = Annotated[Path | None, existing_file]
Seed = Annotated[str, short_text]
Probes = Annotated[int | None, whole_number(MOST_PROBES)]


def _evaluator(text: str) -> str | Path:
    if text.lower() in EVALUATORS:
        return text.lower()
    with contextlib.suppress(ValueError):
        if text.endswith(".py"):
            return existing_file(text)
    raise ValueError(f"{', '.join(EVALUATORS)} or a Python file that exists")


def _extra_moves(text: str) -> int:
    return whole_number(MOST_EXTRA_MOVES, least=0)({"on": "1", "off": "0"}.get(text.lower(), text))


Eval = Annotated[str | Path, _evaluator]
ExtraMoves = Annotated[int, _extra_moves]
