"""Laws that hold for every expression in the registry."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from reportgen import metrics
from tests.samples import predictions, repeated

FRAME = predictions(400)


def everything(actual="y", **options):
    return [
        getattr(metrics, key)(
            actual, "a" if metric.reads in ("table", "loss") else pl.col("a") >= 0.5, **options
        )
        for key, metric in metrics.REGISTRY.items()
        if hasattr(metrics, key)
    ]


def assert_same(first, second):
    assert_frame_equal(first, second, check_dtypes=False, rel_tol=1e-11, abs_tol=1e-13)


def test_row_order_changes_nothing():
    assert_same(
        FRAME.sample(fraction=1, shuffle=True, seed=1).select(everything()), FRAME.select(everything())
    )


@pytest.mark.parametrize(
    "label", [pl.col("y").cast(pl.Int8), pl.col("y").cast(pl.Float32), pl.col("y").cast(pl.Int64) * 2 - 1]
)
def test_label_type_changes_nothing(label):
    assert_same(FRAME.with_columns(label).select(everything()), FRAME.select(everything()))


@pytest.mark.parametrize("option", ["count", "weight"])
def test_counts_equal_repeated_rows(option):
    frame = FRAME.with_columns(pl.col("cases") - 1)
    assert_same(frame.select(everything(**{option: "cases"})), repeated(frame).select(everything()))


def test_count_and_weight_multiply():
    both = FRAME.select(everything(count="cases", weight="w"))
    assert_same(both, repeated(FRAME).select(everything(weight="w")))


@pytest.mark.parametrize("options", [{}, {"weight": "w"}])
@pytest.mark.parametrize("group", ["region", "tiny"])
def test_a_group_equals_its_rows_alone_in_every_context(group, options):
    frame = FRAME.with_columns(tiny=pl.col("id") // 3).head(400 if group == "region" else 45)
    wanted = everything(**options)
    alone = pl.concat(part.select(pl.col(group).first(), *wanted) for part in frame.partition_by(group)).sort(
        group
    )
    assert_same(frame.group_by(group).agg(wanted).sort(group), alone)
    for engine in ("streaming", "in-memory"):
        assert_same(frame.lazy().group_by(group).agg(wanted).sort(group).collect(engine=engine), alone)
    windowed = frame.lazy().select(group, *(e.over(group) for e in wanted)).collect()
    assert_same(windowed.unique(group).sort(group), alone)


def test_lazy_equals_eager_over_many_chunks():
    chunked = pl.concat(FRAME.iter_slices(7), rechunk=False)
    assert_same(chunked.lazy().select(everything()).collect(), FRAME.select(everything()))


def test_rows_with_a_null_are_left_out():
    gaps = [FRAME.head(9).with_columns(pl.lit(None, FRAME[name].dtype).alias(name)) for name in ("y", "a")]
    assert_same(pl.concat([*gaps, FRAME]).select(everything()), FRAME.select(everything()))


def test_results_stay_within_their_declared_bounds_and_are_never_nan():
    for column in FRAME.group_by(pl.col("id") // 4).agg(everything(weight="w")).drop("id"):
        low, high = metrics.REGISTRY[column.name].bounds
        assert not column.is_nan().any()
        assert column.min() >= low and (high is None or column.max() <= high), column.name


def test_no_rows_give_zero_counts_and_nothing_else():
    assert set(FRAME.clear().select(everything()).row(0)) == {0, None}
