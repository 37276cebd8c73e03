"""Scores that are on another scale at weekends alone, which the search for one run of days can't see."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.rescaling import OF_A_PART, STEADY, rescaled
from reportgen.evaluation.time.timeline import Timeline


def rescaled_at_weekends(days: Days, by_day: Callable[[], Timeline], ledger: Ledger) -> Iterator[Episode]:
    """Against the other weekends, so those that have always differed are no fault."""
    is_weekday = np.is_busday(days.firsts)
    weekdays, weekends = days.where(is_weekday), days.where(~is_weekday)

    def witnesses() -> Timeline:
        line = by_day()
        return line.where(~np.is_busday(line.firsts))

    is_recent = len(weekends) and days.lasts[-1] - weekends.lasts[-1] < np.timedelta64(7, "D")
    final = (weekends if is_recent else days).lasts[-1]
    for one in rescaled(weekends, final, witnesses, OF_A_PART, ledger):
        found = one.episode
        odd = weekends.where(found.covers(weekends.firsts, weekends.lasts))
        between = (weekdays.firsts > odd.firsts[0]) & (weekdays.firsts < odd.firsts[-1])
        if not between.any() or between.all():
            continue
        rest = days.where(~np.isin(days.firsts, odd.firsts))
        among, shown = weekdays.where(between), one.jump.share_shown
        if abs(shown(among, weekdays.where(~between))) < STEADY and abs(shown(odd, among)) > 1 - STEADY:
            before = rest.mean if found.metric == "mean_score" else rest.variance**0.5
            yield replace(found, before=before, faulty_days=len(odd), latest_to=odd.lasts[-1].item())
