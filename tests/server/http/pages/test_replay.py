import asyncio
import contextlib
import json
import re
import shlex

from playwright.async_api import expect

from dicecup_protocol import load_game
from dicecup_server.analysis.analyst import Analyst
from tests.support.browser import DESKTOP, fits, is_in_view, tab_to
from tests.support.commands import dicecup

IS_WHOLE = (
    "names => names.every(name => name.getBoundingClientRect().right <= name.parentNode.getBoundingClientRect().right "
    "+ 1 && name.scrollWidth <= name.clientWidth + 1)"
)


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
    await page.evaluate("location.hash = '#turn=3'")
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
    await expect(row.locator("td").first).to_contain_text(f"{rate['performance_rating']:.2f}")
    await page.get_by_text("The worst blunders of ada").click()
    await page.locator("details[open]").get_by_role("region", name="Cube errors").get_by_role("link").first.click()
    await expect(section.locator(".caption")).to_contain_text(
        f"no double is better by {rate['cube_blunders'][0]['loss']:.3f}"
    )
    assert await fits(page)


async def test_a_replay_keeps_its_place_its_menu_and_the_movers_numbers(arena, page):
    lengths = [len(match["moves"]) for match in await analysed(arena)]
    longer = lengths.index(max(lengths))
    await page.goto(f"/tournaments/1/pairs/0#match={longer + 1}&turn={max(lengths) - 1}")
    for turn, length in (min(lengths), min(lengths)), (max(lengths) - 1, max(lengths)):
        await page.locator("[data-mirror][aria-pressed=false]").click()
        await expect(page.locator("#count")).to_have_text(f"{turn} / {length}")
    await page.get_by_label("Whose blunders").focus()
    for key in "Home", "b", "b":
        await page.keyboard.press(key)
    await expect(page.locator("#blunder-count")).to_contain_text("2 of")
    await expect(page.get_by_label("Whose blunders")).to_have_value("")
    for turn, lower_right in (1, "1"), (2, "24"):
        await page.goto(f"/tournaments/1/pairs/0#match=1&turn={turn}")
        await expect(page.locator(".on-view .board text").first).to_have_text(lower_right)


async def test_a_forfeit_in_a_match_is_told_one_way_and_a_link_to_it_has_it_in_view(arena, page):
    names = "a_student_team_with_a_long_name_01", "a_student_team_with_a_long_name_02"
    quitter = await arena.connect(names[0], features=["cube"])
    await arena.bot(names[1], features=["cube"])
    await arena.create(*names, game="backgammon", rules="match-5", format="knockout")
    while not (await arena.progress(1))["finished_pairs"]:
        with contextlib.suppress(TimeoutError):
            await quitter.send(type="resign", id=(await quitter.next("turn", seconds=0.3))["id"])
    for path in "/bracket", "":
        await page.goto(f"/tournaments/1{path}")
        assert await page.locator(".bot").evaluate_all(IS_WHOLE)
    await expect(page.get_by_role("region", name="Pairs")).to_contain_text("won by forfeit")
    await page.get_by_role("link", name="Resigned").click()
    await expect(page.locator(".on-view .games a")).to_have_text("Game 1: cut short")
    await expect(page.locator(".on-view .result")).to_contain_text("won the match by forfeit")
    await expect(page.locator(".on-view .caption")).to_contain_text("It resigned.")
    assert await is_in_view(page.locator(".on-view .caption"))
    assert await is_in_view(page.locator(".on-view .board"))


async def test_the_last_board_of_a_crawford_game_has_no_cube(arena, page):
    await arena.bot("ada", features=["cube"]), await arena.bot("bob", features=["cube"])
    matches = await arena.finish(
        await arena.create("ada", "bob", game="backgammon", rules="match-2", pairs=8, luck=False)
    )
    match = next(each for each in matches if len(each["games"]) == 2 and each["games"][0]["winner"] == each["winner"])
    await page.goto(f"/tournaments/1/pairs/{match['pair']}#match={match['mirror'] + 1}&turn=end")
    await expect(page.locator(".on-view .stakes")).to_contain_text("It is the Crawford game.")
    await expect(page.locator(".on-view .cube")).to_have_count(0)


async def test_a_bar_on_a_bots_page_leads_to_its_mistakes_of_that_kind(arena, page):
    matches = await analysed(arena)
    own = [move for match in matches for move in match["moves"] if move["bot"] == "ada" and move["phase"] == "contact"]
    await page.goto("/bot?name=ada")
    bar = page.get_by_role("row", name=re.compile("^contact")).get_by_role("link")
    await expect(bar).to_have_text(f"{sum(move['loss'] or 0 for move in own):.2f}")
    await bar.locator("rect").click()
    await page.locator(".blunders a").first.click()
    await expect(detail(page, "position-id")).to_have_text(max(own, key=lambda move: move["loss"] or 0)["position"])


async def test_a_plug_ins_own_picture_is_its_board(plug_in, arena, page):
    plug_in("pig")
    await arena.bot("ada", games=["pig"]), await arena.bot("bob", games=["pig"])
    await arena.finish(await arena.create("ada", "bob", game="pig", luck=False))
    await page.goto("/tournaments/1/pairs/0#turn=1")
    await expect(page.locator(".on-view .board img")).not_to_have_js_property("naturalWidth", 0)


async def test_the_controls_wait_for_the_matches(arena, page):
    first, _ = await analysed(arena)
    may_answer = asyncio.Event()

    async def held_up(route):
        await may_answer.wait()
        await route.continue_()

    await page.route("**/api/**", held_up)
    await page.goto("/tournaments/1/pairs/0")
    click = asyncio.create_task(page.locator("#on").click())
    assert not (await asyncio.wait([click], timeout=0.5))[0]
    may_answer.set()
    await click
    await expect(page.locator("#count")).to_have_text(f"1 / {len(first['moves'])}")
