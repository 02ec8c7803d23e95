"""The refusals that callers tell apart. The first four have an HTTP status of their own."""

from dicecup_protocol.errors import DicecupError


class NotFound(DicecupError):
    pass


class Conflict(DicecupError):
    """The request makes sense, but not as things stand."""


class TooMany(DicecupError):
    """A limit on a rate or a number has been reached; there will be room later."""


class Unavailable(DicecupError):
    """The arena or its database does not answer; it may do so later."""


class Unstorable(DicecupError):
    """The database refuses the very data, so trying again would not help."""
