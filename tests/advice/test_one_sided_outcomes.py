import polars as pl
import pytest

from reportgen.wording.summary import summarise
from tests.streams import spoil, stream, watch

IS_FLAGGED, PLACE = pl.col("s") >= 0.3, pl.int_range(pl.len())
GOAL = {"threshold": 0.3, "cost": "fp=10,fn=15"}


def unless(frame, is_unknown):
    return frame.with_columns(y=pl.when(~is_unknown).then("y"))


@pytest.mark.parametrize(
    ("is_unknown", "shares"),
    [
        (IS_FLAGGED, "0% of the cases that the model flags, and 100%"),
        (~IS_FLAGGED, "100% of the cases that the model flags, and 0%"),
        (IS_FLAGGED & (PLACE % 10 > 0), "of the cases that the model flags, and 100%"),
    ],
    ids=["refused loans", "alerts", "a few overrides"],
)
def test_no_decision_is_advised_from_one_side_s_outcomes(is_unknown, shares):
    found = watch(unless(stream(size=500), is_unknown), **GOAL, gate="metric=auc,min=0.55")
    page = summarise(found)
    assert (found.advice.action, found.advice.cause.code) == ("collect_more", "outcomes_one_sided")
    assert shares in page.advice[0] and page.table is None and not page.failed_gates


def test_a_weighted_sample_of_that_side_will_do():
    frame = unless(stream(size=1000), IS_FLAGGED & (PLACE % 10 > 0))
    frame = frame.with_columns(w=pl.when(IS_FLAGGED, pl.col("y").is_not_null()).then(10).otherwise(1))
    assert not watch(frame, **GOAL, weight="w").advice.is_stopped


@pytest.mark.parametrize("threshold", [0.3, 0.9])
def test_outcomes_that_are_missing_at_random_are_no_obstacle(threshold):
    found = watch(unless(stream(size=1000), PLACE % 10 > 0), **GOAL | {"threshold": threshold})
    assert "outcomes_one_sided" not in found.findings["code"]


def test_a_fall_is_still_told_with_no_cut_off_for_the_meantime():
    found = watch(unless(spoil(stream(), 8, s=pl.col("s").shuffle(0)), IS_FLAGGED), **GOAL)
    assert (found.advice.action, found.advice.advised) == ("retrain", None)
    assert summarise(found).worth_knowing[0].code == "outcomes_one_sided"
