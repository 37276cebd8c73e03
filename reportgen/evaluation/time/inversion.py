"""Scores that run backwards for a time or in a segment."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any, Self

import numpy as np

from reportgen.evaluation.comparisons.shifts import LEAST_GAP
from reportgen.evaluation.figures.metric_intervals import auc_variance
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.timeline import Timeline
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide
from reportgen.statistics import Z95
from reportgen.statistics.change_points import best_stretch, searched

# Pure noise falls clearly under a half now and then, but with enough cases it doesn't fall far.
BACKWARDS = 0.5 - LEAST_GAP
_CHANCE = math.asin(math.sqrt(0.5))


def for_a_time(line: Timeline, ledger: Ledger) -> Iterator[Episode]:
    if len(line.edges) < 3 or not line.is_binary:
        return
    blocks = line.blocks

    def below_chance(start: Array | int, end: Array | int) -> Array:
        mean, variance = blocks.mean(start, end)
        return np.asarray((_CHANCE - mean) / np.sqrt(variance))

    first, last, z = best_stretch(below_chance, len(blocks))
    # It began, and has ended, only if it clearly ran forwards then.
    first = first if first and below_chance(0, first) < -Z95 else 0
    last = last if last < len(blocks) and below_chance(last, len(blocks)) < -Z95 else len(blocks)
    start, end = line.edges[[first, last]].tolist()
    if z <= 0 or end - start == len(line):
        return
    during, p_value = line.skill_in(start, end)[0], searched(z, math.comb(len(blocks) + 1, 2))
    figures = {"metric": line.metric, "period": line.first_day(start), "value": during, "reference": 0.5}
    if ledger.test("backwards_for_a_time", p_value, during <= BACKWARDS, **figures):
        usual = line.skill_in(*((0, start) if start else (end, len(line))))[0]
        ended = line.last_day(end) if end < len(line) else None
        since = ended + timedelta(1) if ended else None
        yield Episode("inverted_score", line.metric, usual, during, line.first_day(start), ended, since=since)


@frozen
class SegmentSkills:
    by: str | None
    names: list[str]
    metric: str
    values: Array
    variances: Array
    is_judged: Array

    @classmethod
    def of(cls, found: Breakdown) -> Self:
        sizes = found.tally.effective
        if found.model.has_score:
            metric, values, variances = "auc", found.measures["auc"], auc_variance(found.measures)
        else:
            recalls = found.tally.recalls
            metric, values = "balanced_accuracy", recalls.mean(axis=1)
            variances = divide(recalls * (1 - recalls), sizes).sum(axis=1) / 4
        # A segment in which every case is wrong has no variance, and is given one pair's worth.
        variances = np.maximum(variances, divide(np.ones(1), sizes.prod(axis=1)))
        is_judged = ~found.measures["too_few"]
        return cls(found.grouping.by, found.labels["segment"], metric, values, variances, is_judged)


def backwards_among(
    columns: Sequence[SegmentSkills], ledger: Ledger, since: date | None = None
) -> Iterator[Episode]:
    """Only where another segment of the column clearly runs forwards. Otherwise the fault is the whole's."""
    tries = sum(int(column.is_judged.sum()) for column in columns)
    for column in columns:
        z = np.where(column.is_judged, (0.5 - column.values) / np.sqrt(column.variances), 0)
        if not (forwards := z < -Z95).any():
            continue
        usual = float(np.average(column.values[forwards], weights=1 / column.variances[forwards]))
        for index in np.flatnonzero(z > Z95):
            segment, skill = column.names[index], float(column.values[index])
            keys: dict[str, Any] = {"by": column.by, "segment": segment}
            figures = {"period": since, "metric": column.metric, "value": skill, "reference": 0.5, **keys}
            if ledger.test("backwards_in_segment", searched(z[index], tries), skill <= BACKWARDS, **figures):
                yield Episode("inverted_segment", column.metric, usual, skill, since, **keys)
