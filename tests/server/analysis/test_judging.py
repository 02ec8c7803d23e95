"""Pairs from the real referee, judged."""

import numpy as np
import pytest

from dicecup_bots.backgammon.filtered import lookahead
from dicecup_bots.judges import load_judge
from dicecup_protocol.games.backgammon.game import OPENING_ROLLS, ROLLS
from dicecup_protocol.games.match import Action, Phase, Step
from dicecup_protocol.games.situation import Cube, Decision, Score, Situation
from dicecup_protocol.messages import Move, Resign
from dicecup_server.analysis.judging import Transcript, analyse_matches, transcript_of
from dicecup_server.referee.referee import Reply
from dicecup_server.referee.spec import Fixture
from dicecup_server.stats.luck import TurnAnalysis
from tests.support.pairs import referee_pair, spec_of
from tests.support.positions import BACKGAMMON, START, sample_turns


def judged(spec, reply, pairs):
    matches = [match for n in range(pairs) for match in referee_pair(spec, reply, Fixture(n, n, 0, 1))[0]]
    return zip(
        matches,
        analyse_matches(spec.game.name, spec.game.rules, list(map(transcript_of, matches))).matches,
        strict=True,
    )


def best_play(ask):
    turn = ask.turn
    values = load_judge(turn.game, turn.rules).values(turn.situation)
    return Reply(Move(turn.id, turn.plays()[np.argmax(values)].move))


def net_luck(notes):
    return sum(-note.luck if seat else note.luck for _, seat, note in notes)


def test_luck_averages_zero_over_the_rolls_that_can_come():
    judge = load_judge("backgammon", "money")
    for position, turn in [(START, 0), (START, 4), *((position, 0) for position, _ in sample_turns(BACKGAMMON, 5))]:
        rolls = [(a, b) for a in range(1, 7) for b in range(1, 7) if a != b or (position, turn) != (START, 0)]
        assert sum(
            judge.luck(Situation(position, BACKGAMMON.checked_dice(roll)), Step(0, turn, Phase.PLAY)) for roll in rolls
        ) == pytest.approx(0, abs=1e-9)


def test_the_luck_of_a_later_games_opening_averages_zero_over_both_openers():
    judge, step = load_judge("backgammon", "match-7"), Step(1, 0, Phase.PLAY)
    leaders, trailers = (
        [judge.luck(Situation(START, dice, Decision.PLAY, Cube(), score), step) for dice in OPENING_ROLLS]
        for score in (Score(3, 1, 7), Score(1, 3, 7))
    )
    assert sum(leaders) > 0.01  # to begin is luck in itself
    assert sum(leaders) == pytest.approx(sum(trailers))


def test_a_wrong_drop_loses_points_at_the_cube_and_the_same_normalised_at_any_cube():
    actions = [Action(0, (3, 1), "8/5 6/5"), Action(1, (), "double"), Action(0, (), "take"), Action(1, (2, 1), "13/10")]
    actions += [Action(0, (), "double"), Action(1, (), "drop")]
    *_, (_, seat, dropped) = analyse_matches("backgammon", "cube", [Transcript(START, actions)]).matches[0]
    assert (seat, dropped.best, dropped.value, dropped.luck, dropped.is_rated) == (1, "take", -2, 0, True)
    assert dropped.loss == pytest.approx(2 * dropped.normalised_loss, abs=1e-4)
    assert 0.5 < dropped.normalised_loss < 1


def test_between_perfect_players_nothing_is_left_but_the_published_value_of_the_start():
    for match, notes in judged(spec_of(["3-4-5"], game="nim", rules="dice"), best_play, 10):
        assert match.points_of(match.bots[0]) - net_luck(notes) == pytest.approx(2 * 1099 / 1944 - 1, abs=1e-4)
        assert not any(note.loss or note.best for *_, note in notes)


@pytest.mark.slow
def test_resigning_on_bad_rolls_buys_no_luck():
    def sulk(ask):
        is_unlucky = load_judge("nim", "dice").luck(ask.turn.situation, Step(0, 0, Phase.PLAY)) < 0
        return Reply(Resign(ask.turn.id)) if is_unlucky else best_play(ask)

    found = list(judged(spec_of(["9"], game="nim", rules="dice"), sulk, 400))[::2]
    whole = [sum(note.luck for *_, note in notes) for _, notes in found]
    of_moves = [sum(note.luck for *_, note in notes[: len(match.moves)]) for match, notes in found]
    assert abs(np.mean(whole)) < 3 * np.std(whole) / 20 < np.mean(of_moves)


@pytest.mark.parametrize(
    ("rules", "pairs"), [("money", 15), ("cube", 8), pytest.param("match-3", 8, marks=pytest.mark.slow)]
)
def test_luck_explains_nearly_all_of_a_match_between_strong_bots(rules, pairs):
    found = judged(spec_of(rules=rules), best_play, pairs)
    points, luck = np.array([(match.points_of(match.bots[0]), net_luck(notes)) for match, notes in found]).T
    assert points.var() > 20 * (points - luck).var()


def test_nim_too_large_to_solve_has_neither_luck_nor_perfect_moves():
    ((turn,),) = analyse_matches("nim", "dice", [Transcript("100-120-130-140", [Action(0, (2,), "100->99")])]).matches
    assert turn.analysis == TurnAnalysis(0.0)


def searched_by_hand(position):
    """The value of the play that reached `position`, with every reply to every roll tried."""
    judge = load_judge("backgammon", "money")
    if won := BACKGAMMON.result(position):
        return won
    return -sum(ways * max(judge.values(Situation(position, dice))) for dice, ways in ROLLS.items()) / 36


def test_a_judge_of_depth_2_values_the_chosen_play_and_the_best_one_roll_further():
    judge, gaps = load_judge("backgammon", "money", 2), []
    for position, dice in sample_turns(BACKGAMMON, 12):
        situation, plays = Situation(position, dice), BACKGAMMON.legal(position, dice)
        values = judge.values_to_judge(situation, worst := np.argmin(judge.values(situation)))
        gaps += [values[play] - searched_by_hand(plays[play].position) for play in (worst, np.argmax(values))]
    assert np.median(gaps) == pytest.approx(0, abs=1e-6)
    assert min(gaps) > -1e-6  # a best reply that the prefilter misses can only flatter a play


def test_a_selective_judge_takes_the_best_of_all_plays_and_goes_deeper_where_two_depths_disagree():
    static, selective = load_judge("backgammon", "money"), load_judge("backgammon", "money", 2.5)
    search, chances, went_deeper = lookahead("money", None), np.array([*ROLLS.values()]) / 36, []
    for position, _ in sample_turns(BACKGAMMON, 12):
        values, best = selective.roll_values(Situation(position, ())), []
        for dice in ROLLS:
            best.append(BACKGAMMON.legal(position, dice)[np.argmax(static.values(Situation(position, dice)))].position)
        one, two = (np.array([search.appraise(after, depth)[0] for after in best]) for depth in (1, 2))
        went_deeper.append(np.cov(two - one, aweights=chances, bias=True) > 0.027**2)
        expected = [search.appraise(after, 3)[0] for after in best] if went_deeper[-1] else 0.8 * two + 0.2 * one
        assert values == pytest.approx(expected, abs=1e-5)
    assert any(went_deeper)
    assert not all(went_deeper)


@pytest.mark.parametrize("depth", [2, 2.5])
@pytest.mark.parametrize("rules", ["money", "cube"])
def test_a_deeper_judges_luck_differs_and_still_averages_zero(rules, depth):
    step, extras = Step(0, 4, Phase.PLAY), () if rules == "money" else (Decision.PLAY, Cube())
    shallow, deep = (
        [load_judge("backgammon", rules, each).luck(Situation(START, dice, *extras), step) for dice in ROLLS]
        for each in (1, depth)
    )
    assert np.dot(deep, list(ROLLS.values())) == pytest.approx(0, abs=1e-9)
    assert 0.001 < max(abs(np.subtract(deep, shallow))) < 0.1
