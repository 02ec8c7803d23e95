import re
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError
from dicecup_server.files.gradebook import Gradebook
from dicecup_server.files.rosters import read_class
from tests.support.workbooks import write_workbook


def filled(data, column=None, path=Path("book.csv")):
    """The first student gets 7.5 of 10, and no other gets a mark."""
    if data:
        path.write_bytes(data)
    roster = read_class(path)
    return Gradebook(roster, column, 10).filled({roster.students[0].row.line: 7.5})


# Square brackets hold what is added, and braces what is taken out.
@pytest.mark.parametrize(
    ("text", "column"),
    [
        (
            'Student,ID,Section,Bot (55)\r\n    Points Possible,,,10.00\r\n"Ash, Ada",1,A,[7.5]\r\n"Wu, Bo",2,A,\r\n',
            None,
        ),
        (
            (
                "Student,ID,Lab (5),Bot (6)[,Mark]\n,,,Manual Posting[,]\nPoints "
                "Possible,,5,10[,10]\nAl,1,,[,7.5]\nBo,2[,,,]"
            ),
            None,
        ),
        ("Student,ID,Lab (5),Bot (6)\nAl,1,3,{2}[7.5]\nBo,2,4,1", "bot"),
        (
            (
                'Identifier,"Full name",Grade,"Maximum grade",Notes\n"Participant '
                '1",Al,{3.00}[7.5],10.00,"two\n""lines"""\n'
            ),
            None,
        ),
        ('"First name","Last name","Assignment: Bot (Real)",Last\n"Al","Li",{-}[7.5],1\n"Bo","Wu",-,1\n', None),
        ("OrgDefinedId,Last Name,First Name,[Mark Points Grade,]End-of-Line Indicator\n#1,Li,Al,[7.5,]#\n", None),
        ('Name,Groups,Mark\nAl,"1,2",[7.5]\n', None),
        ("Kurs 1\n\nVorname;Nachname;Test[;Bot]\nZoë;Li;1,5[;7,5]\n;;\n", "Bot"),
        ('Name,Note[,"a, b"]\r"Li, Al","x\ry"[,7.5]\rBo,z[,]', "a, b"),
        ("ada[,7.5]\nbob[,]\n", None),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_nothing_changes_but_the_marks(text, column, encoding):
    before, after = (re.sub(r"[][{}]", "", re.sub(gone, "", text)) for gone in (r"\[.*?\]", r"\{.*?\}"))
    assert filled(before.encode(encoding), column) == after.encode(encoding)


def test_marks_of_other_work_are_never_overwritten_unasked():
    with pytest.raises(DicecupError, match="'Mark' is filled in"):
        filled(b"Name,Mark\nAl,3")
    with pytest.raises(DicecupError, match="holds names or IDs"):
        filled(b"Name,ID\nAl,3", "id")


@pytest.mark.slow
def test_a_workbook_gives_plain_csv():
    write_workbook(path := Path("book.xlsx"), {"Class": [["Name", "ID"], ["Li, Al", 1]]})
    assert filled(None, path=path) == 'Name,ID,Mark\r\n"Li, Al",1,7.5\r\n'.encode("utf-8-sig")
