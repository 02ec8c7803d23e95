"""An uploaded bot's versions as their owner sees them: which of them plays where, and why the others do not."""

from collections.abc import Collection
from dataclasses import replace

from dicecup_protocol.errors import listed
from dicecup_server.records.uploads import Upload, Uploads, UploadStatus
from dicecup_server.store import ladders, uploads
from dicecup_server.store.database import Database


async def versions_of(database: Database, bot: str, unbuildable: Collection[int]) -> Uploads:
    ladder = await ladders.latest_settings(database, if_running=True)
    async with database.read() as connection:
        found, engagements = await uploads.of_bot(connection, bot), await uploads.engagements(connection, bot)
    entered = {each.game: each.version.number for each in engagements if each.tournament is None}

    def placed(upload: Upload) -> Upload:
        is_chosen, works = entered.get(upload.game) == upload.version, upload.version not in unbuildable
        places = ["the ladder"] * bool(is_chosen and ladder and ladder.game == upload.game and not ladder.has_closed)
        places += [
            f"tournament {each.tournament}"
            for each in engagements
            if each.tournament and each.version.number == upload.version
        ]
        is_playing = works and bool(places or (is_chosen and not ladder))
        upload = replace(upload, chosen=is_chosen, plays_in=places * works, playing=is_playing)
        if not works:
            summary = "It is not playing."
        elif places:
            summary = f"It plays {upload.game}, in {listed(places, 5)}."
        elif is_chosen:
            why = "no ladder is running"
            if ladder:
                why = "the season has closed" if ladder.game == upload.game else f"the ladder plays {ladder.game}"
            summary = f"It is ready for the next tournament of {upload.game}; {why}."
        else:
            summary = _why_idle(upload, entered.get(upload.game))
        if upload.same_as:
            summary += f" It is the same program as version {upload.same_as}, whose name and rating it has."
        if is_chosen and (others := [f"version {entered[game]} for {game}" for game in entered if game != upload.game]):
            summary += f" Also entered: {listed(others)}."
        return replace(upload, summary=summary)

    return Uploads(bot, [*map(placed, found)])


def _why_idle(upload: Upload, instead: int | None) -> str:
    if upload.status is UploadStatus.WAITING:
        return ""
    return (
        f"Version {instead} is the one for {upload.game}." if instead else f"No version is entered for {upload.game}."
    )
