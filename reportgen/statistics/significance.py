"""Tests of shares and counts, and the adjustments for making several."""

import math

import numpy as np

from reportgen.metrics.runs import Array
from reportgen.statistics.distributions import two_sided, z_for
from reportgen.statistics.levels import ALPHA, POWER


def arcsine(share: Array, size: Array) -> tuple[Array, Array]:
    """A share on Anscombe's scale, and its variance there, which holds for rare events too."""
    return np.arcsin(np.sqrt((share * size + 3 / 8) / (size + 3 / 4))), 1 / (4 * size + 2)


def share_z(share: Array, size: Array, other: Array, other_size: Array) -> Array:
    """How many standard errors one share lies above another from different cases."""
    (first, first_variance), (second, second_variance) = arcsine(share, size), arcsine(other, other_size)
    return np.asarray((first - second) / np.sqrt(first_variance + second_variance))


def score_z(share: float, size: float, expected: float) -> float:
    """How many standard errors a share lies above a known one. Wilson's interval inverts this test."""
    variance = expected * (1 - expected) / size
    return (share - expected) / math.sqrt(variance) if variance > 0 else 0.0


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact test, or past 1,000 disagreements the continuity-corrected one that it tends to."""
    total = only_first + only_second
    if total > 1_000:
        return float(two_sided(max(abs(only_first - only_second) - 1, 0) / math.sqrt(total)))
    tail = sum(math.comb(total, k) for k in range(min(only_first, only_second) + 1))
    return min(1.0, 2 * tail / (1 << total))


def fisher(tp: int, fp: int, fn: int, tn: int) -> float:
    """The exact chance of this many catches or more, given the table's margins."""

    def log_factorials(*counts: int) -> float:
        return sum(math.lgamma(count + 1) for count in counts)

    if tp * tn < fp * fn:  # Summing away from the peak, the terms soon stop counting.
        return 1 - fisher(fp + 1, tp - 1, tn - 1, fn + 1) if tp and tn else 1.0
    margins = log_factorials(tp + fp, fn + tn, tp + fn, fp + tn) - log_factorials(tp + fp + fn + tn)
    tail = 0.0
    for more in range(min(fp, fn) + 1):
        tail += (chance := math.exp(margins - log_factorials(tp + more, fp - more, fn - more, tn + more)))
        if chance <= tail * 1e-16:
            break
    return min(tail, 1.0)


def bonferroni(p_value: Array | float, tests: float) -> Array:
    return np.asarray(np.minimum(p_value * tests, 1))


def holm(p_values: list[float]) -> list[float]:
    """Adjust for the number of tests. NaN stays NaN and doesn't count."""
    order = sorted((p, i) for i, p in enumerate(p_values) if not math.isnan(p))
    adjusted, highest = list(p_values), 0.0
    for rank, (p, i) in enumerate(order):
        adjusted[i] = highest = max(highest, min(1.0, p * (len(order) - rank)))
    return adjusted


def more_cases(cases: float, z: float, tests: int) -> int:
    """How many more would make a gap that is now `z` standard errors clear, as one of so many tests."""
    return max(math.ceil(cases * ((z_for(ALPHA / 2 / tests) + z_for(1 - POWER)) / z) ** 2 - cases), 1)
