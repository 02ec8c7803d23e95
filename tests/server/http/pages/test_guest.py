import itertools
import re
import subprocess
import sys

import pytest
from playwright.async_api import expect

from dicecup_client.hard_cases import BACKGAMMON_CASES
from dicecup_protocol import load_game
from dicecup_protocol.games.conformance import random_turns
from tests.support.browser import DESKTOP, fits, open_page, play_to_the_end
from tests.support.standing import standing_arena

pytestmark = pytest.mark.slow

EVERY_WAY = """async (turns) => {
  const { firstDraft } = await import("/static/drafts.js");
  return turns.map(({ board, ...turn }) => {
    const moves = new Set(), seen = new Set(), waiting = [firstDraft("backgammon", board, turn)];
    for (const draft of waiting) {
      const key = JSON.stringify([draft.board, draft.used, draft.spots.map(({ place, look }) => [place, look])]);
      if (seen.has(key)) continue;
      seen.add(key);
      if (!draft.spots.length) moves.add(draft.move ?? "a dead end");
      waiting.push(...draft.spots.map((spot) => spot.next()));
    }
    return [...moves].sort();
  });
}"""


async def test_tapping_can_make_every_legal_play_and_no_other(page):
    game, turns = load_game("backgammon"), []
    for position, dice in itertools.chain(BACKGAMMON_CASES.values(), itertools.islice(random_turns(game, 6), 400)):
        if 1 < len(legal := game.legal(game.canonical(position), dice)) < 300:
            options = [{"move": play.move, "board": game.board(play.position)} for play in legal]
            turns.append({"board": game.board(game.canonical(position)), "dice": dice, "legal": options})
    await page.goto("/")
    assert len(turns) > 200
    assert await page.evaluate(EVERY_WAY, turns) == [sorted(each["move"] for each in turn["legal"]) for turn in turns]


async def begin(page, game):
    await page.goto("/guest")
    await page.get_by_label("Game").select_option(game)
    await page.get_by_role("button", name="Start").click()
    await page.wait_for_url(re.compile("/guest/."))
    return page.url.rpartition("/")[2]


async def test_a_guest_undoes_reloads_and_resigns():
    async with standing_arena("random", guests=True) as arena, open_page(arena.url, reduced_motion="reduce") as page:
        match, board = await begin(page, "backgammon cube"), page.locator(".board svg")
        while "Move a checker" not in await page.locator("#prompt").inner_text():
            await page.locator(".spot, #actions .main").first.wait_for()
            if await page.locator("#actions .main").count():
                await page.locator("#actions .main").click()
        before = await board.get_attribute("aria-label")
        for undo in lambda: page.get_by_role("button", name="Undo").click(), page.reload:
            while await board.get_attribute("aria-label") == before:
                await page.locator(".spot").first.click()
            await undo()
            await expect(board).to_have_attribute("aria-label", before)
        await page.get_by_role("button", name="Resign").click()
        await expect(page.locator("#prompt")).to_contain_text("random won")
        await expect(page.locator("#seed")).to_have_text((await arena.get(f"/guests/{match}"))["seed"])
        assert await fits(page)


@pytest.mark.parametrize("game", ["nim dice", "nim grundy"])
async def test_nim_is_played_from_the_keyboard_alone(game):
    async with (
        standing_arena("random", guests=True) as arena,
        open_page(arena.url, DESKTOP, reduced_motion="reduce") as page,
    ):
        match = await begin(page, game)

        async def press(element):
            await expect(element).to_be_focused()
            await page.keyboard.press("Enter")

        result = await play_to_the_end(page, press)
        found = await arena.get(f"/guests/{match}")
        assert result.startswith(f"{found['matches'][0]['winner']} won 1 point")
        if game == "nim dice":
            check = await page.locator("#check").text_content()
            printed = subprocess.run([sys.executable, "-S", "-c", check], capture_output=True, text=True).stdout.split()  # noqa: ASYNC221
            assert printed == [found["commitment"], *(str(move["dice"][0]) for move in found["matches"][0]["moves"])]
