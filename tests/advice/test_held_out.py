import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from reportgen import evaluate
from reportgen.wording.summary import summarise
from tests.real_tables import again, cases, parts
from tests.samples import row
from tests.sources.helpers import ROLES

TEST = cases(4_000, 1)
# Its scores run low, so its best cut-off is far from that of the test rows.
VALIDATION = cases(3_000, 2).with_columns(pl.col("s") * 0.7)
BOTH = parts(train=cases(2_000), validation=VALIDATION, test=TEST)


def cost(frame, cut):
    flagged, positive = frame["s"].to_numpy() >= cut, frame["y"].to_numpy() == 1
    return 10 * np.sum(flagged & ~positive) + 60 * np.sum(~flagged & positive)


def test_the_figures_are_those_of_the_test_rows_alone():
    assert evaluate(BOTH, **ROLES).metrics.equals(evaluate(TEST, **ROLES).metrics)
    assert "test rows only" in summarise(evaluate(BOTH, **ROLES)).scope


def test_the_cut_off_is_chosen_on_validation_and_priced_on_test():
    found = evaluate(BOTH, **ROLES, cost="fp=10,fn=60")
    advised = found.advice.advised
    assert cost(VALIDATION, advised.threshold) <= 1.002 * min(
        cost(VALIDATION, cut) for cut in VALIDATION["s"]
    )
    assert advised.cost == cost(TEST, advised.threshold) > min(cost(TEST, cut) for cut in TEST["s"])
    assert advised.tp == len(TEST.filter(pl.col("s") >= advised.threshold, y=1))
    assert found.advice.saving == pytest.approx(cost(TEST, 0.5) - advised.cost)
    for policy in ("best", "validated"):
        assert row(found.costs, policy=policy)["cost"] == pytest.approx(advised.cost)
    codes = {method.code for method in found.methods}
    assert "validation_rows" in codes and "cross_validated" not in codes


def test_the_test_rows_outcomes_have_no_say_in_the_cut_off():
    frames = (parts(validation=VALIDATION, test=cases(3_000, seed)) for seed in (5, 6))
    assert len({evaluate(f, **ROLES, cost="fp=10,fn=60").advice.advised.threshold for f in frames}) == 1


def test_a_cut_off_that_clearly_breaks_the_limit_on_test_is_not_advised():
    found = evaluate(BOTH, **ROLES, max_false_positive_rate=0.02)
    assert (TEST.filter(y=0)["s"] >= found.advice.advised.threshold).mean() <= 0.02
    assert "validation_unlike_test" in [finding.code for finding in summarise(found).worth_knowing]


def test_a_cut_off_that_just_misses_the_limit_on_test_is_said_to():
    validation = again(TEST, 1, 0.01).with_columns(pl.col("s") * 0.98)
    found = evaluate(parts(validation=validation, test=TEST), **ROLES, max_false_positive_rate=0.02)
    cut, summary = found.advice.advised.threshold, summarise(found)
    assert (validation.filter(y=0)["s"] >= cut).mean() <= 0.02 < (TEST.filter(y=0)["s"] >= cut).mean()
    assert any(status == "failed" and "misses it on the test rows" in text for status, text in summary.checks)
    assert "within the limit" not in " ".join([summary.headline, *found.findings["text"]]).lower()


def test_a_list_is_filled_from_the_test_rows():
    found = evaluate(BOTH, **ROLES, cost="fp=10,fn=60", top=300)
    assert (found.advice.action, found.advice.advised.flagged) == ("work_list", 300)


@pytest.mark.parametrize("validation", [cases(25, 3), VALIDATION.with_columns(s=pl.lit(None, pl.Float64))])
def test_validation_rows_that_cannot_choose_leave_it_to_the_test_rows(validation):
    found = evaluate(parts(validation=validation, test=TEST), **ROLES, cost="fp=10,fn=60")
    assert found.advice.advised == evaluate(TEST, **ROLES, cost="fp=10,fn=60").advice.advised
    assert found.description.notes[-1].code == "validation_unused"


def test_a_large_gap_is_on_page_one_whichever_model_has_it():
    training = cases(5_000, plain=1.3, deep=3.5)
    found = evaluate(
        parts(train=training, test=cases(2_000, 1, plain=1.3, deep=0.9)), actual="y", score=["plain", "deep"]
    )
    assert found.advice.model == "plain"
    assert found.findings.filter(code="overfit")["model"].to_list() == ["deep"]
    assert "overfit" in [finding.code for finding in summarise(found).worth_knowing]
    seen = row(found.splits, model="deep", split="train")
    assert seen["auc"] == pytest.approx(roc_auc_score(training["y"], training["deep"]))


def test_sound_models_are_seldom_called_overfit():
    frames = (parts(train=cases(400, seed), test=cases(150, seed + 100)) for seed in range(40))
    assert sum("overfit" in evaluate(frame, **ROLES).findings["code"] for frame in frames) <= 3


def test_labels_that_are_perfect_only_in_training_are_overfit():
    guessed = TEST.with_columns(p=(pl.col("s") > 0.4).cast(pl.Int64))
    found = evaluate(parts(train=cases(500).with_columns(p="y"), test=guessed), actual="y", predicted="p")
    assert "kappa 1.00" in row(found.findings, code="overfit")["text"]


def test_a_saving_on_clustered_test_rows_has_the_error_of_its_clusters():
    twelve = pl.concat([TEST.with_row_index("customer")] * 12)
    settings = {**ROLES, "cost": "fp=10,fn=60"}
    clustered = evaluate(parts(validation=VALIDATION.with_row_index("customer"), test=twelve), **settings)
    once = evaluate(BOTH, **settings).savings["saving_se"].item()
    assert clustered.savings["saving_se"].item() == pytest.approx(12 * once, rel=0.02)


def test_oversampled_validation_rows_choose_no_cut_off():
    evened = pl.concat([VALIDATION, *[VALIDATION.filter(y=1)] * 4])
    found = evaluate(parts(train=cases(2_000), validation=evened, test=TEST), **ROLES, cost="fp=10,fn=60")
    assert found.advice.advised == evaluate(TEST, **ROLES, cost="fp=10,fn=60").advice.advised
    assert "validation_rebalanced" in found.findings["code"]


def test_a_poor_cut_off_from_validation_is_not_held_against_today_s():
    frame = parts(train=cases(2_000), validation=VALIDATION.with_columns(pl.col("s") / 1_000), test=TEST)
    advice = evaluate(frame, **ROLES, cost="fp=10,fn=30", threshold=0.25).advice
    assert advice.action == "keep"
    assert ("baselines", "passed") in [(check.code, check.status) for check in advice.checks]


@pytest.mark.parametrize("power", [0, 1])
def test_folds_on_different_scales_explain_a_lower_pooled_auc(power):
    frame = TEST.with_columns(fold=pl.int_range(pl.len()) % 4)
    found = evaluate(frame.with_columns(pl.col("s") / (1 + 4 * pl.col("fold")) ** power), **ROLES)
    (text,) = found.findings.filter(code="fold_spread")["text"]
    assert ("different scales" in text) == bool(power)
