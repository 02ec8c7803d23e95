"""A game's own picture of a board, in a form that is safe on a page."""

import base64

from dicecup_protocol.games.game import Game

MOST_BYTES = 100_000


def picture_of(game: Game, position: str) -> str | None:
    """An address for an `<img>`, which runs no script and fetches nothing. None if the game draws none, or fails to."""
    try:
        svg = (game.board_svg(position) or "").encode()
    except Exception:  # `game check` says what is wrong; a page then shows the position as text
        return None
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}" if 0 < len(svg) <= MOST_BYTES else None
