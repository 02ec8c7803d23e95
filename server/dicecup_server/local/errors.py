"""Where the points go: each bot's losses, its worst mistakes, and a suite of positions made from them."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from dicecup_protocol import Turn, load_game
from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server.files.output import open_output
from dicecup_server.files.situations import read_situation
from dicecup_server.records import limits
from dicecup_server.records.errors import NotFound
from dicecup_server.records.losses import ErrorsBy, KindOfLoss, Worst
from dicecup_server.records.reports import Blunder, ErrorRate, Tournament
from dicecup_server.records.scope import Scope
from dicecup_server.records.wording import counted
from dicecup_server.results.source import Source

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    bot: str | None = None
    by: ErrorsBy | None = None
    kind: str | None = None
    top: int | None = None
    min_loss: float | None = None
    suite: Path | None = None

    @property
    def rows_by(self) -> ErrorsBy | None:
        """One kind's mistakes stand under that kind's own figures."""
        return self.by or next((each for each in ErrorsBy if self.kind in each.kinds), None)

    @property
    def picks_moves(self) -> bool:
        return any(each is not None for each in (self.kind, self.top, self.min_loss, self.suite))


async def errors(source: Source, scope: Scope, question: Question) -> list[ErrorRate] | list[KindOfLoss]:
    rates = await source.error_rates(scope)
    if question.bot is not None and not (own := [rate for rate in rates if rate.bot == question.bot]):
        others = f"; those of {listed(quoted(rate.bot) for rate in rates)} have" if rates else ""
        raise NotFound(f"No move of {quoted(question.bot)} has been judged here{others}.")
    rates = rates if question.bot is None else own
    found: list[ErrorRate] | list[KindOfLoss]
    if by := question.rows_by:
        found = await _by_kind(source, scope, question, by, bool(rates))
        blunders = [each for row in found for each in row.blunders]
    else:
        found = [await _with_its_worst(rate, source, scope, question) for rate in rates]
        blunders = [each for rate in found for each in (*rate.blunders, *rate.cube_blunders)]
    if question.suite:
        tournaments = {number: await source.tournament(number) for number in {each.tournament for each in blunders}}
        await asyncio.to_thread(_write_suite, question.suite, [(it, tournaments[it.tournament]) for it in blunders])
    return found


async def _by_kind(source: Source, scope: Scope, question: Question, by: ErrorsBy, is_judged: bool) -> list[KindOfLoss]:
    rows = await source.losses(scope, by, question.bot)
    if is_judged and not rows:
        raise DicecupError(
            "Only backgammon has phases." if by is ErrorsBy.PHASE else "No cube decision was judged here."
        )
    if not (rows := [row for row in rows if question.kind in (None, row.kind)]) and is_judged:
        raise NotFound(f"No decision here is of the kind {quoted(question.kind or '')}.")
    if not question.picks_moves:
        return rows
    return [replace(row, blunders=await _worst(source, scope, question, row.bot, [row.kind])) for row in rows]


async def _with_its_worst(rate: ErrorRate, source: Source, scope: Scope, question: Question) -> ErrorRate:
    if not question.picks_moves:
        return rate
    found = await _worst(source, scope, question, rate.bot, [])
    is_cube = [bool(each.gnubg_id) and not each.dice for each in found]
    plays, cube = ([each for each, kind in zip(found, is_cube, strict=True) if kind is want] for want in (False, True))
    return replace(rate, blunders=plays, cube_blunders=cube)


async def _worst(source: Source, scope: Scope, question: Question, bot: str, kinds: Sequence[str]) -> list[Blunder]:
    most = question.top or (Worst.limit if question.min_loss is None else limits.MISTAKES_LISTED)
    which, found = Worst(bot, tuple(kinds), question.min_loss or 0), list[Blunder]()
    while len(found) < most:
        limit = min(most - len(found), limits.PAGE_ITEMS)
        found += (page := await source.worst(scope, replace(which, offset=len(found), limit=limit)))
        if len(page) < limit:
            return found
    if most == limits.MISTAKES_LISTED:
        logger.warning("Only the worst %s of %s are given.", counted(most, "mistake"), bot)
    return found


def _write_suite(path: Path, blunders: Sequence[tuple[Blunder, Tournament]]) -> None:
    """Each position once, with every legal answer valued as its tournament's judge would today."""
    from dicecup_bots.judges import load_judge

    lines: dict[object, dict[str, object]] = {}
    for blunder, about in blunders:
        game, position = load_game(about.game, about.rules), blunder.gnubg_id or blunder.position
        turn = Turn.asking(game, read_situation(game, position, [*blunder.dice]))
        moves = [play.move for play in turn.legal]
        judge = load_judge(about.game, about.rules, about.settings.judge_depth)
        values = [round(value, 5) + 0.0 for value in judge.values_to_judge(turn.situation, moves.index(blunder.move))]
        best = [move for move, value in zip(moves, values, strict=True) if value == max(values)]
        line: dict[str, object] = {
            "position": position,
            "dice": blunder.dice,
            "best": best[0] if len(best) == 1 else best,
        }
        line |= {"played": blunder.move, "loss": blunder.loss, "phase": blunder.phase}
        line |= {"game": about.game, "rules": about.rules, "equity": dict(zip(moves, values, strict=True))}
        lines.setdefault(turn.situation, line)
    if not lines:
        raise DicecupError(f"No mistake fits, so {path} was not written.")
    with open_output(path) as stream:
        stream.writelines(msgspec.json.encode(line).decode() + "\n" for line in lines.values())
    logger.warning("%s has %s.", path, counted(len(lines), "position"))
