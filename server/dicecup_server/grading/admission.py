"""Builds and checks every hand-in, one to a core, and puts the test positions to it. Equal programs are tried once."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from dicecup_protocol import Game
from dicecup_protocol.errors import DicecupError, first_error, listed, one_line
from dicecup_protocol.forfeits import Forfeit, accepted, charged_by_own_account
from dicecup_runner.admission import Workshop, check_submission
from dicecup_runner.faults import MachineFault
from dicecup_runner.kinds.submission import Submission
from dicecup_runner.runner import Runner
from dicecup_runner.source.fingerprint import fingerprint_of
from dicecup_server.files.output import replace_file
from dicecup_server.files.scored_positions import Case
from dicecup_server.grading.hand_ins import HandIn
from dicecup_server.hosting.host import usable_cores
from dicecup_server.records.settings import Settings
from dicecup_server.records.wording import counted

logger = logging.getLogger(__name__)

PROGRESS_SECONDS = 10
FILES_NAMED = 20  # of one hand-in; its page has them all


class Verdict(NamedTuple):
    case: Case
    complaint: str | None


class _Answer(NamedTuple):
    move: str
    value: float | None = None
    fault: str | None = None


@dataclass(eq=False)
class Work:
    """What became of a hand-in."""

    name: str
    hand_in: HandIn
    submission: Submission | None = None  # once it is built
    reason: str | None = None  # why it failed
    is_machines_fault: bool = False
    seconds_a_turn: float = 0.0  # in its check
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        return self.submission is not None and self.reason is None

    @property
    def program(self) -> str:
        """Its fingerprint."""
        return (self.submission and self.submission.fingerprint) or ""

    @property
    def cases_passed(self) -> int:
        return sum(not verdict.complaint for verdict in self.verdicts)


@dataclass
class Admission:
    workshop: Workshop
    folder: Path
    game: Game
    settings: Settings
    cases: Sequence[Case]
    as_known: Callable[[Submission], Submission]
    _trials: dict[str, asyncio.Task[tuple[float, list[Verdict]]]] = field(default_factory=dict)

    async def admit_all(self, works: Sequence[Work], again: Sequence[Work] = ()) -> None:
        """Those that are tried `again` answer the test positions anew, if they failed to answer any."""
        done, last_said = 0, time.monotonic()
        logger.warning("Building and checking %s.", counted(len(works), "hand-in"))

        async def admit_some(waiting: list[Work], core: int) -> None:
            nonlocal done, last_said
            while waiting:
                await self._admit(work := waiting.pop(0), core, work in again)
                done += 1
                if done < len(works) and time.monotonic() > last_said + PROGRESS_SECONDS:
                    last_said = time.monotonic()
                    logger.warning("%d of %d are checked.", done, len(works))

        # Those go first, since equal programs share one trial.
        for some in [work for work in works if work in again], [work for work in works if work not in again]:
            with first_error():
                async with asyncio.TaskGroup() as tasks:
                    for core in usable_cores():
                        tasks.create_task(admit_some(some, core))
        for work in (work for work in works if work.hand_in.passed_over):
            files = listed((one_line(file, 200) for file in work.hand_in.passed_over), FILES_NAMED)
            logger.warning("Passed over, of %s: %s.", work.name, files)
        logger.warning("%d of %d passed.", sum(work.is_sound for work in works), len(works))

    async def _admit(self, work: Work, core: int, is_again: bool) -> None:
        try:
            if work.hand_in.doubt:
                raise MachineFault(work.hand_in.doubt)
            built = await self.workshop.build(work.name, work.hand_in.entries, core, work.hand_in.passed_over)
            bot = self.as_known(built)
            work.submission = replace(bot, log=self.folder / f"{bot.fingerprint}.log")
            if (former := self.folder / f"{fingerprint_of([bot.name, work.program])}.log").exists():
                former.replace(work.submission.log)  # as release 0.2.0 called it
            if work.program not in self._trials:
                self._trials[work.program] = asyncio.create_task(self._try(work.submission, core, is_again))
            work.seconds_a_turn, work.verdicts = await self._trials[work.program]
        except DicecupError as mistake:
            work.reason, work.is_machines_fault = str(mistake), isinstance(mistake, MachineFault)

    async def _try(self, bot: Submission, core: int, is_again: bool) -> tuple[float, list[Verdict]]:
        """A pass is remembered, or a bot that fails now and then could drop out of a tournament that it has begun.

        So are its answers, or a bot that guesses would get another mark from each run.
        """
        seconds = self.settings.move_time + self.settings.bank
        terms = self.game.name, self.game.rules, str(seconds), repr(bot.sandbox)
        note = self.folder / f"{fingerprint_of([str(bot.fingerprint), *terms])}.passed"
        if (former := self.folder / f"{fingerprint_of([bot.name, bot.packed.name, *terms])}.passed").exists():
            former.replace(note)  # as release 0.2.0 called it
        if not note.exists():
            bot.log.unlink(missing_ok=True)
            replace_file(note, str(await check_submission(bot, self.game, seconds, core)).encode())
        sheet = note.with_suffix(".answers")
        answers = msgspec.json.decode(sheet.read_bytes(), type=dict[str, _Answer]) if sheet.exists() else {}
        answers = {key: answer for key, answer in answers.items() if not (is_again and answer.fault)}
        if more := {_key_of(case): case for case in self.cases if _key_of(case) not in answers}:
            answers |= await self._answers(bot, more, seconds, core)
            replace_file(sheet, msgspec.json.encode(answers))
        given = [answers[_key_of(case)] for case in self.cases]
        return float(note.read_text() or 0), [
            Verdict(case, answer.fault or case.complaint(answer.move, answer.value))
            for case, answer in zip(self.cases, given, strict=True)
        ]

    async def _answers(
        self, bot: Submission, cases: Mapping[str, Case], seconds: float, core: int
    ) -> dict[str, _Answer]:
        runner, answers = Runner(bot, self.settings.lag), {}
        runner.core = core
        try:
            for number, (key, case) in enumerate(cases.items()):
                turn = msgspec.structs.replace(case.turn, match=f"test {number}", time_ms=round(1000 * seconds))
                answer = await runner.answer(turn)
                try:
                    play = accepted(turn, answer, charged_by_own_account(answer), 1000 * self.settings.lag)
                    answers[key] = _Answer(play.move, answer.info.value if answer.info else None)
                except Forfeit as forfeit:
                    answers[key] = _Answer("", fault=str(forfeit))
        finally:
            await runner.stop()
        return answers


def _key_of(case: Case) -> str:
    return msgspec.json.encode(case.turn.situation).decode()
