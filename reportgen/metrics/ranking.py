"""Metrics of the order in which the scores put the cases. They read the score table alone."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import polars as pl

from reportgen.metrics.arguments import Column, as_scores, column, flags, weights
from reportgen.metrics.decisions import NO_POSITIVES, ONE_CLASS
from reportgen.metrics.registry import About, declare, publish
from reportgen.metrics.runs import Array, Runs, divide, in_threads
from reportgen.metrics.score_table import ScoreTable, Side


class ScoreMetric(Protocol):
    def __call__(
        self, actual: Column, score: Column, *, count: Column | None = None, weight: Column | None = None
    ) -> pl.Expr: ...


def _score_table(groups: pl.Series) -> ScoreTable:
    """From a struct of lists that has one row for each group."""
    lists = groups.struct.unnest()
    runs = Runs.of(lists["score"].list.len().to_numpy())
    rows = {name: lists[name].explode(empty_as_null=False) for name in lists.columns}
    score, weight = as_scores(rows["score"]), rows.get("weight")
    usable = score.is_not_nan() if weight is None else score.is_not_nan() & (weight > 0)

    def side(is_member: pl.Series) -> Side:
        keep = (is_member & usable).fill_null(False)
        sums = {} if weight is None else {"weight": weight.filter(keep).to_numpy()}
        kept = score.filter(keep).to_numpy()
        return Side.sort(kept, Runs.of([len(kept)]) if len(runs) == 1 else runs.where(keep.to_numpy()), sums)

    return ScoreTable(*in_threads(side, [~rows["actual"], rows["actual"]], len(score)))


def of_table(about: About) -> Callable[[Callable[[ScoreTable], Array]], ScoreMetric]:
    """Declare a formula that takes a score table and gives a value, or NaN, for each group."""

    def decorate(formula: Callable[[ScoreTable], Array]) -> ScoreMetric:
        metric = declare(formula.__name__, about, reads="table", formula=formula)

        def kernel(groups: pl.Series) -> pl.Series:
            return pl.Series(formula(_score_table(groups)), dtype=pl.Float64, nan_to_null=True)

        def expression(
            actual: Column, score: Column, *, count: Column | None = None, weight: Column | None = None
        ) -> pl.Expr:
            rows = {"actual": flags(actual), "score": column(score), "weight": weights(count, weight)}
            # Imploded, each group is one element, so Polars hands the kernel all the groups in one call.
            lists = pl.struct(rows.implode().alias(name) for name, rows in rows.items() if rows is not None)
            return lists.map_batches(kernel, pl.Float64, is_elementwise=True).alias(metric.key)

        return publish(metric, expression)

    return decorate


@of_table(
    About(
        label="AUC",
        meaning="How often a random positive scores higher than a random negative, a tie counting half.",
        undefined=ONE_CLASS,
        needs="scores",
        levels=("binary", "class", "multiclass"),
    )
)
def auc(table: ScoreTable) -> Array:
    steps = table.steps
    pairs = table.positive.total() * table.negative.total()
    lost = steps.runs.sum(steps.positive.tied() * steps.negative.outscoring)
    return np.clip(divide(pairs - lost, pairs), 0, 1)


@of_table(
    About(
        label="Average precision",
        meaning="The share of positives among the cases that score at least as high as a typical positive.",
        undefined=NO_POSITIVES,
        needs="scores",
    )
)
def average_precision(table: ScoreTable) -> Array:
    steps = table.steps
    caught = steps.positive.at_least()
    precision = caught / (caught + steps.negative.at_least())
    return np.minimum(divide(steps.runs.sum(steps.positive.tied() * precision), table.positive.total()), 1)


@of_table(
    About(
        label="Kolmogorov-Smirnov",
        meaning="The widest gap, at any cut-off, between the shares of positives and of negatives flagged.",
        undefined=ONE_CLASS,
        needs="scores",
    )
)
def ks(table: ScoreTable) -> Array:
    negative, positive = table.steps.sides
    # The positives lead by most at one of their own scores, and trail by most just above one.
    ahead = positive.share(positive.at_least()) - negative.share(negative.at_least())
    behind = negative.share(negative.above()) - positive.share(positive.above())
    return np.minimum(table.steps.runs.reduce(np.maximum, np.maximum(ahead, behind), np.nan), 1)
