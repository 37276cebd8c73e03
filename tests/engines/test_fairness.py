import polars as pl

from tests.applicants import REVIEW, applicants, group
from tests.engines.agreement import assert_close, assert_same, in_memory

FRAME = applicants(group("A", 1500), group("B", 900, shift=1, slope=0.3)).with_columns(
    home=pl.int_range(pl.len()) % 800,
    w=1 + pl.int_range(pl.len()) % 3,
    age=20.5 + pl.int_range(pl.len()) % 50,
)
TABLES = ("parity", "advised_parity", "group_calibration", "shifts")


def test_the_review_and_a_weak_segments_kind_are_as_in_memory(engine):
    settings = REVIEW | {
        "protected": "group*age:40",
        "by": "group",
        "weight": "w",
        "cluster": "home",
        "top": "20%",
    }
    found, expected = engine.evaluate(FRAME, **settings), in_memory(FRAME, **settings)
    assert_same(found, expected)
    assert "overrated" in found.shifts["kind"]
    for name in TABLES:
        assert len(getattr(found, name))
        assert_close(getattr(found, name), getattr(expected, name))


def test_with_binned_scores_the_ratios_are_exact_and_the_verdicts_the_same(streaming, binned):
    settings = REVIEW | {"by": "group", "threshold": 0.3}
    found, expected = streaming.evaluate(FRAME, **settings), in_memory(FRAME, **settings)
    assert_close(found.parity, expected.parity)
    for name in ("group_calibration", "shifts"):
        assert getattr(found, name)["kind"].equals(getattr(expected, name)["kind"])


def test_rows_with_no_outcome_count_as_in_memory(engine):
    row = pl.int_range(pl.len())
    week = row % 8
    frame = FRAME.with_columns(
        y=pl.when((week % 7 != 0) & (row % 5 > 0)).then("y"),
        day=pl.date(2026, 1, 5) + pl.duration(weeks=week),
        home=pl.when(row % 35 > 0).then("home"),
        w=pl.when(row % 45 > 0).then("w"),
    )
    settings = REVIEW | {"time": "day", "weight": "w", "cluster": "home", "top": "20%"}
    found, expected = engine.evaluate(frame, **settings), in_memory(frame, **settings)
    assert (
        sum(one["n"].sum() for one in (found.parity, found.pending_parity))
        == frame.drop_nulls("home")["w"].sum()
    )
    for name in ("parity", "advised_parity", "pending_parity"):
        assert len(getattr(found, name))
        assert_close(getattr(found, name), getattr(expected, name))
