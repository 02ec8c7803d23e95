"""The weights file: a magic line with the format's version, a SHA-256, and then little-endian 32-bit floats.

The version fixes the slots, the ramps and every layer's shape. In each layer but a first, the last row is the bias.
"""

import hashlib
import math
import re
from pathlib import Path

import numpy as np

from dicecup_bots.backgammon.network.encoding import LARGE_INPUTS, PREFILTER_SLOTS, RAMPS, SMALL_INPUTS, Floats
from dicecup_protocol.errors import DicecupError

SHIPPED = Path(__file__).with_name("backgammon.weights")
FIRST_STAGE = SHIPPED.with_name("first_stage.weights")  # which release 0.1.0 shipped, and judged by

# The outputs are the chances to win, win a gammon, win a backgammon, lose a gammon and lose a backgammon.
OUTPUTS, PREFILTER_WIDE = 5, 64
SMALL = [(SMALL_INPUTS, 256), (257, 32), (33, OUTPUTS)]
LARGE = [(LARGE_INPUTS, 384), (385, 96), (97, 48), (49, OUTPUTS)]
# The prefilter is a tiny, quick network that only picks the plays which are worth the others' time.
_PREFILTER = [(RAMPS * len(PREFILTER_SLOTS), PREFILTER_WIDE), (PREFILTER_WIDE + 1, 1)]
SHAPES = {  # by the format's version
    1: {"contact": SMALL, "race": SMALL, "prefilter": _PREFILTER},
    2: {"contact": LARGE, "race": SMALL, "prefilter": _PREFILTER},
}
LARGEST_WEIGHT = 7.9  # so that it fits the kernel's integers

Weights = dict[str, list[Floats]]


def version_of(weights: Weights) -> int:
    return 1 if len(weights["contact"]) == len(SMALL) else 2


def to_bytes(weights: Weights) -> bytes:
    version = version_of(weights)
    body = b"".join(layer.astype("<f4").tobytes() for name in SHAPES[version] for layer in weights[name])
    return b"dicecup network %d\n" % version + hashlib.sha256(body).digest() + body


def read_weights(path: Path) -> Weights:
    try:
        with path.open("rb") as file:
            networks = _shapes_for(path, file.readline(100))
            sizes = [math.prod(shape) for shapes in networks.values() for shape in shapes]
            digest, body = file.read(32), file.read(4 * sum(sizes) + 1)
    except OSError as error:
        raise DicecupError(f"The weights {path} cannot be read: {error.strerror}.") from None
    if len(body) != 4 * sum(sizes) or hashlib.sha256(body).digest() != digest:
        raise DicecupError(f"The weights {path} are damaged: their checksum does not match.")
    numbers = np.frombuffer(body, "<f4").astype(np.float32)
    if not (np.abs(numbers) <= LARGEST_WEIGHT).all():
        raise DicecupError(f"The weights {path} are not all numbers within ±{LARGEST_WEIGHT}.")
    layers = iter(np.split(numbers, np.cumsum(sizes)))
    return {name: [next(layers).reshape(shape) for shape in shapes] for name, shapes in networks.items()}


def _shapes_for(path: Path, first_line: bytes) -> dict[str, list[tuple[int, int]]]:
    if not (magic := re.fullmatch(rb"dicecup network (\d+)\n", first_line)):
        raise DicecupError(f"{path} is not a weights file; `dicecup train` makes one.")
    if (version := int(magic[1])) not in SHAPES:
        raise DicecupError(f"The weights {path} have format {version}, but this release reads 1 to {max(SHAPES)}.")
    return SHAPES[version]
