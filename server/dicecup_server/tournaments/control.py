"""All that the API and the pages may ask of a running arena: changes, and what only its memory holds.

They ask from another process, so every method is a coroutine whose arguments and result can be pickled.
"""

import logging
from typing import NamedTuple

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server.analysis.analyst import Analyst
from dicecup_server.connections.handshake import Handshake
from dicecup_server.records import limits
from dicecup_server.records.bots import Credentials, Hosted, checked_name
from dicecup_server.records.errors import Conflict, NotFound
from dicecup_server.records.ladder import LadderSettings, LadderState
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.views import LiveMatch, LivePair
from dicecup_server.store import uploads
from dicecup_server.store.registry import Registry
from dicecup_server.store.uploads import Version
from dicecup_server.tournaments.checks import checked_judge_depth, checked_tournament
from dicecup_server.tournaments.director import Director
from dicecup_server.tournaments.hosting import Offers
from dicecup_server.tournaments.ladder import LadderKeeper
from dicecup_server.tournaments.running import Venue

logger = logging.getLogger(__name__)


class LiveState(NamedTuple):
    """Of one tournament."""

    note: str | None  # why it is not moving
    analysis_failure: str | None


class Control:
    def __init__(
        self,
        venue: Venue,
        director: Director,
        analyst: Analyst,
        registry: Registry,
        handshake: Handshake,
        ladder: LadderKeeper,
    ) -> None:
        self._venue, self._director, self._analyst = venue, director, analyst
        self._registry, self._handshake, self._ladder = registry, handshake, ladder
        self._hosting = venue.resources.hosting

    async def register(self, names: list[str], by_strangers: bool = False) -> list[Credentials]:
        """Registers all of them, or none."""
        names = [checked_name(name) for name in names]
        if not len(set(names)) == len(names) <= limits.ENTRANTS:
            raise DicecupError(f"Register at most {limits.ENTRANTS:,} bots at once, and each of them once.")
        self._refuse_house_bots(names)
        tokens = await self._registry.register(names, by_strangers)
        await self._hosting.reconsider()
        return [Credentials(name, token) for name, token in tokens.items()]

    async def rotate(self, name: str) -> Credentials:
        name = checked_name(name)
        self._refuse_house_bots([name])
        token = await self._registry.rotate(name)
        self._handshake.disconnect(name)
        await self._hosting.reconsider()
        return Credentials(name, token)

    async def revoke(self, name: str) -> None:
        name = checked_name(name)
        self._refuse_house_bots([name])
        await self._registry.revoke(name)
        self._handshake.disconnect(name)
        await self._hosting.reconsider()

    async def rename(self, old: str, new: str) -> None:
        old, new = checked_name(old), checked_name(new)
        self._refuse_house_bots([old, new])
        await self._registry.check_rename(old, new)  # holding back drops pairs, so a refusal must come first
        async with self._ladder.holding_back(), self._director.holding_back(old):
            await self._registry.rename(old, new)
            await self._hosting.reconsider()
            self._venue.lobby.rename(old, new)

    async def create(self, new: NewTournament) -> int:
        new = checked_tournament(new)
        if unknown := self._registry.without_token(new.bots):
            raise NotFound(f"Not registered, or revoked: {listed(map(quoted, unknown))}.")
        if new.seed and len(new.seed) < limits.GUESSABLE_SEED_LENGTH:
            logger.warning("The next tournament has a short seed, which its bots could guess.")
        return await self._director.create(new, {})

    async def pause(self, tournament: int) -> None:
        await self._director.pause(tournament)

    async def resume(self, tournament: int) -> None:
        await self._director.resume(tournament)

    async def cancel(self, tournament: int) -> None:
        await self._director.cancel(tournament)
        self._analyst.wake(tournament)  # some pairs may have been waiting for earlier ones, which now never come

    async def extend(self, tournament: int, pairs: int) -> None:
        await self._director.extend(tournament, pairs)

    async def delete(self, tournament: int) -> None:
        await self._director.delete(tournament)

    async def analyse(self, tournament: int, judge_depth: float | None = None) -> None:
        await self._analyst.start_again(tournament, None if judge_depth is None else checked_judge_depth(judge_depth))

    async def start_ladder(self, settings: LadderSettings) -> None:
        await self._ladder.start(settings)

    async def stop_ladder(self) -> None:
        await self._ladder.stop()

    async def ladder_state(self) -> LadderState:
        return self._ladder.state()

    async def submit(self, bot: str, file: str, game: str, code: bytes) -> int:
        return await self._hosting.submit(bot, file, game, code)

    async def use(self, bot: str, version: int) -> None:
        await self._hosting.use(Version(bot, version))

    async def withdraw(self, bot: str, game: str | None) -> None:
        await uploads.withdraw(self._venue.database, bot, game and load_game(game).name)
        await self._hosting.reconsider()

    async def unbuildable(self, bot: str) -> list[int]:
        return self._hosting.unbuildable(bot)

    async def offers(self) -> Offers:
        return self._hosting.offers

    async def hosted_bots(self) -> dict[str, Hosted]:
        return dict(self._hosting.kinds())

    async def live_states(self, tournaments: list[int]) -> list[LiveState]:
        return [LiveState(self._director.note(number), self._analyst.failure(number)) for number in tournaments]

    async def connection_counts(self) -> dict[str, int]:
        return self._venue.lobby.connection_counts()

    async def live_pairs(self, tournament: int, offset: int, limit: int) -> list[LivePair]:
        playing = sorted(self._director.referees(tournament).items())[offset : offset + limit]
        return [LivePair(pair, referee.bots, referee.rolls_played) for pair, referee in playing]

    async def live_matches(self, tournament: int, pair: int) -> list[LiveMatch]:
        """Empty unless the pair is being played, or is not yet stored."""
        referee = self._director.referees(tournament).get(pair)
        return list(referee.as_seen()) if referee else []

    async def storage_trouble(self) -> str | None:
        return self._venue.writer.trouble

    async def metrics(self) -> bytes:
        return self._venue.metrics.render()

    def _refuse_house_bots(self, names: list[str]) -> None:
        if house := [name for name in names if name in self._hosting.offers.house]:
            raise Conflict(
                f"{listed(map(quoted, house), 5)}: the arena runs a house bot of that name, which has no token."
            )
