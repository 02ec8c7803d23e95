from dicecup_server.records import limits
from tests.support.standing import standing_arena


async def join(arena, name, code="open sesame"):
    return await arena.http.post("/join", json={"code": code, "name": name})


async def test_the_code_gives_a_token_for_a_new_name_only(monkeypatch):
    monkeypatch.setattr(limits, "JOINS_AN_HOUR", 2)
    async with standing_arena(join_code="open sesame") as arena:
        await arena.token("Gone")
        await arena.post("/bots/revoke", {"name": "Gone"})
        arena.tokens["ada"] = (await join(arena, " ada ", "Open sesame ")).json()["token"]
        await arena.connect("ada")
        assert [(await join(arena, name)).status_code for name in ("ada", "A da", "gone", "", "bob", "cy")] == [
            409,
            409,
            409,
            422,
            201,
            429,
        ]
        assert "open sesame" not in (await arena.http.get(arena.url)).text


async def test_after_too_many_guesses_even_the_right_code_is_refused():
    async with standing_arena(join_code="open sesame") as arena:
        assert {(await join(arena, "ada", f"gu\u00e9ss {n}")).status_code for n in range(20)} == {403}
        assert (await join(arena, "ada")).status_code == 429
        assert await arena.get("/bots") == []


async def test_without_a_code_nobody_joins_and_the_page_says_whom_to_ask(arena):
    assert (await join(arena, "ada", "")).status_code == 409
    front = (await arena.http.get(arena.url)).text
    assert "Ask the organiser" in front
    for path in "", "/bots", "/ladder":
        assert "dicecup " not in (await arena.http.get(arena.url + path)).text
