"""Metrics of the scores as probabilities: each is the mean of a loss for each case."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.messages import N_
from reportgen.metrics.kernels import Rows, ScoreMetric, score_expression
from reportgen.metrics.registry import About, declare
from reportgen.metrics.runs import Array, divide

NOT_PROBABILITIES = N_("Undefined because the scores aren't probabilities.")
EPSILON = sys.float_info.epsilon

# A function of the probability that was given to what happened. That is a NumPy array or an engine's
# expression, so the logarithm that fits it comes second.
Loss = Callable[[Any, Callable[[Any], Any]], Any]


def _mean(loss: Loss, rows: Rows) -> Array:
    scores, is_negative = rows.score.to_numpy(), (~rows.actual).to_numpy()
    weights = None if rows.weight is None else rows.weight.to_numpy()

    def losses(block: slice) -> Array:
        chance = scores[block]
        if chance.min() < 0 or chance.max() > 1:
            chance = np.where((chance < 0) | (chance > 1), np.nan, chance)
        given = np.subtract(chance, is_negative[block], dtype=np.float64)
        values: Array = loss(np.abs(given, out=given), np.log)
        return values if weights is None else values * weights[block]

    sizes = rows.runs.sizes if weights is None else rows.runs.sum(weights)
    return divide(rows.runs.sum_in_blocks(losses), sizes)


def of_loss(about: About) -> Callable[[Loss], ScoreMetric]:
    """Declare a metric as the mean of a loss."""
    described = replace(about, undefined=NOT_PROBABILITIES, higher_is_better=False, needs="probabilities")
    return lambda loss: score_expression(declare(loss, described, "loss"), partial(_mean, loss))


@of_loss(
    About(
        N_("Brier score"),
        N_("Brier score"),
        N_("The mean squared gap between the stated probability and what happened."),
    )
)
def brier(given: Any, log: Callable[[Any], Any]) -> Any:
    return (1 - given) ** 2


@of_loss(
    About(
        N_("Log loss"),
        N_("log loss"),
        N_("The mean surprise at what happened, which punishes confident mistakes hardest."),
        bounds=(0, None),
        levels=("binary", "multiclass"),
    )
)
def log_loss(given: Any, log: Callable[[Any], Any]) -> Any:
    # scikit-learn's clip for Float64, used for Float32 too so that a file's format changes nothing.
    return log(given.clip(EPSILON, 1 - EPSILON)) * -1
