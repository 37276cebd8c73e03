"""Where a series of independent estimates changed, and in what shape. docs/methods.md has the sources."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide
from reportgen.statistics.distributions import upper_tail
from reportgen.statistics.significance import bonferroni

# A long series is searched at this many places first, and then around the best of them.
_COARSE = 100


@frozen
class Stretch:
    """The places from `start` up to `end`, and the evidence that they differ from the others."""

    start: int
    end: int
    z: float
    p_value: float  # Allows for the search.


class RunningSums:
    """The sum of any stretch of an array, and of what lies outside it."""

    def __init__(self, values: Array) -> None:
        self._sums = np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(axis=0)])

    def inside(self, start: Array | int, end: Array | int) -> Array:
        return np.asarray(self._sums[end] - self._sums[start])

    def outside(self, start: Array | int, end: Array | int) -> Array:
        return np.asarray(self._sums[start] + (self._sums[-1] - self._sums[end]))


def searched(z: float, tries: float) -> float:
    """Bonferroni's bound on the chance that the highest of so many normal deviates reaches `z`."""
    return float(bonferroni(upper_tail(z), tries))


def dispersion(values: Array, variances: Array) -> float:
    """How many times more a series varies from place to place than sampling explains, and at least 1.

    Successive differences (von Neumann 1941) are little moved by a step or a drift.
    """
    ratios = divide(np.diff(values) ** 2, variances[1:] + variances[:-1])
    known = ratios[~np.isnan(ratios)]
    # Two differences at their expected size steady the estimate from a short series.
    return max(float((known.sum() + 2) / (len(known) + 2)), 1.0)


def best_stretch(merit: Callable[[Array, Array], Array], length: int) -> tuple[int, int, float]:
    """The start, end and merit of the best stretch. NaN rules one out, and is the merit if none is left."""

    def best(starts: Array, ends: Array) -> tuple[int, int, float]:
        first, second = np.nonzero(starts[:, None] < ends)
        with np.errstate(all="ignore"):
            merits = merit(starts[first], ends[second])
        if np.isnan(merits).all():
            return 0, length, math.nan
        at = np.nanargmax(merits)
        return int(starts[first[at]]), int(ends[second[at]]), float(merits[at])

    every = np.arange(length + 1)
    if length <= _COARSE:
        return best(every, every)
    coarse = np.union1d(np.linspace(0, length, _COARSE).astype(int), every[-_COARSE // 4 :])
    _, end, _ = best(coarse, coarse)
    start, _, _ = best(every, np.array([end]))
    return best(np.array([start]), every)


@frozen
class Estimates:
    """Normal estimates in order of time. Each test is one-sided, for a fall."""

    values: Array
    variances: Array
    times: Array

    def __len__(self) -> int:
        return len(self.values)

    def __neg__(self) -> "Estimates":
        return Estimates(-self.values, self.variances, self.times)

    @cached_property
    def _sums(self) -> RunningSums:
        return RunningSums(np.stack([self.values, np.ones(len(self))], axis=1) / self.variances[:, None])

    def mean(self, start: Array | int, end: Array | int) -> tuple[Array, Array]:
        """A stretch's mean and its variance."""
        total, weight = self._sums.inside(start, end).T
        return divide(total, weight), divide(np.ones(1), weight).reshape(np.shape(weight))

    def shortfall(self, start: Array | int, end: Array | int) -> Array:
        """How many standard errors a stretch lies below the rest."""
        (mean, variance), (total, weight) = self.mean(start, end), self._sums.outside(start, end).T
        return np.asarray((total / weight - mean) / np.sqrt(variance + 1 / weight))

    def step(self, allowed: Array | bool = True) -> Stretch:
        """The clearest fall that lasts to the end, of those `allowed` at each place but the first."""
        starts = np.arange(1, len(self))
        scores = np.where(allowed, self.shortfall(starts, np.full_like(starts, len(self))), -np.inf)
        z = float(scores.max())
        # Neighbouring splits are nearly the same test. Davies's bound needs only the angles between them.
        weights = (1 / self.variances).cumsum()
        odds = weights[:-1] / (weights[-1] - weights[:-1])
        path = np.arccos(np.sqrt(odds[:-1] / odds[1:]).clip(0, 1)).sum()
        davies = searched(z, 1) + path * math.exp(-(max(z, 0) ** 2) / 2) / (2 * math.pi)
        return Stretch(int(starts[scores.argmax()]), len(self), z, min(davies, searched(z, len(starts))))

    def dip(self) -> Stretch:
        """The clearest fall that has ended."""

        def merit(start: Array, end: Array) -> Array:
            return np.where((start > 0) & (end < len(self)), self.shortfall(start, end), np.nan)

        start, end, z = best_stretch(merit, len(self))
        z = -math.inf if math.isnan(z) else z
        return Stretch(start, end, z, searched(z, max(math.comb(len(self) - 1, 2), 1)))

    def slide(self, start: int = 0) -> tuple[Stretch, Array]:
        """A straight fall after the place `start`, by weighted least squares, and its fitted values."""
        weights = 1 / self.variances
        ramp = np.maximum(self.times - self.times[start], 0)
        ramp = ramp - np.average(ramp, weights=weights)
        information = weights @ ramp**2
        slope = (weights * ramp) @ self.values / information
        z = -float(slope * math.sqrt(information))
        fitted = np.average(self.values, weights=weights) + slope * ramp
        return Stretch(start, len(self), z, searched(z, 1)), fitted


def lasting_step(values: Array, variances: Array, least: int) -> tuple[int, float]:
    """The clearest step either way that has lasted so long, judged against the unrest on both sides of it."""
    has_lasted = np.arange(1, len(values)) <= len(values) - least

    def clearest(unrest: float) -> tuple[int, float]:
        series = Estimates(values, variances * unrest, np.arange(len(values)))
        best = max(series.step(has_lasted), (-series).step(has_lasted), key=lambda step: step.z)
        return best.start, min(2 * best.p_value, 1.0)

    start, _ = clearest(1)
    return clearest(dispersion(np.insert(values, start, np.nan), np.insert(variances, start, np.nan)))
