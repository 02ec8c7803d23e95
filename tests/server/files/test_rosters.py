import csv
import io
import re
import zipfile
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError
from dicecup_server.files.rosters import Roster, Student, read_class, read_sign_ups
from tests.support.workbooks import write_workbook

NAMES = ["Zoë Müller", "O'Neil, Sam", "=1+1"]


def read_roster(path):
    return read_sign_ups(path).names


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
        (b"name,email\nada,a\n,b", "line 3: This row has no name"),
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


CANVAS = """Student,ID,SIS Login ID,Section,Lab 1 (77)
,,,,Manual Posting
    Points Possible,,,,10.00
"One, Student",201,s1,CS 310,9.00
"Two, Student",202,s2,CS 310,7.00
"Student, Test",999,,CS 310,
Total,,,,16.00
"""
TWO = Roster("ID", [Student("One, Student", "201"), Student("Two, Student", "202")])


def test_a_canvas_gradebook_gives_its_students_and_names_the_other_rows(caplog):
    Path("class.csv").write_text(CANVAS)
    assert read_class(Path("class.csv")) == TWO
    assert re.findall(r"line (\d) \('(.*?)'\)", caplog.text) == [
        *(("7", "Total"), ("2", "Manual Posting"), ("3", "Points Possible"), ("6", "Student, Test"))
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ada\nbob\nTotal", ["ada", "bob"]),
        ("name\nada\nTotal: 1 student\nAverage", ["ada"]),
        ("id,name,mark\n1,ada,3\nSubtotal,,3\n2,bob,4\nTOTAL,2 students,7", ["ada", "bob"]),
        ("name\nada\n(1 students)", ["ada"]),
        ("team\nTotal\nTotal Eclipse\nMean Girls", ["Total", "Total Eclipse", "Mean Girls"]),
        ("team,email\nada,a@x\nAverage,b@x", ["ada", "Average"]),
        ("name\n\u200eada\u200b", ["ada"]),
    ],
)
def test_totals_are_told_from_names(text, names):
    Path("class.csv").write_text(text)
    assert read_roster(Path("class.csv")) == names


def test_namesakes_need_ids_that_differ():
    Path("class.csv").write_text("Name,Student ID\nAl,1.0\nAl,007")
    assert read_class(Path("class.csv")) == Roster("Student ID", [Student("Al", "1"), Student("Al", "007")])
    Path("class.csv").write_text("Name\nAl\nAl")
    with pytest.raises(DicecupError, match="line 3: 'Al' is on line 2 too"):
        read_class(Path("class.csv"))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_workbook_gives_what_its_csv_does(suffix, caplog):
    rows = [[int(cell) if cell.isdigit() else cell for cell in row] for row in csv.reader(CANVAS.splitlines())]
    write_workbook(path := Path(f"class{suffix}"), {"Notes": [["Marks are provisional"]], "Class": [[""] * 5, *rows]})
    assert read_class(path) == TWO
    assert "only the sheet 'Class' is read, and not 'Notes'" in caplog.text
    assert "line 8 ('Total')" in caplog.text
    write_workbook(path, {"Class": [["Lovelace, Ada"], ["Hopper, Grace, Jr"]]})
    assert read_roster(path) == ["Lovelace, Ada", "Hopper, Grace, Jr"]


@pytest.mark.parametrize("name", ["דוד לוי", "李 明", "Ἀθηνᾶ", "ليلى", "Zoë", "Nguyễn", "🎲"])
def test_valid_utf_8_is_read_as_that_however_little_of_it_there_is(name):
    names = ["Ada", "Bob", "Cy", "Dee", name]
    Path("class.csv").write_text("\n".join(["name", *names]), "utf-8")
    assert read_roster(Path("class.csv")) == names


@pytest.mark.parametrize(
    ("header", "columns", "id_heading"),
    [
        ("Vorname,Nachname,ID-Nummer,E-Mail-Adresse", (), "E-Mail-Adresse"),
        ("First name,Last name,ID number,Email address", (), "Email address"),
        ("Imię,Nazwisko,Numer ID,Adres", ("imię", "Nazwisko"), "Adres"),
    ],
)
def test_in_any_language_the_id_is_the_first_column_that_is_filled_in(header, columns, id_heading):
    Path("class.csv").write_text(f"{header}\nAda,Ash,7,a@x\nBob,Birch,,b@x", "utf-8")
    students = [Student("Ada Ash", "a@x"), Student("Bob Birch", "b@x")]
    assert read_class(Path("class.csv"), columns) == Roster(id_heading, students)


def test_members_of_a_team_share_its_bot_but_two_who_chose_one_name_do_not():
    Path("class.csv").write_text("Name,Team,Email\nAda,Red,a@x\nBob,Blue,b@x\nCy,RED,c@x")
    sheet = read_sign_ups(Path("class.csv"))
    assert (sheet.names, sheet.titles) == (["Red", "Blue"], ["member's name", "Email"])
    assert sheet.rows[2] == ("Red", ["Cy", "c@x"])
    Path("class.csv").write_text("Name,Bot\nAda,Red\nCy,Red")
    with pytest.raises(DicecupError, match="'Red' is on line 2 too"):
        read_sign_ups(Path("class.csv"))
