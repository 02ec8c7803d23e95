"""A real browser, and a person at it."""

import contextlib
import re
import shutil

from playwright.async_api import async_playwright, expect

from tests.support.outside import missing

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE, DESKTOP = {"width": 390, "height": 720}, {"width": 1280, "height": 800}
expect.set_options(timeout=60_000)


@contextlib.asynccontextmanager
async def open_page(url, viewport=PHONE, firefox=False, **options):
    """Any error, alert or request to another site fails the test. Every question is answered with yes, and noted."""
    names = ["firefox", "firefox-esr"] if firefox else ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None) or missing(names[0].title())
    async with async_playwright() as playwright:
        if firefox:
            browser = await playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        else:
            browser = await playwright.chromium.launch(executable_path=program, args=FLAGS)
        page, faults = await browser.new_page(base_url=url, viewport=viewport, **options), []
        page.allowed, page.questions = url, []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog))
        page.on("dialog", lambda dialog: page.questions.append(dialog.message))
        page.on("console", lambda message: "Failed to load resource" in message.text or faults.append(message.text))
        page.on(
            "request",
            lambda sent: sent.url.removeprefix("blob:").startswith((page.allowed, "data:")) or faults.append(sent.url),
        )
        yield page
        await browser.close()
    assert faults == []


async def fits(page):
    return await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def is_in_view(element):
    """All of it, without scrolling."""
    await expect(element).to_be_visible()
    box = await element.bounding_box()
    size = element.page.viewport_size
    return 0 <= box["x"] <= size["width"] + 1 - box["width"] and 0 <= box["y"] <= size["height"] - box["height"]


async def tab_to(page, target):
    """As somebody without a mouse does."""
    await expect(target).to_be_visible()
    for _ in range(80):
        if await target.evaluate("element => element === document.activeElement"):
            return
        await page.keyboard.press("Tab")
    raise AssertionError("Tab never reaches it")


async def play_to_the_end(page, press):
    """A guest who takes the first choice that is offered. `press` is given its element. Returns the result's text."""
    ready = "#table :is(.spot, button.main, #options button)"
    while True:
        await page.locator(ready).or_(page.locator("#prompt", has_text=re.compile(" won "))).first.wait_for()
        for wanted in "#actions .main", "#options button", ".spot":
            if await page.locator(wanted).count():
                await press(page.locator(wanted).first)
                break
        else:
            return await page.locator("#prompt").inner_text()
