"""Folders that hold a program, built by real compilers."""

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError
from tests.support.bots import fingerprint, first_reply, write_files

C_MAIN = """
#include <stdio.h>
const char *move(void);
int main(void) {
    puts("ready"), fflush(stdout);
    for (int c; (c = getchar()) != EOF;) if (c == '\\n') puts(move()), fflush(stdout);
}
"""
C_HELPER = 'const char *move(void) { return "8/5 6/5"; }'


@pytest.mark.parametrize("suffix", ["c", "cpp"])
async def test_sources_are_built_together_but_for_other_programs(suffix):
    files = {"bot": C_MAIN, "lib/-helper": C_HELPER, "test": "int main(void) {}"}
    write_files({f"my bot/{name}.{suffix}": text for name, text in files.items()})
    assert (await first_reply("./my bot")).move == "8/5 6/5"


@pytest.mark.slow
async def test_a_manifests_build_runs_and_what_it_writes_is_no_part_of_the_fingerprint():
    manifest = '\ufeffcommand = "out/engine --fast"\nbuild = "mkdir -p out && cc -o out/engine *.c && date +%N > stamp"'
    write_files({"ada/dicecup.toml": manifest, "ada/main.c": C_MAIN, "ada/helper.c": C_HELPER})
    before = fingerprint("./ada")
    assert (await first_reply("./ada")).move == "8/5 6/5"
    assert fingerprint("./ada") == before
    write_files({"ada/helper.c": C_HELPER.replace("8/5 6/5", "24/20")})
    assert (await first_reply("./ada")).move == "24/20"
    assert fingerprint("./ada") != before


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"bot.c": "int main(void) { return oops; }"}, r"(?s)build failed.*bot\.c:1.*oops"),
        ({"bot.c": "", "bot.js": ""}, "bot.c and bot.js; keep one"),
        ({"dicecup.toml": 'comand = "./bot"'}, "unknown field `comand`"),
        ({"dicecup.toml": "a=" + "[" * 2000}, "recursion.*lines like"),
        ({"dicecup.toml": 'command = "./bot"\nbuild = "exit 69"'}, "The build failed"),
        ({"dicecup.toml": "command = ./bot"}, "line 1.*lines like"),
        ({"dicecup.toml": 'command = "./bot"\nbuild = ["no-such-compiler"]'}, "'no-such-compiler' is needed"),
    ],
)
def test_mistakes_name_their_cause(files, cause):
    write_files({f"ada/{name}": text for name, text in files.items()})
    with pytest.raises(DicecupError, match=cause):
        parse_bot("./ada").built()
