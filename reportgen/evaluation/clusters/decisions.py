"""How uncertain a decision's rates and its lead over another are."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Any

from reportgen.evaluation.clusters.figures import class_sums
from reportgen.evaluation.clusters.sums import ClusterSums, Question
from reportgen.evaluation.grouping import WHOLE, Grouping
from reportgen.evaluation.reduction.reducer import Reducer, RowExpression
from reportgen.sources.predictions import Model


def _since(first_day: date, value: RowExpression | None, ns: Any) -> Any:
    counts = (ns.col("time") >= first_day).cast(ns.Int32)
    return counts if value is None else counts * value(ns).cast(ns.Float64)


def _from(first_day: date | None, value: RowExpression | None) -> Any:
    return partial(_since, first_day, value) if first_day else value


def flag_sums(
    reducer: Reducer,
    model: Model,
    flagged: RowExpression,
    grouping: Grouping = WHOLE,
    since: date | None = None,
) -> ClusterSums:
    """For `rate_size`. `flagged` is the share of a row that is."""
    return class_sums(reducer, Question([(model, _from(since, None))], grouping), _from(since, flagged))


def loss_sums(
    reducer: Reducer,
    losses: Sequence[tuple[Model, RowExpression]],
    grouping: Grouping = WHOLE,
    since: date | None = None,
) -> ClusterSums:
    """For `total_variance`: the cases, and then each of some losses on a row."""
    values = [(model, _from(since, loss)) for model, loss in ((losses[0][0], None), *losses)]
    return reducer.cluster_sums(Question(values, grouping))
