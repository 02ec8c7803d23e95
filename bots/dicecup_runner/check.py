"""Whether a bot loads and plays. `grade`, an upload, `bot check` and the kit all go by this one check."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

import msgspec

from dicecup_protocol import Game, Turn
from dicecup_protocol.forfeits import Forfeit, accepted, charged_by_own_account
from dicecup_protocol.games.decisions import situation_in_words
from dicecup_protocol.games.situation import Situation
from dicecup_protocol.messages import DEFAULT_LAG_SECONDS, Ending
from dicecup_runner.description.bot import Bot
from dicecup_runner.faults import BotFault
from dicecup_runner.hard_cases import HUGE_LIST, SHORT_CLOCK, SHORT_CLOCK_SECONDS, hard_cases
from dicecup_runner.runner import Runner

LATE_SECONDS = 0.2  # more than the clock allows, since one slow turn here would cost it every match
ONLY_ADVICE = (HUGE_LIST, SHORT_CLOCK)  # too rare to fail a bot that searches honestly


@dataclass(frozen=True)
class Finding:
    case: str
    ok: bool
    detail: str
    required: bool = True
    ms: float | None = None

    @property
    def fails(self) -> bool:
        return self.required and not self.ok

    def __str__(self) -> str:
        return f"{'ok  ' if self.ok else 'FAIL' if self.required else 'warn'}  {self.case}: {self.detail}"


async def findings(
    bot: Bot, game: Game, seconds: float, core: int | None = None, with_advice: bool = True
) -> AsyncGenerator[Finding, None]:
    """It has so many `seconds` for each turn."""
    bot.check_game(game)
    cases, ordinary = hard_cases(game)
    runner = Runner(bot, LATE_SECONDS)
    runner.core = core
    try:
        await runner.start()
    except BotFault as fault:
        yield Finding("Loading", False, str(fault))
    else:
        for case, situation in (cases | {SHORT_CLOCK: ordinary[0]}).items():
            if with_advice or case not in ONLY_ADVICE:
                yield await _tried(
                    runner, game, case, situation, SHORT_CLOCK_SECONDS if case == SHORT_CLOCK else seconds
                )
    finally:
        await runner.stop()


async def _tried(runner: Runner, game: Game, case: str, situation: Situation, seconds: float) -> Finding:
    turn = msgspec.structs.replace(Turn.asking(game, situation, round(1000 * seconds)), id=2**52, match="check")
    answer, is_required = await runner.answer(turn), case not in ONLY_ADVICE
    runner.check()
    ms = charged_by_own_account(answer)
    try:
        accepted(turn, answer, ms, 1000 * (LATE_SECONDS if is_required else DEFAULT_LAG_SECONDS))
    except Forfeit as forfeit:
        advice = runner.bot.advice_if_late if forfeit.ending is Ending.TIMEOUT else ""
        detail = f"It failed the check in {situation_in_words(game, situation)}. {forfeit} {advice}"
        return Finding(case, False, detail.strip(), is_required, ms)
    return Finding(case, True, f"{len(turn.legal):,} plays, {ms:,.0f} ms", is_required, ms)
