"""Chance that repeats, for the bots that use it."""

import hashlib

from dicecup_protocol import Turn


def seed_for(seed: str, turn: Turn) -> int:
    """64 bits drawn from the turn itself, so that a choice does not depend on which turns came before it."""
    return int.from_bytes(hashlib.blake2b(f"{seed}/{turn.position}/{turn.dice}".encode(), digest_size=8).digest())
