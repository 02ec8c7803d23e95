"""Whether one of a cluster's machines differs from the rest, as one that is overloaded or lacks a library does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dicecup_server.records.reports import Machine
from dicecup_server.records.results import FORFEITS, MatchRecord

FALSE_ALARMS = 0.001  # the chance that equal machines have one pointed out for its forfeits
ODD_RATIO = 1.3  # of times, either way; machines of one make differ by less
LEAST_MATCHES = 20  # for times to be compared, since positions differ too


class MachineTally(NamedTuple):
    """Of one bot on one machine."""

    matches: int = 0
    forfeits: int = 0
    moves: int = 0
    total_ms: float = 0.0

    def plus(self, other: "MachineTally", sign: int = 1) -> "MachineTally":
        return MachineTally._make(ours + sign * theirs for ours, theirs in zip(self, other, strict=True))


def machine_tally(match: MatchRecord, bot: str) -> MachineTally:
    times = [move.wall_ms for move in match.moves if move.bot == bot and move.wall_ms is not None]
    return MachineTally(1, int(match.ending in FORFEITS and match.winner != bot), len(times), sum(times))


def machines_of(tallies: Mapping[str, Mapping[int, MachineTally]]) -> Iterator[Machine]:
    """From the tallies by machine and bot. Each bot is held against itself on the other machines."""
    everywhere = defaultdict[int, MachineTally](MachineTally)
    for bot, tally in (entry for by_bot in tallies.values() for entry in by_bot.items()):
        everywhere[bot] = everywhere[bot].plus(tally)
    for name, by_bot in sorted(tallies.items()):
        both = [(here, everywhere[bot].plus(here, -1)) for bot, here in by_bot.items()]
        timed = [(here, rest) for here, rest in both if min(here.matches, rest.matches) >= LEAST_MATCHES and rest.moves]
        expected_ms = sum(here.moves * rest.total_ms / rest.moves for here, rest in timed)
        ratio = round(sum(here.total_ms for here, _ in timed) / expected_ms, 3) if expected_ms else None
        yield Machine(
            machine=name,
            matches=sum(here.matches for here, _ in both) // 2,
            forfeits=sum(here.forfeits for here, _ in both),
            time_ratio=ratio,
            odd_forfeits=min(_chance_of_so_many(*each) for each in both) * len(tallies) * len(both) < FALSE_ALARMS,
            odd_times=ratio is not None and not 1 / ODD_RATIO <= ratio <= ODD_RATIO,
        )


def _chance_of_so_many(here: MachineTally, rest: MachineTally) -> float:
    """Fisher's exact test. It counts pairs, since what costs one match of a pair often costs the other."""
    if not here.forfeits or not rest.matches:
        return 1.0
    from scipy.stats import hypergeom

    forfeits, all_forfeits = here.forfeits // 2, here.forfeits // 2 + rest.forfeits // 2
    return float(hypergeom.sf(forfeits - 1, (here.matches + rest.matches) // 2, all_forfeits, here.matches // 2))
