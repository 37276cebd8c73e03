from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reportgen
from reportgen import metrics
from reportgen.metrics.cells import rate
from reportgen.wording import Wording
from tests.metrics.test_against_scikit_learn import OF_DECISIONS, OF_SCORES, outside_answer
from tests.samples import predictions, repeated, row, value

FRAME = predictions()
FULL = {"actual": "y", "score": ["a", "b"], "cost": ["fp=10,fn=180"], "top": "10%", "min_recall": 0.8}
TABLES = ("metrics", "costs", "comparisons", "savings", "shifts", "gaps", "curves", "calibration", "deciles")


def assert_same(first, second, tables=TABLES):
    for name in tables:
        assert_frame_equal(getattr(first, name), getattr(second, name), rel_tol=1e-8, abs_tol=1e-11)


@pytest.mark.parametrize("weight", [None, "w"])
def test_crossed_segments_agree_with_scikit_learn(weight):
    result = reportgen.evaluate(FRAME, actual="y", score="a", by="region*plan", weight=weight)
    part = FRAME.filter(region="North", plan="Plus")
    for key in (*OF_DECISIONS, *OF_SCORES):
        assert value(result, key) == pytest.approx(outside_answer(key, FRAME, weight))
        got = value(result, key, by="region*plan", segment="North × Plus")
        assert got == pytest.approx(outside_answer(key, part, weight))


def test_row_order_changes_not_one_bit():
    first = reportgen.evaluate(FRAME, by="region", **FULL)
    second = reportgen.evaluate(FRAME.reverse(), by="region", **FULL)
    assert first.metrics.equals(second.metrics) and first.costs.equals(second.costs)
    assert_same(first, second)


def test_counts_equal_repeated_rows():
    counted = reportgen.evaluate(FRAME, count="cases", by="region", **FULL)
    assert_same(counted, reportgen.evaluate(repeated(FRAME), by="region", **FULL))


def test_stacked_models_with_an_id_equal_models_side_by_side():
    stacked = FRAME.unpivot(["a", "b"], index=["id", "y", "region"], variable_name="m", value_name="s")
    result = reportgen.evaluate(stacked, by="region", **FULL | {"score": "s", "model": "m", "id": "id"})
    assert_same(result, reportgen.evaluate(FRAME, by="region", **FULL))


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cost": "fp=10,fn=value"}])
def test_a_segment_equals_its_rows_alone(options):
    settings = FULL | options | {"top": None}
    whole = reportgen.evaluate(FRAME, by="region", **settings)
    alone = reportgen.evaluate(FRAME.filter(region="West"), **settings)
    for name in ("metrics", "costs"):
        part = getattr(whole, name).filter(segment="West").drop("by", "segment")
        assert_frame_equal(part, getattr(alone, name).drop("by", "segment"), rel_tol=1e-10)


def test_rescaling_weights_changes_no_interval():
    first, second = (
        reportgen.evaluate(FRAME.with_columns(pl.col("w") * scale), weight="w", by="region", **FULL)
        for scale in (1, 1e-6)
    )
    assert_frame_equal(first.metrics["low", "high", "note"], second.metrics["low", "high", "note"])
    assert_frame_equal(first.comparisons["p_value", "paired"], second.comparisons["p_value", "paired"])
    assert_same(first, second, ["shifts", "gaps"])


def test_a_float32_score_on_the_cut_off_is_flagged():
    frame = pl.DataFrame({"y": [1, 0], "s": pl.Series([0.7, 0.2], dtype=pl.Float32)})
    result = reportgen.evaluate(frame, actual="y", score="s", threshold=0.7, cost="fp=1,fn=1")
    assert value(result, "tp") == 1
    assert row(result.costs, policy="best")["threshold"] == 0.7


def test_each_model_may_have_its_own_cut_off():
    result = reportgen.evaluate(FRAME, actual="y", score=["a", "b"], threshold={"b": 0.3})
    assert result.thresholds == {"a": 0.5, "b": 0.3}
    assert value(result, "tp", model="b") == len(FRAME.filter("y", pl.col("b") >= 0.3))


def test_undefined_figures_give_their_reason():
    result = reportgen.evaluate(pl.DataFrame({"y": [0, 0], "s": [-3.0, 2.0]}), actual="y", score="s")
    notes = dict(result.metrics.filter(pl.col("value").is_null())["metric", "note"].rows())
    assert (
        "one class" in notes["auc"]
        and "--threshold" in notes["accuracy"]
        and "probabilities" in notes["brier"]
    )
    assert None not in notes.values()
    assert value(result, "naive_accuracy") == 1


@pytest.mark.parametrize(("right", "band"), [(0.35, "fair to good"), (0.4375, "excellent"), (0.3499, "poor")])
def test_rounding_never_moves_kappa_across_a_boundary(right, band):
    cells = pl.DataFrame(
        {"y": [1, 0, 1, 0], "p": [1, 0, 0, 1], "w": [right, right, 0.5 - right, 0.5 - right]}
    )
    result = reportgen.evaluate(cells, actual="y", predicted="p", weight="w")
    assert row(result.metrics, metric="kappa")["band"] == band


def test_bands_can_be_replaced():
    result = reportgen.evaluate(FRAME, actual="y", score="a", bands={"auc": {"fine": 0.6, "weak": 0}})
    assert row(result.metrics, metric="auc")["band"] == "fine"


@pytest.mark.parametrize("seed", range(25))
def test_tiny_awkward_inputs_give_no_nan(seed):
    rng = np.random.default_rng(seed)
    scores = [[0.0, 0.5, 1.0], [-np.inf, -1.0, 0.0, np.inf], [0.3]][seed % 3]
    frame = predictions(int(rng.integers(1, 12)), seed)
    frame = frame.with_columns(a=rng.choice(scores, len(frame)), day=pl.date(2026, 1, 1 + pl.col("id") % 3))
    options = [{}, {"weight": "w"}, {"cost": "fp=-1,fn=value"}, {"cost": None}][seed % 4]
    result = reportgen.evaluate(frame, by="region", time="day", **FULL | options)
    assert value(result, "n", model="a") > 0
    for table in vars(result).values():
        if isinstance(table, pl.DataFrame):
            assert not any(table.select(pl.col(pl.Float64).is_nan().any()).row(0))
    assert result.metrics.filter(pl.col("value").is_null())["note"].null_count() == 0


class TestOwnMetric:
    @pytest.fixture(autouse=True)
    def _unregister(self):
        yield
        metrics.REGISTRY.pop("flag_score", None)

    def test_appears_for_the_whole_and_each_segment(self):
        metrics.register("flag_score", pl.col("score").filter("predicted").mean())
        result = reportgen.evaluate(FRAME, actual="y", score="a", by="region")
        flagged = FRAME.filter(pl.col("a") >= 0.5)
        assert value(result, "flag_score") == pytest.approx(flagged["a"].mean())
        got = value(result, "flag_score", by="region", segment="West")
        assert got == pytest.approx(flagged.filter(region="West")["a"].mean())

    @pytest.mark.parametrize(
        ("unit", "written"), [("number", "0.234"), ("share", "23.4%"), ("times", "0.2×")]
    )
    def test_is_written_in_its_unit_and_its_label_as_given(self, unit, written):
        metrics.register("flag_score", pl.col("score").mean(), label="{Odd} label", unit=unit)
        w = Wording.of(reportgen.evaluate(FRAME, actual="y", score="a"))
        assert (w.figure("flag_score", 0.234), w.metric("flag_score").label) == (written, "{Odd} label")

    def test_an_unknown_unit_is_refused(self):
        with pytest.raises(ValueError, match=r"'percent'.*'share'"):
            metrics.register("flag_score", pl.col("score").mean(), unit="percent")

    def test_a_declared_rate_is_a_percentage_with_an_interval(self):
        @rate(metrics.About(label="False discovery rate", meaning="The share of flags that are wrong."))
        def flag_score(c):
            return c.fp, c.tp + c.fp

        result = reportgen.evaluate(FRAME, actual="y", score="a")
        whole = result.whole("a")
        assert whole["flag_score_low"] == pytest.approx(1 - whole["precision_high"])
        assert Wording.of(result).figure("flag_score", 0.234) == "23.4%"

    def test_is_refused_where_it_would_ignore_weights(self):
        metrics.register("flag_score", pl.col("score").mean())
        with pytest.raises(reportgen.InputError, match="weight"):
            reportgen.evaluate(FRAME, actual="y", score="a", weight="w")

    def test_must_reduce_to_one_number(self):
        metrics.register("flag_score", pl.col("score") * 2)
        with pytest.raises(reportgen.InputError, match="one number"):
            reportgen.evaluate(FRAME, actual="y", score="a")

    @pytest.mark.parametrize("key", ["auc", "auc_low", "base_rate", "mean_score", "clusters", "model"])
    def test_cannot_replace_one_of_ours(self, key):
        with patch.dict(metrics.REGISTRY), pytest.raises(ValueError, match="new name"):
            metrics.register(key, pl.col("score").mean())
            reportgen.evaluate(FRAME, actual="y", score="a")
