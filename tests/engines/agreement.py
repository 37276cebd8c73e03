"""Test data, and what it means for an engine's result to agree with the one from memory."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reportgen
from reportgen.evaluation.grouping import SCOPE
from reportgen.evaluation.schemas import SCHEMAS
from tests.samples import predictions

TABLES = [*(name for name in SCHEMAS if name != "auc_bounds"), "findings"]
RANKING = {"auc": 1e-4, "macro_auc": 1e-4, "average_precision": 1e-3, "ks": 1e-3}
COSTS = ["fp=10,fn=180", "name=By value,fp=15,fn=value,tp=2"]


def dated(rows=1_500, digits=2, seed=0):
    days = np.random.default_rng(seed).integers(0, 88, rows).tolist()
    day = pl.Series([date(2026, 1, 1) + timedelta(n) for n in days])
    return predictions(rows, seed, digits).with_columns(day=day)


def with_gaps(frame, *names):
    """Each named column loses different rows."""
    place = pl.int_range(pl.len())
    return frame.with_columns(
        pl.when(place % (13 + 4 * n) != 3).then(pl.col(name)).alias(name) for n, name in enumerate(names)
    )


def stacked(frame):
    shared = [name for name in frame.columns if name not in ("a", "b")]
    return frame.unpivot(["a", "b"], index=shared, variable_name="name", value_name="p").sample(
        fraction=1, shuffle=True, seed=1
    )


def in_memory(frame, **settings):
    return reportgen.evaluate(frame, **settings)


def assert_close(found, expected, tolerance=1e-9):
    assert_frame_equal(found, expected, rel_tol=1e-8, abs_tol=tolerance)


def assert_same_rows(found, expected):
    assert found.engine and not expected.engine
    assert found.data.items() >= expected.data.items()
    for name in ("models", "classes", "model_rows", "paired", "filters", "absent"):
        assert getattr(found.description, name) == getattr(expected.description, name)
    assert found.description.excluded_share == pytest.approx(expected.description.excluded_share)
    assert_close(found.description.activity, expected.description.activity)
    assert (found.every, found.span) == (expected.every, expected.span)


def assert_same(found, expected):
    assert_same_rows(found, expected)
    assert not found.data["auc_bound"]
    assert found.description.notes == expected.description.notes
    for name in TABLES:
        assert_close(getattr(found, name), getattr(expected, name))
    assert_same_advice(found, expected)


def assert_same_advice(found, expected, tolerance=1e-9):
    """`tolerance` is a share of each figure. Bins deal the cases into other folds, so savings get more."""
    ours, theirs = (result.advice.as_object() for result in (found, expected))
    for name, room in {"today": 1e-9, "advised": tolerance}.items():
        own, other = ours.pop(name) or {}, theirs.pop(name) or {}
        assert own.pop("model", None) == other.pop("model", None)
        assert own.keys() == other.keys()
        for key, figure in other.items():
            assert own[key] == (figure and pytest.approx(figure, rel=room)), (name, key)
    saving = theirs.pop("saving")
    assert ours.pop("saving") == (saving and pytest.approx(saving, rel=5 * tolerance))
    assert ours == theirs


def assert_within_bounds(found, expected):
    """AUC is within the bound stated for its group, and what doesn't depend on the order is exact."""
    assert_same_rows(found, expected)
    is_ranking = pl.col("metric").is_in(list(RANKING))
    assert_close(found.metrics.filter(~is_ranking), expected.metrics.filter(~is_ranking))
    errors = found.metrics.with_columns(error=(pl.col("value") - expected.metrics["value"]).abs())
    assert errors["error"].null_count() == expected.metrics["value"].null_count()
    for metric, bound in RANKING.items():
        assert (errors.filter(metric=metric)["error"].max() or 0) <= bound
    stated = errors.filter(metric="auc").join(found.auc_bounds, on=SCOPE, nulls_equal=True)
    assert len(stated) == len(found.auc_bounds) > 0
    assert stated.filter(pl.col("error") > pl.col("auc_bound") + 1e-12).is_empty()
    assert found.data["auc_bound"] == stated["auc_bound"].max() <= 1e-4
    for name in ("confusion", "gaps", "distribution", "calibration"):
        assert_close(getattr(found, name), getattr(expected, name))
    is_fixed = pl.col("policy").is_in(["current", "flag_none", "flag_all", "naive"])
    assert_close(found.costs.filter(is_fixed), expected.costs.filter(is_fixed))


def assert_counts_are_exact(table, frame, actual="y", weight=None):
    """At each cut-off in a table of costs or curves, against a plain count of the rows."""
    chosen = table.filter(pl.col("threshold").is_not_null())
    assert len(chosen)
    for (model, by, segment), cuts in chosen.group_by("model", "by", "segment"):
        rows = frame if by is None else frame.filter(pl.col(by) == segment)
        scores, worth = rows[model].to_numpy(), rows[weight].to_numpy() if weight else np.ones(len(rows))
        for cell, is_class in (("tp", rows[actual].to_numpy()), ("fp", ~rows[actual].to_numpy())):
            own, weights = scores[is_class], worth[is_class]
            counted = [weights[own >= scores.dtype.type(cut)].sum() for cut in cuts["threshold"]]
            np.testing.assert_allclose(cuts[cell].to_numpy(), counted, rtol=1e-9, atol=1e-9)
