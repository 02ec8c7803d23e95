r"""The champion as a bot file whose settings scale the margins of its search's plan, for `dicecup tune`.

dicecup tune scripts/tunable_champion.py --against champion:nodes=40000 \
    --param shallow=0.3..3:log --param deep=0.3..3:log
"""

import math

from dicecup_bots.backgammon import filtered
from dicecup_bots.builtin.champion import ChampionBot

SHIPPED_PLAN = list(filtered.PLAN)


def setup(shallow=1.0, deep=1.0, nodes=40_000):
    """`shallow` scales the margins of depth 2, and `deep` those of the greater depths."""
    global champion
    filtered.PLAN[:] = [
        stage._replace(margin=stage.margin * (shallow if stage.depth == 2 else deep)) for stage in SHIPPED_PLAN
    ]
    champion = ChampionBot(name="", nodes=nodes)
    champion.warm_up()


def choose(turn):
    return champion.begin(turn, math.inf).move
