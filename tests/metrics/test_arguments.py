import math

import polars as pl
import pytest

from reportgen import metrics

FRAME = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.2, 0.4, 0.6]})


def test_a_nan_score_is_left_out_and_an_infinite_one_ranks_first():
    frame = pl.DataFrame({"y": [1, 0, 0, 1], "s": [math.inf, math.nan, 1e308, -math.inf]})
    assert frame.select(metrics.auc("y", "s")).item() == 0.5


def test_both_zeros_tie():
    assert pl.DataFrame({"y": [1, 0], "s": [0.0, -0.0]}).select(metrics.auc("y", "s")).item() == 0.5


def test_undefined_is_null():
    result = FRAME.filter(y=0).select(metrics.auc("y", "s"), metrics.precision("y", pl.col("s") > 1))
    assert result.row(0) == (None, None)


def test_scores_that_are_not_probabilities_have_no_calibration():
    result = FRAME.select(metrics.brier("y", pl.col("s") * 2), metrics.log_loss("y", pl.col("s") - 0.5))
    assert result.row(0) == (None, None)


@pytest.mark.parametrize("name", ["*", "^s$", "a.b[0]"])
def test_a_column_name_is_not_a_pattern(name):
    frame = FRAME.with_columns((-pl.col("s")).alias(name))
    assert frame.select(metrics.auc("y", name)).item() == 0.25


def test_large_counts_do_not_wrap():
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "p": [1, 1, 0, 0], "n": [9 * 10**9, 10**9, 10**9, 9 * 10**9]})
    assert frame.select(metrics.mcc("y", "p", count="n")).item() == pytest.approx(0.8)


@pytest.mark.parametrize("labels", [["Yes", "No", "No", "No"], [1, 2, 2, 1], [0.9, 0.2, 0.4, 0.6]])
def test_labels_that_name_no_positive_class_are_refused(labels):
    with pytest.raises(ValueError, match="true/false"):
        FRAME.with_columns(p=pl.Series(labels)).select(metrics.kappa("y", "p"))


def test_a_negative_weight_is_refused():
    with pytest.raises(ValueError, match="not negative"):
        FRAME.select(metrics.auc("y", "s", weight=pl.col("s") - 0.5))


def test_text_scores_are_refused():
    with pytest.raises(ValueError, match="Cast them"):
        FRAME.select(metrics.auc("y", pl.col("s").cast(pl.String)))


def test_a_literal_or_an_aggregate_stands_for_every_row():
    frame = pl.concat([FRAME.with_columns(g=1), FRAME.with_columns(g=2)])
    wanted = [
        metrics.brier("y", "s", weight=pl.lit(2.0)),
        metrics.auc("y", pl.lit(0.5)),
        metrics.brier("y", pl.col("y").mean()).alias("base"),
    ]
    expected = pytest.approx((0.1925, 0.5, 0.25))
    assert frame.select(wanted).row(0) == expected
    assert frame.group_by("g").agg(wanted).drop("g").row(0) == expected
