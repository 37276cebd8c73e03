"""Runs of odd days, joined into one spell where they keep coming back, as every weekend."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import MOST_EPISODES, Episode
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.statistics import ALPHA, ENOUGH
from reportgen.statistics.change_points import RunningSums

_FEWEST = 5  # Cases in one of a spell's runs.
_LONGEST_PAUSE = np.timedelta64(31, "D")
_WEEK = np.timedelta64(7, "D")


@frozen
class OddRuns:
    """Each has one value, and reaches from one of `starts` up to one of `ends`."""

    days: Days
    starts: Array
    ends: Array
    values: Array

    @classmethod
    def of(cls, days: Days, is_odd: Array, values: Array) -> Self:
        goes_on = is_odd[1:] & is_odd[:-1] & (values[1:] == values[:-1])
        starts = np.flatnonzero(is_odd & ~np.append(False, goes_on))
        ends = np.flatnonzero(is_odd & ~np.append(goes_on, False)) + 1
        is_kept = (RunningSums(days.scored).inside(starts, ends) >= _FEWEST) & (ends - starts < len(days))
        return cls(days, starts[is_kept], ends[is_kept], values[starts[is_kept]])

    @property
    def sizes(self) -> Array:
        return RunningSums(self.days.scored).inside(self.starts, self.ends)

    def elsewhere(self, sums: Array) -> Array:
        """For each run, the mean over the other days' cases."""
        totals, cases = (RunningSums(x).outside(self.starts, self.ends) for x in (sums, self.days.scored))
        return np.asarray(totals / cases)

    def spells(self, chances: Array) -> Iterator["Spell"]:
        """The latest that are large enough to judge. `chances` are each run's, had its days been named."""
        days, p_values = self.days, len(self.days) * chances
        chains: list[list[int]] = []
        open_chains: dict[float, list[int]] = {}
        for run in np.flatnonzero(p_values < ALPHA).tolist():
            chain, start = open_chains.get(self.values[run]), self.starts[run]
            is_daily = days.firsts[start] == days.lasts[start]
            if (
                chain
                and is_daily
                and days.firsts[start] - days.lasts[self.ends[chain[-1]] - 1] <= _LONGEST_PAUSE
            ):
                chain.append(run)
            else:
                chains.append([run])
                open_chains[self.values[run]] = chains[-1]
        sizes = self.sizes
        large = sorted((chain for chain in chains if sizes[chain].sum() >= ENOUGH), key=max)
        for chain in large[-MOST_EPISODES:]:
            is_odd = np.zeros(len(days), dtype=bool)
            for run in chain:
                is_odd[self.starts[run] : self.ends[run]] = True
            if not is_odd.all():
                yield Spell(days, is_odd, float(p_values[chain].prod()))


@frozen
class Spell:
    days: Days
    is_odd: Array
    p_value: float

    @property
    def odd(self) -> Days:
        return self.days.where(self.is_odd)

    @property
    def rest(self) -> Days:
        return self.days.where(~self.is_odd)

    def episode(self, code: str, metric: str, during: float, final: np.datetime64) -> Episode:
        """One that comes and goes lasts until it has stayed away for longer than it ever did."""
        odd = self.odd
        found = odd.episode(code, metric, self.rest.mean, during, final)
        pauses = np.diff(odd.firsts)[np.diff(np.flatnonzero(self.is_odd)) > 1]
        if not len(pauses):
            return found
        found = replace(found, faulty_days=len(odd), latest_to=odd.lasts[-1].item())
        is_habit = len(pauses) > 1 or pauses[0] <= _WEEK
        # A last day that has only begun has too few cases to join the spell, but doesn't end it.
        is_back = self.days.lows[-1] == self.days.highs[-1] == odd.lows[-1]
        is_due = is_habit and final - odd.lasts[-1] < pauses.max() * (2 if is_back else 1)
        return replace(found, last_day=None, since=None) if is_due else found
