"""One guest's match. It has the same referee as any pair, with a person in one seat."""

import asyncio
import contextlib
import itertools
import logging
import secrets
import time
from typing import cast

from dicecup_bots.judges import has_judge
from dicecup_protocol import Game, Turn
from dicecup_protocol.dice import commitment, new_secret
from dicecup_protocol.games.situation import Decision
from dicecup_protocol.messages import Move, Resign, decode_from_arena, encode
from dicecup_runner.description.bot import Bot
from dicecup_server.hosting.host import Host
from dicecup_server.http.guests.judge import GuestJudge
from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict
from dicecup_server.records.guests import GuestMatch, GuestMove, GuestTurn, Option, Review
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.settings import Odds, Settings
from dicecup_server.records.views import Analysis
from dicecup_server.referee.pair import RunnerSide
from dicecup_server.referee.referee import Ask, Event, NoAnswer, Referee, Reply
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.results.replays import replay_of, replay_so_far
from dicecup_server.stats.mistakes import Mistakes

logger = logging.getLogger(__name__)

GUEST_SIDE = 0
FIXTURE = Fixture(0, 0, 0, 1)


class GuestTable:
    def __init__(self, bot: Bot, game: Game, host: Host, judge: GuestJudge) -> None:
        self.id = secrets.token_urlsafe(16)
        self.waiting_since: float | None = None  # for the guest
        self._bot, self._game, self._judge = bot, game, judge
        self._lent = contextlib.ExitStack()
        self._opponent = RunnerSide(self._lent.enter_context(host.lending([bot]))[0].answer)
        self._guest = "Visitor" if bot.name == "Guest" else "Guest"
        self._seed, self._salt = new_secret(), new_secret()
        settings = Settings(
            game=game.name,
            rules=game.rules,
            move_time=limits.GUEST_BOT_SECONDS,
            odds=(Odds(0, limits.GUEST_MOVE_SECONDS),),
        )
        spec = TournamentSpec(0, settings, [self._guest, bot.name], self._seed)
        who_begins = spec.dice(FIXTURE).opener(0, 0).below(2)
        self._referee = Referee(spec, FIXTURE, itertools.count(1), mirrors=[who_begins])
        self._turn: Turn | None = None  # the guest's
        self._timer: asyncio.TimerHandle | None = None
        self._has_resigned = False
        self._analysis = Analysis.WAITING if has_judge(game) else Analysis.NONE
        self._review: Review | None = None
        self.work: asyncio.Task[None] | None = None  # the bot's turn, or the analysis
        self._go_on(self._referee.begin())

    @property
    def has_ended(self) -> bool:
        return bool(self._referee.results)

    @property
    def is_settled(self) -> bool:
        """Nothing more will be done for it."""
        return self.has_ended and self._analysis is not Analysis.WAITING

    def move(self, move: GuestMove) -> None:
        """Raises IllegalMove. Unlike a bot, a person forfeits nothing by a slip."""
        if self._turn is None or self._turn.id != move.turn:
            raise Conflict("That turn is over; the match has moved on.")
        self._reply(Move(move.turn, self._turn.read_move(move.move).move))

    def resign(self, reason: str | None = None) -> None:
        """While the bot thinks, it takes effect at the guest's next turn."""
        self._has_resigned = True
        if self._turn:
            self._reply(Resign(self._turn.id, reason))

    def close(self) -> None:
        for pending in self._timer, self.work:
            if pending:
                pending.cancel()

    def as_seen(self) -> GuestMatch:
        ((match, bots, start, moves, record),) = self._referee.as_seen()
        game, turn = self._game, self._turn
        legal = [Option(play.move, game.board(play.position)) for play in turn.legal] if turn else []
        return GuestMatch(
            id=self.id,
            guest=self._guest,
            bot=self._bot.name,
            game=game.name,
            rules=game.rules,
            live=record is None,
            matches=[replay_of(game, record) if record else replay_so_far(game, match, bots, start, moves)],
            turn=GuestTurn(turn.id, turn.decision or Decision.PLAY, turn.dice, legal) if turn else None,
            commitment=commitment(self._seed, self._salt),
            salt=self._salt,
            seed=self._seed if record else None,
            analysis=self._analysis,
            review=self._review,
            max_points=game.max_points,
        )

    def _reply(self, answer: Move | Resign | NoAnswer) -> None:
        assert self._timer
        assert self.waiting_since is not None
        self._timer.cancel()
        reply = Reply(answer, 1000 * (time.monotonic() - self.waiting_since))
        self._turn = self.waiting_since = None
        self._go_on(self._referee.receive(reply))

    def _go_on(self, events: list[Event]) -> None:
        ask = next((event for event in events if isinstance(event, Ask)), None)
        if ask is None:
            self._lent.close()
            if self._analysis is Analysis.WAITING:
                self.work = asyncio.create_task(self._analyse(self._referee.results[0]))
            return
        if ask.side != GUEST_SIDE:
            self.work = asyncio.create_task(self._ask_bot(ask.turn))
            return
        self._turn, self.waiting_since = cast(Turn, decode_from_arena(encode(ask.turn))), time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(limits.GUEST_MOVE_SECONDS, self._reply, NoAnswer.SILENCE)
        if self._has_resigned:
            self.resign()

    async def _ask_bot(self, turn: Turn) -> None:
        try:
            reply = await self._opponent.ask(turn)
        except Exception:  # or the table would keep its place for ever
            logger.exception("A guest's opponent failed through a fault of ours.")
            reply = Reply(Resign(turn.id), 0)
        self._go_on(self._referee.receive(reply))

    async def _analyse(self, match: MatchRecord) -> None:
        try:
            judge, (turns,) = await self._judge.analyse(self._game.name, self._game.rules, match)
        except Exception:
            logger.exception("A guest's match could not be analysed.")
            self._analysis = Analysis.FAILED
            return
        notes = [turn.analysis for turn in turns]
        for move, note in zip(match.moves, notes, strict=False):
            move.luck, move.value, move.loss, move.best = note.luck, note.value, note.loss, note.best
            move.normalised_loss = note.normalised_loss
        luck = sum(turn.analysis.luck * (1 if match.bots[turn.seat] == self._guest else -1) for turn in turns)
        (mistakes := Mistakes()).add(Mistakes.of(self._guest, 0, match, notes))
        self._review, self._analysis = Review(round(luck, 3), mistakes.rate(self._guest, [judge])), Analysis.DONE
