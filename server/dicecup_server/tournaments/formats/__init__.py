"""The tournament formats. A new one is a `Schedule` in this package, a member of `Format`, and a line here.

One whose results decide its length, as a knockout's do, must also be known to `verify/schedule.py` and to
`count_finished_pairs` in `store/tournaments.py`.
"""

from dicecup_server.records.settings import Format, Settings
from dicecup_server.tournaments.formats.gauntlet import Gauntlet
from dicecup_server.tournaments.formats.knockout import Knockout
from dicecup_server.tournaments.formats.round_robin import RoundRobin
from dicecup_server.tournaments.formats.schedule import Schedule
from dicecup_server.tournaments.formats.swiss import Swiss

_SCHEDULES: dict[Format, type[Schedule]] = {
    Format.ROUND_ROBIN: RoundRobin,
    Format.GAUNTLET: Gauntlet,
    Format.SWISS: Swiss,
    Format.KNOCKOUT: Knockout,
}


def schedule_of(entrants: int, settings: Settings) -> Schedule:
    return _SCHEDULES[settings.format](entrants, settings)
