"""Evaluations to draw, from the usual to the awkward."""

from datetime import date, timedelta
from functools import cache

import numpy as np
import polars as pl

import reportgen
from tests.samples import class_predictions, predictions

LONG = "gradient boosted trees with a very long and descriptive name, tuned again, v{:02}"
ODD = ["模型名称很长的一个例子" * 4, '</svg><script>alert("x")</script> & \x00\x1b\ufffe', "a.b[0]"]


def dated(frame, days=200):
    offsets = np.random.default_rng(0).integers(0, days, len(frame))
    return frame.with_columns(day=pl.Series([date(2026, 1, 1) + timedelta(int(n)) for n in offsets]))


def usual(**settings):
    settings = {"cost": ["fp=10,fn=80,name=Offer", "fp=30,fn=40,name=Gift"], "currency": "$"} | settings
    words = {"cases": "customers", "positives": "churners", "negatives": "stayers"}
    return reportgen.evaluate(
        dated(predictions()),
        actual="y",
        score=["a", "b"],
        by="region",
        time="day",
        every="month",
        words=words,
        **settings,
    )


def widest():
    frame, rng = dated(predictions(4_000, digits=4)), np.random.default_rng(1)
    names = [LONG.format(n) for n in range(9)] + ODD
    scores = {name: frame["a"] * 0.5 + rng.random(len(frame)) * 0.04 * n for n, name in enumerate(names)}
    segments = [ODD[n] if n < 3 else LONG.format(n) for n in (rng.random(len(frame)) ** 4 * 500).astype(int)]
    return reportgen.evaluate(
        pl.DataFrame({"y": frame["y"], "day": frame["day"], "segment": segments, **scores}),
        actual="y",
        score=names,
        by="segment",
        time="day",
        every="week",
        cost=[{"name": LONG.format(n), "fp": 123_456, "fn": 123_456 * n} for n in (1, 2, 3, 9, 40)],
        currency="€",
        number_format="1.234,5",
        words=dict.fromkeys(("cases", "positives", "negatives", "false_alarms"), LONG.format(0)),
        top="10%",
        min_recall=0.8,
    )


def raw_scores():
    scores = (predictions(digits=6)["a"].to_numpy() - 0.5) * 4e9
    scores[:3] = np.inf, np.inf, -np.inf
    frame = predictions().with_columns(a=scores)
    return reportgen.evaluate(
        frame, actual="y", score="a", threshold=1e8, weight="w", max_false_positive_rate=0.05
    )


def classes(names):
    frame = class_predictions(60 * len(names), classes=names)
    return reportgen.evaluate(frame, actual="y", classes=names, by="region")


def scored(score, actual=None, **settings):
    frame = predictions(400).with_columns(a=score, y=pl.col("y") if actual is None else actual)
    return reportgen.evaluate(frame, actual="y", score="a", by="plan", **settings)


def labels_only():
    frame = predictions().with_columns(said=pl.col("a") > 0.5)
    return reportgen.evaluate(frame, actual="y", predicted="said", by="plan", cost="fp=1,fn=5,tp=-20")


def unpaired():
    frame = predictions()
    parts = [frame[:500].select("y", s="a", m=pl.lit("old")), frame[500:].select("y", s="b", m=pl.lit("new"))]
    return reportgen.evaluate(pl.concat(parts), actual="y", score="s", model="m", cost="fp=1,fn=5")


CASES = {
    "usual": usual,
    "widest": widest,
    "raw scores": raw_scores,
    "labels only": labels_only,
    "unpaired": unpaired,
    "inverted": lambda: scored(1 - pl.col("a")),
    "constant": lambda: scored(pl.lit(0.0)),
    "perfect": lambda: scored(pl.col("y").cast(float), cost="fp=1,fn=value"),
    "one class": lambda: scored(pl.col("a"), pl.lit(False)),
    "3 classes": lambda: classes(ODD),
    "30 classes": lambda: classes([LONG.format(n) for n in range(30)]),
}


@cache
def case(name):
    return CASES[name]()
