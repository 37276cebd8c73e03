"""One model's scores by day, whether or not their outcomes are known."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, fields, replace
from datetime import date, timedelta
from typing import Self

import numpy as np
import polars as pl

from reportgen.evaluation.time.episodes import Episode
from reportgen.evaluation.time.timeline import last_days
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array

_COLUMNS = ("day", "day", "rows", "scored", "score_sum", "score_squares", "score_min", "score_max")
_LARGEST = 1e300  # Sums of such squares still fit a float.


@frozen
class Days:
    firsts: Array
    lasts: Array  # The same, unless whole periods stand in for days.
    rows: Array
    scored: Array
    sums: Array
    squares: Array
    lows: Array
    highs: Array
    _: KW_ONLY
    overlap: float = 1  # How many times clusters that stay for several periods multiply a change's variance.

    @classmethod
    def of(cls, activity: pl.DataFrame) -> Self:
        lacking = np.full(len(activity), np.nan)
        return cls(*(activity[name].to_numpy() if name in activity else lacking for name in _COLUMNS))

    @classmethod
    def of_labels(cls, firsts: Array, every: str, said: Array) -> Self:
        """Each period's cases of each predicted class, whose numbers are taken as if they were scores."""
        numbers, cases = np.arange(said.shape[1]), said.sum(axis=1)
        used = np.where(said > 0, numbers, np.nan)
        sums = said @ numbers, said @ numbers**2, np.nanmin(used, axis=1), np.nanmax(used, axis=1)
        return cls(firsts, last_days(firsts, every), cases, cases, *sums)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """For their sums alone: the days are then out of order."""
        return cls(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)[:-1]))

    def __len__(self) -> int:
        return len(self.firsts)

    def where(self, keep: Array | slice) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[keep] for field in fields(self)[:-1]})

    @property
    def scorable(self) -> Self:
        """Those whose scores can be added up."""
        return self.where(~np.isnan(self.lows) & (self.squares < _LARGEST))

    def worth(self, effect: float, overlap: float = 1) -> Self:
        """As the independent cases that these are worth, under a design effect."""
        sums = {name: getattr(self, name) / effect for name in ("rows", "scored", "sums", "squares")}
        return replace(self, **sums, overlap=overlap)

    def overlap_with(self, other: Self) -> float:
        """At worst each side's days are all alike, and are worth one."""
        return min(self.overlap, 2 * len(self), 2 * len(other))

    def split(self, start: int, end: int) -> tuple[Self, Self]:
        """A stretch, and the other days."""
        return self.where(slice(start, end)), self.where(np.r_[:start, end : len(self)])

    @property
    def size(self) -> float:
        return float(self.scored.sum())

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.size)

    @property
    def variance(self) -> float:
        """Zero where it is lost in the rounding of the squares."""
        square = float(self.squares.sum() / self.size)
        return variance if (variance := square - self.mean**2) > 1e-12 * square else 0.0

    @property
    def are_chances(self) -> bool:
        return bool(self.lows.min() >= 0 and self.highs.max() <= 1)

    def episode(self, code: str, metric: str, before: float, during: float, final: np.datetime64) -> Episode:
        """A fault on these days, which has ended unless they reach the `final` one."""
        last: date | None = self.lasts[-1].item() if self.lasts[-1] < final else None
        since = last + timedelta(1) if last else None
        is_daily = bool(self.firsts[0] == self.lasts[0])
        return Episode(code, metric, before, during, self.firsts[0].item(), last, is_daily, since)
