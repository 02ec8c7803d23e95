"""The pages, in a real Chromium."""

import asyncio
import re

from playwright.async_api import expect

from dicecup_protocol import load_game
from dicecup_server.results.live import LiveReader
from tests.support.arena import eventually
from tests.support.nginx import nginx_before
from tests.support.standing import rated

NASTY = "<script>alert(1)</script>&\"'/ö"


async def visit_all(page, start):
    """The text of every kind of page that a link leads to, by its address."""
    seen, waiting = {}, {start}
    while waiting:
        address = waiting.pop()
        assert (await page.goto(address)).status == 200
        if re.search(r"pairs/\d", address):
            await expect(page.locator(".board svg")).to_have_count(2)
        assert await page.evaluate("document.documentElement.scrollWidth") <= 390, address
        seen[address] = await page.locator("main").inner_text()
        links = await page.locator(":is(header, main) a:not([download])").evaluate_all(
            "links => links.map(a => a.href.split('#')[0])"
        )
        waiting |= set(links) - set(seen)
        kinds = {re.sub(r"\d+", "", other) for other in seen}
        waiting = {other for other in waiting if re.sub(r"\d+", "", other) not in kinds}
    return seen


async def test_from_an_empty_arena_to_a_live_match_and_its_replay(arena, page):
    await page.goto("/")
    await expect(page.get_by_text("No tournaments yet")).to_be_visible()
    nasty = await arena.connect(NASTY)
    await arena.bot("=1+1")
    await arena.create(NASTY, "=1+1", game="backgammon", move_time=60)
    await page.get_by_role("link", name="Tournament 1").click()
    await page.get_by_role("link", name=f"Watch {NASTY} against =1+1").click()
    await expect(page.locator("#count")).to_have_text("0 / 0")
    await expect(page.locator(".checker")).to_have_count(60)
    turn = await nasty.next("turn")
    await nasty.answer(turn)
    await expect(page.locator(".caption").first).to_contain_text(f"{NASTY} rolls {turn['dice'][0]}-{turn['dice'][1]}")
    arena.autoplay(nasty)
    first, second = await arena.finish(1)
    await expect(page.locator(".curve svg")).to_have_count(2)
    await expect(page.locator(".result").first).to_contain_text(f"{first['winner']} won {first['points']} point")

    for key in "End", "Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
        await page.keyboard.press(key)
    await expect(page.locator(".caption strong")).to_have_text([match["moves"][1]["move"] for match in (first, second)])
    after = load_game("backgammon").board(first["moves"][2]["position"])
    pips = [f"{sum(n * count for n, count in enumerate(after[side], 1))} pips" for side in ("theirs", "mine")]
    await expect(page.locator(".match").first.locator(".standing")).to_have_text(pips)
    await page.keyboard.press("b")
    await expect(page.locator(".on-view .caption .bad")).to_contain_text("blunder")


async def test_every_page_that_a_link_leads_to_fits_a_phone_and_keeps_names_as_text(arena, page):
    cheat = await arena.connect(NASTY)
    await arena.bot("=1+1")
    await arena.create(NASTY, "=1+1", "gone", absent_after=0)
    await cheat.send(type="move", id=(await cheat.next("turn"))["id"], move="<b>win</b>")
    arena.autoplay(cheat)
    await arena.finish(1)
    await arena.finish(await arena.create("=1+1", "gone", "lost", format="knockout", absent_after=0))
    await arena.post("/ladder/start", {"game": "nim", "pairs": 1, "luck": False})
    await eventually(lambda: rated(arena))
    await arena.post("/ladder/stop")
    seen = await visit_all(page, arena.url + "/")
    texts = "".join(seen.values())
    assert len(seen) > 15
    assert f"{NASTY} forfeited in position" in texts
    assert "Its move was not legal." in texts
    assert "win</b>" not in texts

    backgrounds = set()
    for scheme in "light", "dark":
        await page.emulate_media(color_scheme=scheme)
        backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    assert (await page.goto("/tournaments/700")).status == 404
    await expect(page.get_by_text("There is no tournament 700.")).to_be_visible()


async def test_a_crowd_shares_one_rendering(arena, monkeypatch):
    asked, tournaments = [], LiveReader.tournaments

    async def slowly(*arguments, **options):
        asked.append(await asyncio.sleep(0.3))
        return await tournaments(*arguments, **options)

    monkeypatch.setattr(LiveReader, "tournaments", slowly)
    replies = await asyncio.gather(*(arena.http.get(arena.url + "/") for _ in range(30)))
    assert {reply.status_code for reply in replies} == {200}
    assert len(asked) <= 4


async def test_behind_a_proxy_under_a_path_every_link_and_request_stays_under_it(arena, page):
    await arena.bot("ada"), await arena.bot("bob")
    await arena.finish(await arena.create("ada", "bob"))
    with nginx_before(arena.url) as (root, _):
        page.allowed = root
        assert len(await visit_all(page, root + "/")) > 10
        assert (await page.goto(f"{root}/tournaments/7/pairs/1")).status == 404
        await page.get_by_role("link", name="Back to the front page").click()
        assert page.url == root + "/"
