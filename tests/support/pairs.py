"""Pairs played through the referee, without sockets."""

import itertools
import random

from dicecup_protocol.messages import Move, Resign
from dicecup_server.records.settings import Settings
from dicecup_server.referee.referee import Ask, Referee, Reply
from dicecup_server.referee.spec import Fixture, TournamentSpec

FIRST_PAIR = Fixture(0, 0, 0, 1)


def spec_of(positions=(), seed="seed", **settings):
    return TournamentSpec(1, Settings(**settings), ["ada", "bob"], seed, positions)


def first_play(ask, charged_ms=1.0):
    return Reply(Move(ask.turn.id, ask.turn.plays()[0].move), charged_ms)


def slow_to_double(seed, quitting=0.0):
    """Random replies, but with few enough doubles and drops for games to be played out too."""
    rng = random.Random(seed)

    def reply(ask):
        plays = ask.turn.plays()
        if rng.random() < quitting:
            return Reply(Resign(ask.turn.id))
        weights = {"double": (12, 1), "take": (2, 1)}.get(ask.turn.decision)
        return Reply(Move(ask.turn.id, rng.choices(plays, weights)[0].move), 1.0)

    return reply


def referee_pair(spec, reply_to=first_play, fixture=FIRST_PAIR):
    """The two results, and every event in order."""
    referee = Referee(spec, fixture, itertools.count())
    events = latest = referee.begin()
    while latest and isinstance(latest[-1], Ask):
        latest = referee.receive(reply_to(latest[-1]))
        events = events + latest
    return referee.results, events
