"""One `serve` command, and a visitor in a real browser."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.async_api import expect

from tests.support.bots import FIRST_PLAY, write_files
from tests.support.browser import fits, open_page, play_to_the_end
from tests.support.commands import dicecup, json_of, mistake_of, wait_for
from tests.support.outside import missing

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture
def url(start, monkeypatch):
    if not shutil.which("bwrap"):
        missing("Bubblewrap")
    house = "--house", "star2:depth=1,eval=linear,name=house"
    serving = start("serve", "--port", 0, "--json", *house, "--uploads", "--guests", "--ladder")
    monkeypatch.setenv("DICECUP_URL", found := json.loads(serving.stdout.readline())["url"])
    yield found
    serving.terminate()
    assert serving.wait(30) == 0


@pytest.fixture
def token(url):
    return json_of("bot", "register", "ada")["token"]


async def test_a_visitor_uploads_a_bot_sees_it_ranked_and_plays_a_whole_game(url, token):
    write_files({"mine.py": "print('ready when you are')\n" + FIRST_PLAY})
    async with open_page(url, has_touch=True, reduced_motion="reduce") as page:
        page.set_default_timeout(300_000)  # the guests' opponent has the lowest priority
        await page.goto("/")
        await page.get_by_role("link", name="Upload a bot").click()
        await page.get_by_label("The bot's token").fill(token)
        await page.keyboard.press("Enter")
        await page.get_by_label("File").set_input_files("mine.py")
        await page.get_by_role("button", name="Upload", exact=True).click()
        await expect(page.locator(".version h3")).to_have_text("Version 1 playing")
        await expect(page.locator(".version pre")).to_contain_text("ready when you are")
        assert await fits(page)

        await page.get_by_role("link", name="Ladder", exact=True).click()
        await expect(page.get_by_role("row").filter(has_text="ada")).to_contain_text("v1")
        await expect(page.locator(".chart path")).to_have_count(2)
        assert await fits(page)
        await asyncio.to_thread(dicecup, "ladder", "stop")
        await page.goto("/")
        await expect(page.locator(".leader", has_text="ada")).to_be_visible()

        await page.get_by_role("link", name="Play", exact=True).click()
        await page.get_by_role("button", name="Start").click()
        result = await play_to_the_end(page, lambda element: element.tap())
        await page.get_by_text("Your luck:").wait_for()
        async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
            found = (await client.get(page.url.replace("/guest/", "/api/v1/guests/"))).json()
        (match,) = found["matches"]
        assert (match["ending"], result.split()[0]) == ("played", match["winner"])
        assert await fits(page)

        check = [sys.executable, "-S", "-c", await page.locator("#check").text_content()]
        printed = (await asyncio.to_thread(subprocess.check_output, check, text=True)).split()
        assert printed == [
            found["commitment"],
            *("{}-{}".format(*move["dice"]) for move in match["moves"] if move["dice"]),
        ]
        await page.get_by_role("region", name="Your worst plays").get_by_role("link").first.click()
        await expect(page.locator(".caption")).to_contain_text(found["review"]["errors"]["blunders"][0]["best"])


def test_the_same_from_the_command_line(url, token, monkeypatch):
    write_files({"mine/bot.py": "from helper import choose", "mine/helper.py": FIRST_PLAY, "bad.py": "import nothing"})
    assert "DICECUP_TOKEN" in mistake_of("bot", "submit", "mine")
    monkeypatch.setenv("DICECUP_TOKEN", token)
    assert json_of("ladder", "start", "--game", "nim", "--move-time", 30)["settings"]["anchor"] == "house"
    assert json_of("bot", "submit", "mine")["game"] == "nim"
    assert "No module named 'nothing'" in dicecup("bot", "submit", "bad.py", status=1).stdout
    assert "cannot be read" in mistake_of("bot", "submit", "absent.py")
    board = wait_for(lambda: json_of("ladder", "show")["leaderboard"], 120)
    assert {(row["bot"], row["version"]) for row in board} == {("house", None), ("ada", "v1")}
    assert not json_of("ladder", "stop")["running"]
    assert "house is rated 0" in dicecup("ladder", "show", "--db", Path("dicecup.db")).stdout
    assert "needs a --house" in mistake_of("serve", "--guests")
