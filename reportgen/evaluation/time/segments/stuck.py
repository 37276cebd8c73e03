"""A segment whose scores are stuck on one value, as when one region's feed fails and the others go on."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.score_gaps import stuck
from reportgen.evaluation.time.segments.days import SegmentDays
from reportgen.frozen import frozen
from reportgen.metrics.runs import divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.statistics import ENOUGH, wilson

_LEAST_SHARE = 0.02  # Of a segment's cases. An engine's bins may pass for smaller ties.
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
        if (
            not self.ties
            or not others.any()
            or np.average(largest[others], weights=measures["n"][others]) > _VARIED
        ):
            return
        low, high = wilson(divide(found.tally.support[:, 1], measures["n"]), measures["effective_n"])
        lows, highs = low / (2 - low), 2 * high / (1 + high)  # At half and at twice the odds.
        for share, value, at in self.ties:
            fits = found.model.is_probability and lows[at] <= value <= highs[at]
            if share == 1 and not fits and not measures["too_few"][at]:
                segment = found.labels["segment"][at]
                yield Episode("stuck_segment", "score", during=value, by=found.grouping.by, segment=segment)


def most_tied(found: Breakdown, table: ScoreTable) -> dict[str, float]:
    """For each segment, the highest share of its cases that any one score may hold in the long run."""
    tied = np.zeros((2, len(found.labels["segment"])))
    for largest, side in zip(tied, table.sides, strict=True):
        own = side.at_own_scores()
        largest[own.runs.sizes > 0] = np.maximum.reduceat(own.tied("count"), own.runs.firsts)
    shares = np.maximum(tied.sum(axis=0) / found.tally["count"].sum(axis=(1, 2)), _LEAST_SHARE)
    return dict(zip(found.labels["segment"], wilson(shares, found.measures["effective_n"])[1], strict=True))


def for_a_time(column: SegmentDays, ties: Mapping[str, float], ledger: Ledger) -> Iterator[Episode]:
    """Each segment's days on one value, those of its pending rows included."""
    by = column.grouping.by
    for name, days in column.segments.items():
        own = ledger.about(by, name, len(column.segments))
        for found in stuck(days, "score", column.finals[name], own, ties.get(name, 1)):
            yield replace(found, code="stuck_segment", by=by, segment=name)
