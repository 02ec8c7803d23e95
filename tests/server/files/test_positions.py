import json
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.games.situation import Situation
from dicecup_server.files.positions import read_positions
from dicecup_server.files.situations import read_situation
from dicecup_server.files.spreadsheet import cells_to_csv
from tests.support.positions import BACKGAMMON, START
from tests.support.workbooks import write_workbook

LINE = json.dumps({"position": START, "dice": [1, 3], "note": "é"})


@pytest.mark.parametrize(
    "data",
    [
        f"{LINE}\r\n\r\n{LINE}".encode("utf-8-sig"),
        f"{LINE}\n{LINE}\n".encode("utf-16"),
        f"Débuts;\r\nPosition;ROLL\r\n{START};31\r\n;\r\n{START};1-3".encode("cp1252"),
        f"# Openings, with notes\n{LINE}\n  #{LINE}\n{LINE}".encode(),
        f'"# Saved, edited",\n#a;b\nposition,dice\n{START},31 # best\n#,\n# {START},66\n{START},31'.encode(),
        f"#,Position ID,Match ID\n#1,{START},cIkFAAAAAAAA\n# a comment\n2,{START},cIkFAAAAAAAA".encode(),
        f"GNUBG ID: {START}:cIkFAAAAAAAA  # one, two\n\nPosition ID: {START}\nMatch ID   : cIkFAAAAAAAA".encode(),
        b"XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10\n" * 2,
        f'{{"position": " {START} ", "dice": "3-1"}}\n{{"position": "{START}", "dice": 13}}'.encode(),
        f"position,dice\n{START},31.0\n{START},3.1E+01\nTotal,62".encode(),
        f'```jsonl\n// two\n{{"position": "{START}", "dice": ["\uff13", 1.0]}},\n{LINE},\n```'.encode(),
        json.dumps([json.loads(LINE)] * 2, indent=2).encode(),
    ],
)
def test_files_as_people_save_them(data):
    Path("p").write_bytes(data)
    assert read_positions(Path("p"), BACKGAMMON, with_dice=True) == [Situation(START, (3, 1))] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("6", "one JSON object"),
        ('{"position": true}', "one JSON object"),
        ('{"position": "6", "dice": [2]', "one JSON object"),
        ('{"position": "6", "dice": 2.5}', "not a roll"),
        ('{"position": "0"}', "already over"),
        ('{"position": "6"}', "no roll is given"),
        ('{"position": "6", "dice": [-1]}', "not a roll"),
        ('{"position": "6", "dice": [7]}', "one die"),
    ],
)
def test_a_bad_line_is_named(line, cause):
    Path("p").write_text('{"position": 6, "dice": [2]}\n' + line)
    with pytest.raises(DicecupError, match=f"p, line 2: .*{cause}"):
        read_positions(Path("p"), load_game("nim", "dice"), with_dice=True)


@pytest.mark.slow
def test_a_workbook_is_read_as_a_table():
    write_workbook(Path("p.xlsx"), {"Openings": [["Position", "Roll"], [START, 31]]})
    assert read_positions(Path("p.xlsx"), BACKGAMMON, with_dice=True) == [Situation(START, (3, 1))]


def test_with_a_cube_the_id_that_holds_it_is_used_and_a_loose_column_is_not_ignored():
    game, xgid = load_game("backgammon", "cube"), "XGID=-b----E-C---eE---c-e----B-:2:1:1:00:0:0:0:0:10"
    Path("both.csv").write_text(f"Position;Cube;XGID\n{START};4;{xgid}\n")
    assert read_positions(Path("both.csv"), game, with_dice=True)[0].cube.value == 4
    Path("loose.csv").write_text(f"Position;Cube\n{START};4\n")
    with pytest.raises(DicecupError, match="line 2: The column `cube` is not read"):
        read_positions(Path("loose.csv"), game, with_dice=True)


COPIED = """XGID=-b----E-C---eE---c-e----B-:0:0:1:{}:0:0:0:0:10

X:Ada   O:Bob
Score is X:0 O:0. Unlimited Game
 +13-14-15-16-17-18------19-20-21-22-23-24-+
 | X           O    |   | O              X |
 +12-11-10--9--8--7-------6--5--4--3--2--1-+
Pip count  X: 167  O: 167 X-O: 0-0
Cube: 1
X to play {}

    1. Book        8/5 6/5                      eq:+0.167

eXtreme Gammon Version: 2.19
"""


def test_an_xgid_may_come_with_its_diagram():
    game, first, second = load_game("backgammon"), COPIED.format(31, 31), COPIED.format(64, 64)
    assert read_situation(game, first.replace("\n", "\r\n")) == Situation(START, (3, 1))
    Path("copied.txt").write_text(f"{first}\n{second}{START}:cIkFAAAAAAAA\n")
    assert [each.dice for each in read_positions(Path("copied.txt"), game, with_dice=True)] == [(3, 1), (6, 4), (3, 1)]
    with pytest.raises(DicecupError, match="is not an XGID"):
        read_situation(game, first + second)


@pytest.mark.parametrize("answer", "BR")
def test_a_beaver_is_not_taken_for_a_plain_cube_decision(answer):
    with pytest.raises(DicecupError, match="a beaver or a raccoon"):
        read_situation(load_game("backgammon", "cube"), COPIED.format(answer, ""))


def test_a_position_that_an_export_guarded_against_a_spreadsheet_is_read():
    position = "+AAAABwAAAAAAA"
    Path("moves.csv").write_text(cells_to_csv([["position", "dice"], [position, "31"]]))
    assert "'+" in Path("moves.csv").read_text()
    assert read_positions(Path("moves.csv"), BACKGAMMON) == [Situation(position, ())]
