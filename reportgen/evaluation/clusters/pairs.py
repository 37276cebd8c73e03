"""One figure of several models that met the same clusters."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from reportgen.evaluation.clusters.sums import ClusterSums, Question, Summand
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.reduction.reducer import Reducer, RowExpression
from reportgen.evaluation.reduction.row_values import looked_up
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.sources.predictions import Model
from reportgen.statistics import two_sided


@frozen
class SameClusters:
    sums: ClusterSums
    values: Array
    influences: Array  # Each model's, as factors.
    share: Array  # The factors of a cluster's share in the figures.

    @classmethod
    def of_means(cls, reducer: Reducer, values: Sequence[tuple[Model, RowExpression]]) -> Self:
        sums = reducer.cluster_sums(Question([(values[0][0], None), *values]))
        cases, *each = np.eye(len(values) + 1)
        means, influences = zip(*(sums.about_mean(one, cases) for one in each), strict=True)
        return cls(sums, np.concatenate(means), np.concatenate(influences), cases / sums.totals[0, 0])

    @classmethod
    def of_aucs(cls, reducer: Reducer, wholes: Sequence[Breakdown]) -> Self:
        support = wholes[0].tally.support[0]

        def share_of_class(ns: Any) -> Any:
            return looked_up(ns, ns.col("actual"), (1 / support).tolist())

        values: list[tuple[Model, Summand]] = [(whole.model, whole.placements) for whole in wholes]
        sums = reducer.cluster_sums(Question([(wholes[0].model, share_of_class), *values]))
        factors, aucs = np.eye(len(wholes) + 1), np.concatenate([whole.measures["auc"] for whole in wholes])
        return cls(sums, aucs, factors[1:] * support.sum() / support.prod(), factors[0])

    @property
    def covariance(self) -> Array:
        return self.sums.covariance(self.influences)

    def p_value(self, first: int, second: int) -> float:
        """Like McNemar's test, it takes the variance that there is if the models are level.

        Large clusters pull the gap towards their own, so the variance about the gap is too small to test by.
        """
        gap = self.values[first] - self.values[second]
        about_gap = self.influences[first] - self.influences[second]
        variance = self.sums.variance(np.stack([about_gap, about_gap + gap * self.share])).max()
        return float(two_sided(gap / np.sqrt(variance)))
