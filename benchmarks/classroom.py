"""Grades a made-up class of 100 in four languages, 15 of them broken, and checks the outcome against what was planted.

Usage: classroom.py [SOUND_HAND_INS [OPTION OF `dicecup grade`]...]
"""

import contextlib
import csv
import json
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import combinations, pairwise
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.classes import broken_hand_ins, moodle, zipped

# Every sound bot hits and leaves few blots, but makes this many moves in a hundred at random.
CARELESSNESS = (0, 20, 40, 65, 100)
ASSIGNMENT = """
roster = "class.csv"
against = "random"
memory = 300
mark = [{ for = "check", points = 40 }, { for = "random", at-least = 0.5, points = 60 }]
"""
LANGUAGES = {
    "mine.py": """
import random

def choose(turn):
    def merit(play):
        board = turn.board_after(play)
        return 2 * board["mine"][24] - board["theirs"].count(1) - 3 * sum(board["theirs"])
    return random.choice(turn.legal) if random.randrange(100) < CARELESS else max(turn.legal, key=merit)
""",
    "bot.c": r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char line[999], best[999];
    int left = 0, careless = 0, top = 0;
    srand(NUMBER);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready text");
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "plays %d", &left) == 1) careless = rand() % 100 < CARELESS, top = -999;
        if (strncmp(line, "play 50", 7)) continue;
        char *rest = line + 7;
        int merit = 0;
        for (int i = 0; i < 50; i++) {
            int count = strtol(rest, &rest, 10);
            merit += i == 24 ? 2 * count : i > 24 ? -3 * count - (count == 1) : 0;
        }
        if (careless) merit = rand();
        if (merit > top) top = merit, strcpy(best, rest + 1);
        if (!--left) fputs(best, stdout);
    }
}
""",
    "bot.js": """
let left, careless, top, best;
console.log("ready text");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const words = line.split(" "), board = words.slice(2, 52).map(Number);
  if (words[0] === "plays") [left, careless, top] = [Number(words[1]), 100 * Math.random() < CARELESS, -999];
  if (words[0] !== "play") return;
  const merit = careless ? Math.random() : board.slice(25).reduce((sum, n) => sum - 3 * n - (n === 1), 2 * board[24]);
  if (merit > top) [top, best] = [merit, words.slice(52).join(" ")];
  if (!--left) console.log(best);
});
""",
    "Bot.java": """
public class Bot {
    public static void main(String[] arguments) throws Exception {
        var input = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        System.out.println("ready text");
        for (String line, best = ""; (line = input.readLine()) != null; ) {
            if (!line.startsWith("plays ")) continue;
            boolean careless = 100 * Math.random() < CARELESS;
            double top = -999;
            for (int left = Integer.parseInt(line.substring(6)); left > 0; left--) {
                String[] words = input.readLine().split(" ", 53);
                double merit = 2 * Integer.parseInt(words[26]);
                for (int i = 27; i < 52; i++) merit -= 3 * Integer.parseInt(words[i]) + (words[i].equals("1") ? 1 : 0);
                if (careless) merit = Math.random();
                if (merit > top) { top = merit; best = words[52]; }
            }
            System.out.println(best);
        }
    }
}
""",
}


def sound_hand_in(number):
    """As it is, with Windows' line ends, or in a Mac's zip of a folder."""
    file, text = list(LANGUAGES.items())[number % len(LANGUAGES)]
    text = text.replace("CARELESS", str(planted(number))).replace("NUMBER", str(number))
    text += f"{'#' if file.endswith('.py') else '//'} by student {number}\n"
    in_a_zip = {"lab.zip": zipped({f"lab/{file}": text, f"__MACOSX/lab/._{file}": ""})}
    return [{file: text}, {file: text.replace("\n", "\r\n")}, in_a_zip][number % 3]


def planted(number):
    return CARELESSNESS[number % len(CARELESSNESS)]


def megabytes_of(process):
    """With all that it has started. A page that several of them share counts once."""
    total = 0
    for each in [process, *process.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 1e6


def grade(folder, options):
    """What it printed, its seconds, and its peak megabytes."""
    command = [sys.executable, "-m", "dicecup_server", "grade", "class.zip", "--config", "hw.toml", "--output", "out"]
    start, peak = time.monotonic(), 0
    with tempfile.TemporaryFile() as output:
        grading = psutil.Popen([*command, "--json", *options], cwd=folder, stdout=output)
        while grading.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, megabytes_of(grading))
                grading.wait(3)
        output.seek(0)
        return json.load(output), time.monotonic() - start, peak


def report_on_order(rows, careless):
    by_level, by_language = defaultdict(list), defaultdict(list)
    for number, name in enumerate(careless):
        by_level[careless[name]].append(float(rows[name]["elo"]))
        by_language[list(LANGUAGES)[number % len(LANGUAGES)]].append(float(rows[name]["median_ms"]))
    for level, ratings in by_level.items():
        print(f"  {level:3}% random: {statistics.fmean(ratings):+4.0f} Elo, {min(ratings):+.0f} to {max(ratings):+.0f}")
    couples = [(a, b) for a, b in combinations(sorted(careless, key=careless.get), 2) if careless[a] < careless[b]]
    right = sum(int(rows[a]["rank"]) < int(rows[b]["rank"]) for a, b in couples)
    print(f"of {len(couples):,} couples with different strengths, in the right order: {right / len(couples):.1%}")
    print("median ms a move:", ", ".join(f"{file} {statistics.median(ms):.2f}" for file, ms in by_language.items()))
    return all(a > b for a, b in pairwise(map(statistics.fmean, by_level.values())))


def main(count="85", *options):
    careless = {f"Élève {number}": planted(number) for number in range(int(count))}
    broken = broken_hand_ins()
    hand_ins = {name: sound_hand_in(number) for number, name in enumerate(careless)}
    hand_ins |= {name: files for name, (files, _) in broken.items()}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "class.zip").write_bytes(moodle(hand_ins))
        roster = "Name;ID\n" + "".join(f"{name};s{number}\n" for number, name in enumerate(hand_ins))
        Path(folder, "class.csv").write_text(roster)
        Path(folder, "hw.toml").write_text(ASSIGNMENT)
        report, seconds, megabytes = grade(folder, options)
        with Path(folder, "out/grades.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = {row["bot"]: row for row in csv.DictReader(file)}
        with Path(folder, "out/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
            marks = Counter((careless.get(row[0], "broken"), row[-1]) for row in [*csv.reader(file, delimiter=";")][1:])
        pages = len(list(Path(folder, "out/feedback").iterdir()))

    matches = sum(row["matches"] for row in report["leaderboard"]) // 2
    print(f"{len(hand_ins)} hand-ins, {matches:,} matches, {pages} pages: {seconds:.0f} s and {megabytes:,.0f} MB")
    print("students, by how careless they are and their mark:", dict(marks))
    wrong = [name for name, (_, words) in broken.items() if words not in rows[name]["reason"]]
    wronged = [name for name in careless if rows[name]["status"] != "ok" or rows[name]["forfeits"] != "0"]
    print(f"broken ones with the right reason: {len(broken) - len(wrong)} of {len(broken)}")
    print(f"sound ones that failed or forfeited: {len(wronged)} of {len(careless)}")
    for name in [*wrong, *wronged]:
        print(f"  {name}: {rows[name]['reason'] or rows[name]['forfeits']}")
    sys.exit(bool(wrong or wronged) or not report_on_order(rows, careless))


if __name__ == "__main__":
    main(*sys.argv[1:])
