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
MISTAKES_LISTED = 100_000  # of one bot

# A standing arena.
HOSTED_IDLE_SECONDS = 60.0  # after which a bot that the arena runs is ended, until it is needed again
UPLOAD_BYTES = 8 * 1024 * 1024
UPLOADS_AN_HOUR = 20  # of one bot
UPLOADS_KEPT = 10  # of one bot, with their code and log; and those that play
FORFEITS_TO_BENCH = 10  # matches in a row
ALL_UPLOADS_BYTES = 2048 * 1024 * 1024
BUILT_UPLOAD_BYTES = 128 * 1024 * 1024
ALL_BUILT_UPLOADS_BYTES = 4096 * 1024 * 1024
ABOUT_LENGTH = 100_000
WRONG_JOIN_CODES_A_MINUTE = 20  # of all visitors together, since a proxy hides who is who
JOINS_AN_HOUR = 300
GUESSABLE_JOIN_CODE_LENGTH = 8  # a shorter one earns a warning
LADDER_TOURNAMENTS_SUMMED = 500  # the latest, for its timing and its mistakes
LADDER_PAIRS = 100  # in one of its tournaments
LADDER_TOURNAMENTS_AT_ONCE = 8
LADDER_VERSIONS = 1000  # that are fitted together
LADDER_HISTORY_POINTS = 100  # of one version
GUESTS = 20  # matches at once
GUEST_MOVE_SECONDS = 600.0  # then the guest forfeits
GUEST_IDLE_SECONDS = 120.0  # then a newcomer may take the guest's place, if there is no other
GUEST_BOT_SECONDS = 1.0  # for each move of the house bot
GUEST_MATCHES_KEPT = 200  # that have ended

# Bots and tournaments.
JUDGE_DEPTHS = 1, 2, 2.5, 3
ROLLOUT_TRIALS, MOST_ROLLOUT_TRIALS = 10_000, 1_000_000  # of one play: by default, and when they are given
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
