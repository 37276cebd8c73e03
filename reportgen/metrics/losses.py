"""Metrics of the scores as probabilities: each is the mean of a loss for each case."""

import sys
from collections.abc import Callable

import polars as pl

from reportgen.metrics.arguments import Column, column, flags, weights
from reportgen.metrics.cells import ratio
from reportgen.metrics.ranking import ScoreMetric
from reportgen.metrics.registry import About, declare, publish

NOT_PROBABILITIES = "the scores aren't probabilities"
EPSILON = sys.float_info.epsilon


def of_loss(about: About) -> Callable[[Callable[[pl.Expr], pl.Expr]], ScoreMetric]:
    """Declare a loss as a function of the probability that was given to what happened."""

    def decorate(loss: Callable[[pl.Expr], pl.Expr]) -> ScoreMetric:
        metric = declare(loss.__name__, about, reads="loss", formula=loss)

        def expression(
            actual: Column, score: Column, *, count: Column | None = None, weight: Column | None = None
        ) -> pl.Expr:
            chance = column(score).cast(pl.Float64).fill_nan(None)
            given = (chance - (~flags(actual)).cast(pl.Float64)).abs()
            # One NaN makes the mean NaN, and so null, without a second pass over the groups.
            losses = pl.when(~chance.is_between(0, 1)).then(given * float("nan")).otherwise(loss(given))
            if (worth := weights(count, weight)) is None:
                mean = losses.mean()
            else:
                mean = ratio((losses * worth).sum(), (given.is_not_null() * worth).sum())
            return mean.fill_nan(None).alias(metric.key)

        return publish(metric, expression)

    return decorate


@of_loss(
    About(
        label="Brier score",
        meaning="The mean squared gap between the stated probability and what happened.",
        undefined=NOT_PROBABILITIES,
        higher_is_better=False,
        needs="probabilities",
    )
)
def brier(given: pl.Expr) -> pl.Expr:
    return (1 - given) ** 2


@of_loss(
    About(
        label="Log loss",
        meaning="The mean surprise at what happened, which punishes confident mistakes hardest.",
        undefined=NOT_PROBABILITIES,
        higher_is_better=False,
        bounds=(0, None),
        needs="probabilities",
        levels=("binary", "multiclass"),
    )
)
def log_loss(given: pl.Expr) -> pl.Expr:
    # scikit-learn's clip for Float64, used for Float32 too so that a file's format changes nothing.
    return given.clip(EPSILON, 1 - EPSILON).log() * -1
