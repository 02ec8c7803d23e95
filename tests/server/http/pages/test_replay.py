import asyncio
import json
import re
import shlex

from playwright.async_api import expect

from dicecup_protocol import load_game
from dicecup_server.analysis.analyst import Analyst
from tests.support.browser import DESKTOP, fits, tab_to
from tests.support.commands import dicecup


async def analysed(arena, **settings):
    await arena.bot("ada", features=["cube"]), await arena.bot("bob", features=["cube"])
    number = await arena.create("ada", "bob", **{"game": "backgammon", "dice": "independent"} | settings)
    await arena.until(number, lambda found: found["analysed_pairs"] == 1)
    return await arena.finish(number)


def detail(page, name):
    return page.locator(f"[data-detail={name}] code")


async def test_a_link_names_the_match_and_the_turn_and_the_page_identifies_that_move(arena, page):
    matches = await analysed(arena)
    caption = page.locator(".on-view .caption strong")
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await page.goto("/tournaments/1/pairs/0#match=2&turn=5")
    move = matches[1]["moves"][4]
    await expect(caption).to_have_text(move["move"])
    await expect(detail(page, "position-id")).to_have_text(move["position"])
    assert load_game("backgammon").canonical(await detail(page, "xgid").inner_text()) == move["position"]
    command = shlex.split(await detail(page, "hint").inner_text())
    hint = json.loads((await asyncio.to_thread(dicecup, *command[1:], "--json")).stdout)
    assert (hint["position"], hint["dice"]) == (move["position"], move["dice"])

    await page.evaluate("location.hash = '#match=1&turn=2'")
    await expect(caption).to_have_text(matches[0]["moves"][1]["move"])
    await page.go_back()
    await expect(caption).to_have_text(move["move"])
    await page.keyboard.press("ArrowRight")
    await tab_to(page, page.get_by_role("button", name="Copy its link"))
    await page.keyboard.press("Enter")
    await expect(page.locator("#copy-link")).to_have_text("Copied")
    assert await page.evaluate("navigator.clipboard.readText()") == f"{arena.url}/tournaments/1/pairs/0#match=2&turn=6"
    await page.evaluate("location.hash = '#3'")  # as release 0.1.0 wrote it
    await expect(caption).to_have_text(matches[0]["moves"][2]["move"])


async def test_blunders_are_stepped_through_both_ways_and_the_worst_ten_are_listed(arena, page):
    matches = await analysed(arena)
    moves = sorted((turn, mirror, move) for mirror in (0, 1) for turn, move in enumerate(matches[mirror]["moves"]))
    blunders = [move for _, _, move in moves if (move["loss"] or 0) >= 0.08]
    await page.goto("/tournaments/1/pairs/0")
    await expect(page.locator("#blunder-count")).to_have_text(f"{len(blunders)} in all")
    for whose in "", "bob":
        await page.get_by_label("Whose blunders").select_option(whose)
        await page.get_by_role("button", name="To the start").click()
        own = [move["move"] for move in blunders if whose in ("", move["bot"])]
        for key, number in ("b", 0), ("b", 1), ("b", 2), ("Shift+B", 1), ("Shift+B", 0):
            await page.keyboard.press(key)
            await expect(page.locator(".on-view .caption strong")).to_have_text(own[number])

    await page.goto("/tournaments/1")
    await page.get_by_text("The worst blunders of bob").click()
    links = page.locator("details[open] a")
    worst = sorted((move for move in blunders if move["bot"] == "bob"), key=lambda move: -move["loss"])[:10]
    await expect(links).to_have_text([move["move"] for move in worst])
    await links.nth(9).click()
    await expect(detail(page, "position-id")).to_have_text(worst[9]["position"])


async def test_a_link_into_a_live_pair_stays_put_and_the_analysis_appears_whenever_it_is_ready(
    arena, page, monkeypatch
):
    may_analyse, analyse = asyncio.Event(), Analyst._analyse

    async def held_up(*arguments):
        await may_analyse.wait()
        return await analyse(*arguments)

    monkeypatch.setattr(Analyst, "_analyse", held_up)
    ada = await arena.connect("ada")
    await arena.bot("bob")
    await arena.create("ada", "bob", game="backgammon", move_time=120)
    for _ in range(4):
        await ada.answer(await ada.next("turn"))
    turn = await ada.next("turn")
    await page.clock.install()
    await page.goto("/tournaments/1/pairs/0#match=1&turn=2")
    await expect(page.locator("#live")).to_be_visible()
    await ada.answer(turn)
    arena.autoplay(ada)
    first, _ = await arena.finish(1)
    await expect(page.locator("#count")).to_have_text(f"2 / {len(first['moves'])}")
    for _ in range(15):
        await page.clock.run_for(2000)
    await expect(page.locator("#analysis")).to_contain_text("being worked out")
    may_analyse.set()
    await expect(page.locator(".curve svg")).to_have_count(2)
    await expect(page.locator("#analysis")).to_be_empty()


async def test_a_match_shows_its_cube_its_score_its_games_and_its_cube_errors(arena, page):
    async def double_and_take(wire):
        while True:
            turn = await wire.next("turn", seconds=120)
            await wire.send(type="move", id=turn["id"], move=turn["legal"][turn["decision"] == "double"]["move"])

    doubling = asyncio.create_task(double_and_take(await arena.connect("ada", features=["cube"])))
    await arena.bot("bob", features=["cube"])
    await arena.create("ada", "bob", game="backgammon", rules="match-7", move_time=60)
    await arena.until(1, lambda found: found["analysed_pairs"] == 1)
    doubling.cancel()
    match, section = (await arena.finish(1))[1], page.locator(".on-view")
    await page.set_viewport_size(DESKTOP)
    double = next(turn for turn, move in enumerate(match["moves"], 1) if move["move"] == "double")
    await page.goto(f"/tournaments/1/pairs/0#match=2&turn={double}")
    await expect(section.locator(".caption")).to_contain_text("ada doubles")
    await expect(section.locator(".cube")).to_have_attribute("data-owner", "offered")
    await page.keyboard.press("ArrowRight")
    await expect(section.locator(".stakes")).to_have_text("Game 1 of a match to 7. The cube is on 2, owned by bob.")
    await expect(section.locator(".cube")).to_have_attribute("data-owner", "first")

    await expect(section.locator(".games a")).to_have_count(len(match["games"]))
    await section.locator(".games a").nth(1).click()
    await expect(section.locator(".stakes")).to_contain_text("Game 2 ")
    won = match["games"][0]
    await expect(section.locator(f".player[data-bot={won['winner']}] strong")).to_have_text(f"{won['points']} of 7")
    await page.keyboard.press("ArrowLeft")
    await expect(section.locator(".stakes")).to_contain_text(f"{won['winner']} wins {won['points']} points")
    await expect(section.locator(f".player[data-bot={won['winner']}] .standing")).to_contain_text("of 70 pips")

    matches = await arena.get("/tournaments/1/matches")
    cube_moves = [move for each in matches for move in each["moves"] if move["decision"] != "play"]
    errors = sum((move["normalised_loss"] or 0) >= 0.0005 for move in cube_moves)
    await page.get_by_label("Whose blunders").select_option(label="All cube errors")
    await expect(page.locator("#blunder-count")).to_contain_text(re.compile(rf"^(\d+ of {errors}|{errors} in all)$"))
    await expect(page.locator(".curve .of-cube")).to_have_count(errors)

    await page.goto("/tournaments/1")
    low, high = sorted(sum(game["points"] for game in match["games"] if game["winner"] == bot) for bot in match["bots"])
    last_cell = page.get_by_role("region", name="Pairs").get_by_role("cell").last
    await expect(last_cell).to_have_text(f"{match['winner']} won {high}\N{EN DASH}{low}")
    rate = next(rate for rate in await arena.get("/errors", tournament=1) if rate["bot"] == "ada")
    row = page.get_by_role("region", name="Mistakes").get_by_role("row").filter(has_text="ada")
    await expect(row.locator("td").first).to_have_text(f"{rate['performance_rating']:.1f}")
    await page.get_by_text("The worst blunders of ada").click()
    await page.locator("details[open]").get_by_role("region", name="Cube errors").get_by_role("link").first.click()
    await expect(section.locator(".caption")).to_contain_text(
        f"no double is better by {rate['cube_blunders'][0]['loss']:.3f}"
    )
    assert await fits(page)
