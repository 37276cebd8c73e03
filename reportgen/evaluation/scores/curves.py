"""Exact counts at a few hundred cut-offs: enough to draw any curve, however many rows there are."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reportgen.evaluation.costs.pricing import as_written
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.metrics.runs import Array
from reportgen.metrics.score_table import Ladder, ScoreTable, Side
from reportgen.sources.predictions import Model

ROUND_CUTS = np.arange(101) / 100
MOST_SEGMENT_CURVES = 20
BINS = 25


def quantiles(side: Side, shares: Array) -> Array:
    """The scores from which these shares of a one-group side are flagged."""
    if not len(side.scores):
        return side.scores
    wanted = shares * side.total()[0]
    if column := side.column("weight"):
        from_top = side.tails(column)[-2::-1].searchsorted(wanted)
    else:
        from_top = np.ceil(wanted).astype(np.int64) - 1
    return np.asarray(side.scores.take(len(side.scores) - 1 - from_top, mode="clip"))


@cache
def _shares(steps: int) -> Array:
    return np.concatenate([np.linspace(0, 1, steps + 1), 0.5 ** np.arange(1, 8) / steps])


def thinned(table: ScoreTable, steps: int, extra: Sequence[float] | Array = ()) -> Ladder:
    """Cuts between which neither class moves by more than one of `steps`, and closer ones near the top."""
    with np.errstate(over="ignore"):
        given = np.asarray(extra, dtype=table.positive.scores.dtype)
    cuts = [given[~np.isnan(given)], *(quantiles(side, _shares(steps)) for side in table.sides)]
    return table.at(np.unique(np.concatenate(cuts))[::-1])


def curve(ladder: Ladder) -> dict[str, Array]:
    """From flagging nobody to flagging everybody."""
    fp, tp = (np.append(0, side.at_least()) for side in ladder.sides)
    cells = {"tp": tp, "fp": fp, "fn": tp[-1] - tp, "tn": fp[-1] - fp}
    return {"threshold": np.append(np.nan, as_written(ladder.cuts)), **cells}


def segment_curves(found: Breakdown, table: ScoreTable) -> Iterator[Piece]:
    """Every segment's curve, or past a limit those of the largest and of the lowest AUC."""
    measures = found.measures
    drawn = np.flatnonzero(~np.isnan(measures["auc"]))
    if len(drawn) > MOST_SEGMENT_CURVES:
        weakest = drawn[np.lexsort((measures["auc"][drawn], measures["too_few"][drawn]))]
        largest = drawn[np.argsort(-measures["n"][drawn], kind="stable")]
        chosen = dict.fromkeys([*weakest[: MOST_SEGMENT_CURVES // 2], *largest[:MOST_SEGMENT_CURVES]])
        drawn = np.sort(list(chosen)[:MOST_SEGMENT_CURVES])
    for index in drawn.tolist():
        scope = found.scope | {"segment": found.labels["segment"][index]}
        yield scope | curve(thinned(table.group(index), 20))


def round_up(value: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that is at least `value`."""
    power = 10.0 ** math.floor(math.log10(max(value, 1e-300)))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


def in_bins(table: ScoreTable, edges: Array) -> Ladder:
    """Cuts for the bins between `edges`. The first and last also take whatever lies beyond them."""
    return table.at(np.append(-np.inf, edges[1:-1]))


def distribution(model: Model, table: ScoreTable) -> Piece:
    finite: list[float] = []
    for scores in (side.scores for side in table.sides):
        inner = scores[scores.searchsorted(-np.inf, "right") : scores.searchsorted(np.inf)]
        finite += inner[[0, -1]].tolist() if len(inner) else []
    low, high = min(finite, default=0.0), max(finite, default=1.0)
    if model.is_probability:
        edges = np.arange(BINS + 1) * round_up(high or 1) / BINS
    else:
        low, high = (low, high) if low < high else (low - 0.5, high + 0.5)
        edges = low * (1 - np.linspace(0, 1, BINS + 1)) + high * np.linspace(0, 1, BINS + 1)
    negatives, positives = (-np.diff(side.at_least(), append=0) for side in in_bins(table, edges).sides)
    return {
        "model": model.name,
        "start": edges[:-1],
        "end": edges[1:],
        "positives": positives,
        "negatives": negatives,
    }
