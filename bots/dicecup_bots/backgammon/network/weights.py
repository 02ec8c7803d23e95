"""The weights file: a magic line with the format's version, a SHA-256, and then little-endian 32-bit floats.

The version fixes the slots, the ramps and every layer's shape. In each layer but a first, the last row is the bias.
"""

import hashlib
import math
import re
from pathlib import Path

import numpy as np

from dicecup_bots.backgammon.network.encoding import INPUTS, PREFILTER_SLOTS, RAMPS, Floats
from dicecup_protocol.errors import DicecupError

VERSION = 1
MAGIC = b"dicecup network %d\n" % VERSION
SHIPPED = Path(__file__).with_name("backgammon.weights")

WIDE, NARROW, OUTPUTS, PREFILTER_WIDE = 256, 32, 5, 64
_LARGE = [(INPUTS, WIDE), (WIDE + 1, NARROW), (NARROW + 1, OUTPUTS)]
# The outputs are the chances to win, win a gammon, win a backgammon, lose a gammon and lose a backgammon.
# The prefilter is a small, quick network that only picks the plays which are worth the large ones' time.
SHAPES = {
    "contact": _LARGE,
    "race": _LARGE,
    "prefilter": [(RAMPS * len(PREFILTER_SLOTS), PREFILTER_WIDE), (PREFILTER_WIDE + 1, 1)],
}
LARGEST_WEIGHT = 7.9  # so that it fits the kernel's integers

Weights = dict[str, list[Floats]]


def to_bytes(weights: Weights) -> bytes:
    body = b"".join(layer.astype("<f4").tobytes() for name in SHAPES for layer in weights[name])
    return MAGIC + hashlib.sha256(body).digest() + body


def read_weights(path: Path) -> Weights:
    sizes = [math.prod(shape) for shapes in SHAPES.values() for shape in shapes]
    try:
        with path.open("rb") as file:
            magic, digest, body = file.readline(100), file.read(32), file.read(4 * sum(sizes) + 1)
    except OSError as error:
        raise DicecupError(f"The weights {path} cannot be read: {error.strerror}.") from None
    if magic != MAGIC:
        if other := re.fullmatch(rb"dicecup network (\d+)\n", magic):
            raise DicecupError(f"The weights {path} have format {int(other[1])}, but this release reads {VERSION}.")
        raise DicecupError(f"{path} is not a weights file; `dicecup train` makes one.")
    if len(body) != 4 * sum(sizes) or hashlib.sha256(body).digest() != digest:
        raise DicecupError(f"The weights {path} are damaged: their checksum does not match.")
    numbers = np.frombuffer(body, "<f4").astype(np.float32)
    if not (np.abs(numbers) <= LARGEST_WEIGHT).all():
        raise DicecupError(f"The weights {path} are not all numbers within ±{LARGEST_WEIGHT}.")
    layers = iter(np.split(numbers, np.cumsum(sizes)))
    return {name: [next(layers).reshape(shape) for shape in shapes] for name, shapes in SHAPES.items()}
