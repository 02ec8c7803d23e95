"""The routes for a person who plays a house bot. Each function's docstring is its description in /openapi.json."""

from http import HTTPStatus

from fastapi import APIRouter

from dicecup_protocol.addresses import API_PATH
from dicecup_server.http.guests.admission import NO_GUESTS
from dicecup_server.http.parameters import ServicesOf
from dicecup_server.records.errors import Conflict
from dicecup_server.records.guests import GuestMatch, GuestMove, NewGuestMatch

PATH = f"{API_PATH}/guests"
BODY_BYTES = 4096

router = APIRouter(prefix=PATH)


@router.post("", status_code=HTTPStatus.CREATED)
async def start_guest_match(services: ServicesOf, new: NewGuestMatch) -> GuestMatch:
    """It needs no token. The `id` in the answer is all that it takes to play the match."""
    if not (offers := await services.offers()).guests:
        raise Conflict(NO_GUESTS)
    return services.guests.open(new, offers.house).as_seen()


@router.get("/{match}")
async def show_guest_match(services: ServicesOf, match: str) -> GuestMatch:
    """With the guest's `turn` when it has one; and once it has ended, with its `seed` and its `review`."""
    return services.guests.find(match).as_seen()


@router.post("/{match}/move", status_code=HTTPStatus.NO_CONTENT)
async def make_guest_move(services: ServicesOf, match: str, move: GuestMove) -> None:
    """An illegal move is refused, and costs nothing."""
    services.guests.find(match).move(move)


@router.post("/{match}/resign", status_code=HTTPStatus.NO_CONTENT)
async def resign_guest_match(services: ServicesOf, match: str) -> None:
    services.guests.find(match).resign()
