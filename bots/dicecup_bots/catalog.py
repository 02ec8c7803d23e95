"""The built-in bots, by name. A new one is a class in `builtin/`, and a line here."""

from pathlib import Path

from dicecup_bots.builtin.champion import ChampionBot
from dicecup_bots.builtin.depth_limited import AlphaBetaBot, ExpectimaxBot, MinimaxBot, Star1Bot, Star2Bot
from dicecup_bots.builtin.gnubg import GnubgBot
from dicecup_bots.builtin.mcts import MctsBot
from dicecup_bots.builtin.parallel import AphidBot, DtsBot, ParallelExpectimaxBot, YbwcBot
from dicecup_bots.builtin.random import RandomBot
from dicecup_bots.builtin.ubgi import UbgiBot
from dicecup_runner.description.bot import Bot
from dicecup_runner.kinds.program_bot import ProgramBot
from dicecup_runner.kinds.reading import read_description

BUILTINS: dict[str, type[Bot]] = {
    bot.kind: bot
    for bot in (
        ExpectimaxBot,
        ParallelExpectimaxBot,
        MinimaxBot,
        AlphaBetaBot,
        Star1Bot,
        Star2Bot,
        YbwcBot,
        AphidBot,
        DtsBot,
        MctsBot,
        RandomBot,
        ChampionBot,
        GnubgBot,
        UbgiBot,
        ProgramBot,
    )
}


def parse_bot(description: str, directory: Path | None = None) -> Bot:
    """The bot that a description gives, built in or not."""
    return read_description(description, BUILTINS, directory)
