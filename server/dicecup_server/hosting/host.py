"""What a private arena needs of whoever runs its bots."""

import contextlib
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Protocol

from dicecup_client.bot import Bot
from dicecup_server.tournaments.resources import Resources

Watcher = Callable[[], Coroutine[Any, Any, object]]  # raises DicecupError when the bots can play no more


class Host(Protocol):
    resources: Resources

    def connected(self, url: str, tokens: Mapping[str, str]) -> contextlib.AbstractAsyncContextManager[list[Watcher]]:
        """Keeps the bots connected to the arena at `url` for the length of the block."""


def cores_per_search(bots: Mapping[str, Bot]) -> dict[str, int]:
    return {name: bot.cores_per_search for name, bot in bots.items()}
