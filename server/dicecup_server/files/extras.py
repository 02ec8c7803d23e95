"""Libraries that are installed only with the extra `lab`."""

from importlib.util import find_spec

from dicecup_protocol.errors import DicecupError


def require_lab(library: str, purpose: str) -> None:
    if find_spec(library) is None:
        raise DicecupError(f"{purpose} needs the library {library}. In Dicecup's folder, run: pip install -e '.[lab]'")
