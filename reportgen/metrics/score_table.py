"""The score table: each class's sorted scores, for many groups at once.

An entry is one case unless the table carries sums. `count` is its number of cases, `weight` their
summed weight and `weight2` their summed squared weight; any other sum rides along by name.
"""

from collections.abc import Mapping
from dataclasses import field
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, Runs, divide


@frozen
class Side:
    """One class's entries, ascending by score within each group."""

    scores: Array
    runs: Runs
    sums: Mapping[str, Array]
    _tails: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def sort(cls, scores: Array, runs: Runs, sums: Mapping[str, Array]) -> Self:
        """From entries that are grouped already. Writable `scores` are sorted in place."""
        if not sums:
            return cls(runs.sort(scores), runs, sums)
        order = runs.argsort(scores)
        return cls(scores.take(order), runs, {name: values.take(order) for name, values in sums.items()})

    def column(self, name: str) -> str | None:
        """The sum that stands for `name`; None if that is 1 for each entry."""
        return name if name in self.sums else "count" if "count" in self.sums else None

    def weigh(self, values: Array, name: str = "weight") -> Array:
        column = self.column(name)
        return values * self.sums[column] if column else values

    def tails(self, column: str) -> Array:
        """A sum from each entry to its group's top, with one spare zero at the end."""
        if column not in self._tails:
            self._tails[column] = np.append(self.runs.tails(self.sums[column]), 0)
        return self._tails[column]

    def total(self, name: str = "weight") -> Array:
        if column := self.column(name):
            return np.where(self.runs.sizes > 0, self.tails(column)[self.runs.edges[:-1]], 0.0)
        return self.runs.sizes.astype(np.float64)

    def tail(self, name: str, places: Array, runs: Runs) -> Array:
        """A sum from each place to its group's top. `runs` groups the places."""
        ends = runs.spread(self.runs.edges[1:])
        if column := self.column(name):
            found = self.tails(column).take(places)
            found[places >= ends] = 0
            return found.astype(np.float64, copy=False)
        return np.subtract(ends, places, dtype=np.float64)

    def at(self, cuts: Array, runs: Runs) -> "Rungs":
        # A Float32 0.7 is at least 0.7 only in its own type.
        with np.errstate(over="ignore"):
            cuts = cuts.astype(self.scores.dtype, copy=False)
        return Rungs(self, cuts, runs, self.runs.search(self.scores, cuts, runs))

    def at_own_scores(self) -> "Rungs":
        """Cut at each distinct score, which takes no search."""
        is_new = np.ones(len(self.scores), dtype=bool)
        np.not_equal(self.scores[1:], self.scores[:-1], out=is_new[1:])
        is_new[self.runs.firsts] = True
        places = np.flatnonzero(is_new)
        cuts = self.scores if len(places) == len(is_new) else self.scores[places]
        return Rungs(self, cuts, Runs(places.searchsorted(self.runs.edges)), places, complete=True)


@frozen
class Rungs:
    """One class's sums at a list of cut-offs for each group."""

    side: Side
    cuts: Array
    runs: Runs
    places: Array  # The first entry at or above each cut.
    complete: bool = False  # No entry lies between two cuts.
    _known: dict[tuple[str | None, bool], Array] = field(default_factory=dict)

    @cached_property
    def _places_above(self) -> Array:
        scores = self.side.scores
        if self.complete:
            return np.append(self.places[1:], len(scores))[: len(self.places)]
        if not len(scores):
            return self.places
        is_tied = scores.take(self.places, mode="clip") == self.cuts
        if not is_tied.any():
            return self.places
        places = self.places.copy()
        places[is_tied] = self.side.runs.search(scores, self.cuts[is_tied], self.runs.where(is_tied), "right")
        return places

    @property
    def has_ties(self) -> bool:
        return self._places_above is not self.places

    def _sum(self, name: str, places: Array) -> Array:
        key = (self.side.column(name), places is self.places)
        if key not in self._known:
            self._known[key] = self.side.tail(name, places, self.runs)
        return self._known[key]

    def at_least(self, name: str = "weight") -> Array:
        return self._sum(name, self.places)

    def above(self, name: str = "weight") -> Array:
        return self._sum(name, self._places_above)

    def tied(self, name: str = "weight") -> Array:
        return np.subtract(self.at_least(name), self.above(name))

    def up_to_next(self, column: str) -> Array:
        """A sum that the entries carry, from each cut up to the next, or else to its group's top."""
        ends, values = np.roll(self.places, -1), self.side.sums[column]
        ends[self.runs.lasts] = self.side.runs.edges[1:][self.runs.sizes > 0]
        if values.dtype == np.int8:  # Marks of 0 or 1, whose running total has no rounding error.
            before = np.zeros(len(values) + 1, dtype=np.uint32)
            np.cumsum(values.view(np.uint8), out=before[1:], dtype=np.uint32)
            up_to_end = before.take(np.maximum(ends, self.places))
            return np.subtract(up_to_end, before.take(self.places), dtype=float)
        spans = np.stack([self.places, ends], axis=1).ravel()
        sums = np.add.reduceat(np.append(values, 0), spans, dtype=np.float64)
        return np.asarray(sums[::2] * (ends > self.places))

    def share(self, weight: Array) -> Array:
        units = self.runs.spread(divide(np.ones(1), self.side.total()))
        return np.multiply(weight, units, out=units if units.flags.writeable else None)

    @cached_property
    def outscoring(self) -> Array:
        """The weight that scores higher than each cut, a tie counting half."""
        return (self.at_least() + self.above()) / 2 if self.has_ties else self.above()


@frozen
class Ladder:
    """Both classes' sums at the same cut-offs."""

    negative: Rungs
    positive: Rungs

    @property
    def cuts(self) -> Array:
        return self.positive.cuts

    @property
    def runs(self) -> Runs:
        return self.positive.runs

    @property
    def sides(self) -> tuple[Rungs, Rungs]:
        return self.negative, self.positive


@frozen
class ScoreTable:
    negative: Side
    positive: Side

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.negative, self.positive

    def at(self, cuts: Array, runs: Runs | None = None) -> Ladder:
        """The sums at any cut-offs. Without `runs`, the table must have one group."""
        runs = Runs.of([len(cuts)]) if runs is None else runs
        return Ladder(self.negative.at(cuts, runs), self.positive.at(cuts, runs))

    @cached_property
    def steps(self) -> Ladder:
        """The sums at each positive's score, which are the only corners of a ROC curve."""
        positive = self.positive.at_own_scores()
        return Ladder(self.negative.at(positive.cuts, positive.runs), positive)

    @cached_property
    def every_step(self) -> Ladder:
        """The sums at every distinct score."""
        runs = Runs(self.negative.runs.edges + self.positive.runs.edges)
        is_positive = np.arange(runs.edges[-1]) < runs.spread(runs.edges[:-1] + self.positive.runs.sizes)
        scores = np.empty(len(is_positive), dtype=self.positive.scores.dtype)
        scores[is_positive], scores[~is_positive] = self.positive.scores, self.negative.scores
        pooled = Side.sort(scores, runs, {}).at_own_scores()
        return self.at(pooled.cuts, pooled.runs)

    def group(self, index: int) -> "ScoreTable":
        """One group's table, which shares this one's memory."""

        def part(side: Side) -> Side:
            start, end = side.runs.edges[index : index + 2]
            sums = {name: values[start:end] for name, values in side.sums.items()}
            return Side(side.scores[start:end], Runs.of([end - start]), sums)

        return self if len(self.positive.runs) == 1 else ScoreTable(*map(part, self.sides))
