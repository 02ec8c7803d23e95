import itertools
import re
import subprocess
import sys

import msgspec
import pytest
from playwright.async_api import expect

from dicecup_protocol import load_game
from dicecup_protocol.games.conformance import random_turns
from dicecup_runner.hard_cases import BACKGAMMON_CASES
from dicecup_server.records.results import MoveRecord
from dicecup_server.results.replays import replay_so_far
from tests.support.browser import DESKTOP, fits, is_in_view, open_page, play_to_the_end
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
        lost = (await arena.get(f"/guests/{match}"))["matches"][0]["points"]
        assert page.questions == [f"Resign? You lose {lost} points."]
        assert await is_in_view(page.locator("#prompt"))
        assert await is_in_view(page.get_by_text("Your luck:"))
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


async def staged(page, arena, rules, *actions, dice):
    """A guest's page, on which the arena seems to have played these, and to ask for a play of these dice."""
    state = (await arena.http.post("/guests", json={"bot": "random", "rules": rules})).json()
    game, bots = load_game("backgammon", rules), ("Guest", "random")

    def stage(*actions, dice):
        moves = [
            MoveRecord(bots[seat], "", roll, move, 1.0, decision=kind, game=leg)
            for seat, roll, move, kind, leg in actions
        ]
        replay = replay_so_far(game, "a match", bots, "4HPwATDgc/ABMA", moves)
        legal = [
            {"move": play.move, "board": game.board(play.position)}
            for play in game.legal(replay.states[-1].position, dice)
        ]
        turn = {"id": len(moves) + 1, "decision": "play", "dice": dice, "legal": legal}
        state.update(matches=[msgspec.to_builtins(replay)], turn=turn)

    stage(*actions, dice=dice)
    await page.route(f"**/api/v1/guests/{state['id']}", lambda route: route.fulfill(json=state))
    await page.goto(f"/guest/{state['id']}")
    return stage


async def test_a_checker_goes_where_it_is_tapped_or_dragged_and_no_further():
    async with standing_arena("random", guests=True) as arena, open_page(arena.url) as page:
        await staged(page, arena, "money", dice=(5, 3))
        board = page.locator(".board svg")
        for name in "From point 24", "To point 21":
            await page.get_by_role("button", name=name).click()
        await expect(board).to_have_attribute("aria-label", re.compile("1 on 21, 1 on 24\\. Upper"))
        await page.get_by_role("button", name="Undo").click()
        for start, end in (13, 8), (8, 5):
            await page.get_by_role("button", name=f"From point {start}").hover()
            await page.mouse.down()
            await board.locator("text", has_text=re.compile(f"^{end}$")).first.hover(
                position={"x": 1, "y": -40}, force=True
            )
            await page.mouse.up()
        await expect(page.locator("#prompt")).to_have_text("Confirm 13/5, or undo.")
        await page.route("**/move", lambda route: None)
        await page.get_by_role("button", name="Confirm").click()
        await expect(page.locator("#prompt")).to_have_text("Sending your move…")


async def test_a_drop_is_told_and_the_next_opening_roll_is_the_guests():
    opening = (0, (3, 1), "8/5 6/5", "play", 0), (1, (), "roll", "double", 0), (1, (6, 5), "24/13", "play", 0)
    async with standing_arena("random", guests=True) as arena, open_page(arena.url, reduced_motion="reduce") as page:
        stage = await staged(page, arena, "match-5", *opening, dice=(2, 1))
        await expect(page.locator("#log p").first).to_have_text("random rolls 6-5: 1/12")
        for each in "#prompt", "#actions", "#log p":
            assert await is_in_view(page.locator(each).first)
        stage(*opening, (0, (), "double", "double", 0), (1, (), "drop", "take", 0), dice=(4, 2))
        await expect(page.locator("#prompt")).to_have_text("Guest wins game 1, for 1 point.")
        await expect(page.locator("#prompt")).to_contain_text("You rolled 4-2")
        await expect(page.locator(".die .piece.first")).to_have_count(2)
        await expect(page.locator("#log p").first).to_have_text("Guest wins game 1, for 1 point.")
