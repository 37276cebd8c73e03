"""Why a segment is weak: the model overrates itself there, or its cases are harder, as the scores admit."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from reportgen.evaluation.comparisons.departures import Departures, Scores
from reportgen.evaluation.comparisons.shifts import LEAST_GAP, rest
from reportgen.evaluation.explore.claims import BINS, Claims
from reportgen.evaluation.frames import Piece, tested
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.metrics.runs import Array, divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.statistics import STRICT_ALPHA, upper_tail
from reportgen.statistics.residuals import LEAST_EFFECT
from reportgen.statistics.separation import outranking

_BINS = 100  # Of scores. Both AUCs are worked out on the same ones, so their difference hardly feels them.


class Evidence(NamedTuple):
    """For each segment, against the others."""

    gap: Array  # How far its AUC is under theirs.
    unadmitted: Array  # The part of that gap which the scores don't foretell.
    slope: Array  # Of the outcomes' log odds on the scores', minus theirs.
    z: Array


def with_kinds(reducer: Reducer, rows: Sequence[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The pieces of `shifts` with each weak segment's `kind`, and the rows of `tests` behind them."""
    plan, tests = reducer.plan, list[Piece]()
    groupings = {grouping.by: grouping for grouping in plan.segmentations}
    alarms = sum(row["alarm"].sum() for row in rows if row["by"])

    @cache
    def scores_of(name: str) -> list[Scores]:
        return Scores.of_each_class(reducer, plan.model(name))[: plan.description.class_count]

    def judged(row: Piece) -> Piece:
        kinds = np.where(row["alarm"], np.array("unknown"), np.array(None))
        if not (each := list(_by_class(scores_of(row["model"]), groupings[row["by"]]))):
            return {**row, "kind": kinds}
        found = _together(each)
        test = tested("segment_slope", upper_tail(-found.z), alarms * len(each))
        is_clear = test["p_adjusted"] < STRICT_ALPHA
        least = np.clip(found.gap / 2, LEAST_GAP / 2, LEAST_GAP)
        matters = (found.slope <= -LEAST_EFFECT) | (found.unadmitted >= least)
        is_admitted = (found.gap > 0) & (found.unadmitted <= found.gap / 2) & ~np.isnan(found.z)
        kinds[row["alarm"] & is_admitted] = "harder"
        kinds[row["alarm"] & is_clear & matters] = "overrated"
        figures = test | {"segment": np.array(row["segment"]), "value": found.slope, "clear": is_clear}
        keys = {"model": row["model"], "by": row["by"], "test": "overrates_itself", "reference": 0}
        tests.append(keys | {name: values[row["alarm"]] for name, values in figures.items()})
        return {**row, "kind": kinds}

    return [judged(row) if row["by"] and row["alarm"].any() else row for row in rows], tests


def _by_class(each: Sequence[Scores], grouping: Grouping) -> Iterator[Evidence]:
    for scores in each:
        if scores.claims and (found := Departures.of(scores, grouping)):
            yield _evidence(found, scores.claims)


def _together(each: Sequence[Evidence]) -> Evidence:
    """The classes' mean gaps, and the slope of the one that is most clearly off."""
    gap, unadmitted, slope, z = np.array(each).swapaxes(0, 1)
    is_tested = ~np.isnan(z)
    gap, unadmitted = divide(np.where(is_tested, [gap, unadmitted], 0).sum(axis=1), is_tested.sum(axis=0))
    worst = np.where(is_tested, z, np.inf).argmin(axis=0), np.arange(z.shape[1])
    return Evidence(gap, unadmitted, slope[worst], z[worst])


def _others(values: Array, weights: Array) -> Array:
    weights = np.where(np.isnan(values), 0, np.nan_to_num(weights))
    return divide(rest(weights * np.nan_to_num(values)), rest(weights))


def _evidence(found: Departures, claims: Claims) -> Evidence:
    """Claims are fitted to all the rows, so a large segment bends them its way. Contrasts undo that."""
    negatives, positives, expected = _binned(found.table, claims)
    shown, claimed = outranking(positives, negatives), outranking(expected, negatives + positives - expected)
    size = divide(negatives.sum(axis=1) * positives.sum(axis=1), (negatives + positives).sum(axis=1))
    precision = np.nan_to_num(divide(np.ones(1), found.slope.error**2))
    slope = found.slope.effect - _others(found.slope.effect, precision)
    error = np.sqrt(found.slope.error**2 + divide(np.ones(1), rest(precision)))
    excess = claimed - shown
    return Evidence(_others(shown, size) - shown, excess - _others(excess, size), slope, slope / error)


def _binned(table: ScoreTable, claims: Claims) -> tuple[Array, Array, Array]:
    """By segment and bin of the score: the negatives, the positives, and the positives that it claims."""
    counts: list[Any] = []
    for side in table.sides:
        groups, places = len(side.runs.sizes), claims.place(side.scores.astype(np.float64), np.log)
        own = (claims.bin(places) * _BINS / BINS).astype(np.intp)
        bins = side.runs.spread(np.arange(groups)) * _BINS + own
        for values in (np.ones(len(places)), claims.chances(side.scores)):
            counts.append(np.bincount(bins, side.weigh(values), groups * _BINS).reshape(groups, _BINS))
    return counts[0], counts[2], counts[1] + counts[3]
