"""Dated predictions whose history is known. Scores are true chances unless a test spoils them."""

from collections.abc import Sequence
from datetime import date, timedelta
from statistics import NormalDist

import numpy as np
import polars as pl

import reportgen
from reportgen.evaluation.tables import rows

START = date(2027, 1, 4)  # A Monday.
Weekly = float | Sequence[float]


def week(number: float) -> date:
    return START + timedelta(round(7 * number))


def stream(seed=0, weeks=12, size: Weekly = 2000, base: Weekly = 0.2, auc: Weekly = 0.8, trained_at=None):
    """`y`, `s` and `t`. With `trained_at`, the scores take that base rate for granted in every week."""
    random = np.random.default_rng(seed)
    number = np.arange(weeks).repeat(np.broadcast_to(size, weeks))
    base = np.broadcast_to(base, weeks)[number]
    distance = np.array([NormalDist(0, 2**0.5).inv_cdf(one) for one in np.broadcast_to(auc, weeks)])[number]
    y = random.random(len(number)) < base
    evidence = distance * random.normal(distance * (y - 0.5))
    prior = base if trained_at is None else trained_at
    days = np.datetime64(START) + 7 * number + random.integers(7, size=len(number))
    return pl.DataFrame(
        {"y": y.astype(int), "s": prior / (prior + (1 - prior) * np.exp(-evidence)), "t": days}
    )


def in_regions(size=600, **options):
    """A stream whose rows are dealt to four regions."""
    names, frame = pl.Series(["North", "South", "East", "West"]), stream(size=size, **options)
    return frame.with_columns(region=names.gather(pl.int_range(len(frame), eager=True) % 4))


def in_west(value):
    return pl.when(pl.col("region") == "West").then(value).otherwise("s")


def side_by_side(**streams):
    return pl.concat(frame.with_columns(region=pl.lit(name)) for name, frame in streams.items())


def spoil(frame, start, end=None, **columns):
    """Replace columns from one week, which may be a fraction, up to another."""
    during = pl.col("t").is_between(week(start), week(end or 9_999), "left")
    return frame.with_columns(
        pl.when(during).then(new).otherwise(name).alias(name) for name, new in columns.items()
    )


def recorded(frame, shares, seed=0):
    """Of the positives in the last weeks, only these shares are known. The others read as negatives."""
    number = (frame["t"] - START).dt.total_days().to_numpy() // 7
    shares = np.concatenate([np.ones(number.max() + 1 - len(shares)), shares])
    return frame.with_columns(
        pl.col("y") * (np.random.default_rng([seed, 1]).random(len(frame)) < shares[number])
    )


def watch(frame, **settings):
    predictions = {} if {"predicted", "class_score"} & set(settings) else {"score": "s"}
    return reportgen.evaluate(frame, **{"actual": "y", "time": "t", "every": "week"} | predictions | settings)


def episodes(frame, **settings):
    """By their codes. Of several with one code, the latest."""
    found = watch(frame, **settings).episodes.sort("first_day")
    return {row["code"]: row for row in rows(found)}
