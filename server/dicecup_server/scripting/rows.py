"""The types of what the public functions return: plain dicts, whose keys are those of the commands' JSON.

They restate the records for type checkers and editors. A test holds the two to each other.
"""

from typing import Any, Literal, NotRequired, TypedDict


class Standing(TypedDict):
    bot: str
    version: str | None
    matches: int
    wins: int
    losses: int
    forfeits: int
    points: int
    mean_points: float | None
    mean_points_error: float | None
    adjusted_points: float | None
    adjusted_points_error: float | None
    mean_points_low: float | None
    mean_points_high: float | None
    adjusted_points_low: float | None
    adjusted_points_high: float | None
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    group: int | None
    buchholz: float | None
    superiority: float | None
    ranked_by: Literal["points", "adjusted-points", "rating", "bracket"]
    points_scale: Literal["raw", "adjusted"]
    fingerprint: str | None
    programs: int
    dominant_games: int


class Timing(TypedDict):
    bot: str
    moves: int
    min_ms: float | None
    max_ms: float | None
    mean_ms: float | None
    median_ms: float | None
    p95_ms: float | None
    p99_ms: float | None
    stddev_ms: float | None
    mean_think_ms: float | None
    mean_cpu_ms: float | None
    mean_nodes: float | None
    mean_depth: float | None
    mean_overhead_ms: float | None
    nodes_per_second: float | None
    cpu_per_wall: float | None
    game: str | None
    rules: str | None
    tournament: int | None
    match: str | None
    phase: str | None
    mean_forgiven_ms: float | None
    max_forgiven_ms: float | None


class Pairing(TypedDict):
    bots: list[str]
    matches: int
    wins: int
    losses: int
    points: int
    adjusted_points: float | None


class Situation(TypedDict):
    position: str
    dice: list[int]


class Cube(TypedDict):
    value: int
    owner: Literal["centre", "mine", "theirs"]


class Score(TypedDict):
    mine: int
    theirs: int
    length: int
    crawford: bool


class Question(Situation):
    decision: Literal["play", "double", "take"] | None
    cube: Cube | None
    score: Score | None


class Blunder(Situation):
    tournament: int
    pair: int
    mirror: int
    turn: int
    move: str
    best: str
    loss: float
    gnubg_id: str | None
    phase: str | None


class ErrorRate(TypedDict):
    bot: str
    decisions: int
    mean_loss: float
    mean_loss_error: float | None
    judges: list[str]
    blunders: list[Blunder]
    cube_decisions: int
    cube_loss: float | None
    cube_loss_error: float | None
    cube_blunders: list[Blunder]
    performance_rating: float | None
    performance_rating_error: float | None
    plays_as_judge: bool


class KindOfLoss(TypedDict):
    bot: str
    phase: str | None
    cube_error: str | None
    decisions: int
    mistakes: int
    mean_loss: float
    mean_loss_error: float | None
    total_loss: float
    blunders: list[Blunder]


class TestProgress(TypedDict):
    verdict: Literal["better", "not-better", "undecided"]
    llr: float
    pairs: int
    lower_bound: float
    upper_bound: float
    pairs_by_wins: list[int]
    forfeits: int | None


class Meeting(TypedDict):
    round: int
    bots: list[str | None]
    seeds: list[int | None]
    pairs: int
    points: int
    winner: str | None


class Incident(TypedDict):
    pair: int
    mirror: int
    bot: str | None
    ending: str
    reason: str | None


class Machine(TypedDict):
    machine: str
    matches: int
    forfeits: int
    time_ratio: float | None
    odd_forfeits: bool
    odd_times: bool


class Contender(TypedDict):
    bot: str
    version: str | None
    fingerprint: str | None


class Gammons(TypedDict):
    bot: str
    gammons: int
    backgammons: int


class Report(TypedDict):
    tournament: int
    game: str
    rules: str
    status: Literal["running", "paused", "finished", "cancelled"]
    note: str | None
    analysis_failed: bool
    bots: list[str]
    settings: dict[str, Any]
    total_pairs: int
    finished_pairs: int
    created_at: str
    ended_at: str | None
    dice_version: int
    commitment: str
    salt: str
    seed: str | None
    analysed_pairs: int | None
    judge: str | None
    test: TestProgress | None
    extensions: list[dict[str, Any]]
    on_ladder: bool
    has_own_bots: bool
    replayed_pairs: int
    machines: list[Machine]
    leaderboard: list[Standing]
    timing: list[Timing]
    cross_table: list[Pairing]
    error_rates: list[ErrorRate]
    incidents: list[Incident]
    descriptions: dict[str, str]
    bracket: list[Meeting]
    programs: list[Contender]
    gammons: list[Gammons]


class Comparison(Report, TestProgress):
    pass


class Move(Situation):
    bot: str
    move: str
    wall_ms: float | None
    think_ms: float | None
    cpu_ms: float | None
    nodes: int | None
    depth: int | None
    luck: float | None
    value: float | None
    loss: float | None
    best: str | None
    forgiven_ms: float | None
    search_value: float | None
    decision: Literal["play", "double", "take"]
    game: int
    cube: int
    normalised_loss: float | None
    phase: str | None


class GameResult(TypedDict):
    winner: str | None
    points: int


class TurnTimes(TypedDict):
    wall_ms: float
    forgiven_ms: float
    cpu_ms: float | None


class Match(TypedDict):
    match: str
    pair: int
    round: int
    mirror: int
    bots: list[str]
    start: str
    winner: str | None
    points: int
    ending: str
    reason: str | None
    moves: list[Move]
    versions: list[str | None]
    forfeited: Question | None
    adjusted_points: list[float] | None
    fingerprints: list[str | None]
    games: list[GameResult]
    forfeited_times: TurnTimes | None
    machine: str | None


class Hint(Situation):
    move: str
    after: str
    value: float | None
    nodes: int | None
    depth: int | None
    think_ms: float
    cube: Cube | None
    score: Score | None
    tree: NotRequired[list[dict[str, Any]]]
    # Of a cube decision.
    reply: NotRequired[Literal["take", "drop"]]
    no_double: NotRequired[float]
    double_take: NotRequired[float]
    double_pass: NotRequired[float]
    equities_by: NotRequired[str]


class RolledOut(TypedDict):
    move: str
    after: str
    value: float
    value_error: float | None
    trials: int
    behind: float
    behind_error: float | None


class Rollout(Situation):
    cube: Cube | None
    score: Score | None
    plays: list[RolledOut]
    is_clear: bool
    played_by: str
    seed: str
    equities: dict[str, float | None]


class SpeedupRow(TypedDict):
    figure: str
    old_ms: float
    new_ms: float
    reduction_percent: float | None


class Speedup(TypedDict):
    bots: list[str]
    workers: list[int]
    games: int
    moves: int
    table: list[SpeedupRow]
    speedup: float
    agreed: bool
    disagreements: int
    peak_megabytes: list[float]


class Parameter(TypedDict):
    name: str
    low: int | float
    high: int | float
    is_whole: bool
    is_logarithmic: bool


class Trial(TypedDict):
    generation: int
    values: dict[str, int | float]
    points: float


class Tuning(TypedDict):
    best: dict[str, int | float]
    gain: float | None
    gain_error: float | None
    points: float | None
    points_error: float | None
    path: list[dict[str, int | float]]
    trials: list[Trial]
    bot: str
    start: str
    against: str
    parameters: list[Parameter]
    pairs: int
    check_pairs: int
    judge: str | None
    tournaments: list[int]
    dice_seed: str
    fingerprint: str | None
    start_fingerprint: str | None
    against_fingerprint: str | None
    game: str
    rules: str
    dicecup_version: str
    python: str
    processor: str
    cores: int
