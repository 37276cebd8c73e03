"""Positives that tail off in the latest periods, although the scores foretold no such fall."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.comparisons.shifts import LEAST_RELATIVE_CHANGE
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.timeline import Timeline
from reportgen.metrics.runs import Array, divide
from reportgen.statistics import ENOUGH, Z95, arcsine, effective_size
from reportgen.statistics.change_points import RunningSums, dispersion, searched

_NEARLY_NONE = 0.2  # So few of the positives foretold are worth a look, whatever the scores did.
_LEVEL_FOR = 3  # Periods at one lower level, after which it is a new base rate and not a tail.
_SLIGHTLY_SHORT = 0.92


class _Shortfall:
    """The positives of any stretch of periods, against those that the earlier periods lead one to expect."""

    def __init__(self, line: Timeline) -> None:
        self.risks, self.spread = line.risks()
        sums = line.support[:, 1], line.foretold(self.risks), line.support.sum(axis=1), line.level_squares
        self._sums = RunningSums(np.stack(sums, axis=1))

    def shares(self, start: Array | int, end: Array | int) -> tuple[Array, Array, Array]:
        """The share of positives, that share as the scores foretold it, and the effective size."""
        positives, foretold, cases, squares = self._sums.inside(start, end).T
        return divide(positives, cases), divide(foretold, cases), effective_size(cases, squares)

    def compare(self, start: Array | int, end: Array | int, first: int = 0) -> tuple[Array, Array, Array]:
        """The share seen, the share expected, and how many standard errors the first falls short."""
        usual, usually_foretold, earlier = self.shares(first, start)
        seen, foretold, size = self.shares(start, end)
        # Scores that rise don't make positives missing.
        expected = usual * np.minimum(divide(foretold, usually_foretold), 1)
        (angle, variance), (wanted, _) = arcsine(seen, size), arcsine(expected, size)
        return seen, expected, (wanted - angle) / np.sqrt(variance + 1 / (4 * earlier + 2))


def unripe(line: Timeline, ledger: Ledger) -> Iterator[Episode]:
    if len(line) < 2 or not line.is_binary:
        return
    shortfall, end, starts = _Shortfall(line), len(line), np.arange(1, len(line))
    seen, expected, z = shortfall.compare(starts, np.full_like(starts, end))
    is_known = line.effective[:-1, 1].cumsum() >= ENOUGH
    if not is_known.any():
        return
    is_short = is_known & (seen <= (1 - LEAST_RELATIVE_CHANGE) * expected)
    at = int(np.nanargmax(np.where(is_short if is_short.any() else is_known, np.nan_to_num(z), np.nan)))
    start = at + 1
    rates, foretold, sizes = shortfall.shares(np.arange(start), np.arange(start) + 1)
    noise = math.sqrt(dispersion(rates - foretold, foretold * (1 - foretold) / sizes))
    figures = {"period": line.first_day(start), "value": seen[at], "reference": expected[at]}
    p_value = searched(z[at] / noise, int(is_known.sum()))
    matters = bool(is_short[at]) and not _is_over(line, shortfall, start)
    is_clear = ledger.test("outcomes_short", p_value, matters, metric="base_rate", **figures)
    if not is_clear or _is_real(line, shortfall, start, ledger):
        return
    # The clearest stretch leaves out the start of a gradual tail.
    while start > 1 and is_known[start - 2]:
        rate, wanted, short = shortfall.compare(start - 1, start)
        if not (short > Z95 and rate < _SLIGHTLY_SHORT * wanted):
            break
        start -= 1
    # As the `activity` table has them, so that a sentence agrees with the chart beside it.
    expected_positives = line.foretold(line.where(slice(start)).risks()[0])[start:].sum()
    recorded = line.support[start:, 1].sum()
    yield Episode("outcomes_incomplete", "positives", expected_positives, recorded, line.first_day(start))


def _is_over(line: Timeline, shortfall: _Shortfall, start: int) -> bool:
    """The very latest periods have clearly more positives again, for what was foretold, and about enough."""
    starts = np.arange(start + 1, len(line))
    ends = np.full_like(starts, len(line))
    seen, foretold, size = shortfall.shares(starts, ends)
    low, low_foretold, low_size = shortfall.shares(np.full_like(starts, start), starts)
    usual, usually_foretold, _ = shortfall.shares(0, start)
    angle, variance = arcsine(seen, size)
    was, was_variance = arcsine(low * np.minimum(divide(foretold, low_foretold), 1), low_size)
    is_back = divide(seen, foretold) > (1 - LEAST_RELATIVE_CHANGE) * usual / usually_foretold
    return bool((is_back & (angle - was > 3 * np.sqrt(variance + was_variance))).any())


def _is_real(line: Timeline, shortfall: _Shortfall, start: int, ledger: Ledger) -> bool:
    """Whether there are truly fewer positives, which takes their high scores out of the data with them.

    Positives that are merely unrecorded leave the scores as they were.
    """
    end = len(line)
    (usual, was, earlier), (seen, now, size) = shortfall.shares(0, start), shortfall.shares(start, end)
    latest = shortfall.compare(min(max(line.start_with_enough(end) or 0, start), end - 1), end)
    if latest[0] < _NEARLY_NONE * latest[1] or seen < _NEARLY_NONE * usual:
        return False
    bands = line.bands[:start].sum(axis=0)
    negative, positive = bands @ shortfall.risks / bands.sum(axis=1).clip(1e-300)
    fell, would_fall = float(was - now), float((positive - negative) * (usual - seen))
    error = math.sqrt(shortfall.spread * (1 / earlier + 1 / size)) or math.inf
    has_fallen, is_too_little = fell > Z95 * error, would_fall - fell > Z95 * error and fell < would_fall / 2
    middle = (start + end + 1) // 2
    is_level = end - start >= _LEVEL_FOR and not shortfall.compare(middle, end, start)[2] > Z95
    figures = {"period": line.first_day(start), "value": fell, "reference": would_fall}
    is_real = not is_too_little and (has_fallen or is_level)
    return ledger.note("scores_follow_outcomes", is_real, p_value=searched(fell / error, 1), **figures)
