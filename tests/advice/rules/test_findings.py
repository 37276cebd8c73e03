"""Findings that would mislead, each on data that tempts it."""

import re

import numpy as np
import polars as pl
import pytest
from scipy.stats import fisher_exact

import reportgen
from reportgen.wording.findings import statements
from tests.advice.stories import found, matrix, months, regions, scored, scores, specialists
from tests.samples import class_predictions


def best(evaluation):
    return [finding.model for finding in found(evaluation, "best_model")]


def test_no_saving_is_found_when_the_cut_off_is_already_right():
    evaluation = scored(scores(), cost="fp=10,fn=11")
    assert (found(evaluation, "saving"), len(found(evaluation, "keep_cut_off"))) == ([], 1)


def test_labels_are_priced_against_the_cheaper_baseline():
    (finding,) = found(matrix(70, 50, 30, 250, cost="fp=1,fn=50"), "above_baseline")
    assert finding.text.endswith("a cost of 1,550, against a cost of 300 for flagging everybody.")


def test_a_cost_finding_that_ignores_a_limit_says_so():
    evaluation = scored(scores(), max_false_positive_rate=0.1, cost="fp=1,fn=50")
    assert found(evaluation, "saving")[0].text.endswith("This ignores the limit.")


def test_a_limit_is_not_blamed_when_flagging_nobody_is_merely_cheaper():
    frame = pl.DataFrame({"y": [1, 1, 0, 0], "s": [0.9, 0.1, 0.9, 0.1], "c": [80, 20, 90, 810]})
    evaluation = scored(frame, count="c", max_false_positive_rate=0.2, cost="fp=1,fn=1")
    assert (evaluation.advice.action, found(evaluation, "limit_out_of_reach")) == ("flag_none", [])


def test_a_change_of_winner_between_scenarios_is_named():
    cells = [(1, 1, 1, 500), (1, 0, 1, 450), (1, 0, 0, 50), (0, 0, 1, 600), (0, 0, 0, 1400)]
    frame = pl.DataFrame(cells, ["y", "shy", "eager", "n"], orient="row")
    costs = ["name=Cheap,fp=1,fn=9", "name=Dear,fp=9,fn=1"]
    evaluation = reportgen.evaluate(frame, actual="y", predicted=["shy", "eager"], count="n", cost=costs)
    assert found(evaluation, "winner_changes")[0].text.endswith("eager under “Cheap” and shy under “Dear”.")


def test_a_model_is_best_only_when_the_data_shows_it():
    assert best(scored(scores(old=1, new=2))) == ["new"]
    close = scored(scores(400, old=1.5, new=1.55))
    assert best(close) == []
    assert re.search(r"roughly [\d,]+ more cases", found(close, "no_clear_best")[0].text)


@pytest.mark.parametrize(
    ("challenger", "code"), [(3, "switch_model"), (1, "keep_model"), (2, "cannot_tell_yet")]
)
def test_a_champion_gets_an_answer(challenger, code):
    assert found(scored(scores(2_000, rate=0.4, old=2, new=challenger), champion="old"), code)


@pytest.mark.parametrize("goal", [{"top": 1000}, {"max_false_positive_rate": 0.001}, {"min_precision": 0.9}])
def test_a_higher_auc_does_not_win_against_the_stated_goal(goal):
    assert best(scored(specialists())) == ["broad"]
    assert best(scored(specialists(), **goal)) == ["sharp"]
    assert scored(specialists(), champion="sharp", **goal).advice.model == "sharp"


def test_a_floor_on_recall_favours_the_model_with_fewer_false_alarms():
    assert best(scored(specialists(), min_recall=0.45)) == ["sharp"]
    assert best(scored(specialists(), min_recall=0.9)) == ["broad"]


def test_equal_models_are_rarely_told_apart_within_a_tight_limit():
    twins = (scores(seed=seed, a=1.5, b=1.5) for seed in range(40))
    assert sum(bool(best(scored(frame, max_false_positive_rate=0.005))) for frame in twins) <= 4


def test_no_switch_is_advised_to_a_model_that_flags_nobody():
    frame = pl.DataFrame({"y": [1, 1, 0, 0], "p": [1, 0, 1, 0], "q": [0] * 4, "c": [76, 20, 208, 4696]})
    evaluation = reportgen.evaluate(frame, actual="y", predicted=["p", "q"], count="c", champion="p")
    assert evaluation.advice.model == "p"
    assert "favour different models" in found(evaluation, "cannot_tell_yet")[0].text


def test_a_model_is_not_cheaper_for_meeting_fewer_positives():
    frame = regions(old=scores(s=2), new=scores(rate=0.02, s=1))
    evaluation = scored(frame, model="region", champion="old", cost="fp=1,fn=5")
    assert (evaluation.advice.model, found(evaluation, "switch_model")) == ("old", [])
    assert found(evaluation, "different_cases")


def test_a_changed_base_rate_is_told_from_a_worse_model():
    frame = months(scores(seed=1), scores(seed=2), scores(seed=3, rate=0.4))
    evaluation = scored(frame, time="day", every="month")
    assert not found(evaluation, "period_drop")
    assert found(evaluation, "base_rate_shift")[0].period.month == 3


def test_inflated_probabilities_are_put_in_words():
    (finding,) = found(scored(scores(shift=1.5)), "miscalibrated")
    says, happen = map(int, re.search(r"score of (\d+)% comes true (\d+)%", finding.text).groups())
    assert says > happen + 20
    assert found(scored(scores()), "calibrated")


@pytest.mark.parametrize(
    ("lowest", "words"), [(0, "are off for scores from 90% to 100%."), (0.1, "can’t be read as chances.")]
)
def test_scores_that_are_off_in_one_stretch_alone_are_not_all_condemned(lowest, words):
    s, luck = np.random.default_rng(0).random((2, 10_000))
    y = luck < np.where((s >= 0.9) | (s < lowest), 0.5, s)
    assert words in found(scored(pl.DataFrame({"y": y, "s": s})), "miscalibrated")[0].text


def test_a_bias_that_no_single_bin_shows_is_still_a_bias():
    rng = np.random.default_rng(3)
    s = rng.random(200)
    evaluation = scored(pl.DataFrame({"y": rng.random(200) < s * 0.65, "s": s}))
    assert not found(evaluation, "calibrated")
    assert f"They average {s.mean():.0%}" in found(evaluation, "miscalibrated")[0].text


def test_rare_chances_that_are_far_too_low_are_miscalibrated():
    assert found(scored(scores(200_000, rate=0.004, s=0.8, shift=-1.5)), "miscalibrated")


def test_scores_in_one_bin_that_are_right_only_on_average_are_not_called_unbiased():
    chance = np.random.default_rng(0).random((2, 4_000))
    evaluation = scored(pl.DataFrame({"y": chance[0] < 0.95 * chance[1], "s": 0.46 + 0.03 * chance[1]}))
    assert len(evaluation.calibration) == 1 and not found(evaluation, "calibrated")


def test_a_long_list_from_a_perfect_ranking_beats_a_random_one():
    frame = pl.DataFrame({"y": np.arange(1000) < 50, "s": np.linspace(1, 0, 1000)})
    assert found(scored(frame, top="80%"), "top_of_list")


@pytest.mark.parametrize("cells", [(5, 4, 495, 496), (950, 49, 0, 1), (8, 1, 92, 899), (50, 0, 0, 50)])
def test_a_sparse_table_beats_guessing_only_if_fishers_test_agrees(cells):
    p_value = fisher_exact([cells[:2], cells[2:]], alternative="greater").pvalue
    assert bool(found(matrix(*cells), "no_signal")) == (p_value >= 0.025)


def test_noise_is_not_called_inverted_or_useful():
    for seed in range(5):
        evaluation = scored(scores(seed=seed, s=0.001))
        assert (len(found(evaluation, "no_signal")), found(evaluation, "inverted_score")) == (1, [])


@pytest.mark.parametrize("cells", [(1, 30, 18, 400), (0, 30, 0, 400)])
def test_too_few_cases_raise_no_alarm_and_get_no_band(cells):
    evaluation = matrix(*cells, cost="fp=1,fn=9")
    assert not [finding for finding in statements(evaluation) if finding.is_bad]
    assert evaluation.advice.action == "collect_more"
    assert "poor" not in found(evaluation, "kappa_band")[0].headline


@pytest.mark.parametrize("goal", [{"cost": "fp=1,fn=200"}, {"max_false_positive_rate": 0.5}, {"top": 100}])
def test_below_naive_is_only_a_note_when_the_goal_is_not_accuracy(goal):
    evaluation = scored(scores(rate=0.05), threshold=0.03, **goal)
    assert [finding.severity for finding in found(evaluation, "below_naive")] == ["note"]


def test_equal_costs_are_judged_by_accuracy():
    (finding,) = found(matrix(80, 10, 20, 90, cost="fp=5,fn=5"), "beats_naive")
    assert "right 85.0% of the time, against 50.0%" in finding.text


def test_replaced_bands_decide_whether_a_model_does_well():
    frame = scores(rate=0.4, s=3)
    assert found(scored(frame), "sound")
    assert found(scored(frame, bands={"auc": {"unfit": 0, "fit": 0.999}}), "modest")


def test_an_interval_across_two_bands_is_said_to_be():
    (kappa,) = found(matrix(35, 15, 15, 35), "kappa_band")
    assert kappa.headline == "Agreement is fair to good: kappa 0.40"
    assert "right 50% of the time" in kappa.text
    assert kappa.text.endswith("Its interval reaches into “poor”.")


def test_a_segment_is_not_singled_out_for_costing_its_share():
    even = regions(big=scores(6000), small=scores(2000, seed=1))
    uneven = regions(big=scores(6000), small=scores(3000, seed=1, rate=0.4, s=0.5))
    assert not found(scored(even, by="region", cost="fp=1,fn=5"), "costliest_segment")
    assert found(scored(uneven, by="region", cost="fp=1,fn=5"), "costliest_segment")[0].segment == "small"


def test_the_most_common_confusion_is_counted():
    evaluation = reportgen.evaluate(class_predictions(), actual="y", classes="low,mid,high,top")
    wrong = evaluation.confusion.filter(pl.col("actual") != pl.col("predicted"))
    actual, predicted, count = wrong.sort("count", descending=True, maintain_order=True).drop("model").row(0)
    assert (
        f"takes “{actual}” for “{predicted}” in {count:.0f} cases"
        in found(evaluation, "common_confusion")[0].text
    )
