"""Days on which the scores were missing, stuck on one value, or nothing but 0 and 1."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import MOST_EPISODES, Episode, Ledger
from reportgen.evaluation.time.spells import OddRuns
from reportgen.metrics.runs import Array, divide
from reportgen.statistics import share_z, wilson
from reportgen.statistics.change_points import RunningSums, best_stretch, dispersion, searched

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


def stuck(
    days: Days, metric: str, final: np.datetime64, ledger: Ledger, most_tied: float | None = None
) -> Iterator[Episode]:
    """`most_tied` bounds the share of the cases that any one score holds, where that has been counted."""
    is_flat = days.lows == days.highs
    runs = OddRuns.of(days, is_flat, days.lows)
    values, mean, square = runs.values, runs.elsewhere(days.sums), runs.elsewhere(days.squares)
    variance = np.where(square - mean**2 > 1e-12 * square, square - mean**2, np.nan)
    # Cantelli's inequality, and the range, each bound how often the other days can take the value.
    squared = variance + (values - mean) ** 2
    reach = np.maximum(values - days.lows.min(), days.highs.max() - values)
    ties = np.minimum(variance / squared, 1 - divide(squared, reach**2))
    _, ties = wilson(ties.clip(0, 1), days.size - runs.sizes)
    if most_tied is not None:  # A few cases understate a score's share where it holds most of them.
        ties = np.where(ties < 0.5, np.minimum(ties, most_tied), most_tied)
    elif metric == "score":
        is_an_end = np.isin(values, [days.lows[~is_flat], days.highs[~is_flat]]) | is_flat.all()
        ties = np.where(is_an_end, ties, np.minimum(ties, 0.5))
    for spell in runs.spells(ties ** (runs.sizes - 1)):
        found = spell.episode("scores_stuck", metric, spell.odd.lows[0], final)
        if _is_clear(ledger, "scores_stuck", spell.p_value, found):
            yield found


def hardened(days: Days, code: str, ledger: Ledger) -> Iterator[Episode]:
    """Decisions given in place of chances. Of scores from 0 to 1, only 0 and 1 equal their squares."""
    is_hard = (days.lows >= 0) & (days.highs <= 1) & (days.sums == days.squares)
    runs = OddRuns.of(days, is_hard, np.zeros(len(days)))
    # A score's distance from its square is at most a quarter, which bounds how often that is 0.
    hard = 1 - 4 * runs.elsewhere(days.sums - days.squares)
    for spell in runs.spells(hard.clip(0, 1) ** runs.sizes) if days.are_chances else ():
        found = spell.episode(code, "hard", spell.odd.mean, days.lasts[-1])
        if spell.odd.variance and _is_clear(ledger, "scores_rescaled", spell.p_value, found):
            yield found
