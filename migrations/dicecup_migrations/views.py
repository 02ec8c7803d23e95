"""The views of matches and of moves, for people who write SQL. Migration 0007 made them, so a change needs a copy."""

MATCHES = """
CREATE VIEW named_matches AS
SELECT m.tournament, m.pair, m.mirror, t.game, t.rules, m.public_id AS match_id,
       one.name AS first_bot, other.name AS second_bot, winner.name AS winner, m.points,
       CASE WHEN m.winner = m.first_bot THEN m.points ELSE -m.points END AS first_points,
       a.adjusted AS first_adjusted_points,
       CASE WHEN m.winner = m.first_bot THEN m.points ELSE -m.points END - a.adjusted AS first_luck,
       m.ending, m.reason, m.start, m.first_version, m.second_version, m.first_fingerprint, m.second_fingerprint,
       m.machine
FROM matches m
JOIN tournaments t ON t.id = m.tournament
JOIN bots one ON one.id = m.first_bot
JOIN bots other ON other.id = m.second_bot
LEFT JOIN bots winner ON winner.id = m.winner
LEFT JOIN analyses a ON (a.tournament, a.pair, a.mirror) = (m.tournament, m.pair, m.mirror)
"""
MOVES = """
CREATE VIEW named_moves AS
SELECT m.tournament, m.pair, m.mirror, m.number, b.name AS bot, m.position, m.dice, m.move,
       COALESCE(m.decision, 'play') AS decision, COALESCE(m.game, 0) AS game, COALESCE(m.cube, 1) AS cube,
       m.wall_ms, m.forgiven_ms, m.think_ms, m.cpu_ms, m.nodes, m.depth, m.search_value,
       CAST({0} AS DOUBLE PRECISION) AS luck, CAST({1} AS DOUBLE PRECISION) AS value,
       CAST({2} AS DOUBLE PRECISION) AS loss, {3} AS best, CAST({4} AS DOUBLE PRECISION) AS normalised_loss
FROM moves m
JOIN bots b ON b.id = m.bot
LEFT JOIN {analyses} a ON (a.tournament, a.pair, a.mirror{its}) = (m.tournament, m.pair, m.mirror{number})
"""
# PostgreSQL would parse a match's notes anew for each cell.
EACH_NOTE = """(
    SELECT tournament, pair, mirror, place - 1 AS number, note
    FROM analyses, jsonb_array_elements(CAST(notes AS jsonb)) WITH ORDINALITY AS each(note, place)
)"""


def views_for(dialect: str) -> list[str]:
    if dialect == "sqlite":
        cells = (f"json_extract(a.notes, '$[' || m.number || '][{place}]')" for place in range(5))
        return [MATCHES, MOVES.format(*cells, analyses="analyses", its="", number="")]
    cells = (f"(a.note ->> {place})" for place in range(5))
    return [MATCHES, MOVES.format(*cells, analyses=EACH_NOTE, its=", a.number", number=", m.number")]
