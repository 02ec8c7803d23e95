"""Hand-ins as students' tools leave them, under the grader and under `hint`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.bots import write_files
from tests.support.commands import json_of
from tests.support.outside import missing

pytestmark = pytest.mark.slow

LAST_PLAY_IN_C = """
#include <stdio.h>
#include <string.h>
int main(void) {
    char line[999];
    int left = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts(GREETING);
    while (fgets(line, sizeof line, stdin))
        if (sscanf(line, "plays %d", &left) != 1 && left && !--left) fputs(strrchr(line, ' ') + 1, stdout);
}
"""
IN_JAVA = """package player;
// Größe
public class Bot {
    public static void main(String[] words) {
        var input = new java.util.Scanner(System.in);
        System.out.println(game.Words.größe);
        while (input.hasNextLine()) {
            String line = input.nextLine();
            if (!line.startsWith("plays ")) continue;
            for (int left = Integer.parseInt(line.substring(6)); left > 0; left--) line = input.nextLine();
            System.out.println(line.substring(line.lastIndexOf(' ') + 1));
        }
    }
}
"""
IN_RUST = """fn main() {
    println!("{}", words::GREETING);
    let mut left = 0;
    for line in std::io::stdin().lines().map(Result::unwrap) {
        if let Some(count) = line.strip_prefix("plays ") { left = count.parse().unwrap(); continue }
        if left == 1 { println!("{}", line.rsplit(' ').next().unwrap()) }
        left -= 1;
    }
}
"""
IN_GO = """package main
import ("bufio"; "fmt"; "os"; "strings"; "mine/words")
func main() {
    fmt.Println(words.Greeting)
    for input, left := bufio.NewScanner(os.Stdin), 0; input.Scan(); left-- {
        fmt.Sscanf(input.Text(), "plays %d", &left)
        if parts := strings.Fields(input.Text()); left == 0 && parts[0] == "play" { fmt.Println(parts[len(parts)-1]) }
    }
}
"""
CELLS = "%pip install numpy\n!ls", "%%bash\necho 'a shell'", "%%time\ndef choose(turn):\n    return turn.legal[-1]"
PROJECTS = {
    "make": {
        "Makefile": "player: src/play.c\n\tcc -DGREETING='\"ready text\"' -o $@ $< && cc -o train src/deep/train.c\n",
        "src/play.c": LAST_PLAY_IN_C,
        "player": "built on another machine",
        "tests/t.c": "int main(void) {}",
        "src/deep/train.c": "int main(void) {}",
    },
    "a makefile for windows": {
        "Makefile": "all:\n\tcl.exe bot.c",
        "bot.c": f'#define GREETING "ready text"{LAST_PLAY_IN_C}',
    },
    "cmake": {
        "CMakeLists.txt": (
            'project(p C)\nadd_executable(engine src/main.c)\nadd_compile_definitions(GREETING="ready text")'
        ),
        "src/main.c": LAST_PLAY_IN_C,
        "build/CMakeFiles/id.c": "int main(void) {}",
    },
    "mixed": {
        "src/bot.cc": f'#include "words.h"{LAST_PLAY_IN_C}',
        "include/words.h": 'extern "C" const char *GREETING;',
        "lib/words.c": 'int class; const char *GREETING = "ready text";',
    },
    "java": {
        "src/player/Bot.java": IN_JAVA.encode("cp1252"),
        "src/game/Words.java": '\ufeffpackage game; public class Words { public static String größe = "ready text"; }',
        "test/BotTest.java": "import org.junit.Test; class BotTest {}",
        "src/game/Unused.java": "not yet written",
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "words"\nversion = "1.0.0"\nedition = "2021"',
        "src/main.rs": IN_RUST,
        "src/lib.rs": 'pub const GREETING: &str = "ready text";',
    },
    "go": {
        "go.mod": "module mine\ngo 1.18",
        "cmd/bot/main.go": IN_GO,
        "words/w.go": 'package words\nconst Greeting = "ready text"',
    },
    "notebook": {"Lab 3.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": [cell]} for cell in CELLS]})},
    "package": {
        "player/bot.py": (
            "from rules.order import LAST\ndef choose(turn): return turn.legal[LAST * int(open('../one').read())]"
        ),
        "rules/order.py": "LAST = -1",
        "one": "1",
    },
}
NIM = "--game", "nim", "--rules", "take"


def write(folder, files):
    write_files({f"{folder}/{name}": "" for name in files})
    for name, contents in files.items():
        Path(folder, name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())


def test_every_project_plays_under_the_grader_and_a_missing_library_is_named():
    for tool in "bwrap", "javac", "cmake", "cargo", "go":
        shutil.which(tool) or missing(tool)
    for name, files in PROJECTS.items():
        write(f"class/{name}", files)
    write(
        "class/needy",
        {"bot.py": "import no_such_thing", "requirements.txt": "numpy\nno-such-thing>=2  # mine".encode("utf-16")},
    )
    write_files({"cases.jsonl": '{"position": "1-5", "best": "5->0"}'})
    rows = json_of("grade", "class", *NIM, "--tests", "cases.jsonl", "--check-only", "--output", "out")["submissions"]
    reasons = {row["bot"]: row["reason"] or row["tests_passed"] for row in rows}
    assert "asks for 'no-such-thing>=2', which this machine lacks" in reasons.pop("needy")
    assert reasons == dict.fromkeys(PROJECTS, 1)
    assert not Path("out/grades.db").exists()


@pytest.mark.parametrize("name", ["make", "mixed", "notebook", "package"])
def test_it_is_the_same_bot_outside_the_grader(name):
    write("project", PROJECTS[name])
    assert json_of("hint", "./project", *NIM, "--position", "1-5")["move"] == "5->0"
