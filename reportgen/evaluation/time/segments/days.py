"""One model's scores by day in each segment of a column, whether or not their outcomes are known."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Self, TypeVar

import numpy as np
import polars as pl

from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import Episode, codes_in
from reportgen.evaluation.time.periods import period_starts
from reportgen.evaluation.time.timeline import last_days
from reportgen.frozen import frozen
from reportgen.sources.predictions import Model

T = TypeVar("T")

_NEARLY = 0.75


@frozen
class SegmentDays:
    grouping: Grouping
    segments: Mapping[str, Days]
    finals: Mapping[str, np.datetime64]  # The day that a segment's fault must reach, to be one that lasts.

    @classmethod
    def of(cls, reducer: Reducer, model: Model, grouping: Grouping, latest: Days) -> Self:
        """A segment whose last scores are among the `latest` days is still in use."""
        parts = reducer.by_day(model, grouping).rename({"cases": "rows"}).partition_by(*grouping.columns)
        names = (grouping.labels(part.head(1))["segment"][0] for part in parts)
        segments = dict(zip(names, map(Days.of, parts), strict=True))
        lasts = {name: max(days.scorable.lasts[-1:], default=None) for name, days in segments.items()}
        finals = {
            name: day if day and day >= latest.firsts[0] else latest.lasts[-1] for name, day in lasts.items()
        }
        return cls(grouping, segments, finals)

    def each(self, change: Callable[[Days], Days]) -> Self:
        """Without the segments that are then left with no day."""
        changed = {name: change(days) for name, days in self.segments.items()}
        return replace(self, segments={name: days for name, days in changed.items() if len(days)})

    def without(self, names: Collection[str]) -> Self:
        return replace(self, segments={name: own for name, own in self.segments.items() if name not in names})

    def on(self, days: Days) -> Self:
        return self.each(lambda own: own.where(np.isin(own.firsts, days.firsts)))

    def evidence(self, model: str, every: str, faults: Sequence[Episode]) -> Iterator[Piece]:
        """Pieces of `segment_activity`."""
        by = self.grouping.by
        for name, days in self.segments.items():
            keys = ("stuck_segment", by, name), ("rescaled_segment", by, name)
            if own := [found for found in faults if (found.code, found.by, found.segment) in keys]:
                days = days.scorable
                firsts, at = np.unique(period_starts(pl.Series(days.firsts), every), return_index=True)
                yield {
                    "model": model,
                    "by": by,
                    "segment": name,
                    "period": firsts.tolist(),
                    "rows": np.add.reduceat(days.rows, at),
                    "mean_score": np.add.reduceat(days.sums, at) / np.add.reduceat(days.scored, at),
                    "min_score": np.minimum.reduceat(days.lows, at),
                    "max_score": np.maximum.reduceat(days.highs, at),
                    "fault": codes_in(own, firsts, last_days(firsts, every)),
                }


def plainest(accounts: Iterable[list[T]], size: Callable[[list[T]], float]) -> list[T]:
    """One fault shows in many columns. Of those that show nearly the most, the one that names fewest."""
    found = [account for account in accounts if account]
    most = max(map(size, found), default=0)
    return min((account for account in found if size(account) >= _NEARLY * most), key=len, default=[])
