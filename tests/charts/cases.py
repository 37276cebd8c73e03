"""Evaluations to draw, from the usual to the awkward."""

from datetime import date, timedelta
from functools import cache

import numpy as np
import polars as pl

import reportgen
from tests.explored import broken_input, explored, two_blind_spots
from tests.samples import class_predictions, predictions
from tests.streams import in_regions, in_west, recorded, spoil, stream, watch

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
        protected="segment",
        favourable="passed",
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


def two_models(**settings):
    """`a` is clearly the better, and `b` is in use."""
    settings = {"cost": "fp=10,fn=80", "currency": "$", "champion": "b", "threshold": 0.5} | settings
    return reportgen.evaluate(predictions(6_000), actual="y", score=["a", "b"], by="region", **settings)


def twins():
    frame, rng = predictions(), np.random.default_rng(2)
    scores = {name: (frame["a"] + rng.normal(0, 0.03, len(frame))).clip(0, 1) for name in ("svm", "knn")}
    costs = ["fp=1,fn=2,name=low", "fp=1,fn=9,name=high"]
    return reportgen.evaluate(frame.with_columns(**scores), actual="y", score=list(scores), cost=costs)


def small_week():
    """Its sixth week has next to no positives, and too few cases to judge."""
    return watch(stream(size=[900] * 5 + [110] + [900] * 6, base=[0.1] * 5 + [0.01] + [0.1] * 6))


# Each calls for other advice, or tells another story.
ADVISED = {
    "switch": two_models,
    "keep": lambda: two_models(champion="a", cost="fp=10,fn=10", threshold=0.6),
    "capped": lambda: two_models(champion="a", max_false_positive_rate=0.1),
    "list": lambda: two_models(champion="a", top=500),
    "profit": lambda: two_models(cost="value=500,action=50,success=0.3"),
    "flag all": lambda: two_models(cost="fp=1,fn=5000"),
    "twins": twins,
    "step": lambda: watch(stream(auc=[0.85] * 8 + [0.7] * 4), cost="fp=1,fn=9"),
    "slide": lambda: watch(stream(auc=np.linspace(0.86, 0.68, 12))),
    "recovery": lambda: watch(stream(auc=[0.85] * 5 + [0.65] * 2 + [0.85] * 5)),
    "small week": small_week,
    "stuck": lambda: watch(spoil(stream(), 10, s=pl.lit(0.0))),
    "missing": lambda: watch(spoil(stream(), 9, s=pl.lit(None))),
    "rescaled": lambda: watch(spoil(stream(), 9, s=pl.col("s") / 10)),
    "rescaled segment": lambda: watch(spoil(in_regions(), 9, s=in_west(pl.col("s") / 10)), by="region"),
    "pending": lambda: watch(spoil(stream(), 9, y=pl.lit(None))),
    "unripe": lambda: watch(recorded(stream(), [0.6, 0.3, 0.1])),
}
CASES = {
    "blind spots": lambda: explored(two_blind_spots()),
    "broken input": lambda: explored(broken_input(), time="t"),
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
    return (CASES | ADVISED)[name]()
