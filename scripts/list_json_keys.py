"""Writes the table of JSON keys into docs/api.md, from the types that make the JSON.

From the repository's root: python -m scripts.list_json_keys
"""

import re
from pathlib import Path
from typing import get_type_hints

from dicecup_server.records import bots, ladder, settings, uploads
from dicecup_server.scripting import rows
from dicecup_server.verify.tournament import Verification

PAGE = Path(__file__).parents[1] / "docs/api.md"
HEADER = "| Result | Keys |\n|---|---|\n"
RESULTS = {
    "A report, from `play`, `demo`, `tournament show` or `wait`": rows.Report,
    "Its `settings`": settings.Settings,
    "One of its `extensions`": settings.Extension,
    "Its `test`. `compare` has these keys beside the report's": rows.TestProgress,
    "A cell of its `cross_table`, for the first bot": rows.Pairing,
    "A meeting of its `bracket`": rows.Meeting,
    "One of its `incidents`": rows.Incident,
    "One of its `machines`": rows.Machine,
    "One of its `programs`": rows.Contender,
    "A row of its `gammons`": rows.Gammons,
    "A row of `leaderboard`": rows.Standing,
    "A row of `timing`": rows.Timing,
    "A row of `errors`": rows.ErrorRate,
    "A row of `errors --by`": rows.KindOfLoss,
    "A blunder": rows.Blunder,
    "A match, which is a line of `export`": rows.Match,
    "One of its `games`": rows.GameResult,
    "One of its `moves`": rows.Move,
    "Its `forfeited_times`": rows.TurnTimes,
    "Its `forfeited`. A line of `moves` has these and `legal`": rows.Question,
    "A line of `hint`": rows.Hint,
    "`rollout`": rows.Rollout,
    "One of its `plays`": rows.RolledOut,
    "`speedup`": rows.Speedup,
    "`tune`": rows.Tuning,
    "One of its `trials`": rows.Trial,
    "A row of `bot list`": bots.RegisteredBot,
    "`bot register`, `bot rotate`": bots.Credentials,
    "`bot submit`": uploads.Upload,
    "`ladder`": ladder.Ladder,
    "Its `now`, from a running arena": ladder.LadderState,
    "A row of its `leaderboard`": ladder.Rating,
    "`verify`": Verification,
}


def with_table(page):
    lines = (
        f"| {name} | {', '.join(f'`{key}`' for key in get_type_hints(kind))} |\n" for name, kind in RESULTS.items()
    )
    return re.sub(rf"{re.escape(HEADER)}(\|.*\n)*", HEADER + "".join(lines), page)


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text()))
