"""How work and files travel to a machine that has another clock and other folders."""

import io
import modulefinder
import pickle
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from dicecup_client.bot import Bot
from dicecup_client.deadline import Deadline
from dicecup_client.file_bot import FileBot
from dicecup_protocol import DicecupError

MOST_BYTES = 256 * 2**20


class _Packer(pickle.Pickler):
    def persistent_id(self, value: object) -> str | float | None:
        if isinstance(value, Deadline):
            return value - time.monotonic()
        return str(value) if isinstance(value, Path) else None


class _Unpacker(pickle.Unpickler):
    folder: Path

    def persistent_load(self, value: str | float) -> Path | Deadline:
        return copy_of(value, self.folder) if isinstance(value, str) else Deadline.after(value)


def pack(value: object) -> bytes:
    _Packer(packed := io.BytesIO()).dump(value)
    return packed.getvalue()


def unpack(packed: bytes, folder: Path = Path("/")) -> Any:
    """Any path in it then leads to that file's copy in `folder`."""
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.folder = folder
    return unpacker.load()


def copy_of(path: str, folder: Path) -> Path:
    return folder.joinpath(*(part.replace("..", "__") for part in Path(path).parts[1:]))


def files_of(bots: Iterable[Bot]) -> Mapping[str, bytes]:
    try:
        paths = {path for bot in bots for path in _paths_of(bot)}
        if sum(path.stat().st_size for path in paths) > MOST_BYTES:
            raise DicecupError(f"The bots' files are too large to send to a cluster, at over {MOST_BYTES >> 20} MiB.")
        return {str(path): path.read_bytes() for path in paths}
    except OSError as error:
        raise DicecupError(f"{error.filename} cannot be read: {error.strerror}.") from None


def _paths_of(bot: Bot) -> Iterator[Path]:
    """Its weights; or its file, the modules beside it that it imports, and the files beside it that those name."""
    yield from (value for value in vars(bot).values() if isinstance(value, Path))
    if isinstance(bot, FileBot):
        finder = modulefinder.ModuleFinder([str(bot.path.parent)])
        try:
            finder.run_script(str(bot.path))
        except (SyntaxError, ImportError, AttributeError):
            return  # loading it will say what is wrong
        modules = [Path(file) for module in finder.modules.values() if (file := getattr(module, "__file__", None))]
        source = b"".join(module.read_bytes() for module in modules).decode(errors="replace").replace("'", '"')
        yield from modules
        yield from (path for path in bot.path.parent.iterdir() if path.is_file() and f'"{path.name}"' in source)
