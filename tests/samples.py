"""Seeded predictions, and short ways to read the result tables."""

import numpy as np
import polars as pl


def predictions(rows=1_500, seed=0, digits=2, base_rate=0.3):
    """Two correlated models whose scores have heavy ties, with segments, counts, weights and values."""
    rng = np.random.default_rng(seed)
    actual = rng.random(rows) < base_rate
    signal = rng.normal(size=rows) + 1.2 * actual - 1

    def score(noise):
        return (1 / (1 + np.exp(-signal - noise * rng.normal(size=rows)))).round(digits)

    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "y": actual,
            "a": score(0.2),
            "b": score(0.9),
            "region": rng.choice(["East", "North", "West"], rows, p=[0.5, 0.3, 0.2]),
            "plan": rng.choice(["Basic", "Plus"], rows),
            "cases": rng.integers(1, 4, rows),
            "w": rng.lognormal(0, 0.7, rows),
            "value": rng.integers(20, 400, rows).astype(float),
        }
    )


def class_predictions(rows=900, seed=0, classes=("low", "mid", "high", "top")):
    rng = np.random.default_rng(seed)
    actual = rng.integers(0, len(classes), rows)
    raw = rng.integers(1, 6, (rows, len(classes))) + 3.0 * np.eye(len(classes))[actual]
    scores = raw / raw.sum(axis=1, keepdims=True)
    columns = {"y": np.array(classes)[actual], "region": rng.choice(["East", "West"], rows)}
    return pl.DataFrame(
        columns | dict(zip(classes, scores.T, strict=True)) | {"w": rng.lognormal(0, 0.5, rows)}
    )


def repeated(frame, count="cases"):
    return frame[np.repeat(np.arange(len(frame)), frame[count])]


def row(table, **where):
    """The one row that matches. A scope that isn't named must be null."""
    where = {key: None for key in ("by", "segment", "period", "class") if key in table.columns} | where
    return table.row(
        by_predicate=pl.all_horizontal(pl.col(k).eq_missing(v) for k, v in where.items()), named=True
    )


def value(evaluation, metric, **where):
    return row(evaluation.metrics, metric=metric, **where)["value"]
