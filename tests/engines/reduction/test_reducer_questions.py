"""Each reducer's answers, against a plain group_by of the rows."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from reportgen import api
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.breakdown import reduce
from reportgen.evaluation.reduction.row_values import flagged_at
from reportgen.settings import split_source
from tests.engines.agreement import assert_close, dated, stacked
from tests.samples import class_predictions

FRAME = dated()
SHARED = {"actual": "y", "by": "region", "time": "day", "every": "month"}
SUMS = {"count": "cases", "weight": "w", "cost": "fp=15,fn=value"}
WIDE, STACKED = {"score": ["a", "b"]}, {"score": "p", "model": "name", "id": "id"}
LATE = date(2026, 2, 10)


def in_memory(frame, **settings):
    dataset = api.open_dataset(*split_source(frame, settings))
    return dataset.opened.load().reducer(dataset.settings, None)


def in_engine(store, frame, **settings):
    dataset = store.open(frame, **settings)
    return dataset.opened.load().reducer(dataset.settings, None)


def by_region_and_month(reducer):
    return reducer.plan.segmentations[0].crossed(reducer.periods)


def assert_crosstab_counts_the_rows(reducer):
    a, b = sorted(reducer.plan.description.models, key=lambda model: model.name)
    values = [
        (a, lambda ns: ns.col("predicted")),
        (b, lambda ns: flagged_at(ns, 0.3) + flagged_at(ns, 0.6) - 1),
        (a, lambda ns: ns.col("time") >= LATE),
    ]
    grouping = by_region_and_month(reducer)
    found = reducer.crosstab(values, grouping)
    cases = pl.col("cases").cast(pl.Float64)
    worth, miss = cases * pl.col("w"), pl.col("y") * pl.col("value")
    delta = pl.when("y").then(-miss).otherwise(15)
    keys = {
        grouping.columns[0]: pl.col("region").cast(found.dtypes[0]),
        "period": pl.col("day").dt.month_start(),
        "actual": pl.col("y").cast(pl.UInt8),
        "x0": (pl.col("a") >= 0.5).cast(pl.Int64),
        "x1": (pl.col("b") >= 0.3).cast(pl.Int64) + (pl.col("b") >= 0.6) - 1,
        "x2": (pl.col("day") >= LATE).cast(pl.Int64),
    }
    sums = {"count": cases, "weight": worth, "weight2": worth * pl.col("w"), "base_0": worth * miss}
    sums |= {"delta_0": worth * delta, "delta2_0": worth * pl.col("w") * delta**2}
    rows = FRAME.filter(worth > 0).select(**keys, **sums)
    assert_close(found, rows.group_by(*keys).sum().sort(*keys))


@pytest.mark.parametrize(("frame", "layout"), [(FRAME, WIDE), (stacked(FRAME), STACKED)])
class TestCrosstab:
    def test_in_memory_it_counts_the_rows(self, frame, layout):
        assert_crosstab_counts_the_rows(in_memory(frame, **SHARED, **SUMS, **layout))

    def test_an_engine_counts_the_rows(self, engine, binned, frame, layout):
        assert_crosstab_counts_the_rows(in_engine(engine, frame, **SHARED, **SUMS, **layout))


def test_a_crosstab_of_many_classes_is_the_confusion_matrix(engine):
    frame = class_predictions().with_columns(said=pl.col("y").shuffle(0))
    settings = {"actual": "y", "predicted": "said"}
    for reducer in in_memory(frame, **settings), in_engine(engine, frame, **settings):
        (model,), classes = reducer.plan.description.models, reducer.plan.description.classes
        found = reducer.crosstab([(model, lambda ns: ns.col("predicted"))], Grouping())
        counted = {(classes[actual], classes[said]): count for actual, said, count, *_ in found.iter_rows()}
        assert counted == {(y, said): n for y, said, n in frame.group_by("y", "said").len().iter_rows()}


def test_a_crosstab_takes_more_combinations_than_a_number_could_hold():
    reducer = in_memory(FRAME, actual="y", score="a")
    cuts = np.linspace(0, 1, 80).tolist()
    values = [(reducer.plan.description.models[0], lambda ns, cut=cut: flagged_at(ns, cut)) for cut in cuts]
    found = reducer.crosstab(values, Grouping())
    flagged = [found.filter(pl.col(f"x{m}") == 1)["count"].sum() for m in range(len(cuts))]
    assert flagged == [(FRAME["a"] >= cut).sum() for cut in cuts]


def test_unpaired_models_are_not_cross_tabulated():
    reducer = in_memory(stacked(FRAME), actual="y", score="p", model="name")
    with pytest.raises(ValueError, match="paired"):
        reducer.crosstab(
            [(model, lambda ns: ns.lit(0)) for model in reducer.plan.description.models], Grouping()
        )


@pytest.mark.parametrize("more", [{}, {"exact": True}, {"top": 50}])
def test_segments_can_be_crossed_with_periods(engine, binned, more):
    settings = SHARED | more | {"score": "a"}
    parts = FRAME.group_by("region", pl.col("day").dt.month_start())
    expected = {key: roc_auc_score(rows["y"], rows["a"]) for key, rows in parts}
    for reducer in in_memory(FRAME, **settings), in_engine(engine, FRAME, **settings):
        found, _ = reduce(reducer, reducer.plan.description.models[0], by_region_and_month(reducer))
        groups = zip(found.labels["segment"], found.labels["period"], strict=True)
        assert dict(zip(groups, found.measures["auc"], strict=True)) == pytest.approx(expected, abs=1e-4)
