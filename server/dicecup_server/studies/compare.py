"""Plays two bots against each other until a sequential test decides."""

from dataclasses import replace

from dicecup_bots.catalog import BUILTINS
from dicecup_client.description import is_description
from dicecup_protocol.errors import DicecupError
from dicecup_server.client.choice import default_url
from dicecup_server.records.reports import Report
from dicecup_server.records.settings import NewTournament
from dicecup_server.studies.following import Observer


async def compare(
    tournament: NewTournament,
    new: str,
    old: str,
    location: str,
    url: str | None,
    cluster: str | None,
    observer: Observer,
) -> Report:
    """Mere names are those of bots on an arena."""
    if url and cluster:
        raise DicecupError("Give --url or --cluster, not both: registered bots search wherever their owners run them.")
    if url or not (cluster or is_description(new, BUILTINS) or is_description(old, BUILTINS)):
        from dicecup_server.client.remote import Remote
        from dicecup_server.studies.registered import create_and_follow

        async with Remote(url or default_url()) as arena:
            report = await create_and_follow(arena, replace(tournament, bots=[new, old]), observer)
    else:
        from dicecup_server.studies.play import play

        report = await play(location, tournament, [new, old], cluster, observer)
    return report


def with_verdict(report: Report) -> dict[str, object]:
    """The report's fields, and its test's beside them."""
    return vars(report) | vars(report.test)
