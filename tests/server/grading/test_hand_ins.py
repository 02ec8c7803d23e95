from pathlib import Path

import pytest

from dicecup_server.files.rosters import Student
from dicecup_server.grading.hand_ins import HandIn, hand_ins_among
from dicecup_server.grading.students import entrants_of
from dicecup_server.hosting.submissions.main_file import bot_among
from dicecup_server.hosting.submissions.unpacking import BadSubmission, entries_of, unpacked
from tests.support.bots import write_files
from tests.support.classes import zipped

OLD, NEW = "def choose(turn): 'old'", "def choose(turn): 'new'"


def bots_in(source):
    with entries_of(Path(source)) as entries:
        found = {hand_in.name: bot_among(unpacked(hand_in.entries)) for hand_in in hand_ins_among(entries)}
    return {name: (files[main,].decode(), len(files)) for name, (main, files) in found.items()}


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
            {"ada": (NEW, 1), "team-1": (OLD, 1), "team-2": (NEW, 1)},
        ),
        ({"ada/bot.py": NEW}, {"ada": (NEW, 1)}),
    ],
    ids=["Moodle", "Canvas", "plain", "one student"],
)
def test_each_students_latest_bot_is_found(files, expected):
    Path("class.zip").write_bytes(zipped(files))
    assert bots_in("class.zip") == expected


def test_no_link_is_followed_and_nesting_is_bounded():
    write_files({"class/ada/bot.py": NEW, "secret": "x"})
    Path("class/ada/link").symlink_to(Path("secret").absolute())
    assert bots_in("class") == {"ada": (NEW, 1)}
    Path("class/bob.zip").write_bytes(zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"bot.py": NEW})})})}))
    with pytest.raises(BadSubmission, match="more than 3 deep"):
        bots_in("class")


def test_hand_ins_are_matched_to_the_roster_by_name_in_any_order_and_by_id():
    roster = [Student("Ng, Zoë", "1"), Student("Al Li", "2"), Student("Al Li", "3"), Student("Bo Wu", "4")]
    hand_ins = [HandIn("Zoe Ng", "99", []), HandIn("lial", "3", []), HandIn("guest", None, [])]
    entrants, strangers = entrants_of(hand_ins, roster)
    assert [(each.roster_id, each.hand_in and each.hand_in.name) for each in entrants] == [
        *(("1", "Zoe Ng"), ("2", None), ("3", "lial"), ("4", None), (None, "guest"))
    ]
    assert (strangers, len({each.name for each in entrants})) == (["guest"], 5)


def test_a_hand_in_is_nobodys_while_it_is_in_doubt_whose_it_is():
    roster = [Student("Al Li", "s1"), Student("Bo Wu", "12"), Student("Cy Oh", "Participant 15")]
    names = ("Al Li (13)", "13"), ("Al Li (14)", "14"), ("Di Ex", "12"), ("Cyrus Oh", "15")
    entrants, strangers = entrants_of([HandIn(name, number, [], True) for name, number in names], roster)
    assert [each.hand_in and each.hand_in.user_id for each in entrants[:3]] == [None, None, "15"]
    assert strangers == ["Al Li (13)", "Al Li (14)", "Di Ex"]


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"main.c": b"int main(void) {}", "rules.c": b""}, "main.c"),
        ({"Bot (1).java": b"", "Bot (2).java": b""}, "Bot.java"),
        ({"mine.py": NEW.encode(), "test_mine.py": b"", "old/mine.py": OLD.encode()}, "mine.py"),
    ],
)
def test_the_main_file_is_found_under_any_name(files, main):
    assert bot_among({tuple(name.split("/")): data for name, data in files.items()})[0] == main


def test_what_notepad_and_powershell_save_is_taken_as_meant():
    Path("class.zip").write_bytes(
        zipped({"ada/bot.py.txt": NEW, "bob/bot.py": NEW, "bob/bot.py.txt": OLD, "cy/mine.py": NEW.encode("utf-16")})
    )
    assert bots_in("class.zip") == {"ada": (NEW, 1), "bob": (NEW, 2), "cy": (NEW, 1)}
