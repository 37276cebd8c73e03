"""A segment whose scores are stuck on one value, as when one region's feed fails and the others go on."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from reportgen.evaluation.grouping import PERIOD, Grouping
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.frozen import frozen
from reportgen.metrics.runs import divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.limits import FOLLOWED_SEGMENTS
from reportgen.statistics import ENOUGH, wilson

_MOST_VALUES = 3
_LEAST_SHARE = 0.02  # Of a segment's cases: a week of a year. Smaller ties are worth no pass over the rows.
_VARIED = 0.1  # The most that one score may hold of the other segments.


class Tie(NamedTuple):
    share: float  # Of its segment's cases.
    value: float
    place: int  # The segment's.


@frozen
class Ties:
    """The scores that many cases of one segment share, the largest share first."""

    found: Breakdown
    ties: list[Tie]

    @classmethod
    def of(cls, found: Breakdown, table: ScoreTable) -> Self:
        steps, cases = table.steps, found.tally["count"].sum(axis=(1, 2))
        tied = steps.negative.tied("count") + steps.positive.tied("count")
        at = np.flatnonzero(tied >= ENOUGH)
        places = steps.runs.edges.searchsorted(at, "right") - 1
        shares = tied[at] / cases[places]
        columns = (column[shares >= _LEAST_SHARE].tolist() for column in (shares, steps.cuts[at], places))
        return cls(found, sorted(map(Tie, *columns), reverse=True))

    def throughout(self) -> Iterator[Episode]:
        """A tree's leaf may be a whole segment. But then the others' scores tie too, or its own fits."""
        found, measures = self.found, self.found.measures
        largest = np.zeros(len(measures["n"]))
        for tie in reversed(self.ties):
            largest[tie.place] = tie.share
        others = largest < 1
        if not others.any() or np.average(largest[others], weights=measures["n"][others]) > _VARIED:
            return
        low, high = wilson(divide(found.tally.support[:, 1], measures["n"]), measures["effective_n"])
        lows, highs = low / (2 - low), 2 * high / (1 + high)  # At half and at twice the odds.
        for share, value, at in self.ties:
            fits = found.model.is_probability and lows[at] <= value <= highs[at]
            if share == 1 and not fits and not measures["too_few"][at]:
                segment = found.labels["segment"][at]
                yield Episode("stuck_segment", "score", during=value, by=found.grouping.by, segment=segment)

    def for_a_time(self, reducer: Reducer, ledger: Ledger, latest: date, alike: float) -> Iterator[Episode]:
        """A segment's run of days on a value. One that ends with its rows, from `latest` on, still lasts.

        So many rows may be `alike` because they are of one cluster.
        """
        found, names = self.found, self.found.labels["segment"]
        partly = [tie for tie in self.ties if tie.share < 1]
        values = [*dict.fromkeys(tie.value for tie in partly)][:_MOST_VALUES]
        if not values or not 1 < len(names) <= FOLLOWED_SEGMENTS:
            return
        daily = found.grouping.crossed(Grouping(every="day"))
        marks = [(found.model, partial(row_values.scored_at, value=value)) for value in values]
        cells = reducer.crosstab(marks, daily)
        cells = cells.with_columns(segment=pl.Series(daily.labels(cells)["segment"]))
        for _, value, at in (tie for tie in partly if tie.value in values):
            tied = pl.col("count") * pl.col(f"x{values.index(value)}")
            days = cells.filter(segment=names[at]).group_by(PERIOD).agg(pl.sum("count"), tied=tied.sum())
            if not (run := _stuck_run(days.sort(PERIOD))):
                continue
            size, others = run["count"] / alike, (days["count"].sum() - run["count"]) / alike
            if min(size, others) < ENOUGH:
                continue
            elsewhere = (days["tied"].sum() - run["count"]) / alike
            _, most_tied = wilson(np.array([elsewhere / others]), np.array([others]))
            p_value = min(1.0, len(names) * len(days) * most_tied.item() ** (size - 1))
            keys: dict[str, Any] = {"by": found.grouping.by, "segment": names[at]}
            if ledger.test("scores_stuck", p_value, period=run["first"], value=value, **keys):
                lasts = run["last"] == days[PERIOD].max() and run["last"] >= latest
                last, since = (None, None) if lasts else (run["last"], run["last"] + timedelta(1))
                yield Episode("stuck_segment", "score", None, value, run["first"], last, True, since, **keys)


def _stuck_run(days: pl.DataFrame) -> dict[str, Any] | None:
    """Of days on which every case is tied: the one that goes on, or else the largest."""
    is_stuck, day = pl.col("tied") == pl.col("count"), pl.col(PERIOD)
    runs = days.with_columns(run=is_stuck.rle_id()).filter(is_stuck).group_by("run")
    found = runs.agg(pl.sum("count"), first=day.min(), last=day.max()).filter(pl.col("count") >= ENOUGH)
    ranked = found.sort(pl.col("last") == days[PERIOD][-1], "count", "last")
    return ranked.row(-1, named=True) if len(ranked) else None
