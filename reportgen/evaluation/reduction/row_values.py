"""What is worked out for each row before rows are summed.

`ns` is the expression namespace: Polars, or another with the same `col`, `lit` and `when`. One that
doesn't compare in a column's own type also has `cut_off`, which rounds a number to the scores' type.
"""

import math
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any

import polars as pl

from reportgen.evaluation.plan import Plan
from reportgen.metrics.runs import Array
from reportgen.settings.costs import Cost
from reportgen.sources.predictions import CLUSTER_FOLD, FOLDS, Model

PENDING = -1  # In place of a class.


def worth(ns: Any, plan: Plan, power: int = 1) -> Any:
    """A row's cases, times its sampling weight to a power."""
    value = ns.col("count") if "count" in plan.sizes else ns.lit(1.0)
    for _ in range(power if plan.settings.weight else 0):
        value = value * ns.col("weight")
    return value


def cost_cells(ns: Any, plan: Plan, cost: Cost) -> list[list[Any]]:
    """With two classes, a row's cost by actual class and decision."""

    def amount(cell: float | str) -> Any:
        return ns.col(plan.description.cost_columns[cell]) if isinstance(cell, str) else ns.lit(cell)

    if cost.columns:
        return cost.outcomes(amount)
    return [list(map(amount, row)) for row in plan.cost_matrix(cost).tolist()]


def _outcome_cost(ns: Any, plan: Plan, cost: Cost, flagged: bool) -> Any:
    negative, positive = (row[flagged] for row in cost_cells(ns, plan, cost))
    return ns.when(ns.col("actual") == 1).then(positive).otherwise(negative)


def cost_of(ns: Any, plan: Plan, cost: Cost, predicted: Any) -> Any:
    """What the decision `predicted`, a class's index, costs on each row."""
    if plan.binary:
        flagged, left = (_outcome_cost(ns, plan, cost, flag) for flag in (True, False))
        return ns.when(predicted == 1).then(flagged).otherwise(left)
    return by_cell(ns, plan.cost_matrix(cost), predicted)


def by_cell(ns: Any, matrix: Array, predicted: Any) -> Any:
    """Each row's amount in a matrix of actual class by predicted class."""
    cell = ns.col("actual").cast(ns.Int32) * len(matrix) + predicted.cast(ns.Int32)
    return looked_up(ns, cell, matrix.ravel().tolist())


def looked_up(ns: Any, place: Any, values: Sequence[float]) -> Any:
    if ns is pl:
        return pl.lit(pl.Series(values, dtype=pl.Float64)).gather(place.cast(pl.UInt32))
    return _bisect(ns, place, range(len(values)), values)


def by_day(ns: Any, first_days: Sequence[Any], values: Sequence[float], is_score: bool = False) -> Any:
    """The value for the period that each row's day lies in. A score keeps the type of the scores."""
    if ns is pl and len(set(values)) > 1:
        places = pl.lit(pl.Series(first_days[1:])).search_sorted(pl.col("time"), "right")
        found = pl.lit(pl.Series(values)).gather(places)
        return found.cast(pl.dtype_of("score")) if is_score else found
    return _bisect(
        ns,
        ns.col("time"),
        first_days,
        list(map(getattr(ns, "cut_off", float), values)) if is_score else values,
    )


def _bisect(ns: Any, key: Any, starts: Sequence[Any], values: Sequence[float]) -> Any:
    """The value of the last start that `key` reaches, in the one form that every engine has."""
    if len(set(values)) == 1:
        return ns.lit(values[0])
    half = len(values) // 2
    lower, upper = (_bisect(ns, key, starts[part], values[part]) for part in (slice(half), slice(half, None)))
    return ns.when(key < starts[half]).then(lower).otherwise(upper)


def decision(ns: Any, plan: Plan, model: Model) -> Any | None:
    """The index of the class that the model says, if it says one."""
    if model.has_predicted:
        return ns.col("predicted")
    if plan.binary:
        threshold = plan.threshold(model)
        return None if threshold is None else flagged_at(ns, threshold)
    scores = [ns.col(name) for name in plan.scores(model)]
    highest = ns.max_horizontal(*scores)
    tops = [
        ns.when(score == highest).then(ns.lit(k)).otherwise(len(scores)) for k, score in enumerate(scores)
    ]
    return ns.min_horizontal(*tops)


def flagged_at(ns: Any, threshold: float) -> Any:
    return (ns.col("score") >= getattr(ns, "cut_off", float)(threshold)).cast(ns.Int8)


def _cases(ns: Any, plan: Plan) -> Any:
    """Of a row that may lack its count."""
    return ns.col("count").fill_null(1.0) if "count" in plan.sizes else ns.lit(1.0)


def _has_prediction(ns: Any, plan: Plan, model: Model) -> list[Any]:
    """A test for each column that the model's prediction needs."""
    needed = [*plan.scores(model), *(["predicted"] if model.has_predicted else [])]
    return [~ns.col(name).is_null() for name in needed]


def day_values(ns: Any, plan: Plan, model: Model) -> tuple[list[Any], dict[str, Any], Any]:
    """For `Reducer.by_day`: which rows count, their sums, and their finite two-class score."""
    cases, is_scored = _cases(ns, plan), reduce(and_, _has_prediction(ns, plan, model))
    tests = [~ns.col("time").is_null(), *(ns.col(size).fill_null(1.0) > 0 for size in plan.sizes)]
    sums = {"cases": cases, "scored": ns.when(is_scored).then(cases).otherwise(0.0)}
    if not (plan.binary and model.has_score):
        return tests, sums, None
    score = ns.col("score").cast(ns.Float64)
    finite = ns.when(is_scored & (score.abs() < math.inf)).then(score)
    root = ns.when(is_scored & score.abs().is_between(1e-140, 1e140)).then(score)  # As PostgreSQL needs.
    terms = {"score_sum": finite * cases, "score_squares": root * root * cases}
    return tests, sums | {name: term.fill_null(0.0) for name, term in terms.items()}, finite


def history_values(
    ns: Any, plan: Plan, model: Model, band: Any
) -> tuple[Any, dict[str, Any], dict[str, Any]]:
    """For `Reducer.history`: which rows count, their keys besides the period, and their sums."""
    pending, time, said = plan.description.pending, ns.col("time"), decision(ns, plan, model)
    assert pending
    sums = {"weight": worth(ns, plan).fill_null(1.0), "weight2": worth(ns, plan, 2).fill_null(1.0)}
    tests = _has_prediction(ns, plan, model)
    tests += [sums["weight"] > 0] if plan.sizes else []
    known = ns.when(time <= pending.ripe[1]).then(ns.col("actual").cast(ns.Int32))
    keys = {
        "actual": ns.when(time >= pending.first_day).then(ns.lit(PENDING)).otherwise(known),
        "predicted": ns.lit(0) if said is None else said,
        "band": band(ns),
    }
    sums["count"] = _cases(ns, plan)
    return tests, {name: key.cast(ns.Int32) for name, key in keys.items()}, sums


def case_sums(ns: Any, plan: Plan) -> dict[str, Any]:
    """The columns to add up over merged rows, whatever the model.

    `count` and `weight` are there if set, with `weight2`. For scenario `i`, if it names a column: `base_i`
    is the cost of not flagging, `delta_i` what flagging adds, and `delta2_i` its square.
    """
    settings = plan.settings
    columns = {"count": ns.col("count")} if "count" in plan.sizes else {}
    once, squared = worth(ns, plan), worth(ns, plan, 2)
    if settings.weight:
        columns |= {"weight": once, "weight2": squared}
    for i, cost in enumerate(settings.cost if plan.binary else ()):
        if cost.columns:
            base = _outcome_cost(ns, plan, cost, False)
            delta = _outcome_cost(ns, plan, cost, True) - base
            columns |= {
                f"base_{i}": once * base,
                f"delta_{i}": once * delta,
                f"delta2_{i}": squared * delta * delta,
            }
    return columns


def sums(ns: Any, plan: Plan, model: Model, has_folds: bool = True) -> dict[str, Any]:
    """For a score table. A `_flagged` sum takes only the rows that the given labels flag.

    With clusters and costs, `fold_0`... count the cases of each fold.
    """
    columns = case_sums(ns, plan)
    for i, cost in enumerate(plan.settings.cost):
        if plan.binary and model.has_score and model.has_predicted:
            name = f"delta2_{i}" if cost.columns else "weight2"
            columns[f"{name}_flagged"] = columns.get(name, worth(ns, plan, 2)) * ns.col("predicted")
    for fold in range(FOLDS if has_folds and plan.is_clustered and plan.settings.cost and plan.binary else 0):
        is_in = (ns.col(CLUSTER_FOLD) == fold).cast(ns.Int8 if ns is pl else ns.Int32)
        columns[f"fold_{fold}"] = is_in * ns.col("count") if "count" in plan.sizes else is_in
    return columns
