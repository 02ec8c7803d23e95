import math
import shutil
from pathlib import Path

import numpy as np
import pytest

from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.filtered import lookahead, roll_values
from dicecup_bots.backgammon.network.weights import FIRST_STAGE, SHIPPED, read_weights, to_bytes
from dicecup_protocol import DicecupError
from tests.support.positions import BACKGAMMON, START

DATA = SHIPPED.read_bytes()


def test_the_shipped_weights_are_small_and_come_back_the_same():
    assert len(DATA) < 3_000_000
    assert to_bytes(read_weights(SHIPPED)) == DATA


def test_weights_of_format_1_give_the_value_that_the_first_release_gave():
    assert to_bytes(read_weights(FIRST_STAGE)) == FIRST_STAGE.read_bytes()
    assert net_evaluator(BACKGAMMON.new_kernel(), FIRST_STAGE).evaluate(START) == pytest.approx(-0.08116576, abs=1e-7)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a weights file"),
        (b"\x80\x04a pickle", "not a weights file"),
        (DATA.replace(b"network 2", b"network 3", 1), "format 3"),
        (DATA[:-1], "damaged"),
        (DATA + b"\0", "damaged"),
        (DATA[:-1] + bytes([DATA[-1] ^ 1]), "damaged"),
        (
            to_bytes({name: [layer * np.nan for layer in layers] for name, layers in read_weights(SHIPPED).items()}),
            "numbers",
        ),
    ],
    ids=range(7),
)
def test_bad_files_are_refused(data, cause):
    Path("bad").write_bytes(data)
    with pytest.raises(DicecupError, match=cause):
        read_weights(Path("bad"))


def test_the_place_of_a_weights_file_changes_nothing():
    ending, copy = "XGID=-BBBaA--------------bbcbA-:0:0:1:00:0:0:0:0:10", Path(shutil.copy(FIRST_STAGE, "copy.weights"))
    found = []
    for weights in FIRST_STAGE, copy:
        (search := lookahead("money", weights)).begin(math.inf)
        found.append((roll_values(search, BACKGAMMON.canonical(ending), 3), search.nodes))
    assert found[0] == found[1]
