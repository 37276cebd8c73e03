"""The best cut-off that respects a cap on the false positive rate or a floor on recall or precision."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np

from reportgen.evaluation.costs.pricing import ROUNDING, Pricing, lowest
from reportgen.metrics.runs import Array
from reportgen.metrics.score_table import Ladder
from reportgen.settings import Settings
from reportgen.settings.bands import SLACK

# Each limit: the rate that it bounds, as one cell's share of two, and the side that is allowed.
LIMITS = {
    "max_false_positive_rate": ("fp", "tn", -1),
    "min_recall": ("tp", "fn", 1),
    "min_precision": ("tp", "fp", 1),
}
_AS_COUNTED = dict.fromkeys(LIMITS, 1.0)


def four_cells(fp: Array, tp: Array, negatives: Array, positives: Array) -> dict[str, Array]:
    return {"tp": tp, "fp": fp, "fn": positives - tp, "tn": negatives - fp}


def cells_at(ladder: Ladder) -> dict[str, Array]:
    fp, tp = (side.at_least() for side in ladder.sides)
    return four_cells(fp, tp, *(ladder.runs.spread(side.side.total()) for side in ladder.sides))


def margins(
    settings: Settings, cells: Mapping[str, Any], scales: Mapping[str, float] = _AS_COUNTED
) -> Iterator[tuple[str, Any, Any]]:
    """For each limit: how many cases it is met by, and that number's standard error.

    `scales` has, for each limit, the effective size of one unit of weight.
    """
    for name, (part, rest, side) in LIMITS.items():
        if (bound := getattr(settings, name)) is not None:
            cases = cells[part] + cells[rest]
            error = np.sqrt(np.maximum(bound * (1 - bound) * cases / scales[name], 0))
            yield name, side * (cells[part] - bound * cases) + SLACK * cases, error


def meets_limits(
    settings: Settings,
    cells: Mapping[str, Array],
    errors: float = 0,
    scales: Mapping[str, float] = _AS_COUNTED,
) -> Array:
    """Which cut-offs meet the limits, once those are loosened by so many standard errors."""
    met = [margin + errors * error >= 0 for _, margin, error in margins(settings, cells, scales)]
    return np.asarray(np.logical_and.reduce(met))


def breaches(settings: Settings, cells: Mapping[str, Any]) -> dict[str, float]:
    """The limits that a two-class decision breaks, each with the rate that it has."""
    broken = {name: LIMITS[name] for name, margin, _ in margins(settings, cells) if margin < 0}
    return {name: cells[part] / (cells[part] + cells[rest]) for name, (part, rest, _) in broken.items()}


def loss_within_limits(settings: Settings) -> Literal["fp", "fn"]:
    """What a cut-off should have the fewest of, where there are no costs."""
    return "fp" if settings.min_recall else "fn"


def limited(
    settings: Settings, ladder: Ladder, pricing: Pricing | None, among: Array | bool = True
) -> tuple[Array, Array]:
    """Each group's choice of cut, and whether any meets the limits. `among` marks the cuts on offer.

    The best is the cheapest. With no costs it has the fewest false alarms under a floor on recall,
    and otherwise the most catches.
    """
    runs, cells = ladder.runs, cells_at(ladder)
    fp, tp, allowed = cells["fp"], cells["tp"], among & meets_limits(settings, cells)
    # Flagging nobody meets a cap, but no floor.
    is_met = (runs.sum(allowed) > 0) | (not settings.min_recall and not settings.min_precision)
    nobody = np.inf if settings.min_recall else 0
    if pricing:
        extra = np.where(allowed, pricing.extra(ladder), np.inf)
        return lowest(runs, extra, pricing.tolerance, nobody), is_met
    if settings.min_recall:
        allowed &= fp <= runs.spread(runs.reduce(np.minimum, np.where(allowed, fp, np.inf), np.inf))
    return lowest(
        runs, np.where(allowed, -tp, np.inf), ROUNDING * ladder.positive.side.total(), nobody
    ), is_met
