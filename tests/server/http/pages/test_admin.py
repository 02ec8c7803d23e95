from playwright.async_api import expect

from tests.support.arena import ADMIN_TOKEN
from tests.support.browser import fits, tab_to


async def press(page, name):
    await tab_to(page, page.get_by_role("button", name=name, exact=True))
    await page.keyboard.press("Enter")


async def fill(page, label, text):
    await tab_to(page, page.get_by_label(label).first)
    await page.keyboard.press("Control+A")
    await page.keyboard.type(text)


async def test_an_arena_is_run_from_the_keyboard(arena, page):
    await page.goto("/admin")
    await fill(page, "Admin token", ADMIN_TOKEN + "\n")
    await fill(page, "Names, one on each line", " <b>ada</b> \n\nbob\ncy")
    await press(page, "Register")
    await expect(page.locator(".token")).to_have_count(3)
    arena.tokens = dict(zip(["<b>ada</b>", "bob", "cy"], await page.locator(".token").all_inner_texts(), strict=True))
    await fill(page, "Pairs for each pairing", "7")
    await arena.connect("<b>ada</b>"), await arena.connect("bob")
    await expect(page.locator(".present")).to_have_count(2)  # and what has been typed is still there
    assert await fits(page)
    await press(page, "Start the tournament")
    await expect(page.get_by_text("from 2 to 1,000 bots, not 0")).to_be_visible()
    await page.get_by_role("checkbox", name="bob").check()
    await press(page, "Connected")
    await page.get_by_label("Game").first.select_option(label="nim, dice")
    await press(page, "Start the tournament")

    await expect(page.locator("h1")).to_contain_text("Tournament 1 nim, dice running")
    assert (await arena.progress(1))["bots"] == ["bob", "<b>ada</b>"]
    for name, status in ("Pause", "paused"), ("Resume", "running"):
        await press(page, name)
        await expect(page.locator("h1 .status")).to_have_text(status)
    await page.get_by_label("More pairs").fill("7")
    await page.get_by_role("button", name="Extend").dblclick()
    await expect(page.get_by_label("More pairs")).to_have_value("")
    await press(page, "Extend")
    await expect(page.locator(".progress")).to_contain_text("of 14 pairs")
    await press(page, "Cancel")
    await expect(page.locator("h1 .status")).to_have_text("cancelled")

    await page.goto("/admin")
    await page.get_by_label("Bot whose token is lost").select_option("cy")
    await press(page, "New token")
    arena.tokens["cy"] = await page.locator(".token").inner_text()
    await arena.connect("cy")
    for name in "di", "ed":
        await fill(page, "Names, one on each line", name)
        await press(page, "Register")
        await expect(page.locator(f"#tokens [data-bot={name}]")).to_be_visible()
    await expect(page.locator(".token")).to_have_count(3)
    await page.get_by_label("Bot to rename").select_option("ed")
    await fill(page, "New name", "Edna\n")
    await expect(page.get_by_role("checkbox", name="Edna")).to_be_visible()
    await page.get_by_label("Bot to revoke").select_option("cy")
    await press(page, "Revoke")
    await expect(page.get_by_role("checkbox")).to_have_count(4)
    await press(page, "Start the ladder")
    await expect(page.locator("h1")).to_contain_text("Ladder backgammon, money running")
    await press(page, "Stop the ladder")
    await expect(page.locator("h1 .status")).to_have_text("stopped")

    kept = {"anchor": "Edna", "pairs": 7, "luck": False}
    await arena.post("/ladder/start", kept)
    await page.goto(f"{arena.url}/admin")
    await fill(page, "Seconds of rest", "45")
    await press(page, "Start the ladder")
    await expect(page.locator("h1")).to_contain_text("running")
    assert (await arena.get("/ladder"))["settings"].items() >= (kept | {"rest": 45}).items()


async def test_without_the_token_nothing_changes_and_nothing_secret_shows(arena, page):
    await arena.create("ada", "bob", seed="a seed that is secret")
    await page.goto("/admin")
    await fill(page, "Admin token", "a guess\n")
    await expect(page.get_by_text("not this arena's admin token")).to_be_visible()
    for path in "/admin", "/tournaments/1":
        await page.goto(path)
        await expect(page.get_by_role("button").filter(has_not_text="Sign in")).to_have_count(0)
        source = await page.content()
        assert not [secret for secret in (ADMIN_TOKEN, "a seed that is", *arena.tokens.values()) if secret in source]
    await page.locator("[aria-label=Cancel]").evaluate("form => form.requestSubmit()")
    await expect(page.locator("[aria-label=Cancel] output")).to_contain_text("admin token")
    assert (await arena.progress(1))["status"] == "running"
