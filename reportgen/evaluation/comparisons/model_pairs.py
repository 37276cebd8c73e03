"""Is one model really better? Each pair's difference, paired where the models scored the same cases."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from reportgen.evaluation.clusters.sums import capped
from reportgen.evaluation.figures.metric_intervals import auc_variance
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.notes import noted
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.reduction.reducer import Products, Reducer, RowExpression, RowValue
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.settings.costs import Cost
from reportgen.sources.predictions import Model
from reportgen.statistics import ALPHA, Z95, holm, mcnemar, two_sided
from reportgen.statistics.significance import more_cases

Test = Callable[[int, int], float]  # The p-value for the models at two places.


@frozen
class Entrant:
    """A model's results on the whole data."""

    found: Breakdown
    placements: RowValue | None  # Kept only for paired tests.
    best_thresholds: Mapping[str, float]  # By scenario; NaN for flagging nobody.


@frozen
class Estimates:
    """One figure for several models, with its covariance."""

    method: str
    entrants: Sequence[Entrant]
    values: Array
    covariance: Array
    test: Test | None = None  # In place of the normal one.


def _covariance_of_means(sums: Products) -> Array:
    mean, size = sums.first / sums.weight, sums.weight**2 / sums.weight2
    shift = np.outer(mean, sums.cross)
    centred = sums.second - shift - shift.T + np.outer(mean, mean) * sums.weight2
    # A value that is the same on every row leaves only rounding error, which may be negative.
    varies = centred.diagonal() > 1e-12 * sums.second.diagonal()
    centred *= np.outer(varies, varies)
    return np.asarray(centred / sums.weight**2 * (size / (size - 1) if size > 1 + 1e-9 else np.nan))


def _auc(reducer: Reducer, entrants: Sequence[Entrant]) -> Estimates:
    values = np.array([e.found.measures["auc"][0] for e in entrants])
    if not reducer.plan.description.paired or np.isnan(values).any():
        variances = [auc_variance(e.found.measures)[0] for e in entrants]
        return Estimates("delong_unpaired", entrants, values, np.diag(variances))
    if reducer.plan.is_clustered:
        from reportgen.evaluation.clusters.pairs import SameClusters

        same = SameClusters.of_aucs(reducer, [e.found for e in entrants])
        return Estimates("delong_paired", entrants, values, same.covariance, same.p_value)
    classes = reducer.products([(e.found.model, e.placements) for e in entrants if e.placements])
    return Estimates("delong_paired", entrants, values, np.add(*map(_covariance_of_means, classes)))


def _mcnemar(both_right: Array, i: int, j: int) -> float:
    return mcnemar(round(both_right[i, i] - both_right[i, j]), round(both_right[j, j] - both_right[i, j]))


def _same_cases(reducer: Reducer, asked: Sequence[tuple[Model, RowExpression]]) -> tuple[Array, Array, Test]:
    if reducer.plan.is_clustered:
        from reportgen.evaluation.clusters.pairs import SameClusters

        same = SameClusters.of_means(reducer, asked)
        return same.values, same.covariance, same.p_value
    rows = Products.pooled(reducer.products(asked))
    return rows.first / rows.weight, _covariance_of_means(rows), partial(_mcnemar, rows.second)


def _means(
    reducer: Reducer, entrants: Sequence[Entrant], values: Sequence[RowExpression]
) -> tuple[Array, Array, Test]:
    """The mean of a value on each row and the means' covariance.

    Also a paired test: for any value where there are clusters, and otherwise for 0 or 1 on unweighted rows.
    """
    asked = [(e.found.model, value) for e, value in zip(entrants, values, strict=True)]
    batches = [asked] if reducer.plan.description.paired else [[one] for one in asked]
    means, covariances, tests = zip(*(_same_cases(reducer, batch) for batch in batches), strict=True)
    covariance = covariances[0] if len(batches) == 1 else np.diag(np.ravel(covariances))
    return np.concatenate(means), covariance, tests[0]


def _accuracy(reducer: Reducer, entrants: Sequence[Entrant]) -> Estimates:
    values = np.array([e.found.measures["right"][0] / e.found.measures["n"][0] for e in entrants])
    if not reducer.plan.description.paired:
        sizes = [capped(e.found.measures["effective_n"], e.found.measures, "accuracy")[0] for e in entrants]
        return Estimates("accuracy_unpaired", entrants, values, np.diag(values * (1 - values) / sizes))

    def is_right(ns: Any) -> Any:
        return (ns.col("actual") == ns.col("predicted")).cast(ns.Float64)

    _, covariance, test = _means(reducer, entrants, [is_right] * len(entrants))
    if reducer.plan.is_clustered:
        return Estimates("accuracy_paired", entrants, values, covariance, test)
    if reducer.plan.settings.weight:
        return Estimates("accuracy_paired", entrants, values, covariance)
    return Estimates("mcnemar", entrants, values, covariance, test)


def _cost(reducer: Reducer, entrants: Sequence[Entrant], cost: Cost, at_best: bool) -> Estimates:
    def on_row(entrant: Entrant, ns: Any) -> Any:
        said = ns.col("predicted")
        if at_best and entrant.best_thresholds:
            threshold = entrant.best_thresholds[cost.name]
            said = ns.lit(0) if math.isnan(threshold) else row_values.flagged_at(ns, threshold)
        return row_values.cost_of(ns, reducer.plan, cost, said)

    means, covariance, test = _means(reducer, entrants, [partial(on_row, entrant) for entrant in entrants])
    if not reducer.plan.description.paired:
        return Estimates("cost_unpaired", entrants, means * 1_000, covariance * 1_000**2)
    cases, in_clusters = entrants[0].found.measures["n"][0], test if reducer.plan.is_clustered else None
    return Estimates("cost_paired", entrants, means * cases, covariance * cases**2, in_clusters)


def _pair(found: Estimates, i: int, j: int, tests: int) -> dict[str, Any]:
    first, second = found.entrants[i].found, found.entrants[j].found
    difference, covariance = found.values[i] - found.values[j], found.covariance
    row = {"model": first.model.name, "other": second.model.name, "difference": difference}
    if first.measures["too_few"][0] or second.measures["too_few"][0]:
        return row | {"p_value": math.nan} | noted("too_few")
    row["method"] = found.method
    apart = covariance[i, i] + covariance[j, j]
    variance = apart - 2 * covariance[i, j]
    if variance <= 1e-10 * apart:
        is_level = abs(difference) <= 1e-12 * abs(found.values[i])
        return row | {"p_value": float(is_level)} | noted("no_spread")
    error = math.sqrt(variance)
    z = abs(difference) / error
    row |= {"low": difference - Z95 * error, "high": difference + Z95 * error}
    row["p_value"] = found.test(i, j) if found.test else float(two_sided(z))
    if z > 1e-6:
        row["more_cases"] = more_cases(min(side.tally["count"].sum() for side in (first, second)), z, tests)
    return row


def _estimates(reducer: Reducer, entrants: Sequence[Entrant]) -> Iterator[tuple[str, str | None, Estimates]]:
    """Each figure that two or more models have, under its metric and scenario."""
    plan = reducer.plan
    ranked = [entrant for entrant in entrants if plan.binary and entrant.found.model.has_score]
    deciding = [entrant for entrant in entrants if plan.decides(entrant.found.model)]
    if len(ranked) > 1:
        yield "auc", None, _auc(reducer, ranked)
    if len(deciding) > 1:
        yield "accuracy", None, _accuracy(reducer, deciding)
    unit = "" if plan.description.paired else "_per_1000"
    for cost in plan.settings.cost:
        if len(deciding) > 1:
            yield f"cost{unit}", cost.name, _cost(reducer, deciding, cost, at_best=False)
        if ranked and len(entrants) > 1:
            yield f"best_cost{unit}", cost.name, _cost(reducer, entrants, cost, at_best=True)


def compare(reducer: Reducer, entrants: Sequence[Entrant]) -> Iterator[Piece]:
    """A reader may act on any of these, so they share one chance of a false verdict."""
    paired = reducer.plan.description.paired
    pairs = [
        ({"metric": metric, "scenario": scenario}, found, i, j)
        for metric, scenario, found in _estimates(reducer, entrants)
        for i, j in combinations(range(len(found.entrants)), 2)
    ]
    rows: list[dict[str, Any]] = [names | _pair(found, i, j, len(pairs)) for names, found, i, j in pairs]
    for row, adjusted in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        row |= {"p_adjusted": adjusted, "paired": paired} | ({"more_cases": None} if adjusted < ALPHA else {})
        yield noted(None if paired else "unpaired") | row
