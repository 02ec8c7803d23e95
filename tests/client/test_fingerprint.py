import shutil

import pytest

from tests.support.bots import PYTHON, fingerprint, write_files

FILES = {
    "a/bot.py": "import helper\nopen('table.txt'); open('notes.txt', 'a')",
    "a/helper.py": "",
    "a/table.txt": "1",
    "book.txt": "",
}


@pytest.mark.parametrize(
    "bot", ["{}/bot.py:book=book.txt", "./{}:book=../book.txt", f"program:command={PYTHON} bot.py,dir={{}}"]
)
def test_it_follows_code_and_data_but_not_names_places_or_outputs(bot):
    write_files(FILES)
    seen = [fingerprint(bot.format("a"))]
    shutil.copytree("a", "b")
    write_files({f"b/{name}": "x" for name in ("notes.txt", "run.log", "__pycache__/bot.pyc", ".git/HEAD", "my.db")})
    assert fingerprint(bot.format("b") + ",name=other,workers=2,version=3") == seen[0]
    for file in [file for file in FILES if file.startswith("a/") or "book" in bot]:
        write_files({file: FILES[file] + "\n# changed"})
        seen.append(fingerprint(bot.format("a")))
    assert len(set(seen)) == len(seen)


def test_it_follows_settings():
    write_files({"mine.py": ""})
    assert fingerprint("mine.py:a=1,b=2") == fingerprint("mine.py:b=2,a=1")
    assert fingerprint("star2:depth=2,name=a") == fingerprint("Star2: depth=2, eval=net")
    different = "mine.py", "mine.py:a=1", "mine.py:a='1'", "star2", "star1", "star2:depth=3", "ubgi:command=sh"
    different += "ubgi:command=sh,option.ply=1", "ubgi:command=sh -e", "program:command=sh"
    assert len({*map(fingerprint, different)}) == len(different)
