"""A guest's pages. They are cheap and each is one person's, so they wait in no queue."""

from collections import Counter

from fastapi import APIRouter, Depends, Response

from dicecup_server.http.guests.admission import NO_GUESTS, games_of
from dicecup_server.http.pages.rendering import note_root, page
from dicecup_server.http.parameters import ServicesOf
from dicecup_server.records.errors import NotFound

router = APIRouter(prefix="/guest", dependencies=[Depends(note_root)], include_in_schema=False)


@router.get("")
async def choice(services: ServicesOf) -> Response:
    if not (offers := await services.offers()).guests:
        raise NotFound(NO_GUESTS)
    return await page("guest_choice.html", bots={name: games_of(bot) for name, bot in offers.house.items()})


@router.get("/{match}")
async def play(services: ServicesOf, match: str) -> Response:
    found = services.guests.find(match).as_seen()
    rolls = Counter(move.game for move in found.matches[0].moves if move.dice)
    return await page("guest.html", match=found, rolls=list(rolls.values()))


@router.get("/{match}/replay")
async def replay(services: ServicesOf, match: str) -> Response:
    return await page("guest_replay.html", match=services.guests.find(match).as_seen())
