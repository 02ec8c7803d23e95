import numpy as np

from dicecup_server.stats.machines import MachineTally, machines_of


def odd(tallies):
    return {
        each.machine: (each.odd_forfeits, each.odd_times)
        for each in machines_of(tallies)
        if each.odd_forfeits or each.odd_times
    }


def test_a_machine_is_held_against_the_same_bots_on_the_others():
    usual = {0: MachineTally(200, 0, 4000, 4000.0), 1: MachineTally(200, 0, 4000, 400_000.0)}
    mostly_the_slow_bot = {0: MachineTally(20, 0, 400, 400.0), 1: MachineTally(900, 0, 18_000, 1_800_000.0)}
    machines = {f"usual {number}": usual for number in range(8)} | {"other pairs": mostly_the_slow_bot}
    assert odd(machines) == {}
    assert odd(machines | {"slow": {0: MachineTally(200, 0, 4000, 8000.0)}}) == {"slow": (False, True)}
    assert odd(machines | {"broken": {0: MachineTally(20, 20, 0, 0.0)}}) == {"broken": (True, False)}
    assert odd({"alone": {0: MachineTally(20, 20, 9, 9.0)}}) == {}


def test_forfeits_by_chance_seldom_point_at_a_machine():
    rng = np.random.default_rng(1)
    runs = ({str(n): {0: MachineTally(200, 2 * int(rng.binomial(100, 0.05)))} for n in range(5)} for _ in range(100))
    assert sum(bool(odd(run)) for run in runs) <= 1
