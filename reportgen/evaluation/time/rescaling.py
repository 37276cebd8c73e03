"""Days on which the scores were on another scale: a jump that the outcomes don't share."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import MOST_EPISODES, Episode, Ledger
from reportgen.evaluation.time.score_gaps import PRICE_OF_AN_END
from reportgen.evaluation.time.timeline import Timeline
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.statistics import ENOUGH
from reportgen.statistics.change_points import RunningSums, best_stretch, dispersion, searched
from reportgen.statistics.logistic import log_odds
from reportgen.statistics.separation import log_distance

# In log odds or standard deviations for the level, and in logs for the spread.
_LEAST_JUMP = math.log(1.75)
_MOSTLY = 0.8
_SHARED = 2  # Standard errors.


@frozen
class Proof:
    """Any one of these makes a fault of a jump that the outcomes don't share."""

    errors: float  # The outcomes fall short of it by so many standard errors.
    unaided: float  # It is so large. Where the outcomes can't say, a season might do less.
    capped: float  # No score reaches this share of a usual day's highest, which no season brings about.


OF_THE_WHOLE = Proof(3, math.log(3), 0.75)
OF_A_PART = Proof(4, math.log(5), 0)  # There are many, and each swings further than the whole.
STEADY = 1 / 3  # The most of a part's jump that the other cases may share.


@frozen
class _Jump:
    metric: str
    before: float
    during: float
    size: float
    z: float

    def share_shown(self, odd: Days, rest: Days) -> float:
        """How much of it lies between these other scores."""
        if not odd.variance or not rest.variance:
            return math.nan
        return (_shift if self.metric == "mean_score" else _stretch)(odd, rest) / self.size


@frozen
class Rescaling:
    episode: Episode
    jump: _Jump
    odd: Days
    rest: Days
    periods: tuple[Array, Array]  # Of the witnesses: those outside the odd days, and those inside.


def rescaled(
    days: Days, final: np.datetime64, witnesses: Callable[[], Timeline], proof: Proof, ledger: Ledger
) -> Iterator[Rescaling]:
    """`witnesses` gives the periods whose outcomes can speak for their scores."""
    for _ in range(MOST_EPISODES):
        start, end, merit = _oddest(days)
        if math.isnan(merit):
            return
        odd, rest = days.split(start, end)
        if not odd.variance or not rest.variance:
            return
        jumps = _level(odd, rest), _spread(odd, rest)
        if not (clear := [jump for jump in jumps if _is_clear(jump, odd, rest, ledger)]):
            return
        line = witnesses()
        before, during = _periods(line, days, start, end)
        faults = [jump for jump in clear if _is_abrupt(days, start, end, jump)]
        # Other scores than chances, such as logits, change their level too as a model tells less apart.
        judged = faults[:1] if rest.are_chances else faults
        is_fault = all(_is_fault(one, odd, rest, line, (before, during), proof, ledger) for one in judged)
        days = rest
        if faults and is_fault:
            jump = faults[0]
            found = odd.episode("scores_rescaled", jump.metric, jump.before, jump.during, final)
            if _was_mended(odd, rest, line.where(during), end == len(odd) + len(rest)):
                found, days = (
                    rest.episode("scores_rescaled", jump.metric, jump.during, jump.before, final),
                    odd,
                )
            yield Rescaling(found, jump, odd, rest, (before, during))


def _is_clear(jump: _Jump, odd: Days, rest: Days, ledger: Ledger) -> bool:
    tries = 4 * math.comb(len(odd) + len(rest), 2)  # Two figures, each way.
    p_value = searched(jump.z / math.sqrt(odd.overlap_with(rest)), tries)
    if rest.are_chances:  # Then each day with a score that is no chance has fallen in the stretch.
        strays = ((odd.lows < 0) | (odd.highs > 1)).sum() / odd.overlap_with(rest)
        p_value = min(p_value, tries * (odd.size / (odd.size + rest.size)) ** strays)
    keys = {"metric": jump.metric, "period": odd.firsts[0].item()}
    matters = abs(jump.size) >= _LEAST_JUMP
    return ledger.test("scores_rescaled", p_value, matters, value=jump.during, reference=jump.before, **keys)


def _oddest(days: Days) -> tuple[int, int, float]:
    """The stretch with the mean and variance least like the rest's, by their normal likelihood."""
    if len(days) < 2 or not days.variance:
        return 0, 0, math.nan
    sums = RunningSums(np.stack([days.scored, days.sums, days.squares], axis=1))

    def misfit(size: Array, total: Array, squares: Array) -> Array:
        variance = np.maximum(squares / size - (total / size) ** 2, 1e-9 * days.variance)
        return np.where(size >= ENOUGH, size * np.log(variance), np.nan)

    def merit(start: Array, end: Array) -> Array:
        gain = -misfit(*sums.inside(start, end).T) - misfit(*sums.outside(start, end).T)
        # A last day that has only begun can't show that a fault has ended.
        is_possible = (start > 0) & ((end != len(days) - 1) | (days.scored[-1] >= ENOUGH))
        return np.where(is_possible, gain - PRICE_OF_AN_END * (end < len(days)), np.nan)

    return best_stretch(merit, len(days))


def _shift(odd: Days, rest: Days) -> float:
    if odd.are_chances and rest.are_chances:
        return log_odds(odd.mean) - log_odds(rest.mean)
    return (odd.mean - rest.mean) / math.sqrt(min(odd.variance, rest.variance))


def _stretch(odd: Days, rest: Days) -> float:
    return math.log(odd.variance / rest.variance) / 2


def _level(odd: Days, rest: Days) -> _Jump:
    unrest = dispersion(rest.sums / rest.scored, rest.variance / rest.scored)
    # Scores are skewed, so a stretch that lacks the rare high ones understates its own variance.
    larger = max(odd.variance, unrest * rest.variance)
    variance = larger / odd.size + (larger if rest.size < odd.size else unrest * rest.variance) / rest.size
    z = abs(odd.mean - rest.mean) / variance**0.5
    return _Jump("mean_score", rest.mean, odd.mean, _shift(odd, rest), z)


def _spread(odd: Days, rest: Days) -> _Jump:
    # The range bounds the kurtosis, on which the precision of a variance depends.
    kurtosis = max(
        max(part.highs.max() - part.mean, part.mean - part.lows.min()) ** 2 / part.variance
        for part in (odd, rest)
    )
    # Not in logs: a few cases without one of the rare high scores have a variance that is far too small.
    lost = 1 - min(odd.variance, rest.variance) / max(odd.variance, rest.variance)
    z = lost / math.sqrt(kurtosis * (1 / odd.size + 1 / rest.size))
    return _Jump("score_spread", rest.variance**0.5, odd.variance**0.5, _stretch(odd, rest), z)


def _is_abrupt(days: Days, start: int, end: int, jump: _Jump) -> bool:
    """Half of the change is there between the nearest quarters of each side. Of a drift, a quarter is."""
    before = days.where(slice(start - math.ceil(start / 4), start))
    after = days.where(slice(start, start + math.ceil((end - start) / 4)))
    if min(before.size, after.size) < ENOUGH or not before.variance or not after.variance:
        return True
    return jump.share_shown(after, before) >= 0.5


def _periods(line: Timeline, days: Days, start: int, end: int) -> tuple[Array, Array]:
    """Those whose scores lie mostly outside a stretch of days, and those mostly inside."""
    first, last = days.firsts.searchsorted(line.firsts), days.firsts.searchsorted(line.lasts, "right")
    sums = RunningSums(days.scored)
    total, inside = sums.inside(first, last), sums.inside(first.clip(start, end), last.clip(start, end))
    return (total > 0) & (total - inside >= _MOSTLY * total), (total > 0) & (inside >= _MOSTLY * total)


def _is_fault(
    jump: _Jump,
    odd: Days,
    rest: Days,
    line: Timeline,
    sides: tuple[Array, Array],
    proof: Proof,
    ledger: Ledger,
) -> bool:
    if rest.are_chances and not 0 <= odd.mean <= 1:
        return True
    before, during = (line.where(side) for side in sides)
    # Scores that are chances spread out as the model tells more apart, and rise with the base rate.
    measure = _base_odds if jump.metric == "mean_score" else _separation
    (old, old_variance), (new, new_variance) = measure(before), measure(during)
    shared, error = (new - old) * math.copysign(1, jump.size), math.sqrt(old_variance + new_variance)
    is_shared = shared >= abs(jump.size) / 2
    if not math.isnan(shared):
        figures = {"metric": jump.metric, "period": odd.firsts[0].item(), "reference": jump.size}
        is_clear, p_value = is_shared and shared > _SHARED * error, searched(shared / error, 1)
        if ledger.note("outcomes_follow_scores", is_clear, value=new - old, p_value=p_value, **figures):
            return False
    is_capped = odd.are_chances and odd.highs.max() < proof.capped * np.median(rest.highs)
    is_refuted = not is_shared and abs(jump.size) - shared > proof.errors * error
    is_large = abs(jump.size) >= proof.unaided and not is_shared
    return bool(is_refuted or is_large or (is_capped and jump.metric == "mean_score"))


def _base_odds(line: Timeline) -> tuple[float, float]:
    """The log odds of a positive and their variance. Like the daily sums, they take no weights."""
    if not len(line):
        return math.nan, math.nan
    cases = line.counts.sum(axis=0) + 0.5
    return math.log(cases[1] / cases[0]), float((1 / cases).sum())


def _separation(line: Timeline) -> tuple[float, float]:
    return log_distance(*line.skill_in(0, len(line))) if len(line.edges) > 1 else (math.nan, math.nan)


def _was_mended(odd: Days, rest: Days, later: Timeline, is_lasting: bool) -> bool:
    """The first days were the faulty ones, if the scores have long been chances that fit the outcomes."""
    if not is_lasting or len(odd) <= len(rest) or not odd.are_chances:
        return False
    base = _base_odds(later)[0]
    fits = abs(log_odds(odd.mean) - base) < _LEAST_JUMP / 2
    return fits and (not rest.are_chances or abs(log_odds(rest.mean) - base) >= _LEAST_JUMP)
