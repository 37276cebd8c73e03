"""The one question that clusters put to a reducer, and the variances and sizes that its answer gives."""

from collections.abc import Callable, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reportgen.evaluation.grouping import Grouping
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, Runs, divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.predictions import Model
from reportgen.statistics.variances import cluster_correction

_ROUNDING = 1e-12  # Of the squares that cancel in a variance.


@frozen
class Lookup:
    """A number for each row, by its group and a small code."""

    keys: pl.DataFrame  # Of all the groups, in order.
    values: Array  # By group and code.
    code: Callable[[Any], Any] | None = None  # Without one, a group has one value.


@frozen
class Placements:
    """Each row's influence on its group's AUC, times that group's `scale`."""

    table: ScoreTable
    auc: Array
    score: str = "score"
    positive: int = 1
    on_rows: list[Array] = field(default_factory=list)  # Where a reducer may keep them for the next question.

    @cached_property
    def _totals(self) -> Array:
        return np.array([side.total() for side in self.table.sides])

    @property
    def scale(self) -> Array:
        """How much a group counts when AUCs are averaged."""
        return np.asarray(self._totals.prod(axis=0) / self._totals.sum(axis=0))

    def at(self, side: int, ascending: Array, runs: Runs) -> Array:
        """For negatives or positives with these scores in each group."""
        others, cases = self._totals[1 - side], self._totals.sum(axis=0)
        auc, sign = np.nan_to_num(self.auc), -1 if side else 1
        values = self.table.sides[1 - side].at(ascending, runs).outscoring * runs.spread(sign / cases)
        values += runs.spread((side - auc) * others / cases)
        return np.asarray(values)


# None is 1 on every row. A function builds an expression, as `RowExpression` does.
Summand = Callable[[Any], Any] | Lookup | Placements | None


@frozen
class Question:
    """Each value, times the row's weight, is summed within each cluster, group and part."""

    values: Sequence[tuple[Model, Summand]]  # Of one model, or of paired ones.
    grouping: Grouping = field(default_factory=Grouping)
    part: Summand = None  # A whole number below `parts`, from the first model's rows.
    parts: int = 1
    is_pooled: bool = False  # The groups serve only to look values up, and the answer has one.

    @property
    def width(self) -> int:
        return len(self.values) * self.parts


@frozen
class ClusterSums:
    """By group, over its clusters. A cluster's sums are ordered by value, and then by part."""

    keys: pl.DataFrame
    clusters: Array
    holding: Array  # For each part, the clusters in which the first value's sum isn't zero.
    totals: Array
    products: Array  # Of each two sums.

    def _squares(self, factors: Array, products: Array) -> Array:
        return np.asarray((np.matmul(factors[..., None, :], products)[:, 0] * factors).sum(axis=-1))

    def variance(self, factors: Array) -> Array:
        """Of a figure on which a cluster's influence is its sums times the factors. NaN for one cluster."""
        squares = self._squares(factors, self.products)
        is_real = squares > _ROUNDING * self._squares(np.abs(factors), np.abs(self.products))
        return np.asarray(squares * is_real * cluster_correction(self.clusters))

    def covariance(self, factors: Array) -> Array:
        """For an answer with one group, that of the figures that each have a row of factors."""
        varies = self.variance(factors) > 0
        products = factors @ self.products[0] @ factors.T
        return np.asarray(products * np.outer(varies, varies) * cluster_correction(self.clusters))

    def about_mean(self, top: Array, bottom: Array) -> tuple[Array, Array]:
        """The ratio of two totals, each given by its factors, and the factors of its influence."""
        size = (self.totals * bottom).sum(axis=1)[:, None]
        ratio = divide((self.totals * top).sum(axis=1)[:, None], size)
        return ratio[:, 0], divide(top - ratio * bottom, size)

    def total_variance(self, factors: Array) -> Array:
        """That of a total, about its mean for each case. The first sum must count the cases."""
        cases = np.eye(self.totals.shape[1])[0]
        return np.asarray(self.variance(self.about_mean(factors, cases)[1]) * self.totals[:, 0] ** 2)

    def size_if_alike(self, cases: Array) -> Array:
        """What some cases are worth if those of each cluster are all alike."""
        return divide((self.totals * cases).sum(axis=1) ** 2, self._squares(cases, self.products))

    def unevenness(self, cases: Array) -> Array:
        """The factor on a variance that counts clusters of unequal size as fewer: Kish's effective number."""
        fewer = np.fmin(np.fmax(self.size_if_alike(cases), 2), self.clusters)
        return np.asarray(cluster_correction(fewer) / cluster_correction(self.clusters))

    def size(self, spread: Array, variance: Array, cases: Array) -> Array:
        """How many independent cases, each of variance `spread`, have a mean with this variance.

        Where the clusters show no variance, each one's cases are taken to be alike.
        """
        return np.where((variance > 0) & (spread > 0), divide(spread, variance), self.size_if_alike(cases))

    def share_size(self, top: Array, bottom: Array) -> Array:
        """The size at which a binomial share is as uncertain as this one (Korn and Graubard 1998)."""
        share, influence = self.about_mean(top, bottom)
        return self.size(share * (1 - share), self.variance(influence), bottom)


def capped(size: Array, known: Any, key: str) -> Array:
    """A figure's effective size, given that of its cases. It never exceeds that of independent rows."""
    return np.fmin(size * known["repeats"], known[f"{key}_cap"]) if f"{key}_cap" in known else size


def effect(size: Array, known: Any, key: str) -> Array:
    """The design effect: how many times that size is greater than the capped one."""
    return np.asarray(np.fmax(divide(size, capped(size, known, key)), 1))
