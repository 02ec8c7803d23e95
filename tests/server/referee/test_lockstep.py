"""Nobody learns anything early: a property of all that the bots and the spectators are sent."""

import itertools

import pytest

from dicecup_protocol.messages import End
from dicecup_server.referee.referee import Ask, Referee
from tests.support.pairs import FIRST_PAIR, slow_to_double, spec_of

BARRIERS = {"double": 0, "take": 1, "play": 2}


def barriers_of(match):
    """For each turn, the forfeited one too: its game, its roll and its barrier. Counted from the record alone."""
    turns = [(move.game, move.decision) for move in match.moves]
    turns += [(len(match.games) - 1, match.forfeited.decision)] if match.forfeited else []
    found = []
    for game, decisions in itertools.groupby(turns, key=lambda turn: turn[0]):
        roll = 0
        for _, decision in decisions:
            found.append((game, roll, BARRIERS[decision]))
            roll += decision == "play"
    return found


def turns_asked(match):
    yield from (number for number, move in enumerate(match.moves) if move.wall_ms is not None)
    yield len(match.moves)


@pytest.mark.parametrize("rules", ["cube", "match-3"])
@pytest.mark.parametrize("seed", range(12))
def test_whatever_has_been_shown_lies_before_every_decision_still_to_be_made(rules, seed):
    referee = Referee(spec_of(rules=rules, seed=str(seed)), FIRST_PAIR, itertools.count())
    reply, moments = slow_to_double(seed, quitting=0.01 * (seed % 3)), []
    events = referee.begin()
    while events and isinstance(events[-1], Ask):
        shown = {
            live.match: len(live.moves) + bool(live.record and live.record.forfeited) for live in referee.as_seen()
        }
        moments.append((events, shown, {live.match for live in referee.as_seen() if live.record}))
        events = referee.receive(reply(events[-1]))

    barriers = {match.match: barriers_of(match) for match in referee.results}
    asked = {match.match: turns_asked(match) for match in referee.results}
    sent, passed = (0, 0, 0), (-1, 0, 0)  # the latest barrier that a bot was asked at, and that anyone saw the end of
    for events, shown, ended in moments:
        ended |= {event.message.match for event in events[:-1] if isinstance(event.message, End)}
        seen = [barriers[match][count - 1] for match, count in shown.items() if count]
        passed = max(passed, *seen, *(barriers[match][-1] for match in ended), passed)
        now = barriers[events[-1].turn.match][next(asked[events[-1].turn.match])]
        assert passed < now
        assert sent <= now  # so no roll has been sent to anybody before a cube decision that precedes it
        sent = now
