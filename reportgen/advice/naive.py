"""What the naive model scores on each metric: it says one class for every case, and ranks none."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import pick
from reportgen.metrics import Metric
from reportgen.metrics.cells import Cells

_NO_SKILL = {
    **dict.fromkeys(("kappa", "linear_kappa", "quadratic_kappa", "mcc", "ks"), 0.0),
    **dict.fromkeys(("auc", "macro_auc"), 0.5),
    "top_lift": 1.0,
}


def naive_figure(results: Results, metric: Metric, row: Mapping[str, Any]) -> float | None:
    """The figure to beat for a row of `figures`. Where the naive model has none, that of a random pick."""
    key = metric.key
    if key in _NO_SKILL:
        return _NO_SKILL[key]
    if key in ("accuracy", "misclassification_rate"):
        return float(row["naive_accuracy"] if key == "accuracy" else 1 - row["naive_accuracy"])
    if results.description.positive is None and row["class"] is None:
        return _over_classes(results, key, row)
    rate = float(row["positives"] / row["n"])
    if key == "top_recall":
        return float(row["top_size"] / row["n"])
    by_base_rate = {
        **dict.fromkeys(("precision", "average_precision", "top_precision"), rate),
        "npv": 1 - rate,
        "brier": rate * (1 - rate),
        "log_loss": _entropy([rate, 1 - rate]),
    }
    return by_base_rate[key] if key in by_base_rate else _by_formula(results, metric, row)


def _over_classes(results: Results, key: str, row: Mapping[str, Any]) -> float | None:
    scope = replace(Scope.of(row), class_=EACH)
    classes = pick(results.figures, scope, pl.col("positives") > 0, model=row["model"])
    right = row["naive_accuracy"]
    return {
        "log_loss": _entropy((classes["positives"] / row["n"]).to_list()),
        "macro_recall": 1 / classes.height,
        "macro_precision": 1 / classes.height,
        "macro_f1": 2 * right / (1 + right) / classes.height,
    }.get(key)


def _by_formula(results: Results, metric: Metric, row: Mapping[str, Any]) -> float | None:
    """The metric's own formula, on the naive model's predictions."""
    together = pick(results.figures, replace(Scope.of(row), class_=None), model=row["model"])
    flags = together["naive_class"].item() == (row["class"] or results.description.positive)
    positives, negatives = row["positives"], row["n"] - row["positives"]
    if metric.custom:
        sizes = ((True, positives), (False, negatives))
        cases = pl.concat(_alike(actual, size, results.description.rows_used) for actual, size in sizes)
        figure = cases.with_columns(predicted=flags, score=positives / row["n"]).select(metric.formula())
    else:
        cells = (positives, negatives, 0, 0) if flags else (0, 0, positives, negatives)
        figure = pl.select(metric.formula(Cells(*(pl.lit(cell, pl.Float64) for cell in cells))))
    value = figure.item()
    return None if value is None or math.isnan(value) else float(value)


def _alike(actual: bool, cases: float, most: int) -> pl.DataFrame:
    """A row for each case; weighted rows where the input too had fewer rows than cases."""
    rows = min(math.ceil(cases), most)
    return pl.select(actual=pl.repeat(actual, rows), weight=pl.repeat(cases / max(rows, 1), rows))


def _entropy(shares: list[float]) -> float:
    return -sum(share * math.log(share) for share in shares if share > 0)
