"""Uploads a bot to an arena, and waits for the result of its check."""

import asyncio
import contextlib
import io
import logging
import re
import zipfile
from pathlib import Path

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.source.bot_files import files_in
from dicecup_server.records import limits
from dicecup_server.records.errors import Unavailable
from dicecup_server.records.uploads import Upload, UploadStatus
from dicecup_server.results.remote import Remote

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.3
MOST_UNZIPPED_BYTES = 100 * 2**20


async def submit(arena: Remote, path: Path, token: str, game: str | None) -> Upload:
    file, code = _packed(path)
    return await _once_checked(arena, token, await arena.upload(token, file, game, code))


async def use(arena: Remote, version: str, token: str) -> Upload:
    if not (number := re.fullmatch(r"[vV]?([0-9]{1,9})", version.strip())):
        raise DicecupError(f"{quoted(version)} is no version; write it like v2.")
    return await _once_checked(arena, token, await arena.use(token, int(number[1])))


async def _once_checked(arena: Remote, token: str, upload: Upload) -> Upload:
    logger.warning(
        "Version %d of %s is with the arena; waiting for its build and its check.", upload.version, upload.bot
    )
    while upload.status is UploadStatus.WAITING:
        await asyncio.sleep(POLL_SECONDS)
        with contextlib.suppress(Unavailable):  # the arena checks it once it is back
            upload = next(each for each in (await arena.uploads(token)).versions if each.version == upload.version)
    return upload


def _packed(path: Path) -> tuple[str, bytes]:
    """A file's name and contents. A folder is zipped."""
    try:
        files = files_in(path.resolve()) if path.is_dir() else [path]
        if sum(file.stat().st_size for file in files) > MOST_UNZIPPED_BYTES:
            raise DicecupError(f"{quoted(str(path), 200)} holds more than {MOST_UNZIPPED_BYTES >> 20} MiB.")
        if path.is_dir():
            with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                for file in files:
                    archive.write(file, file.relative_to(path.resolve()))
        name, code = ("bot.zip", buffer.getvalue()) if path.is_dir() else (path.name, path.read_bytes())
    except OSError as error:
        raise DicecupError(f"{quoted(str(error.filename), 200)} cannot be read: {error.strerror}.") from None
    if len(code) > limits.UPLOAD_BYTES:
        raise DicecupError(
            f"An upload may have {limits.UPLOAD_BYTES >> 20} MiB, and this one has {len(code) / 2**20:.1f}."
        )
    return name, code
