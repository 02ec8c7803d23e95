from datetime import datetime
from pathlib import Path

import pytest

from dicecup_runner.faults import BotFault
from dicecup_runner.source.main_file import bot_among
from dicecup_runner.source.unpacking import entries_of, unpacked
from dicecup_server.files.rosters import read_class
from dicecup_server.grading.hand_ins import hand_ins_among
from dicecup_server.grading.students import entrants_of
from tests.support.bots import write_files
from tests.support.classes import zipped

OLD, NEW = "def choose(turn): 'old'", "def choose(turn): 'new'"


def bots_in(source):
    with entries_of(Path(source)) as entries:
        entrants = entrants_of(hand_ins_among(entries), [])
        found = {each.name: bot_among(unpacked(each.hand_in.entries), []) for each in entrants}
    return {name: (files[*main.split("/"),].decode(), len(files)) for name, (main, files) in found.items()}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "Lab 1/Zoe\u0308 Ng_12_assignsubmission_file_/lab.zip": zipped(
                    {"lab/src/Bot.py": NEW, "lab/src/utils.py": "", "__MACOSX/lab/src/._Bot.py": ""}
                ),
                "Lab 1/Al Li_13_assignsubmission_file_/mine.py": OLD,
                "Lab 1/Al Li_13_assignsubmission_file_/mine (1).py": NEW,
                "Lab 1/Al Li_14_assignsubmission_file_bot.py": OLD,
            },
            {"Zoë Ng": (NEW, 2), "Al Li (13)": (NEW, 1), "Al Li (14)": (OLD, 1)},
        ),
        (
            {"lial_7_900_bot-2.py": NEW, "lial_7_89_bot.py": OLD, "lial_7_90_utils.py": "", "ng_LATE_8_91_x-1.py": NEW},
            {"lial": (NEW, 2), "ng": (NEW, 1)},
        ),
        (
            {"ada.py": OLD, "ada-1.py": NEW, "team-1.py": OLD, "team-2\\bot.py": NEW, "index.html": ""},
            {"ada": (OLD, 1), "ada-1": (NEW, 1), "team-1": (OLD, 1), "team-2": (NEW, 1)},
        ),
        ({"ada/bot.py": NEW}, {"ada": (NEW, 1)}),
    ],
    ids=["Moodle", "Canvas", "plain", "one student"],
)
def test_each_students_latest_bot_is_found(files, expected):
    Path("class.zip").write_bytes(zipped(files))
    assert bots_in("class.zip") == expected


def test_loose_files_with_alike_names_are_different_students():
    names = "bot-1", "bot-2", "bot-3", "team", "team-2", "zoe"
    write_files({f"class/{name}.py": f"# {name}\n{NEW}" for name in names})
    assert bots_in("class") == {name: (f"# {name}\n{NEW}", 1) for name in names}


def test_loose_files_of_one_name_are_one_students_and_those_that_do_not_play_are_named():
    files = {"zoe.py": NEW, "zoe.mjs": "", "ada.py": OLD, "ada/bot.py": NEW, "ada/helper.py": "", "dan.py.txt": NEW}
    write_files({f"class/{name}": text for name, text in files.items()})
    assert {name: text for name, (text, _) in bots_in("class").items()} == dict.fromkeys(["ada", "dan", "zoe"], NEW)
    with entries_of(Path("class")) as entries:
        for hand_in in hand_ins_among(entries):
            bot_among(unpacked(hand_in.entries), passed_over := [])
            expected = {"ada": ["ada.py"], "dan": [], "zoe": ["zoe.mjs"]}[hand_in.name]
            assert [file.split()[0] for file in passed_over] == expected


def test_every_file_that_is_passed_over_is_named(caplog):
    files = "ada/bot.py", "ada/bot (1).py", "bob/src/bot.py", "bob/notes.txt", "cy/.hidden", "list.txt"
    write_files({f"class/{file}": NEW for file in (*files, "li_7_8_bot.py", "li_7_9_bot-1.py")})
    Path("class/dee.py").symlink_to("ada/bot.py")
    with entries_of(Path("class"), left_out := []) as entries:
        for hand_in in (hand_ins := hand_ins_among(entries, left_out)):
            bot_among(unpacked(hand_in.entries), hand_in.passed_over)
    assert {hand_in.name: hand_in.passed_over for hand_in in hand_ins} == {
        "ada": ["bot.py (an earlier version)"],
        "bob": [],
        "li": ["li_7_8_bot.py (an earlier version)"],
    }
    assert [message.split()[0] for message in caplog.messages] == ["'cy'", "'dee.py'", "'list.txt'"]


def test_no_link_is_followed_and_nesting_is_bounded():
    write_files({"class/ada/bot.py": NEW, "secret": "x"})
    Path("class/ada/link").symlink_to(Path("secret").absolute())
    assert bots_in("class") == {"ada": (NEW, 1)}
    Path("class/bob.zip").write_bytes(zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"bot.py": NEW})})})}))
    with pytest.raises(BotFault, match="more than 3 deep"):
        bots_in("class")


def graded(files, roster="", due=None):
    """Each row's name, with its ID, the files that play for it, and its page in the zip."""
    Path("class.zip").write_bytes(zipped(files if isinstance(files, dict) else dict.fromkeys(files, NEW)))
    Path("class.csv").write_text(roster, "utf-8")
    students = read_class(Path("class.csv")).students if roster else []
    with entries_of(Path("class.zip")) as entries:
        return {
            each.name + "*" * each.is_late: (
                each.roster_id,
                " ".join(sorted("/".join(it.parts) for it in own.entries)),
                own.page,
            )
            if (own := each.hand_in)
            else (each.roster_id,)
            for each in entrants_of(hand_ins_among(entries, due=due), students)
        }


def test_canvas_renames_whatever_is_handed_in_again_and_numbers_in_names_do_not_mislead():
    again = "0a1b2c3d-0000-4aaa-8bbb-0123456789ab"
    files = [f"ngzoe_LATE_1_5001_bot-{again}.py", "ngzoe_LATE_1_5002_util-3.py", "ngzoe_LATE_1_5003_layer-1.json"]
    files += ["team_2_3_5004_dicecup-1.toml", "lial_4_5005_2027_bot.py", "wubo_6_text.html"]
    assert graded(files, 'Student,ID\n"Ng, Zoë",1\nAl Li,2\nCy,3\nAl Li,4\nDi,5') == {
        "Ng, Zoë*": ("1", "bot.py layer-1.json layer.json util.py", "ngzoe_LATE_1_5002_feedback.html"),
        "Al Li (2)": ("2",),
        "Cy": ("3", "dicecup.toml", "team_2_3_5004_feedback.html"),
        "Al Li (4)": ("4", "2027_bot.py", "lial_4_5005_feedback.html"),
        "Di": ("5",),
        "wubo": (None, "", "wubo_6_text.html"),
    }
    anonymous = graded(["anon_x1Y2z_7_bot.py", "anon_x1Y2z_8_util.py", "LATE_anon_44444_9_bot.py"])
    assert {name: row[1] for name, row in anonymous.items()} == {
        "anon_44444*": "bot.py",
        "anon_x1Y2z": "bot.py util.py",
    }


def test_a_moodle_groups_number_is_no_students_and_every_member_has_its_hand_in():
    rows = "Participant 1,Al,Owls,Submitted\nParticipant 2,Bo,Cats,Submitted - 2 hours late\nParticipant 3,Cy,Cats,"
    files = ["Owls_2_assignsubmission_file/a.py", "Cats_9_assignsubmission_file_c.py"]
    cats = "c.py", "Cats_9_assignsubmission_file_feedback.html"
    assert graded(files, f"Identifier,Full name,Group,Status\n{rows}") == {
        "Al": ("Participant 1", "a.py", "Owls_2_assignsubmission_file/feedback.html"),
        "Bo*": ("Participant 2", *cats),
        "Cy": ("Participant 3", *cats),
    }
    assert graded(files[:1], "Identifier,Full name\nParticipant 2,Bo")["Bo"] == ("Participant 2",)


@pytest.mark.parametrize(
    ("folder", "row"),
    [
        ("Participant_12", "Participant 12,Participant 12"),
        ("Red team-Al Li-Wu_12", "s1,Al Li-Wu"),
        ("Cyrus Oh_12", "Participant 12,Cy Oh"),
        (
            "Ana Maria de la Cruz Fernandez y Villalobos del Rio_12",
            's1,"de la Cruz Fernandez y Villalobos del Rio, Ana Maria"',
        ),
    ],
)
def test_moodles_names_are_matched(folder, row):
    [(_, files, _)] = graded([f"{folder}_assignsubmission_file/bot.py"], f"ID,Name\n{row}").values()
    assert files == "bot.py"


def test_a_hand_in_is_nobodys_while_it_is_in_doubt_whose_it_is():
    files = [f"{name}_assignsubmission_file/bot.py" for name in ("Al Li_13", "Al Li_14", "Di Ex_12")]
    rows = graded(files, "Name,ID\nAl Li,s1\nBo Wu,12")
    assert [name for name, row in rows.items() if row[1:]] == ["Al Li (13)", "Al Li (14)", "Di Ex"]


def test_the_last_attempt_with_a_program_counts_on_blackboard():
    first, second, third = (f"Lab_2_a_li_attempt_2027-03-0{day}-10-00-00" for day in (1, 2, 3))
    files = {f"{first}_old.py": OLD, f"{second}_bot.py": NEW, f"{second}.txt": "Name: Al Li (a_li)\r\n"}
    files |= {f"{third}_essay.pdf": "", "Lab_2_b_wu_Versuch_2027-03-01-09-00-00_bot.py": NEW}
    assert graded(files, "Last Name,First Name,Username\nLi,Al,a_li\nWu,Bo,b_wu", datetime(2027, 3, 2)) == {
        "Al Li*": ("a_li", "bot.py", f"{second}_feedback.html"),
        "Bo Wu": ("b_wu", "bot.py", "Lab_2_b_wu_Versuch_2027-03-01-09-00-00_feedback.html"),
    }


def test_brightspaces_attempts_go_by_their_times_and_not_by_their_spelling():
    al, bo = "11-90 - Al Li - Apr 1, 2027", "12-90 - Bo Wu - "
    files = [f"{al} 1259 PM/old.py", f"{al} 105 PM/new.py", "11-90 - Al Li - Mar 31, 2027 900 PM/old.py", "index.html"]
    assert graded([*files, f"{bo}02 April, 2027 2359 - bot.py"]) == {
        "Al Li": (None, "new.py", f"{al} 105 PM/feedback.html"),
        "Bo Wu": (None, "bot.py", f"{bo}02 April, 2027 2359 - feedback.html"),
    }
    Path("class.zip").write_bytes(zipped({f"{bo}{day} 2027 900/bot.py": NEW for day in ("1 mrt.", "2 mei")}))
    with entries_of(Path("class.zip")) as entries:
        assert "not known which attempt is the last" in hand_ins_among(entries)[0].doubt


def test_gradescope_names_all_who_made_a_hand_in():
    people = "  - :name: Al Li\n    :sid: 007\n  - :name: Bobby\n    :email: b@x\n"
    metadata = f"submission_5:\n  :submitters:\n{people}  :created_at: 2027-03-02 08:00:00.000000000 Z\n"
    files = {"export/submission_5/src/bot.py": NEW, "export/submission_metadata.yml": metadata}
    theirs = "src/bot.py", "submission_5/feedback.html"
    rows = graded(files, "Name,SID,Email\nAl Li,7,z@x\nAl Li,007,a@x\nBo Wu,8,b@x")
    assert rows == {"Al Li (7)": ("7",), "Al Li (007)": ("007", *theirs), "Bo Wu": ("8", *theirs)}


def test_a_virtual_environment_is_known_by_its_mark_whatever_it_is_called():
    theirs = {f"ada/tools/lib/python3/site-packages/m{number}/bot.py": OLD for number in range(2100)}
    Path("class.zip").write_bytes(zipped(theirs | {"ada/tools/pyvenv.cfg": "", "ada/src/mine.py": NEW, "bob.py": NEW}))
    assert bots_in("class.zip")["ada"] == (NEW, 1)


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"main.c": b"int main(void) {}", "rules.c": b""}, "main.c"),
        ({"Bot (1).java": b"", "Bot (2).java": b""}, "Bot.java"),
        ({"mine.py": NEW.encode(), "test_mine.py": b"", "old/mine.py": OLD.encode()}, "mine.py"),
        (
            {"p/src/bot.rs": b"", "p/src/main.rs": b"fn main()", "p/build.rs": b"fn main()", "p/Cargo.toml": b""},
            "src/main.rs",
        ),
        ({"src/play.cpp": b"int main()", "tests/all.cpp": b"int main()"}, "src/play.cpp"),
    ],
)
def test_the_main_file_is_found_under_any_name(files, main):
    assert bot_among({tuple(name.split("/")): data for name, data in files.items()}, [])[0] == main


def test_what_notepad_and_powershell_save_is_taken_as_meant():
    Path("class.zip").write_bytes(
        zipped({"ada/bot.py.txt": NEW, "bob/bot.py": NEW, "bob/bot.py.txt": OLD, "cy/mine.py": NEW.encode("utf-16")})
    )
    assert bots_in("class.zip") == {"ada": (NEW, 1), "bob": (NEW, 2), "cy": (NEW, 1)}
