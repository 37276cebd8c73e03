"""Days on which the scores were missing, stuck on one value, or nothing but 0 and 1."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.metrics.runs import Array, divide
from reportgen.statistics import ENOUGH, share_z
from reportgen.statistics.change_points import RunningSums, best_stretch, dispersion, searched

MOST_EPISODES = 5  # Of one kind.
# Twice the log likelihood by which a fault must fit better as one that has ended.
PRICE_OF_AN_END = 15
_LEAST_LOST = 0.1  # Of the usual share of cases with a score.
_FEWEST_MISSING = 10
_LEAST_OF_A_DAY = 0.2  # A few stragglers on a day that has only begun are no fault.


def missing(days: Days, ledger: Ledger) -> Iterator[Episode]:
    final = days.lasts[-1]
    for _ in range(MOST_EPISODES):
        start, end, merit = _emptiest(days) if (days.scored < days.rows).any() else (0, 0, math.nan)
        if math.isnan(merit):
            return
        gap, days = days.split(start, end)
        sizes = np.array([[gap.rows.sum()], [days.rows.sum()]])
        during, usual = np.array([[gap.size], [days.size]]) / sizes
        # Scores that are missing every weekend are a habit, which shows as unrest from day to day.
        unrest = dispersion(days.scored / days.rows, usual * (1 - usual) / days.rows)
        z = float(share_z(usual, sizes[1], during, sizes[0])[0]) / math.sqrt(unrest * gap.overlap_with(days))
        found = gap.episode("scores_missing", "scored_share", usual[0], during[0], final)
        p_value = searched(z, math.comb(len(gap) + len(days) + 1, 2))
        if not _is_clear(ledger, "scores_missing", p_value, found):
            return
        yield replace(found, since=None)  # The rows that did get a score are as good as ever.


def _is_clear(ledger: Ledger, test: str, p_value: float, found: Episode) -> bool:
    return ledger.test(test, p_value, period=found.first_day, value=found.during, reference=found.before)


def _emptiest(days: Days) -> tuple[int, int, float]:
    sums = RunningSums(np.stack([days.scored, days.rows], axis=1))
    fewest = max(_FEWEST_MISSING, _LEAST_OF_A_DAY * _LEAST_LOST * float(np.median(days.rows)))
    shortest = _LEAST_OF_A_DAY * float(np.median(days.rows))

    def fit(scored: Array, rows: Array) -> Array:
        return np.asarray(sum(np.nan_to_num(part * np.log(part / rows)) for part in (scored, rows - scored)))

    def merit(start: Array, end: Array) -> Array:
        (scored, rows), (others, other_rows) = sums.inside(start, end).T, sums.outside(start, end).T
        expected = rows * divide(others, other_rows)
        matters = (expected - scored >= np.maximum(_LEAST_LOST * expected, fewest)) & (rows >= shortest)
        gain = 2 * (fit(scored, rows) + fit(others, other_rows)) - PRICE_OF_AN_END * (end < len(days))
        return np.where(matters, gain, np.nan)

    return best_stretch(merit, len(days))


def stuck(days: Days, metric: str, ledger: Ledger) -> Iterator[Episode]:
    is_flat = days.lows == days.highs
    for run, rest in _runs(days, is_flat, days.lows):
        value = run.lows[0]
        if not len(rest) or not rest.variance:
            continue
        # Cantelli's inequality, and the range, each bound how often the other days can take the value.
        squared = rest.variance + (value - rest.mean) ** 2
        reach = max(value - rest.lows.min(), rest.highs.max() - value)
        tie = min(rest.variance / squared, 1 - squared / reach**2)
        if not ((rest.lows == value) | (rest.highs == value)).any() and metric == "score":
            tie = min(tie, 0.5)
        p_value = min(1.0, len(days) * max(tie, 0) ** (run.size - 1))
        found = run.episode("scores_stuck", metric, rest.mean, value, days.lasts[-1])
        if _is_clear(ledger, "scores_stuck", p_value, found):
            yield found


def hardened(days: Days, code: str, ledger: Ledger) -> Iterator[Episode]:
    """Decisions given in place of chances. Of scores from 0 to 1, only 0 and 1 equal their squares."""
    is_hard = (days.lows >= 0) & (days.highs <= 1) & (days.sums == days.squares)
    for run, rest in _runs(days, is_hard, np.zeros(len(days))):
        if not len(rest) or not run.variance or not rest.are_chances:
            continue
        # A score's distance from its square is at most a quarter, which bounds how often that is 0.
        hard = 1 - 4 * (rest.sums.sum() - rest.squares.sum()) / rest.size
        found = run.episode(code, "hard", rest.mean, run.mean, days.lasts[-1])
        p_value = min(1.0, len(days) * max(hard, 0) ** run.size)
        if _is_clear(ledger, "scores_rescaled", p_value, found):
            yield found


def _runs(days: Days, is_odd: Array, values: Array) -> Iterator[tuple[Days, Days]]:
    """The latest runs of odd days with one value that are large enough to judge, each with the other days."""
    goes_on = is_odd[1:] & is_odd[:-1] & (values[1:] == values[:-1])
    starts = np.flatnonzero(is_odd & ~np.append(False, goes_on))
    ends = np.flatnonzero(is_odd & ~np.append(goes_on, False)) + 1
    is_large = RunningSums(days.scored).inside(starts, ends) >= ENOUGH
    for start, end in list(zip(starts[is_large], ends[is_large], strict=True))[-MOST_EPISODES:]:
        yield days.split(start, end)
