"""Which policy is cheapest at each ratio of a miss's cost to a false alarm's: the ROC convex hull."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from reportgen.evaluation.costs.pricing import as_written, score_below
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.metrics.score_table import ScoreTable

LOWEST, HIGHEST = 0.01, 1_000.0


@frozen
class Point:
    false_positive_rate: float
    recall: float
    model: str | None
    policy: str


def _cheapest(alarms: Array, catches: Array, ratio: float) -> int:
    return int((alarms - ratio * catches).argmin())


def _hull(alarms: Array, catches: Array, first: int, last: int) -> list[int]:
    """Of points that ascend by false alarms: these two, and those between that are cheapest at some ratio."""
    corners, waiting = [first], [last]
    while waiting:
        left, right = corners[-1], waiting[-1]
        if catches[right] <= catches[left]:
            waiting.pop()
            continue
        ratio = (alarms[right] - alarms[left]) / (catches[right] - catches[left])
        middle = left + _cheapest(alarms[left : right + 1], catches[left : right + 1], ratio)
        gain = ratio * (catches[middle] - catches[left]) - (alarms[middle] - alarms[left])
        if left < middle < right and gain > 1e-12 * alarms[right]:
            waiting.append(middle)
        else:
            corners.append(waiting.pop())
    return corners


def hull_corners(table: ScoreTable) -> dict[str, Array]:
    """Every cut-off that is cheapest at some ratio, from the highest down."""
    steps = table.steps
    fps, tps = (side.at_least()[::-1] for side in steps.sides)
    kept = np.array(_hull(fps, tps, 0, len(tps) - 1))
    places = len(tps) - 1 - kept
    return {
        "threshold": as_written(steps.cuts[places]),
        "score_below": score_below(steps, places, np.zeros(len(places), dtype=np.intp)),
        "tp": tps[kept],
        "fp": fps[kept],
    }


def candidates(found: Breakdown, corners: Mapping[str, Array] | None) -> list[Point]:
    """A model's operating points that can be cheapest: its hull's corners, or else its decisions."""
    negatives, positives = found.tally.support[0]
    if corners is None:
        fp, tp = found.tally["weight"][0, :, 1]
        return [Point(fp / negatives, tp / positives, found.model.name, "current")]
    counts = zip(corners["fp"], corners["tp"], strict=True)
    return [Point(fp / negatives, tp / positives, found.model.name, "best") for fp, tp in counts]


def ranges(points: Sequence[Point], negatives: float, positives: float) -> list[Piece]:
    """Rates are priced at one mix of classes, so that models on different rows can be compared."""
    if not points:
        return []
    unique = {(p.false_positive_rate, p.recall): p for p in reversed(points)}
    unique |= {(0, 0): Point(0, 0, None, "flag_none"), (1, 1): Point(1, 1, None, "flag_all")}
    ordered = sorted(unique)
    alarms, catches = (np.array(ordered) * (negatives, positives)).T
    corners = _hull(alarms, catches, *(_cheapest(alarms, catches, ratio) for ratio in (LOWEST, HIGHEST)))
    breaks = [LOWEST, *(np.diff(alarms[corners]) / np.diff(catches[corners])), HIGHEST]
    rows: list[dict[str, object]] = []
    for corner, (low, high) in zip(corners, pairwise(breaks), strict=True):
        point = unique[ordered[corner]]
        if rows and (rows[-1]["model"], rows[-1]["policy"]) == (point.model, point.policy):
            rows[-1]["high"] = high
        elif high > low:
            rows.append({"model": point.model, "policy": point.policy, "low": low, "high": high})
    return list(rows)
