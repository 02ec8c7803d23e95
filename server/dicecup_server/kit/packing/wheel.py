"""Writes the kit as a wheel. The same Dicecup, on the same Python, gives the same bytes."""

import base64
import hashlib
import io
import re
import zipfile
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from dicecup_protocol.errors import DicecupError
from dicecup_server.kit.packing.contents import COMMAND_MODULE, kit_files

# Each is plain Python, or has wheels for Windows, macOS and Linux.
DEPENDENCIES = ("filelock", "msgspec", "platformdirs", "psutil", "truststore", "websockets")
TAG = "py3-none-any"
REGULAR_FILE, UNIX = 0o100644 << 16, 3  # as a zip file has them


@dataclass(frozen=True)
class Kit:
    path: str
    name_for_pip: str  # pip refuses a wheel that is called anything else
    sha256: str


def write_kit(output: Path) -> Kit:
    """`output` is the file to write, or the folder to put it in."""
    name = f"dicecup_kit-{distribution('dicecup').version}"
    name_for_pip = f"{name}-{TAG}.whl"
    try:
        path = output / name_for_pip if output.is_dir() else output
        if path.suffix != ".whl":
            raise DicecupError(f"{output} is no folder and does not end in .whl; call it {name_for_pip}.")
        wheel = _zipped(kit_files(), f"{name}.dist-info")
        path.write_bytes(wheel)
    except OSError as error:
        raise DicecupError(f"The kit cannot be written: {error.filename or output}: {error.strerror}.") from None
    return Kit(str(path), name_for_pip, hashlib.sha256(wheel).hexdigest())


def _about_the_kit() -> dict[str, str]:
    dicecup = distribution("dicecup")
    required = [each for each in dicecup.requires or () if re.split(r"[^\w-]", each)[0] in DEPENDENCIES]
    metadata = [
        "Metadata-Version: 2.1",
        "Name: dicecup-kit",
        f"Version: {dicecup.version}",
        "Summary: Check a Dicecup bot, play it, and connect it to an arena",
        f"License: {dicecup.metadata['License-Expression']}",
        f"Requires-Python: {dicecup.metadata['Requires-Python']}",
        *(f"Requires-Dist: {each}" for each in required),
    ]
    return {
        "LICENSE": dicecup.read_text("licenses/LICENSE") or "",
        "METADATA": "\n".join(metadata) + "\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: dicecup\nRoot-Is-Purelib: true\nTag: {TAG}\n",
        "entry_points.txt": f"[console_scripts]\ndicecup-kit = {COMMAND_MODULE}:main\n",
    }


def _zipped(code: dict[str, str], about_folder: str) -> bytes:
    texts = [*sorted(code.items()), *((f"{about_folder}/{name}", text) for name, text in _about_the_kit().items())]
    files = {name: text.encode() for name, text in texts}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{about_folder}/RECORD"] = "".join([*record, f"{about_folder}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, whenever it is made
            entry.external_attr, entry.create_system = REGULAR_FILE, UNIX
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
