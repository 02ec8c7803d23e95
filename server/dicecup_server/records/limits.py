"""Every limit that the arena sets. docs/limits.md says what happens past each."""

# Bots' connections. The limits that a bot must know are in dicecup_protocol.messages.
UNREAD_BYTES = 8 * 1024 * 1024  # sent to one connection, and not yet taken by it
SPARE_FRAMES = 200  # beyond those that answer turns
SPARE_FRAMES_A_SECOND = 20
PING_SECONDS = 10.0
SILENT_SECONDS = 25.0  # without a message or a pong, while it has no turn in hand
PROBE_SECONDS = 2.0  # for a replica's pong, before its seat goes to another
SOCKETS_BEFORE_HELLO = 1024
CONNECTIONS = 4096
CONNECTIONS_OF_ONE_BOT = 256

# HTTP.
HTTP_CONNECTIONS = 1024
HTTP_SECONDS = 120.0  # for one request and its response
REQUEST_BYTES = 4 * 1024 * 1024
PAGE_ITEMS = 1000
PAGE_PAIRS = 20
LEADERBOARD_ROWS = 3000

# Bots and tournaments.
NAME_LENGTH = 64
SEED_LENGTH = 256
GUESSABLE_SEED_LENGTH = 20  # a shorter one earns a warning
ENTRANTS = 1000
PAIRS = 1_000_000
SWISS_ROUNDS = 100
TIE_BREAK_PAIRS = 10  # in one meeting of a knockout. Stored knockouts verify only while this stays as it is.
START_POSITIONS = 100_000
CONCURRENCY = 10_000
SECONDS = 86_400  # for any setting that is a time
LARGEST_ID = 2**31 - 1
# Two backgammon bots that hit at every chance and never make a point can go on for 10,000 rolls. Others need 60.
GAME_ROLLS = 2000
