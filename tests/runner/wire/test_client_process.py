import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError
from dicecup_runner.wire.client_process import bot_process
from tests.support.arena import eventually
from tests.support.bots import write_files


async def test_a_bot_that_has_ended_before_there_is_an_arena_still_says_why():
    write_files({"broken.py": "1 / 0"})
    async with bot_process(parse_bot("broken.py").built(), 1, 0) as process:
        await eventually(process._process.stdin.is_closing)
        process.connect_to("http://127.0.0.1:1", "token")
        with pytest.raises(DicecupError, match="ZeroDivisionError"):
            await process.connected()
