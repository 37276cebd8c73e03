from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from reportgen.errors import InputError
from reportgen.settings import load_settings
from tests.streams import recorded, spoil, stream, watch, week

Y, T = pl.col("y"), pl.col("t")


def thinned(frame, shares, seed=0):
    """Each week keeps this share of its outcomes."""
    number = (frame["t"] - week(0)).dt.total_days().to_numpy() // 7
    is_known = np.random.default_rng([seed, 2]).random(len(frame)) < np.array(shares)[number]
    return frame.with_columns(pl.when(pl.Series(is_known)).then(Y))


@pytest.mark.parametrize(
    ("delay", "first"),
    [
        ("60 days", date(2027, 1, 30)),
        ("1 Week", date(2027, 3, 24)),
        ("1 month", date(2027, 2, 28)),
        ("2 quarters", date(2026, 9, 30)),
        (timedelta(3), date(2027, 3, 28)),
        ("none", None),
    ],
)
def test_a_delay_counts_back_from_the_reports_date(delay, first):
    assert load_settings(time="t", as_of="2027-03-31", outcome_delay=delay).pending_from == first


@pytest.mark.parametrize("delay", ["60", 60, "-3 days", "1.5 days", "36 hours", "9999 years", ""])
def test_a_delay_that_cannot_be_read_is_refused(delay):
    with pytest.raises(InputError, match='such as "60 days"'):
        load_settings(time="t", outcome_delay=delay)


def test_a_delay_needs_dates():
    with pytest.raises(InputError, match="--time"):
        load_settings(outcome_delay="60 days")


def test_rows_within_the_delay_are_in_no_figure_whatever_their_outcome_says():
    frame = recorded(stream(), [0.7, 0.4, 0.2, 0.1])
    found, ripe = watch(frame, as_of=week(12), outcome_delay="28 days"), watch(frame.filter(week(8) > T))
    assert_frame_equal(found.metrics, ripe.metrics)
    assert found.data == ripe.data | {"rows_read": 24_000, "excluded": {"pending": 8_000}}
    assert found.activity["pending"].to_list() == [False] * 8 + [True] * 4
    assert not {"rows_excluded", "outcomes_incomplete"} & set(found.findings["code"])


def test_a_window_counts_back_from_the_delay_and_the_scores_are_watched_up_to_the_reports_date():
    settings = {"as_of": week(10), "outcome_delay": "24 days", "window": "last complete week"}
    frame = stream()
    found = watch(frame, **settings | {"every": None})
    assert (found.span, found.every) == ((week(5), week(6) - timedelta(1)), "week")
    waiting = frame.filter(T.is_between(week(10) - timedelta(24), week(10)))
    assert found.data["excluded"] == {"pending": len(waiting)}
    assert found.description.activity["day"].max() == week(10)


def test_an_older_extract_whose_last_outcomes_are_lacking_needs_no_date():
    complete = stream().with_columns(T - timedelta(3_640))
    last = complete["t"].max()
    frame = complete.with_columns(pl.when((last - timedelta(28) > T) | (Y == 1)).then(Y))
    found, dated = (watch(frame, outcome_delay="28 days", as_of=day) for day in (None, last))
    assert_frame_equal(found.metrics, dated.metrics)
    assert list(found.data["excluded"]) == ["pending"]
    assert not watch(complete, outcome_delay="28 days").data["excluded"]
    stated = watch(frame, outcome_delay="28 days", as_of=last + timedelta(99))
    assert list(stated.data["excluded"]) == ["missing outcome"]


def test_a_delay_that_leaves_nothing_says_so():
    with pytest.raises(
        InputError, match="no rows up to 2026-12-28, and outcomes from 2026-12-29 on are pending"
    ):
        watch(stream(), as_of=week(12), outcome_delay="90 days")


def test_a_window_with_no_outcomes_points_to_the_delay():
    with pytest.raises(InputError, match="outcome_delay="):
        watch(spoil(stream(), 8, y=None), as_of=week(12), window="last complete week")


@pytest.mark.parametrize(
    ("known", "ripe"),
    [(None, 8), (pl.when(Y == 1).then(Y), 8), (pl.when(Y == 1).then(Y), 2), (pl.when(Y == 0).then(Y), 11)],
)
def test_the_latest_periods_that_lack_outcomes_are_pending_as_a_whole(known, ripe):
    found = watch(spoil(stream(), ripe, y=known))
    assert found.data["excluded"] == {"pending": 2000 * (12 - ripe)}
    assert_frame_equal(found.metrics, watch(stream().filter(week(ripe) > T)).metrics)


@pytest.mark.parametrize(
    ("shares", "first"),
    [
        ([1] * 8 + [0.8, 0.5, 0.3, 0.1], 8),
        ([0.3] * 9 + [0.1, 0, 0], 9),
        ([1] * 5 + [0] * 2 + [1] * 5, None),
        ([1] * 11 + [0.96], None),
        ([0.9, 0.5, 0.8, 0.6, 0.9, 0.4, 0.8, 0.7, 0.5, 0.9, 0.6, 0.5], None),
        ([0] * 4 + [1] * 8, None),
    ],
)
def test_only_an_unusual_lack_that_lasts_is_pending(shares, first):
    pending = watch(thinned(stream(), shares)).description.pending
    assert (pending and pending.first_day) == (first and week(first))


def test_a_labelled_sample_of_small_periods_is_seldom_taken_for_pending():
    frames = (thinned(stream(seed, size=150), [0.3] * 12, seed) for seed in range(30))
    assert sum(watch(frame).description.pending is not None for frame in frames) <= 1


def test_a_few_early_outcomes_do_not_end_the_wait():
    late = stream(1, weeks=13).filter(week(12) <= T).head(3)
    assert watch(pl.concat([spoil(stream(), 8, y=None), late])).description.pending.first_day == week(8)


def test_none_declines():
    found = watch(spoil(stream(), 8, y=pl.when(Y == 1).then(Y)), outcome_delay="none")
    assert list(found.data["excluded"]) == ["missing outcome"]


def test_other_gaps_are_counted_among_the_ripe_rows():
    frame = spoil(stream(), 8, y=None).with_columns(pl.when(pl.int_range(pl.len()) % 100 > 0).then("s"))
    (text,) = watch(frame).findings.filter(code="rows_excluded")["text"]
    assert text.startswith("160 of the 16,000 rows (1%) were left out: missing score.")
