"""The wire protocol. Every field that a bot sends is bounded here, so that nothing further in has to doubt it."""

from collections.abc import Callable
from enum import IntEnum, StrEnum
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dicecup_protocol.errors import DicecupError, one_line, quoted
from dicecup_protocol.games import Board, Dice, Game, Play, cube_rules, load_game
from dicecup_protocol.games.decisions import options_of, read_answer
from dicecup_protocol.games.situation import Cube, Decision, Score, Situation

PROTOCOL_VERSION = 1
RESTART_FEATURE = "restart"  # in a hello: it does as CloseCode.RESTART asks
FEATURES = (cube_rules.FEATURE, RESTART_FEATURE)
MAX_CAPACITY = 1024
MESSAGE_BYTES = 64 * 1024  # from a bot
REASON_LENGTH = 1000
FINGERPRINT_LENGTH = 64
MOST_NODES, MOST_DEPTH, LARGEST_VALUE = 2**53, 10_000, 1e9
HELLO_SECONDS = 10.0
DEFAULT_MOVE_SECONDS = 5.0
DEFAULT_LAG_SECONDS = 0.05
DEFAULT_GRACE_SECONDS = 10.0
WITHHELD_MOVE = "(shown only to its owner)"  # in place of an illegal one
A_DAY_MS = 86_400_000
LEAST_FORGIVEN_MS = 0.1  # less is only the time between reading two clocks

ShortText = Annotated[str, Meta(max_length=200)]
TurnId = Annotated[int, Meta(ge=0, le=2**53)]
Milliseconds = Annotated[float, Meta(ge=0, le=1e12)]
# In these optional keys, a wrong type is dropped, and is no error.
LooseText = Annotated[Any, Meta(extra_json_schema={"type": ["string", "null"]})]
LooseWords = Annotated[Any, Meta(extra_json_schema={"type": ["array", "null"], "items": {"type": "string"}})]
LooseNumber = Annotated[Any, Meta(extra_json_schema={"type": ["number", "null"]})]


class Ending(StrEnum):
    PLAYED = "played"
    TIMEOUT = "timeout"
    ILLEGAL_MOVE = "illegal_move"
    DISCONNECTED = "disconnected"
    RESIGNED = "resigned"
    ABSENT = "absent"
    TOO_LONG = "too_long"  # nobody wins
    NOT_STORED = "not_stored"  # the database refused the pair; nobody wins


class ErrorCode(StrEnum):
    BAD_MESSAGE = "bad_message"
    BAD_PROTOCOL = "bad_protocol"
    BAD_TOKEN = "bad_token"
    ILLEGAL_MOVE = "illegal_move"
    NO_HELLO = "no_hello"
    OVERLOADED = "overloaded"
    REPLACED = "replaced"
    TIMEOUT = "timeout"
    TOO_MANY_MESSAGES = "too_many_messages"
    UNKNOWN_TURN = "unknown_turn"


class CloseCode(IntEnum):
    GOING_AWAY = 1001
    NOT_UTF8 = 1007
    RESTART = 1012  # connect again from a new process, which remembers nothing
    TRY_AGAIN = 1013
    REFUSED = 1008  # connecting again with the same hello will not help


class Info(Struct, omit_defaults=True, frozen=True):
    """A bot's own account of one search. It is stored as given, and an arena goes by it only for bots that it runs."""

    think_ms: Milliseconds | None = None
    cpu_ms: Milliseconds | None = None
    nodes: Annotated[int, Meta(ge=0, le=MOST_NODES)] | None = None
    depth: Annotated[int, Meta(ge=0, le=MOST_DEPTH)] | None = None
    value: LooseNumber = None  # the points that it expects after its move
    forgiven_ms: LooseNumber = None  # of `think_ms`, what it spent waiting for a core

    def __post_init__(self) -> None:
        if self.value is not None and not (type(self.value) in (int, float) and abs(self.value) <= LARGEST_VALUE):
            msgspec.structs.force_setattr(self, "value", None)
        if self.forgiven_ms is not None and not (
            type(self.forgiven_ms) in (int, float) and 0 <= self.forgiven_ms < 1e12
        ):
            msgspec.structs.force_setattr(self, "forgiven_ms", None)


def rounded_ms(ms: float) -> float:
    return round(1000 * ms) / 1000  # round(ms, 3) goes through text, which is slow


class Hello(Struct, tag="hello", omit_defaults=True):
    protocol: int
    token: ShortText
    games: Annotated[list[ShortText], Meta(max_length=100)] | None = None
    capacity: Annotated[int, Meta(ge=1, le=MAX_CAPACITY)] = 1
    instance: ShortText | None = None
    version: ShortText | int | float | None = None  # the bot's own, stored with its matches
    fingerprint: LooseText = None  # a hash of its code, data and settings
    features: LooseWords = None  # the newer kinds of turn that it can answer
    former_fingerprint: LooseText = None  # one that the same program has had, whose rating it takes over

    def __post_init__(self) -> None:
        if self.features is not None:
            offered = self.features if isinstance(self.features, list) else []
            self.features = [each for each in FEATURES if each in offered]
        self.fingerprint = _bounded(self.fingerprint, FINGERPRINT_LENGTH)
        self.former_fingerprint = _bounded(self.former_fingerprint, FINGERPRINT_LENGTH)
        if isinstance(self.version, int) and abs(self.version) >= 10**199:
            raise ValueError("`version` has too many digits")


class Move(Struct, tag="move", omit_defaults=True):
    id: TurnId
    move: str
    info: Info | None = None


class Resign(Struct, tag="resign", omit_defaults=True):
    id: TurnId
    reason: LooseText = None
    info: Info | None = None

    def __post_init__(self) -> None:
        self.reason = _bounded(self.reason, REASON_LENGTH)


def _bounded(text: object, limit: int) -> str | None:
    if not isinstance(text, str):
        return None
    return one_line(text, limit) or None


class Welcome(Struct, tag="welcome"):
    protocol: int
    bot: str


class Turn(Struct, tag="turn", omit_defaults=True):
    """All that a bot needs to choose a move. `position` and `board` are seen from the bot's own side."""

    id: int
    match: str
    game: str
    rules: str
    position: str
    board: Board
    dice: Dice
    time_ms: int
    legal: list[Play]
    # The part of `time_ms` that is kept for later moves if it is not used. With a factory, it is sent even when 0.
    bank_ms: int = msgspec.field(default_factory=int)
    # Only under rules with a cube.
    decision: Decision | None = None
    cube: Cube | None = None
    score: Score | None = None

    @classmethod
    def of(cls, game: Game, position: str, dice: Dice, time_ms: int = A_DAY_MS) -> "Turn":
        """A turn outside any match, to try a bot on. If the rules have a cube, it is centred, and nobody has scored."""
        dice = game.checked_dice(dice)
        if game.cube_rules is None:
            return cls.asking(game, Situation(position, dice), time_ms)
        return cls.asking(game, Situation(position, dice, Decision.PLAY, Cube(), game.cube_rules.first_score), time_ms)

    @classmethod
    def asking(cls, game: Game, situation: Situation, time_ms: int = A_DAY_MS) -> "Turn":
        """Like `of`, but for any decision, cube and score."""
        return cls(
            id=0,
            match="",
            game=game.name,
            rules=game.rules,
            position=situation.position,
            board=game.board(situation.position),
            dice=situation.dice,
            time_ms=time_ms,
            legal=options_of(game, situation.position, situation.dice, situation.decision),
            decision=situation.decision,
            cube=situation.cube,
            score=situation.score,
        )

    @property
    def situation(self) -> Situation:
        return Situation(self.position, self.dice, self.decision, self.cube, self.score)

    @property
    def is_about_cube(self) -> bool:
        return self.decision is not None and self.decision is not Decision.PLAY

    def read_move(self, move: str) -> Play:
        """The legal answer that `move` spells. Raises IllegalMove."""
        return read_answer(load_game(self.game, self.rules), self.position, self.decision, move, self.legal)

    def board_after(self, play: Play) -> Board:
        """The board that `play` leaves, seen from the next player to move. That is nearly always the opponent."""
        return load_game(self.game, self.rules).board(play.position)

    def boards_after(self) -> memoryview:
        """Those that the `legal` plays leave, in their order, as `Game.boards` gives them."""
        return load_game(self.game, self.rules).boards([play.position for play in self.legal])

    def __reduce__(self) -> tuple[Callable[[bytes], "Turn"], tuple[bytes]]:
        """As JSON, a turn reaches a worker several times faster than as a pickle of each play."""
        return _decode_turn, (encode(self),)


class End(Struct, tag="end"):
    match: str
    points: int
    ending: str


class Withdraw(Struct, tag="withdraw"):
    """The turn's answer is no longer wanted."""

    id: int


class Error(Struct, tag="error", omit_defaults=True):
    code: str
    message: str
    id: int | None = None


BotMessage = Hello | Move | Resign
ArenaMessage = Welcome | Turn | Withdraw | End | Error


def json_schema() -> dict[str, Any]:
    """Of any one message, from either side."""
    (from_bot, from_arena), types = msgspec.json.schema_components([BotMessage, ArenaMessage])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Dicecup's wire protocol, version {PROTOCOL_VERSION}",
        "anyOf": [{"$ref": "#/$defs/BotMessage"}, {"$ref": "#/$defs/ArenaMessage"}],
        "$defs": {"BotMessage": from_bot, "ArenaMessage": from_arena, **types},
    }


class BadMessage(DicecupError):
    """`salvaged` is the move itself, where only its optional `info` was at fault."""

    def __init__(self, reason: str, salvaged: Move | None = None) -> None:
        super().__init__(reason)
        self.salvaged = salvaged


class _MoveWithoutInfo(Struct):
    type: Literal["move"]
    id: TurnId
    move: str


encode = msgspec.json.Encoder().encode
_decode_from_bot = msgspec.json.Decoder(BotMessage).decode
_decode_from_arena = msgspec.json.Decoder(ArenaMessage).decode
_turn_decoder = msgspec.json.Decoder(Turn)


def _decode_turn(text: bytes) -> Turn:
    return _turn_decoder.decode(text)


def decode_from_bot(frame: str | bytes) -> BotMessage:
    if not isinstance(frame, str):
        raise BadMessage("Send JSON in text frames, not binary ones.")
    try:
        message: BotMessage = _decode_from_bot(frame)
    except RecursionError:
        raise BadMessage("The message is nested too deeply.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        reason = quoted(str(error), 200)
        if move := _salvage_move(frame):
            raise BadMessage(f"The move counts, but its info was dropped: {reason}.", move) from None
        raise BadMessage(f"The message is not a valid hello, move or resign: {reason}.") from None
    return message


def _salvage_move(frame: str) -> Move | None:
    try:
        bare = msgspec.json.decode(frame, type=_MoveWithoutInfo)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return Move(bare.id, bare.move)


def decode_from_arena(frame: str | bytes) -> ArenaMessage | None:
    """None for a type of message that this release does not know."""
    try:
        message: ArenaMessage = _decode_from_arena(frame)
    except msgspec.DecodeError as error:
        if str(error).endswith("`$.type`"):
            return None
        raise BadMessage(f"The arena sent a message that cannot be read: {error}.") from None
    return message
