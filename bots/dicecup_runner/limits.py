"""The times that hold for a bot under every command."""

LOAD_SECONDS = 60  # of somebody's own bot, unless its `ready_within` says otherwise
LONGEST_LOAD_SECONDS = 300
# However little of a core it gets, a turn or a load ends after so many times its limit, and these seconds more.
STARVED_TIMES, STARVED_SECONDS = 20, 30
