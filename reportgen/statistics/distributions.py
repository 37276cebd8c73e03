"""The few tails that the tests need, since SciPy takes longer to load than a report does to compute."""

import math
from statistics import NormalDist

import numpy as np

from reportgen.metrics.runs import Array


def z_for(tail: float) -> float:
    """The normal deviate that leaves `tail` above it."""
    return -NormalDist().inv_cdf(tail)


def t_for(tail: float, freedom: Array) -> Array:
    """Student's t that leaves `tail` above it, to three digits from 4 degrees of freedom at 2.5%.

    Abramowitz and Stegun (1964), 26.7.5.
    """
    z = z_for(tail)
    terms = ((1, 1), 4), ((5, 16, 3), 96), ((3, 19, 17, -15), 384), ((79, 776, 1482, -1920, -945), 92160)
    steps = (np.polyval(top, z * z) / (bottom * freedom**n) for n, (top, bottom) in enumerate(terms, 1))
    return np.asarray(z * (1 + sum(steps)))


def t_as_z(t: float, freedom: float) -> float:
    """The normal deviate with Student's tail: Wallace (1959), Annals of Mathematical Statistics 30, 1121."""
    return math.sqrt(freedom * math.log1p(t**2 / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)


def upper_tail(z: Array | float) -> Array:
    tails = [math.erfc(value / math.sqrt(2)) / 2 for value in np.ravel(z).tolist()]
    return np.reshape(tails, np.shape(z))


def two_sided(z: Array | float) -> Array:
    return 2 * upper_tail(np.abs(z))


def chi_squared_tail(statistic: Array, freedom: int) -> Array:
    """By Wilson and Hilferty's cube root, which is close to normal."""
    variance = 2 / (9 * freedom)
    return upper_tail((np.cbrt(statistic / freedom) - 1 + variance) / math.sqrt(variance))
