"""Which rows are too recent for their outcomes to be believed."""

import math
from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from reportgen.settings import Settings
from reportgen.settings.windows import day_before
from reportgen.sources.activity import size_of
from reportgen.sources.periods import default_period, period_start
from reportgen.sources.predictions import Days, Pending

# A period that lacks this many more of its outcomes than is usual may have heard of one class sooner.
FAR_FEWER = 0.1
_STANDARD_ERRORS = 3
_FEWEST_LACKING = 10
_STRAGGLERS = 0.05  # A period with under this share of the usual rows shows nothing either way.


def may_be_pending(frames: Iterable[pl.DataFrame], settings: Settings) -> bool:
    if not settings.time or settings.outcome_delay == "none":
        return False
    return bool(settings.outcome_delay) or any(frame["actual"].has_nulls() for frame in frames)


def find_pending(frames: Iterable[pl.DataFrame], settings: Settings, window: Days | None) -> Pending | None:
    """By the stated delay, or else by the outcomes that are lacking. `frames` are not cut to the window."""
    start, end = window or (date.min, date.max)
    last = max(end, settings.report_date)
    daily = _by_day(frames).filter(pl.col("time") <= last)
    days = daily["time"].filter(daily["time"] >= start)
    if days.is_empty():
        return None
    every = settings.every or default_period(days)
    stated = settings.pending_from
    first = stated or _first_lacking(daily, every)
    if stated and not settings.as_of and (earlier := _in_older_extract(daily, every, settings)):
        first = earlier if earlier > days[0] else stated
    # Without a delay to say otherwise, a window that would be left with nothing is taken as it is.
    if first is None or (first <= days[0] and not stated):
        return None
    ripe = start, min(end, first - timedelta(1))
    return Pending(first, ripe, last, every, is_stated=first == stated)


def _in_older_extract(daily: pl.DataFrame, every: str, settings: Settings) -> date | None:
    """The first pending day, if the rows that should be ripe end in a run that lacks its outcomes.

    The last row alone can't date an extract: old rows may be complete, and a model may have stopped.
    """
    assert settings.outcome_delay and settings.pending_from
    lacking = _first_lacking(daily.filter(pl.col("time") < settings.pending_from), every)
    return lacking and max(lacking, day_before(settings.outcome_delay, daily["time"][-1]))


def _by_day(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    is_known = pl.col("actual").is_not_null()
    each = (
        frame.lazy().select("time", rows=size_of(frame).cast(pl.Float64), is_known=is_known)
        for frame in frames
    )
    sums = pl.sum("rows"), (pl.col("rows") * pl.col("is_known")).sum().alias("known")
    days = pl.concat(each).group_by("time").agg(sums).drop_nulls().filter(pl.col("rows") > 0)
    return days.sort("time").collect()


def _first_lacking(daily: pl.DataFrame, every: str) -> date | None:
    """The start of the longest run of periods, up to the last, that each lack far more than those before."""
    rows, known = pl.col("rows"), pl.col("known")
    share = known / rows
    periods = (
        daily.group_by(period_start(every), maintain_order=True)
        .agg(rows.sum(), known.sum())
        .filter(rows >= _STRAGGLERS * rows.median())
        .select(
            "time",
            rows.cum_sum(reverse=True),
            known.cum_sum(reverse=True),
            size=rows,
            share=share,
            best=share.cum_max(reverse=True),
            usual=(known.cum_sum() / rows.cum_sum()).shift(),
            unrest=share.diff().abs().cumulative_eval(pl.element().median()).shift().fill_null(0),
        )
    )
    for row in periods.filter(pl.col("best") < (1 - FAR_FEWER) * pl.col("usual")).iter_rows(named=True):
        usual = row["usual"]
        error = max(math.sqrt(usual * (1 - usual) / row["size"]), row["unrest"])
        is_clear = usual - row["share"] > _STANDARD_ERRORS * error or not row["known"]
        if is_clear and usual * row["rows"] - row["known"] >= _FEWEST_LACKING:
            first: date = row["time"]
            return first
    return None
