"""A contest as its entrants and its organiser meet it: a real `serve`, real commands, and a phone."""

import asyncio
import contextlib
import io
import json
import os
import re
import zipfile
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.bots import FIRST_PLAY
from tests.support.browser import fits, is_in_view, open_page, play_to_the_end
from tests.support.commands import dicecup
from tests.support.nginx import nginx_before
from tests.support.standing import standing_arena

pytestmark = pytest.mark.slow

PERFECT = """
from functools import reduce
from operator import xor
def choose(turn):
    return min(turn.legal, key=lambda play: reduce(xor, turn.board_after(play)["heaps"], 0))
"""


def written(name, text):
    Path(name).write_text(text)
    return name


async def join_and_upload(page, root, name, code):
    await page.goto(root + "/")
    await page.get_by_label("Join code").fill("open sesame")
    await page.get_by_label("Your bot's name").fill(name)
    await page.get_by_role("button", name="Join").click()
    token = await page.locator(".token").inner_text()
    await page.get_by_role("link", name="Upload a bot").click()
    await page.get_by_label("File").set_input_files(written(f"{name}.py", code))
    await page.get_by_role("button", name="Upload").click()
    await expect(page.locator(".version .status")).to_have_text("playing")
    return token


@pytest.mark.parametrize(("firefox", "location"), [(False, "postgresql"), (True, "sqlite")], indirect=["location"])
async def test_a_stranger_with_the_address_and_the_code_wins_a_place_in_the_final(firefox, location, start):
    async def command(*words):
        return json.loads((await asyncio.to_thread(dicecup, *words, "--url", url, "--json")).stdout)

    written("about.md", "# The Nim Cup\n\nFirst prize: a **mug**. <script>alert(1)</script>")
    duties = "--uploads", "--guests", "--house", "random", "--about", "about.md", "--join-code", "open sesame"
    url = json.loads(start("serve", "--port", 0, "--db", location, *duties, "--json").stdout.readline())["url"]
    with contextlib.ExitStack() as stack:
        root = url if firefox else stack.enter_context(nginx_before(url))[0]
        ladder = "--game", "nim", "--rules", "take", "--pairs", 15, "--move-time", 20, "--season", "Spring"
        await command("ladder", "start", *ladder)
        async with open_page(root, firefox=firefox) as page:
            await join_and_upload(page, root, "student_team_01", FIRST_PLAY)
            token = await join_and_upload(page, root, "student_team_02", PERFECT)
            await page.get_by_role("link", name="Home").click()
            await expect(page.locator("h1")).to_have_text("The Nim Cup")
            await expect(page.locator(".about strong")).to_have_text("mug")
            await command("ladder", "start", *ladder, "--closes", "2020-01-01")
            await expect(
                page.get_by_text(re.compile("student_team_02 leads .* that is more than chance"))
            ).to_be_visible()
            assert await is_in_view(page.locator(".leader").first)
            assert await fits(page)
            kit = await page.request.get(
                await page.get_by_role("link", name="Download the kit").evaluate("a => a.href")
            )
            assert (
                json.loads(zipfile.Path(io.BytesIO(await kit.body()), "dicecup_kit/assignment.json").read_text())[
                    "rules"
                ]
                == "take"
            )
            for board in "Leaderboard", "Timing":
                await page.get_by_role("link", name=board).click()
                row = page.get_by_role("row").filter(has_text="student_team_02")
                assert await is_in_view(row.locator("th + td"))

            best = [row["bot"] for row in (await command("ladder", "show", "--season", "Spring"))["leaderboard"]]
            final = await command("tournament", "create", "--from-ladder", 2, "--format", "knockout", "--wait")
            assert (final["bots"], final["rules"], final["settings"]["move_time"]) == (best[:2], "take", 20)
            await page.goto(f"{root}/tournaments/{final['tournament']}/bracket")
            await expect(page.get_by_text("student_team_02 wins the knockout.")).to_be_visible()
            assert not (await command("bot", "withdraw", "--token", token))["versions"][0]["chosen"]

            await page.get_by_role("link", name="Play", exact=True).click()
            await page.get_by_label("Game").select_option("nim take")
            await page.get_by_role("button", name="Start").click()
            assert " won 1 point" in await play_to_the_end(page, lambda element: element.click())


async def test_the_upload_page_says_what_is_wrong_and_takes_it_back_when_it_is_not():
    async with standing_arena(uploads=True, join_code="open sesame") as arena, open_page(arena.url) as page:
        await arena.post("/ladder/start", {"game": "nim"})
        await join_and_upload(page, arena.url, "ada", FIRST_PLAY)
        await page.get_by_label("File").set_input_files(written("next.py", "unfinished"))
        os.utime(written("next.py", PERFECT), (0, 0))
        await page.get_by_role("button", name="Upload").click()
        await expect(page.locator(".complaint")).to_contain_text("has changed since you chose it")
        await page.get_by_label("File").set_input_files("next.py")
        await expect(page.locator(".complaint")).to_have_count(0)
        await page.route("**/*", lambda route: route.abort())
        await expect(page.locator("#stale")).to_contain_text("does not answer")
        await page.get_by_role("button", name="Upload").click()
        await expect(page.locator(".complaint")).to_have_text("The arena does not answer.")
        await page.unroute("**/*")
        await expect(page.get_by_text("does not answer")).to_have_count(0)
        await page.get_by_role("button", name="Upload").click()
        for button, states in [
            ("Use this version", ["playing", "not in use"]),
            ("Withdraw", ["not in use", "playing"]),
        ]:
            await expect(page.locator(".version .status")).to_have_text(states)
            await page.get_by_role("button", name=button).click()
        await expect(page.locator(".version .status")).to_have_text(["not in use"] * 2)
