"""How far each segment's outcomes depart from what the same scores bring over all the rows."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.evaluation.clusters.sums import Question
from reportgen.evaluation.explore.claims import Claims
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.groups import Groups
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.predictions import Model
from reportgen.statistics import ENOUGH
from reportgen.statistics.logistic import expit
from reportgen.statistics.residuals import Departure, Residuals


@frozen
class Scores:
    """A model's scores for one class against the rest."""

    reducer: Reducer
    model: Model
    column: str = "score"
    positive: int = 1

    @classmethod
    def of_each_class(cls, reducer: Reducer, model: Model) -> list[Self]:
        """With two classes, of the positive one alone."""
        columns = enumerate(reducer.plan.scores(model), int(reducer.plan.binary))
        return [cls(reducer, model, column, positive) for positive, column in columns]

    def table(self, grouping: Grouping) -> tuple[Groups, ScoreTable]:
        groups = self.reducer.groups(self.model, grouping, self.column)
        return groups, groups.score_table(groups.cells["score"], self.positive)

    @cached_property
    def claims(self) -> Claims | None:
        return Claims.of(self.table(Grouping())[1], self.model.is_probability)


@frozen
class Departures:
    """Each array has a value for each segment, in the order of their keys."""

    segments: list[str]
    table: ScoreTable
    residuals: Residuals
    level: Departure
    slope: Departure

    @classmethod
    def of(cls, scores: Scores, grouping: Grouping) -> Self | None:
        """None where the scores take too few values to claim anything."""
        if not (claims := scores.claims):
            return None
        groups, table = scores.table(grouping)
        residuals = claims.residuals(table)
        is_clustered = scores.reducer.plan.is_clustered
        of_level, of_slope = _clustering(scores, claims, grouping, residuals) if is_clustered else (1, 1)
        level, slope = residuals.level(of_level), residuals.slope(of_slope)
        return cls(grouping.labels(groups.keys)["segment"], table, residuals, level, slope)


def _clustering(
    scores: Scores, claims: Claims, grouping: Grouping, residuals: Residuals
) -> tuple[Array, Array]:
    """How many times clusters multiply the variance of the two sums. NaN where there are too few to test."""

    def logit(ns: Any) -> Any:
        return claims.logit(claims.place(ns.col(scores.column).cast(ns.Float64)))

    def miss(ns: Any) -> Any:
        return (ns.col("actual") == scores.positive).cast(ns.Int32) - expit(logit(ns))

    values = [(scores.model, value) for value in (None, miss, lambda ns: miss(ns) * logit(ns))]
    sums = scores.reducer.cluster_sums(Question(values, grouping))
    cases, misses, tilts = np.eye(3)

    def effect(factors: Array, power: int) -> Array:
        variance = sums.total_variance(factors)
        ratio = np.fmax(divide(variance * sums.unevenness(cases), residuals.variance(power)), 1)
        return np.where(sums.clusters >= ENOUGH, ratio, np.nan)

    return effect(misses, 0), effect(tilts - residuals.centre[:, None] * misses, 2)
