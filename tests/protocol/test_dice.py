import hashlib
import hmac
from collections import Counter

import pytest
from scipy.stats import chisquare

from dicecup_protocol.dice import DiceMode, Draws, PairDice, commitment, new_secret


def faces(draws, count=8):
    return [draws.die() for _ in range(count)]


def test_the_documented_recipe():
    for pair in range(200):
        stream = b"".join(
            hmac.new(b"seed", f"dicecup/1/pair/{pair}/leg/0/roll/5/{block}".encode(), hashlib.sha256).digest()
            for block in range(3)
        )
        expected = [1 + byte % 6 for byte in stream if byte < 252][:70]
        assert faces(PairDice("seed", DiceMode.PAIRED, pair, 0).roll(1, 5), 70) == expected


@pytest.mark.parametrize(
    ("mode", "pinned"),
    [("paired", "2116324214616653"), ("common", "3314161656265222"), ("independent", "2116324255441352")],
)
def test_pinned_vectors(mode, pinned):
    """Stored tournaments can be verified only while these hold."""
    dice = PairDice("dicecup", DiceMode(mode), pair=7, round=2)
    assert "".join(map(str, faces(dice.start()) + faces(dice.roll(1, 3)))) == pinned


def test_faces_are_uniform_and_successive_rolls_independent():
    dice = PairDice("seed", DiceMode.PAIRED, 0, 0)
    rolls = [dice.roll(0, number).die() for number in range(36_000)]
    assert chisquare(list(Counter(rolls).values())).pvalue > 0.001
    assert chisquare(list(Counter(zip(rolls[::2], rolls[1::2], strict=True)).values())).pvalue > 0.001


def test_no_modulo_bias():
    draws = Draws("seed", "label")  # folding 256 values onto 200 would make the first 56 twice as likely
    assert chisquare(list(Counter(draws.below(200) for _ in range(20_000)).values())).pvalue > 0.001


@pytest.mark.parametrize(("mode", "mirrors", "pairings"), [("paired", 1, 2), ("common", 1, 1), ("independent", 2, 2)])
def test_what_each_mode_shares(mode, mirrors, pairings):
    def roll(pair, round_number, mirror):
        return tuple(faces(PairDice("seed", DiceMode(mode), pair, round_number).roll(mirror, 0)))

    assert len({roll(0, 0, 0), roll(0, 0, 1)}) == mirrors
    assert len({roll(0, 0, 0), roll(1, 0, 0)}) == pairings
    assert roll(0, 0, 0) != roll(6, 1, 0)


def test_a_secret_has_256_bits_and_its_commitment_is_salted():
    assert len(bytes.fromhex(new_secret())) == 32
    assert commitment("seed", "salt") == hashlib.sha256(b"salt:seed").hexdigest()
