"""Stores a ladder's settings, tallies and ratings. Its pages read only the ratings, however much has been played."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import Row, Select, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.errors import listed, quoted
from dicecup_server.records import limits
from dicecup_server.records.errors import NotFound
from dicecup_server.records.ladder import PROVISIONAL_MATCHES, Ladder, LadderSettings, LadderTournament, Rating
from dicecup_server.records.scope import Scope, game_of
from dicecup_server.stats.ladder import Fit, Wins
from dicecup_server.stats.tallies import Competitor
from dicecup_server.store import tables
from dicecup_server.store.bulk import adding, insert_rows, replacing
from dicecup_server.store.database import Database
from dicecup_server.store.results import to_json
from dicecup_server.store.tables import ladder_histories, ladder_ratings, ladder_tallies, ladder_tournaments, ladders

LATEST_TOURNAMENTS = 8
NO_LADDER = "There is no such ladder yet; `dicecup ladder start` starts one."

History = list[tuple[int, float]]
_read_history = msgspec.json.Decoder(History).decode


@dataclass
class StoredLadder:
    id: int
    settings: LadderSettings
    is_running: bool
    bot_ids: dict[str, int]
    results: dict[tuple[Competitor, Competitor], Wins] = field(default_factory=dict)
    matches: Counter[Competitor] = field(default_factory=Counter)  # the one that has played last comes last

    @property
    def competitors(self) -> list[Competitor]:
        return list(self.matches)

    def add(self, pairing: tuple[Competitor, Competitor], wins: Wins) -> None:
        self.results[pairing] = self.results.get(pairing, Wins()).plus(wins)
        for competitor in pairing:
            self.matches[competitor] += 2 * wins.pairs

    def put_last(self, competitors: Iterable[Competitor]) -> None:
        for competitor in competitors:
            self.matches[competitor] = self.matches.pop(competitor)


async def start(database: Database, settings: LadderSettings) -> None:
    """Any other ladder stops. One that has run before keeps its ratings."""
    async with database.write() as connection:
        query = _latest().where(ladders.c.game == settings.game, ladders.c.rules == settings.rules)
        if known := _of_season(await connection.execute(query), settings.season):
            before = msgspec.convert(known.settings, LadderSettings)
            settings = replace(settings, season=before.season, closes=settings.closes or before.closes)
        await connection.execute(update(ladders).values(is_running=False))
        new = insert(ladders).values(game=settings.game, rules=settings.rules, season=settings.season or "")
        await connection.execute(
            (update(ladders).where(ladders.c.id == known.id) if known else new).values(
                settings=msgspec.to_builtins(settings), is_running=True, started_at=datetime.now(UTC)
            )
        )


async def stop(database: Database) -> None:
    async with database.write() as connection:
        await connection.execute(update(ladders).values(is_running=False))


async def latest_settings(database: Database, if_running: bool = False) -> LadderSettings | None:
    async with database.read() as connection:
        row = (await connection.execute(_latest().where(*[ladders.c.is_running] * if_running))).first()
    return None if row is None else msgspec.convert(row.settings, LadderSettings)


async def latest_contest(database: Database) -> LadderSettings | None:
    """The last ladder that has a season or a deadline. A casual ladder under other rules is no new season."""
    async with database.read() as connection:
        found = [msgspec.convert(row.settings, LadderSettings) for row in await connection.execute(_latest())]
    return next((each for each in found if each.season or each.closes), None)


async def load_latest(database: Database) -> StoredLadder | None:
    return await _load(database, _latest())


async def load_if_behind(database: Database) -> list[tuple[StoredLadder, list[Competitor]]]:
    """The ladders whose tallies have matches that their ratings lack, as after a kill; each with who played those."""
    ratings, behind = ladder_ratings.c, []
    tallied = select(func.sum(4 * ladder_tallies.c.pairs)).where(ladder_tallies.c.ladder == ladders.c.id)
    rated = select(func.coalesce(func.sum(ratings.matches), 0)).where(ratings.ladder == ladders.c.id)
    async with database.read() as connection:
        query = select(ladders.c.id).where(tallied.scalar_subquery() != rated.scalar_subquery())
        numbers = list(await connection.scalars(query))
    for number in numbers:
        ladder = await _load(database, select(ladders).where(ladders.c.id == number))
        assert ladder
        async with database.read() as connection:
            named = select(tables.bots.c.name, ladder_ratings).join_from(ladder_ratings, tables.bots)
            rows = await connection.execute(named.where(ratings.ladder == number))
        counted = {_competitor(row.name, row.version): row.matches for row in rows}
        fitted = ladder.competitors[-limits.LADDER_VERSIONS :]
        behind.append((ladder, [each for each in fitted if counted.get(each) != ladder.matches[each]]))
    return behind


async def _load(database: Database, query: Select[Any]) -> StoredLadder | None:
    async with database.read() as connection:
        if (row := (await connection.execute(query)).first()) is None:
            return None
        names = dict((await connection.execute(select(tables.bots.c.id, tables.bots.c.name))).all())
        tallies = await connection.execute(select(ladder_tallies).where(ladder_tallies.c.ladder == row.id))
        ids = {name: bot for bot, name in names.items()}
        ladder = StoredLadder(row.id, msgspec.convert(row.settings, LadderSettings), row.is_running, ids)
        for tally in tallies:
            ladder.add(*_pairing(names, *tally[1:]))
        histories = ladder_histories.c
        by_time = select(histories.bot, histories.version).where(histories.ladder == row.id).order_by("played_at")
        ladder.put_last(_competitor(names[bot], variant) for bot, variant in await connection.execute(by_time))
    return ladder


async def take_over(database: Database, ladder: StoredLadder, former: Competitor, present: Competitor) -> None:
    """The same program has a fingerprint of a newer kind. Only the ladder's own sums change, and no stored match."""
    bot, old, new = ladder.bot_ids[former.name], _variant(former), _variant(present)
    keys = [(ladder_tallies, f"{side}_bot", f"{side}_version") for side in ("first", "second")]
    async with database.write() as connection:
        for table, of_bot, of_version in (
            *keys,
            (ladder_ratings, "bot", "version"),
            (ladder_histories, "bot", "version"),
        ):
            own = table.c.ladder == ladder.id, table.c[of_bot] == bot, table.c[of_version] == old
            await connection.execute(update(table).where(*own).values({of_version: new}))


async def unrated_tournaments(database: Database) -> list[int]:
    async with database.read() as connection:
        query = select(ladder_tournaments.c.tournament).where(ladder_tournaments.c.is_rated == False)  # noqa: E712
        return list(await connection.scalars(query))


async def add_results(database: Database, ladder: StoredLadder, tournament: int) -> list[Competitor]:
    """Adds an ended tournament's tallies to the ladder's, once only. Returns those who played in it."""
    columns = [tables.tallies.c[name] for name in ladder_tallies.c.keys()[1:]]
    entered = select(tables.bots.c.id, tables.bots.c.name).join_from(tables.entrants, tables.bots)
    unrated = update(ladder_tournaments).where(
        ladder_tournaments.c.tournament == tournament, ~ladder_tournaments.c.is_rated
    )
    async with database.write() as connection:
        if not (await connection.execute(unrated.values(is_rated=True))).rowcount:
            return []
        names = dict((await connection.execute(entered.where(tables.entrants.c.tournament == tournament))).all())
        rows = (await connection.execute(select(*columns).where(tables.tallies.c.tournament == tournament))).all()
        await insert_rows(connection, ladder_tallies, ((ladder.id, *row) for row in rows), adding(ladder_tallies))
    ladder.bot_ids |= {name: bot for bot, name in names.items()}
    added = dict(_pairing(names, *row) for row in rows)
    for pairing, wins in added.items():
        ladder.add(pairing, wins)
    ladder.put_last(played := [*dict.fromkeys(each for pairing in added for each in pairing)])
    return played


async def store_ratings(
    database: Database, ladder: StoredLadder, competitors: Sequence[Competitor], fit: Fit, played: Sequence[Competitor]
) -> None:
    """Those who have just `played` get a point in their history."""
    now, histories = datetime.now(UTC).timestamp(), ladder_histories.c
    keys = {each: (ladder.id, ladder.bot_ids[each.name], _variant(each)) for each in competitors}
    provisional = (fit.matches < PROVISIONAL_MATCHES) | ~fit.is_linked
    counts = (numbers.astype(int) for numbers in (fit.matches, fit.wins, fit.losses))
    columns = [each.tolist() for each in (*counts, fit.elo.values.round(2) + 0.0, fit.elo.errors.round(2), provisional)]
    async with database.write() as connection:
        rows = ((*key, *figures) for key, *figures in zip(keys.values(), *columns, strict=True))
        await insert_rows(connection, ladder_ratings, rows, replacing(ladder_ratings))
        for competitor in played:
            _, bot, variant = keys[competitor]
            own = histories.ladder == ladder.id, histories.bot == bot, histories.version == variant
            points = _read_history(await connection.scalar(select(histories.points).where(*own)) or "[]")
            points.append((int(now), round(float(fit.elo.values[competitors.index(competitor)]), 1)))
            row = *keys[competitor], now, to_json(thinned(points))
            await insert_rows(connection, ladder_histories, [row], replacing(ladder_histories))


def thinned(points: History) -> History:
    """Past the limit, the point that is closest to its neighbours goes. So they spread evenly, and both ends stay."""
    if len(points) <= limits.LADDER_HISTORY_POINTS:
        return points
    closest = min(range(1, len(points) - 1), key=lambda place: points[place + 1][0] - points[place - 1][0])
    return points[:closest] + points[closest + 1 :]


async def read(connection: AsyncConnection, scope: Scope, versions: bool, history: bool, season: str | None) -> Ladder:
    """By default, of the ladder that was started last. Without `versions`, each bot's latest only."""
    query, known = _latest(), await every(connection)
    if scope.game or scope.rules:
        game, rules = game_of(scope, sorted({each[:2] for each in known}))
        query = query.where(ladders.c.game == game, ladders.c.rules == rules)
    rows = (await connection.execute(query)).all()
    if (ladder := _of_season(rows, season)) is None:
        names = listed([quoted(row.season) for row in rows if row.season], 20) or "none"
        raise NotFound(
            f"There is no season {quoted(season)}; the ladder has had {names}." if rows and season else NO_LADDER
        )
    ratings, settings = await _ratings(connection, ladder.id, history), msgspec.convert(ladder.settings, LadderSettings)
    gone = await _withdrawn(connection, ladder.game)
    ratings = [replace(each, withdrawn=True) if (each.bot, each.version) in gone else each for each in ratings]
    shown = ratings if versions else {rating.bot: rating for rating in ratings}.values()
    return Ladder(
        settings=settings,
        running=ladder.is_running,
        matches=sum(rating.matches for rating in ratings) // 2,
        leaderboard=sorted(shown, key=lambda rating: (-rating.elo, rating.bot)),
        latest=await _latest_tournaments(connection, ladder.id),
        closed=settings.has_closed,
        seasons=[each[2] for each in known if each[:2] == (ladder.game, ladder.rules)],
    )


async def every(connection: AsyncConnection) -> list[tuple[str, str, str]]:
    """The game, the rules and the season of each."""
    query = select(*ladders.c["game", "rules", "season"]).order_by(*ladders.c["game", "rules", "id"])
    return [(game, rules, season) for game, rules, season in await connection.execute(query)]


async def _withdrawn(connection: AsyncConnection, game: str) -> set[tuple[str, str | None]]:
    passed, uploads = tables.passed_uploads, tables.uploads
    own = select(passed.c.bot).join_from(passed, uploads).where(uploads.c.game == game)
    query = own.with_only_columns(tables.bots.c.name, passed.c.plays_as).join(tables.bots)
    rows = await connection.execute(query.where(passed.c.bot.not_in(own.where(passed.c.is_chosen).correlate(None))))
    return {(name, f"v{number}") for name, number in rows}


async def _ratings(connection: AsyncConnection, ladder: int, with_history: bool) -> list[Rating]:
    """The one that has played last comes last."""
    ratings, histories = ladder_ratings.c, ladder_histories.c
    same = (
        (histories.ladder == ratings.ladder) & (histories.bot == ratings.bot) & (histories.version == ratings.version)
    )
    query = select(ladder_ratings, tables.bots.c.name, histories.played_at)
    query = query.select_from(ladder_ratings.join(tables.bots).join(ladder_histories, same))
    if with_history:
        query = query.add_columns(histories.points)
    found = []
    for row in await connection.execute(query.where(ratings.ladder == ladder).order_by(histories.played_at)):
        name, version, fingerprint = _competitor(row.name, row.version)
        found.append(
            Rating(
                bot=name,
                version=version or None,
                fingerprint=fingerprint or None,
                matches=row.matches,
                wins=row.wins,
                losses=row.losses,
                elo=row.elo,
                elo_low=round(row.elo - row.error, 2),
                elo_high=round(row.elo + row.error, 2),
                provisional=row.is_provisional,
                played_at=datetime.fromtimestamp(row.played_at, UTC),
                history=_read_history(row.points) if with_history else [],
            )
        )
    return found


async def _latest_tournaments(connection: AsyncConnection, ladder: int) -> list[LadderTournament]:
    own, entrants = ladder_tournaments.c, tables.entrants.c
    latest = select(own.tournament).where(own.is_rated == True, own.ladder == ladder).order_by(own.tournament.desc())  # noqa: E712
    numbers = list(await connection.scalars(latest.limit(LATEST_TOURNAMENTS)))
    entered = select(tables.bots.c.name).join_from(tables.entrants, tables.bots).where(entrants.tournament.in_(numbers))
    names = list(await connection.scalars(entered.order_by(entrants.tournament.desc(), entrants.place)))
    return [
        LadderTournament(number, (first, second))
        for number, first, second in zip(numbers, names[::2], names[1::2], strict=True)
    ]


def _latest() -> Select[Any]:
    return select(ladders).order_by(ladders.c.is_running.desc(), ladders.c.started_at.desc())


def _of_season(rows: Iterable[Row[Any]], season: str | None) -> Row[Any] | None:
    return next((row for row in rows if season is None or row.season.casefold() == season.strip().casefold()), None)


def _variant(competitor: Competitor) -> str:
    return tables.VARIANT_SEPARATOR.join(competitor[1:]).removesuffix(tables.VARIANT_SEPARATOR)


def _competitor(name: str, variant: str) -> Competitor:
    return Competitor(name, *variant.split(tables.VARIANT_SEPARATOR))


def _pairing(
    names: Mapping[int, str], first: int, second: int, first_variant: str, second_variant: str, *wins: int
) -> tuple[tuple[Competitor, Competitor], Wins]:
    return (_competitor(names[first], first_variant), _competitor(names[second], second_variant)), Wins(*wins)
