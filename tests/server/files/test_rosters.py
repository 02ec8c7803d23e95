import io
import zipfile
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError
from dicecup_server.files.rosters import read_roster

NAMES = ["Zoë Müller", "O'Neil, Sam", "=1+1"]


def zip_archive():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("sheet.xml"), "<row>ada</row>")
    return data.getvalue()


CLEAN = 'name,email\nZoë Müller,z@x\n"O\'Neil, Sam",s@x\n=1+1,f@x\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        f"Students\n{CLEAN}".encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").replace("name", " NAME ").encode("utf-16"),
        "sep=;\nAI, spring, 2027;;\n;;\nId;Name;\n1;Zoë Müller\n\n2;O'Neil, Sam;\n;;\n3;=1+1".encode("cp1252"),
        "First name\tLast_Name\nZoe\u0308\tMüller\nO'Neil,\tSam\n=1+1\t".encode(),
        'Name,Surname,Role\nZoë,Müller,Student\n"O\'Neil,",Sam,Student\n=1+1,,Student'.encode(),
        'Zoë Müller\n"O\'Neil, Sam"\n=1+1'.encode(),
    ],
    ids=range(8),
)
def test_as_people_save_it(data):
    Path("class.csv").write_bytes(data)
    assert read_roster(Path("class.csv")) == NAMES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"name\nada\n\nADA", "line 4: 'ADA' is on line 2 too"),
        (b"name,email\nada,a\n,b", "line 3: .* has 0"),
        (b"name\nLovelace, Ada", "line 2: This has 2 cells"),
        (b'name\n"ada\nbob', "line 2: This is not CSV"),
        (b"who,email\nada,a", "line 1: There is no column"),
        (b"email\na@x", "line 1: There is no column"),
        (b"Students:,2\nID,Name\n1,ada", "line 2: This looks like the header, but so does line 1"),
        (b"Students\nAutumn\nName\nada", "line 3: This looks like the header"),
        (b"name\n", "no names"),
        (zip_archive(), "save it as CSV"),
    ],
)
def test_a_mistake_is_named_with_its_line(data, cause):
    Path("class.csv").write_bytes(data)
    with pytest.raises(DicecupError, match=cause):
        read_roster(Path("class.csv"))


def test_guesses_are_owned_up_to(caplog):
    Path("class.csv").write_bytes("ada\nBot\nZoë".encode("cp1252"))
    assert read_roster(Path("class.csv")) == ["Zoë"]
    said = caplog.text
    assert "taken for a title: 'ada'" in said
    assert "read as Windows-1252" in said
