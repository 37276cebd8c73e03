"""95% intervals for shares, and for sums and differences of figures."""

import numpy as np

from reportgen.metrics.runs import Array, divide
from reportgen.statistics.levels import Z95

Estimate = tuple[Array, Array, Array]  # A value, and the low and high ends of its interval.


def effective_size(weight: Array, weight2: Array) -> Array:
    """How many unweighted cases a sum of weights is worth, given the sum of their squares (Kish)."""
    return np.where(weight2 > 0, divide(weight, weight2) * weight, 0)


def wilson(share: Array, size: Array) -> tuple[Array, Array]:
    pull = divide(np.full(1, Z95**2), size)
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * np.maximum(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    # At 0 and 1 the bound is the share itself, which rounding would miss.
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def newcombe(first: Estimate, second: Estimate) -> Estimate:
    """The first minus the second, which come from different cases: their margins add in squares."""
    (one, low, high), (other, other_low, other_high) = first, second
    gap = one - other
    return gap, gap - np.hypot(one - low, other_high - other), gap + np.hypot(high - one, other - other_low)


def ratio_interval(first: Estimate, second: Estimate) -> Estimate:
    """The first share over the second: `newcombe` on their logarithms (Zou and Donner 2008).

    NaN where the second is 0. Where the first is, the interval runs up to its high end over the second.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = np.exp(newcombe(tuple(np.log(first)), tuple(np.log(second)))[1:])
        low, high = np.where(first[0] > 0, (low, high), (first[1], first[2] / second[0]))
    is_defined = second[0] > 0
    return divide(first[0], second[0]), np.where(is_defined, low, np.nan), np.where(is_defined, high, np.nan)


def share_size(weight: Array, weight2: Array) -> Array:
    """From the sums for hits and for the other cases, stacked. Kish's size, or less where it is the heavy
    rows that make the share uncertain.
    """
    total = weight.sum(axis=0)
    share = divide(weight[0], total)
    variance = divide(weight2[0] * (1 - share) ** 2 + weight2[1] * share**2, total**2)
    return np.fmin(effective_size(total, weight2.sum(axis=0)), divide(share * (1 - share), variance))
