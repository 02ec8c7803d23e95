"""A page is either current, or says that it is not."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from playwright.async_api import expect

from tests.support.arena import ADMIN_TOKEN, eventually, running_arena
from tests.support.browser import open_page, tab_to
from tests.support.commands import free_port


async def test_a_finished_tournament_shows_later_changes_and_says_when_a_selection_holds_them_up(arena, page):
    await arena.bot("ada"), await arena.bot("bob")
    await arena.finish(await arena.create("ada", "bob", rules="dice", luck=False))
    await page.goto("/tournaments/1")
    link = page.get_by_role("link", name="Replay 0")
    await tab_to(page, link)
    await arena.post("/tournaments/1/analyse")
    await expect(page.get_by_role("heading", name="Mistakes")).to_be_visible()
    await expect(link).to_be_focused()

    await page.locator(".seed code").select_text()
    await arena.post("/tournaments/1/extend", {"pairs": 2})
    await expect(page.locator("#stale")).to_contain_text("while text is selected")
    await expect(page.locator(".progress")).to_contain_text("1 of 1 pairs")
    await page.evaluate("getSelection().removeAllRanges()")
    await expect(page.locator(".progress")).to_contain_text("3 of 3 pairs")
    await expect(page.locator("#stale")).to_be_empty()
    await arena.delete("/tournaments/1")
    await expect(page.get_by_text("There is no tournament 1.")).to_be_visible()


@pytest.mark.slow
async def test_pages_stay_true_through_a_pause_a_restart_and_a_cancel(empty_database):
    shutil.copy(empty_database, "arena.db")
    port = free_port()
    async with open_page(f"http://127.0.0.1:{port}") as standings:
        browser = standings.context.browser
        replay, bot = [await browser.new_page(base_url=standings.allowed) for _ in range(2)]
        async with running_arena("arena.db", port=port) as arena:
            await arena.connect("ada"), await arena.connect("bob")
            await arena.create("ada", "bob", move_time=200, pairs=2)
            for page, path in (standings, "/tournaments/1"), (replay, "/tournaments/1/pairs/0"), (bot, "/bot?name=ada"):
                await page.goto(path)
            await expect(replay.locator("#live")).to_be_visible()
            await arena.post("/tournaments/1/pause")
            await expect(standings.locator("h1 .status")).to_have_text("paused")
            tokens = arena.tokens
        for page in standings, replay, bot:
            await expect(page.locator("#stale")).to_contain_text("The arena does not answer")
        async with running_arena("arena.db", port=port) as arena:
            await expect(bot.locator("h1 .status")).to_have_text("not connected")
            await expect(bot.locator("#stale")).to_be_empty()
            await expect(replay.get_by_text("is not being played")).to_be_visible()
            arena.tokens = tokens
            await arena.connect("ada"), await arena.connect("bob")
            await arena.post("/tournaments/1/resume")
            await expect(replay.locator("#live")).to_be_visible()
            await arena.post("/tournaments/1/cancel")
            await expect(replay.get_by_text("was never played to its end")).to_be_visible()
            await expect(standings.get_by_text("It ended before any pair had finished.")).to_be_visible()
            await expect(standings.get_by_role("link", name="Watch")).to_have_count(0)


async def test_a_tournament_whose_command_was_killed_is_not_shown_as_running(arena):
    await arena.create("ada", "bob")
    await arena.parts.director.stop()
    with closing(sqlite3.connect("arena.db")) as database, database:
        database.execute("UPDATE entrants SET description = 'random'")
    assert "dicecup play --resume 1" in (await arena.http.get(f"{arena.url}/tournaments/1")).text


async def test_a_bracket_follows_the_play(arena, page):
    ada = await arena.connect("ada")
    await arena.bot("bob"), await arena.bot("cy")
    await arena.create("ada", "bob", "cy", format="knockout", rules="dice", luck=False, move_time=120)
    await page.goto("/tournaments/1/bracket")
    await expect(page.locator(".final").get_by_role("link", name="Watch")).to_be_visible()
    await expect(page.locator(".left .waiting")).to_have_text("bye")
    arena.autoplay(ada)
    await arena.finish(1)
    winner = (await arena.get("/tournaments/1/report"))["bracket"][-1]["winner"]
    await expect(page.locator(".champion")).to_have_text(f"{winner} wins the knockout.")


async def test_a_comparison_has_its_margin_its_verdict_and_its_forfeits(arena, page):
    await arena.bot("bob")
    await arena.create("ada", "bob", pairs=5000, test={"h1": 0.25}, absent_after=600)
    ada = await arena.connect("ada")
    for _ in range(2):
        await ada.send(type="resign", id=(await ada.next("turn"))["id"])
    await arena.until(1, lambda found: found["finished_pairs"] == 1)
    await arena.post("/tournaments/1/cancel")
    await page.goto("/tournaments/1")
    await expect(page.locator(".conclusion")).to_contain_text(
        "stopped before the test could decide. Of its 2 matches, 2 ended"
    )
    await expect(page.locator(".conclusion")).to_contain_text("Test of 0 against 0.25 points")
    await expect(page.locator("main")).not_to_contain_text("5,000")


async def test_the_page_of_a_commands_tournament_says_what_it_cannot_show_or_do(arena, page, start):
    command = start("play", "random", "mcts:time=5", "--game", "nim", "--move-time", 60, "--db", "arena.db")
    await eventually(lambda: arena.get("/tournaments"))
    await arena.until(1, lambda found: found["status"] == "running")
    await page.goto("/tournaments/1/pairs/9")
    await expect(page.get_by_text("is shown once it has ended")).to_be_visible()
    await page.goto("/admin")
    await page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    await page.get_by_role("button", name="Sign in").click()
    await expect(page.get_by_text("You are signed in")).to_be_visible()
    await page.goto("/tournaments/1")
    await page.get_by_role("button", name="Pause").click()
    await expect(page.locator(".steering")).to_contain_text("dicecup play --resume 1")
    assert "ends the command" in page.questions[0]
    await expect(page.get_by_role("button", name=re.compile("Extend|Resume"))).to_have_count(0)
    command.kill()
