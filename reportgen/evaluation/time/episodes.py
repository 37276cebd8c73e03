"""What the checks find, and the one chance of a false alarm that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self

import numpy as np

from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.statistics import ALPHA, bonferroni

# Each test's chance of a false alarm in a report. They add up to half of ALPHA; weak segments have the rest.
CHANCES = {
    "step": 0.0075,
    "slide": 0.0075,
    "dip": 0.003,
    "outcomes_short": 0.004,
    "scores_missing": 0.0001,
    "scores_stuck": 0.0004,
    "scores_rescaled": 0.0005,
    "backwards_for_a_time": 0.001,
    "backwards_in_segment": 0.001,
}
# These raise no alarm. They only choose the rows that describe today.
QUIET_CHANCES = {"rise": 0.002, "base_rate_moved": 0.002, "scores_moved": 0.002}
MOST_EPISODES = 5  # Of one kind.


@frozen
class Episode:
    """A row of `Results.episodes`, whose schema says what the fields hold."""

    code: str
    metric: str | None = None
    before: float | None = None
    during: float | None = None
    first_day: date | None = None
    last_day: date | None = None
    is_daily: bool = False
    since: date | None = None
    by: str | None = None
    segment: str | None = None
    share_before: float | None = None
    share_during: float | None = None
    latest: float | None = None
    latest_from: date | None = None
    latest_to: date | None = None
    tested: int | None = None
    untested: int | None = None
    faulty_days: int | None = None

    @property
    def is_fall(self) -> bool:
        return self.code in ("period_drop", "decline")

    def touches(self, first: date, last: date) -> bool:
        return (self.first_day or date.min) <= last and first <= (self.last_day or date.max)

    def overlaps(self, other: Self) -> bool:
        return self.touches(other.first_day or date.min, other.last_day or date.max)

    def covers(self, firsts: Array, lasts: Array) -> Array:
        """Which of some spans of days lie wholly within it."""
        first, last = np.datetime64(self.first_day or date.min), np.datetime64(self.last_day or date.max)
        return np.asarray((firsts >= first) & (lasts <= last))


def codes_in(faults: Sequence[Episode], firsts: Array, lasts: Array) -> list[str | None]:
    """For each span of days, the first fault that touches it."""
    spans = zip(firsts.tolist(), lasts.tolist(), strict=True)
    return [next((found.code for found in faults if found.touches(*span)), None) for span in spans]


@dataclass
class Ledger:
    """One model's tests, as rows of `Results.tests`. Each test's method has the same code."""

    model: str
    models: int  # In the report.
    rows: list[dict[str, Any]] = field(default_factory=list)
    keys: dict[str, str | None] = field(default_factory=dict)
    tries: int = 1

    def about(self, by: str | None, segment: str, among: int) -> Self:
        """For one of so many segments, which share each test's allowance."""
        return replace(self, keys={"by": by, "segment": segment}, tries=among)

    def test(self, code: str, p_value: float, matters: bool = True, **figures: Any) -> bool:
        """Record a test that has an allowance, and say whether it is beyond noise and matters."""
        p_value = float(bonferroni(p_value, self.tries))
        adjusted = float(bonferroni(p_value, self.models * ALPHA / (CHANCES | QUIET_CHANCES)[code]))
        return self.note(code, adjusted < ALPHA and matters, p_value=p_value, p_adjusted=adjusted, **figures)

    def note(self, code: str, clear: bool | np.bool_, **figures: Any) -> bool:
        """Record a test that only says which of two readings fits."""
        keys = {"model": self.model, "test": code, "method": code, **self.keys}
        self.rows.append(keys | {"clear": bool(clear), **figures})
        return bool(clear)
