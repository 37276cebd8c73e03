"""A segment whose scores are on another scale, while the others' stay as they were."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from reportgen.evaluation.reduction.breakdown import reduce
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.inversion import BACKWARDS
from reportgen.evaluation.time.rescaling import OF_A_PART, STEADY, Rescaling, rescaled
from reportgen.evaluation.time.segments.days import SegmentDays, plainest
from reportgen.evaluation.time.timeline import Timeline
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.sources.predictions import Model
from reportgen.statistics import ENOUGH, Z95

_MOST_GROUPS = 100_000  # Segments times periods. An engine may refuse more.


@frozen
class Witnesses:
    """The outcomes of each segment of a column. They take a pass, and are asked for only after a jump."""

    reducer: Reducer
    model: Model
    cuts: Array | None
    line: Timeline  # The whole's periods whose outcomes can speak for their scores.
    column: SegmentDays

    @cached_property
    def _groups(self) -> tuple[Timeline, Array]:
        if len(self.column.segments) * len(self.line) > _MOST_GROUPS:
            return self.line.where(slice(0)), np.array([], dtype=str)
        found, table = reduce(self.reducer, self.model, self.column.grouping.crossed(self.reducer.periods))
        groups = Timeline.of(found, table, self.cuts)
        is_sound = np.isin(groups.firsts, self.line.firsts)
        return groups.where(is_sound), np.array(found.labels["segment"])[is_sound]

    def of(self, *segments: str) -> Timeline:
        groups, names = self._groups
        return groups.where(np.isin(names, segments))


def in_segments(columns: Sequence[Witnesses], ledger: Ledger) -> list[Episode]:
    def size(found: list[tuple[float, Episode]]) -> float:
        return float(np.mean([jump for jump, _ in found]))

    return [found for _, found in plainest((list(_of_column(one, ledger)) for one in columns), size)]


def _of_column(witnesses: Witnesses, ledger: Ledger) -> Iterator[tuple[float, Episode]]:
    column, found = witnesses.column, list[tuple[str, Rescaling]]()
    for name, days in column.segments.items():
        own = ledger.about(column.grouping.by, name, len(column.segments))
        found += [
            (name, one)
            for one in rescaled(days, column.finals[name], partial(witnesses.of, name), OF_A_PART, own)
        ]
    for name, one in found:
        others = column.without({other for other, rival in found if rival.episode.overlaps(one.episode)})
        if _share_within(one, others) < STEADY and not _all_moved(one, others):
            told = replace(one.episode, code="rescaled_segment", by=column.grouping.by, segment=name)
            yield abs(one.jump.size), _turned_round(told, witnesses.of(name), witnesses.of(*others.segments))


def _all_moved(found: Rescaling, others: SegmentDays) -> bool:
    """Some up and some down, as when a model stops telling the segments apart."""
    odd, rest = others.on(found.odd).segments, others.on(found.rest).segments
    names = [name for name, days in odd.items() if name in rest and days.size >= ENOUGH]
    shares = np.nan_to_num([found.jump.share_shown(odd[name], rest[name]) for name in names])
    sizes = [odd[name].size for name in names]
    return len(names) > 1 and bool(np.average(shares**2, weights=sizes) >= STEADY**2)


def _turned_round(found: Episode, own: Timeline, others: Timeline) -> Episode:
    """Scores that are turned round jump too."""
    own, others = (line.where(found.covers(line.firsts, line.lasts)) for line in (own, others))
    if len(own.edges) < 2 or len(others.edges) < 2:
        return found
    (skill, variance), (usual, _) = (line.skill_in(0, len(line)) for line in (own, others))
    is_backwards = skill <= min(BACKWARDS, 0.5 - Z95 * variance**0.5) and usual > 0.5
    return (
        replace(found, code="inverted_segment", metric="auc", before=usual, during=skill)
        if is_backwards
        else found
    )


def is_explained(whole: Rescaling, column: SegmentDays, faults: Sequence[Episode]) -> bool:
    """Whether a jump in the whole comes of segments that are at fault, or that have lost their cases."""
    own = (one for one in faults if one.by == column.grouping.by and one.overlaps(whole.episode))
    faulty = {one.segment or "" for one in own}
    odd, rest = column.on(whole.odd).segments, column.on(whole.rest).segments
    gains = np.array([
        (odd[name].size / len(whole.odd) if name in odd else 0)
        - (rest[name].size / len(whole.rest) if name in rest else 0)
        for name in column.segments
    ])  # fmt: skip
    # Cases that have only moved, as between grades that are made from the score, excuse nothing.
    is_lost = gains.clip(0).sum() < -gains.clip(None, 0).sum() / 2
    return bool(faulty or is_lost) and _share_within(whole, column.without(faulty)) < 0.5


def _share_within(found: Rescaling, column: SegmentDays) -> float:
    """How much of a jump these segments show, each against its own other days. NaN if none can say."""
    odd, rest = column.on(found.odd).segments, column.on(found.rest).segments
    pairs = [(days, rest[name]) for name, days in odd.items() if name in rest]
    if not pairs:
        return math.nan
    seen = Days.joined([days for days, _ in pairs])
    usual = Days.joined([other.worth(other.size / days.size) for days, other in pairs])
    return abs(found.jump.share_shown(seen, usual))
