import pytest

from dicecup_protocol import DicecupError
from dicecup_server.experiments.variants import variants_of
from tests.support.bots import write_files


def test_every_combination_comes_with_its_settings_as_numbers():
    found = variants_of(["star2:depth=1/2,time=0.5,table=on/off", "random"])
    assert [variant.settings for variant in found] == [
        *({"depth": depth, "time": 0.5, "table": table} for depth in (1, 2) for table in ("on", "off")),
        {},
    ]
    assert (found[3].bot.depth, found[3].bot.table, found[3].family) == (2, False, "star2:time=0.5")


def test_paths_and_quoted_values_are_no_lists():
    write_files({"1/2.py": "", "net/linear.py": "", "a/b": ""})
    found = variants_of(['1/2.py:blot=-1/2.5,book=a/b,date="1/2"', "star2:eval=net/linear.py", "star2:eval=net/linear"])
    assert [variant.label for variant in found] == [
        '1/2.py:blot=-1,book=a/b,date="1/2"',
        '1/2.py:blot=2.5,book=a/b,date="1/2"',
        "star2:eval=net/linear.py",
        "star2:eval=net",
        "star2:eval=linear",
    ]


@pytest.mark.parametrize(
    ("description", "values"),
    [
        ("knob.py:mode=first/last", ["first", "last"]),
        ("knob.py:mode=1e3/2.5e3/1e-3", [1000, 2500, 0.001]),
        ("knob.py:mode=logs/run.txt", ["logs/run.txt"]),
        ("knob.py:mode=out/run", ["out/run"]),
        ("knob.py:mode=../x", ["../x"]),
        ("knob.py:mode=http://localhost/x", ["http://localhost/x"]),
        ("star2:eval=knob.py/out.py", ["knob.py", "out.py"]),
        ("star2:nodes=1e3/1E4", [1000, 10_000]),
    ],
)
def test_words_are_a_list_unless_they_are_a_path(description, values):
    write_files({"knob.py": "", "out.py": "", "out/other": ""})
    found = [value for variant in variants_of([description]) for value in variant.settings.values()]
    assert (found, [*map(type, found)]) == (values, [*map(type, values)])


def test_a_name_stands_for_the_settings_that_are_fixed():
    assert [variant.label for variant in variants_of(["star2:name=S,width=3,depth=1/2"])] == ["S:depth=1", "S:depth=2"]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("star2:depth=", "list of depth of star2 is empty"),
        ("star2:depth=/", "is empty"),
        ("star2:depth=1//2", "has a gap"),
        ("star2:depth=1/2/", "has a gap"),
        ("star2:depth=1/1", "a value twice"),
        ("star2:depth=1/0", "from 1 to 100, not '0'"),
        ("star2:depth=1/two", "not 'two'"),
        ("star2:depth=1..3", "not '1..3'"),
        (f"star2:depth={'/'.join(map(str, range(1, 41)))},width={'/'.join(map(str, range(1, 41)))}", "not 1,600"),
    ],
)
def test_a_bad_list_is_named(description, cause):
    with pytest.raises(DicecupError, match=cause):
        variants_of([description])
