"""Tests of each segment against the other segments, and of each period against the earlier ones."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.evaluation.clusters import overlap
from reportgen.evaluation.clusters.sums import capped, effect
from reportgen.evaluation.figures.metric_intervals import auc_spreads, auc_variance
from reportgen.evaluation.frames import Piece, tested
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.scores.top_list import in_bands, tenths
from reportgen.metrics.runs import Array, divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.statistics import (
    ALPHA,
    ENOUGH,
    arcsine,
    chi_squared_tail,
    effective_size,
    share_z,
    two_sided,
    upper_tail,
)

SKILLS = ("auc", "balanced_accuracy")
# With enough rows any difference is beyond noise, so it must also be large enough to matter.
LEAST_GAP = 0.03 - 1e-12
LEAST_RELATIVE_CHANGE = 0.2
LEAST_PSI = 0.1

Others = Callable[[Array], Array]


def _earlier(values: Array) -> Array:
    return np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)[:-1]])


def rest(values: Array) -> Array:
    return np.add(_earlier(values), _earlier(values[::-1])[::-1])


def _row(
    found: Breakdown, metric: str, value: Array, reference: Array, p: Array, matters: Array
) -> dict[str, Any]:
    kind = "period" if found.grouping.every else "segment"
    methods = {"auc": f"{kind}_auc", "balanced_accuracy": f"{kind}_recall", "psi": "psi"}
    p = np.where(found.measures["too_few"], np.nan, p)
    test = {"method": methods.get(metric, "period_rate"), "p_value": p, "matters": matters}
    return found.scope | {"metric": metric, "value": value, "reference": reference} | test


def _overlap(found: Breakdown, kind: str) -> Any:
    """Shared clusters can at most double the variance of one period's gap from those before it."""
    return np.minimum(overlap.of(found.measures, kind), 2 if found.grouping.is_periods else np.inf)


def _auc(found: Breakdown, others: Others) -> dict[str, Any]:
    """Against the others' own AUCs: where base rates differ, all segments lie below the pooled one."""
    measures, sizes = found.measures, found.tally.effective
    auc, own = measures["auc"], auc_variance(measures)
    usable = ~np.isnan(own)
    sizes_used = sizes * usable[:, None]
    weight = divide(sizes_used.prod(axis=1), sizes.sum(axis=1))
    reference = divide(others(weight * np.nan_to_num(auc)), others(weight))
    reference_variance = divide(others(weight**2 * np.nan_to_num(own)), others(weight) ** 2)
    # A small segment's own variance is often too low, so the one that the others imply is its floor.
    spreads = np.nan_to_num(auc_spreads(measures))
    freedom = np.maximum(sizes_used - 1, 0)
    implied = divide(divide(others(spreads * freedom), others(freedom)), sizes).sum(axis=1)
    variance = (np.maximum(own, implied) + reference_variance) * _overlap(found, "skill")
    with np.errstate(divide="ignore", invalid="ignore"):
        z = (reference - auc) / np.sqrt(variance)
    z[(others(sizes_used) < ENOUGH).any(axis=1)] = np.nan
    return _row(found, "auc", auc, reference, upper_tail(z), reference - auc >= LEAST_GAP)


def _against_others(
    hits: Array, cases: Array, squares: Array, others: Others
) -> tuple[Array, Array, Array, Array]:
    """A share and its effective size, then the same for the others."""
    return (
        divide(hits, cases),
        effective_size(cases, squares),
        divide(others(hits), others(cases)),
        effective_size(others(cases), others(squares)),
    )


def _balanced_accuracy(found: Breakdown, others: Others) -> dict[str, Any]:
    """The mean recall of the classes that both sides have enough of, which the mix of classes can't move."""
    tally = found.tally
    hits = tally["weight"].diagonal(axis1=1, axis2=2)
    recall, size, other, other_size = _against_others(hits, tally.support, tally.squares, others)
    counts = np.minimum(size, other_size) >= ENOUGH
    classes = np.where(counts.sum(axis=1) >= 2, counts.sum(axis=1), 0)

    def mean(values: Array) -> Array:
        return divide(np.where(counts, values, 0).sum(axis=1), classes)

    (own, own_variance), (theirs, their_variance) = arcsine(recall, size), arcsine(other, other_size)
    variance = divide(mean(own_variance + their_variance), classes) * _overlap(found, "skill")
    z = mean(theirs - own) / np.sqrt(variance)
    matters = mean(other - recall) >= LEAST_GAP
    return _row(found, "balanced_accuracy", mean(recall), mean(other), upper_tail(z), matters)


def _rates(found: Breakdown, decides: bool) -> Iterator[dict[str, Any]]:
    weight, support, squares = found.tally["weight"], found.tally.support, found.tally["weight2"].sum(axis=2)
    fractions = {"base_rate": (support[:, 1], support.sum(axis=1), squares.sum(axis=1))}
    if decides:
        for metric, actual in (("recall", 1), ("false_positive_rate", 0)):
            fractions[metric] = (weight[:, actual, 1], support[:, actual], squares[:, actual])
    for metric, (hits, cases, weight2) in fractions.items():
        weight2 = weight2 * effect(effective_size(cases, weight2), found.measures, metric)
        value, size, reference, reference_size = _against_others(hits, cases, weight2, _earlier)
        z = np.where(reference_size < ENOUGH, np.nan, share_z(value, size, reference, reference_size))
        z /= np.sqrt(_overlap(found, "level"))
        least = np.minimum(LEAST_GAP, LEAST_RELATIVE_CHANGE * reference)
        yield _row(found, metric, value, reference, two_sided(z), np.abs(value - reference) > least)


def _stability(found: Breakdown, table: ScoreTable) -> dict[str, Any]:
    """The population stability index, over the tenths of the first period that is large enough to judge."""
    first = int(found.measures["too_few"].argmin())
    size = capped(found.measures["effective_n"], found.measures, "cases")
    ends = np.unique(tenths(table.group(first))[0].cuts[:-1])
    cases = in_bands(table, ends, len(size)).sum(axis=1)
    shares = cases / cases.sum(axis=1, keepdims=True)
    shares = shares[:, shares.any(axis=0)]
    # An empty bin counts as half a case, or the index would be infinite.
    shares = np.where(shares > 0, shares, 0.5 / size[:, None])
    psi = ((shares - shares[first]) * np.log(shares / shares[first])).sum(axis=1)
    psi[:first] = np.nan
    p = chi_squared_tail(psi / (1 / size + 1 / size[first]), max(shares.shape[1] - 1, 1))
    p[first] = np.nan
    return _row(found, "psi", psi, np.full(len(psi), np.nan), p, psi >= LEAST_PSI)


def tests(plan: Plan, found: Breakdown, table: ScoreTable | None) -> Iterator[dict[str, Any]]:
    others = _earlier if found.grouping.is_periods else rest
    yield _auc(found, others) if table else _balanced_accuracy(found, others)
    if found.grouping.is_periods and plan.binary:
        yield from _rates(found, plan.decides(found.model))
        if table:
            yield _stability(found, table)


def with_alarms(rows: Sequence[dict[str, Any]]) -> Iterator[Piece]:
    """The tests of skill share half the chance of a false alarm, and all the others the other half."""
    counts: Counter[bool] = Counter()
    for row in rows:
        counts[row["metric"] in SKILLS] += int((~np.isnan(row["p_value"])).sum())
    for row in rows:
        test = tested(row["method"], row["p_value"], 2 * counts[row["metric"] in SKILLS])
        yield row | test | {"alarm": row["matters"] & (test["p_adjusted"] < ALPHA)}
