"""Scores that don't belong with the rest: a code or a default for a missing one, or another scale."""

from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.scores.curves import thinned
from reportgen.evaluation.time.episodes import Episode
from reportgen.metrics.runs import Array, Runs, divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.statistics import ENOUGH, effective_size, share_z

LEAST_DEFAULTS = 0.02  # Of the cases.
_ALONE = 5  # A default is held by so many times the cases of any other score.
_NEIGHBOURS = 0.1  # Of the other cases, on either side of it.
_CLEAR_Z, _CLEAR_ODDS = 5, 2  # Strict, since clusters aren't allowed for.
_FEWEST_CHANCES = 200  # Cases that must all be from 0 to 1, for that to be no accident.
_LEAST_OUTSIDE, _FAR_OUTSIDE, _OTHER_ODDS = 0.1, 10, 3


def _cases_at(table: ScoreTable, cuts: list[float], groups: int = 1) -> tuple[Array, Array]:
    """By cut and group: the cases at or above it, and those above it."""
    ladder = table.at(np.tile(cuts, groups), Runs.of([len(cuts)] * groups))
    negative, positive = ladder.sides
    at_least = negative.at_least("count") + positive.at_least("count")
    above = negative.above("count") + positive.above("count")
    return at_least.reshape(groups, -1).T, above.reshape(groups, -1).T


def _odds_ratio(first: Array, second: Array) -> float:
    """Each holds the weight of the negatives and of the positives."""
    with np.errstate(all="ignore"):
        return float(first[1] * second[0] / (first[0] * second[1]))


def code(table: ScoreTable, low: float, high: float) -> Episode | None:
    """Mostly probabilities, and else only a whole number below 0 or above 1, such as -1 or 999."""
    places = {end: at for end, at in ((low, 0), (high, 3)) if end.is_integer() and not 0 <= end <= 1}
    if not places:
        return None
    at_least, above = (cases[:, 0] for cases in _cases_at(table, [low, 0, 1, high]))
    codes = {end: at_least[at] - above[at] for end, at in places.items()}
    coded, inside = sum(codes.values()), at_least[1] - above[2]
    if not (0 < coded < above[1] - at_least[2] and np.isclose(coded + inside, at_least[0], rtol=1e-12)):
        return None
    value = max(codes, key=codes.__getitem__)
    return Episode("coded_scores", "code", during=value, share_during=codes[value] / at_least[0])


def default(table: ScoreTable) -> Episode | None:
    """Many cases have one score, and fare worse than those just above it or better than those just below."""
    ladder = thinned(table, round(1 / LEAST_DEFAULTS))
    tied = ladder.negative.tied("count") + ladder.positive.tied("count")
    reached = ladder.negative.at_least("count") + ladder.positive.at_least("count")
    at, cases = int(tied.argmax()), reached[-1]
    if tied[at] < max(ENOUGH, LEAST_DEFAULTS * cases, _ALONE * np.delete(tied, at).max(initial=0)):
        return None
    near = _NEIGHBOURS * (cases - tied[at])
    top = reached.searchsorted(reached[at] - tied[at] - near, "right") - 1
    bottom = min(int(reached.searchsorted(reached[at] + near)), len(reached) - 1)

    def bands(name: str) -> Array:
        """By class: just above the score, at it, and just below."""
        sums = ((np.append(side.at_least(name), 0), side.above(name)) for side in ladder.sides)
        return np.diff([[down[top], over[at], down[at], down[bottom]] for down, over in sums])

    weight = bands("weight")
    size = effective_size(weight.sum(axis=0), bands("weight2").sum(axis=0))
    rate = divide(weight[1], weight.sum(axis=0))
    for higher, lower in ((0, 1), (1, 2)):
        is_clear = share_z(rate[lower], size[lower], rate[higher], size[higher]) > _CLEAR_Z
        if is_clear and _odds_ratio(weight[:, lower], weight[:, higher]) > _CLEAR_ODDS:
            value = float(ladder.cuts[at])
            return Episode("coded_scores", "default", during=value, share_during=tied[at] / cases)
    return None


def on_another_scale(found: Breakdown, table: ScoreTable) -> Iterator[Episode]:
    """Some segments have probabilities and the others percentages or log odds, with outcomes much alike."""
    cuts, names = [-np.inf, 0, 1, _FAR_OUTSIDE, 100], found.labels["segment"]
    (cases, from_0, from_1, _, _), (_, over_0, over_1, far, over_100) = _cases_at(table, cuts, len(names))
    is_chance = (from_0 == cases) & (over_1 == 0)
    is_percent = (from_0 == cases) & (over_1 >= _LEAST_OUTSIDE * cases) & (far > 0) & (over_100 == 0)
    is_logit = from_0 < (1 - _LEAST_OUTSIDE) * cases
    is_odd, is_judged = is_percent | is_logit, cases >= ENOUGH
    if (over_0 - from_1)[is_chance].sum() < _FEWEST_CHANCES or not (is_chance | is_odd)[is_judged].all():
        return
    usual = found.tally.support[is_chance].sum(axis=0)
    for at in sorted(np.flatnonzero(is_odd & is_judged), key=lambda at: -cases[at]):
        if 1 / _OTHER_ODDS < _odds_ratio(found.tally.support[at], usual) < _OTHER_ODDS:
            yield Episode("mixed_scales", "score", by=found.grouping.by, segment=names[at])
            return
