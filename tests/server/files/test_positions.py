import json
from pathlib import Path

import pytest

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.situation import Situation
from dicecup_server.files.positions import read_positions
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
