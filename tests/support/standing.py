"""A standing arena in the test's own process."""

import contextlib

from dicecup_server.hosting.standing import house_bots, with_hosting
from dicecup_server.tournaments.hosting import Offers
from dicecup_server.tournaments.resources import Resources
from tests.support.arena import eventually, running_arena


@contextlib.asynccontextmanager
async def standing_arena(*house, location="arena.db", **offered):
    offers = Offers(await house_bots(house), **offered)
    async with running_arena(location, resources=with_hosting(Resources.of_this_machine(niceness=0), offers)) as arena:
        yield arena


async def rated(arena, **query):
    """The ladder's rows, by bot."""
    return {row["bot"]: row for row in (await arena.get("/ladder", **query))["leaderboard"]}


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


async def send_upload(arena, name, code, file="bot.py", game="nim"):
    query = {"file": file, "game": game}
    return await arena.http.post("/uploads", params=query, content=code, headers=bearing(await arena.token(name)))


async def versions_of(arena, name):
    return (await arena.http.get("/uploads", headers=bearing(await arena.token(name)))).json()["versions"]


async def upload(arena, name, code, **options):
    """The version, once it has been checked."""
    (await send_upload(arena, name, code, **options)).raise_for_status()

    async def checked():
        latest = (await versions_of(arena, name))[0]
        return latest["status"] != "waiting" and latest

    return await eventually(checked)


async def as_owner(arena, name, path):
    return await arena.http.post(f"/uploads/{path}", headers=bearing(await arena.token(name)))


async def is_present(arena, name):
    return name in (await arena.get("/ladder"))["now"]["present"]
