"""Cases that have all but stopped arriving, overall or in a segment, as when a feed breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import Episode
from reportgen.evaluation.time.segments.days import SegmentDays, plainest
from reportgen.metrics.runs import Array
from reportgen.statistics import ENOUGH

_LEFT = 0.25  # Of the cases that the quietest earlier stretch had.
_WEEK = 7
_SHORTEST = 3  # Days: more than a weekend.
_RECALLED = 26  # Weeks, or batches, within which the quietest stretch is sought.
_USUAL = 4  # Weeks, or batches, that say what to expect.
_NEWS_FOR = np.timedelta64(92, "D")


def drops(days: Days, columns: Sequence[SegmentDays]) -> list[Episode]:
    """Those of a column's segments if the others go on, or the whole's if those don't explain it."""
    steps = _Steps(days)
    found = plainest((list(_of_segments(steps, column)) for column in columns), _lost)
    whole = steps.drop(steps.spread(days.firsts, days.rows))
    return [whole] if whole and _lost(found) < _lost([whole]) / 2 else found


def _lost(found: list[Episode]) -> float:
    return sum((one.before or 0) - (one.during or 0) for one in found)


class _Steps:
    """Every day up to the model's last or, where the data comes weekly or less often, every batch."""

    def __init__(self, days: Days) -> None:
        first, last = days.firsts[[0, -1]]
        self._is_daily = len(days) < 2 or bool(np.median(np.diff(days.firsts).astype(int)) < _WEEK)
        self.days = np.arange(first, last + 1) if self._is_daily else days.firsts
        self._cycle = _WEEK if self._is_daily else 1

    def spread(self, days: Array, cases: Array) -> Array:
        return np.bincount(self.days.searchsorted(days), cases, len(self.days))

    def expected(self, cases: Array, start: int) -> Array:
        """For each step from `start` on, going by the same weekday."""
        cycles = min(start // self._cycle, _USUAL)
        usual = cases[start - cycles * self._cycle : start].reshape(cycles, -1).mean(axis=0)
        return np.resize(usual, len(cases) - start)

    def drop(self, cases: Array) -> Episode | None:
        """The yardstick is the quietest earlier stretch, so weekends, batches and lulls are no news."""
        first = int((cases > 0).argmax())
        if (start := _quiet_from(cases, first + 2 * self._cycle)) is None:
            return None
        earlier, later = cases[max(first, start - _RECALLED * self._cycle) : start], cases[start:]
        is_old = self.days[-1] - self.days[start] > _NEWS_FOR and len(later) > len(cases) / 3
        # The last day or batch may have only begun.
        if is_old or len(later) < (_SHORTEST if self._is_daily else 2):
            return None
        length = min(len(later) - 1, len(earlier) // 2)
        fewest = np.convolve(earlier, np.ones(length), "valid").min()
        if fewest < ENOUGH or later.mean() > _LEFT * fewest / length:
            return None
        expected = self.expected(cases, start)
        if (later[::-1].cumsum() > expected[::-1].cumsum() / 2 + ENOUGH / 4).any():  # They are back.
            return None
        return Episode(
            "volume_drop", "rows", expected.sum(), later.sum(), self.days[start].item(), None, True
        )


def _quiet_from(cases: Array, least: int) -> int | None:
    """The likeliest start, for Poisson counts, of a last stretch far quieter than what came before."""
    starts = np.arange(least, len(cases))
    sums = cases.cumsum()[starts - 1]
    steps, left = starts - (cases > 0).argmax(), np.maximum(cases.sum() - sums, 1e-9)
    before, after = np.maximum(sums, 1e-9) / steps, left / (len(cases) - starts)
    fit = np.where(after <= _LEFT * before, sums * np.log(before) + left * np.log(after), -np.inf)
    return int(starts[fit.argmax()]) if np.isfinite(fit).any() else None


def _of_segments(steps: _Steps, column: SegmentDays) -> Iterator[Episode]:
    cases = {name: steps.spread(days.firsts, days.scored) for name, days in column.segments.items()}
    found = {name: drop for name, own in cases.items() if (drop := steps.drop(own))}
    goes_on = np.array([name not in found for name in cases])
    for name, drop in found.items():
        start = int(steps.days.searchsorted(np.datetime64(drop.first_day)))
        sums = [(own[start:].sum(), steps.expected(own, start).sum()) for own in cases.values()]
        seen, usual = np.array(sums).T
        # Cohorts, versions and renamed segments hand their cases on to others.
        taken_over = (seen - usual)[seen > usual / _LEFT].sum()
        if seen[goes_on].sum() > usual[goes_on].sum() / 2 and taken_over < _lost([drop]) / 2:
            share = drop.before / usual.sum()
            yield replace(drop, metric="scored", by=column.grouping.by, segment=name, share_before=share)
