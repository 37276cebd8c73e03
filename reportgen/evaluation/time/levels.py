"""Lasting changes in the base rate or in the scores' level, after which earlier rows mislead a cut-off."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.timeline import Timeline
from reportgen.statistics import effective_size
from reportgen.statistics.change_points import lasting_step
from reportgen.statistics.logistic import log_odds

_LEAST_CHANGE = math.log(1.25)  # In log odds.
_LASTING = 2  # Blocks.


def level_changes(line: Timeline, ledger: Ledger) -> Iterator[Episode]:
    if len(line.edges) <= _LASTING + 1 or not line.is_binary:
        return
    yield from _latest(line, "base_rate_shift", "base_rate_moved", ledger)
    if line.metric == "auc":
        yield from _latest(line, "score_shift", "scores_moved", ledger)


def _latest(line: Timeline, code: str, test: str, ledger: Ledger) -> Iterator[Episode]:
    risks, spread = line.risks()
    is_outcome = code == "base_rate_shift"
    metric = "base_rate" if is_outcome else "foretold_rate"
    counted = line.support[:, 1] if is_outcome else line.foretold(risks)
    sums = counted, line.support.sum(axis=1), line.level_squares
    positives, cases, squares = (np.add.reduceat(values, line.edges[:-1]) for values in sums)
    usual = positives.sum() / cases.sum()
    variances = (1 if is_outcome else spread / (usual * (1 - usual))) / (4 * effective_size(cases, squares))
    if not variances.all():
        return
    angles, found, first = np.arcsin(np.sqrt(positives / cases)), None, 0
    while len(cases) - first > _LASTING:
        start, p_value = lasting_step(angles[first:], variances[first:], _LASTING)
        earlier, later = slice(first, first + start), slice(first + start, None)
        before, during = (positives[part].sum() / cases[part].sum() for part in (earlier, later))
        day = line.first_day(line.edges[first + start])
        matters = abs(log_odds(during) - log_odds(before)) >= _LEAST_CHANGE
        if not ledger.test(test, p_value, matters, metric=metric, period=day, value=during, reference=before):
            break
        first += start
        found = Episode(code, metric, positives[:first].sum() / cases[:first].sum(), during, day, since=day)
    if found:
        yield found
