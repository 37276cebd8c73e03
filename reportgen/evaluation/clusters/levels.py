"""How far clusters that stay for several periods make the base rate and the scores' level wander."""

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from reportgen.evaluation.clusters import overlap
from reportgen.evaluation.clusters.sums import Lookup, Question, capped, effect
from reportgen.evaluation.figures.measures import Measures
from reportgen.evaluation.grouping import PERIOD
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.reduction.reducer import Reducer, RowExpression
from reportgen.evaluation.reduction.row_values import flagged_at
from reportgen.evaluation.scores.top_list import in_bands, tenths
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.metrics.score_table import ScoreTable


@frozen
class DayEffects:
    """The periods' design effects, for the checks of each day's rows, some of which have no outcome."""

    alike: float = 1  # Of what may be the same on all of a cluster's rows, such as a gap or a tie.
    scores: float = 1
    overlap: float = 1

    @classmethod
    def of(cls, periods: Breakdown) -> Self:
        measures, cases = periods.measures, periods.tally["count"].sum(axis=(1, 2))
        if "clusters" not in measures:
            return cls()
        scores = np.average(effect(measures["effective_n"], measures, "cases"), weights=cases)
        return cls(cases.sum() / measures["clusters"].sum(), scores, np.max(overlap.of(measures, "level")))


def _levels(found: Breakdown, table: ScoreTable | None) -> Iterator[tuple[RowExpression, Array]]:
    """Marks on the rows, each with the cases that have it in each period."""
    yield (lambda ns: ns.col("actual")), found.tally.support[:, 1]
    if table is None:
        yield (lambda ns: ns.col("predicted")), found.tally["weight"][:, :, 1].sum(axis=1)
        return
    cases = found.measures["n"]
    cut = tenths(table.group(int(cases.argmax())))[0].cuts[2:3]
    yield partial(flagged_at, threshold=cut.item()), in_bands(table, cut, len(cases))[:, :, 1].sum(axis=1)


def level_overlap(reducer: Reducer, found: Breakdown, table: ScoreTable | None) -> Measures:
    """For a breakdown of two classes by period."""
    if not overlap.is_possible(reducer.plan, found.measures):
        return {}
    keys, cases = pl.DataFrame({PERIOD: found.labels[PERIOD]}), found.measures["n"]
    sizes, effects = capped(found.measures["effective_n"], found.measures, "cases"), []
    for mark, marked in _levels(found, table):
        share = marked / cases
        influence = Lookup(keys, np.arange(2) - share[:, None], mark)
        question = Question([(found.model, influence)], found.grouping)
        effects.append(overlap.effects(reducer, question, keys, cases, share * (1 - share) / sizes))
    return {"level_overlap": np.max(effects, axis=0)}
