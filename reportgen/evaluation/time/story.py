"""One story of a model's skill over its sound periods: steady, a step, a slide or a recovery."""

import math
from dataclasses import replace
from datetime import date

import numpy as np

from reportgen.evaluation.comparisons.shifts import LEAST_GAP
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.timeline import Timeline
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.statistics.change_points import Estimates, RunningSums, Stretch

# A step chooses its date to fit the noise, so it must beat a slide's chi-squared by this times the log of
# the number of dates. In 12 months of 75 positives, that names a slide and a step of 0.14 equally well.
_PRICE_OF_A_DATE = 2.5
_SHORTEST_LATE_SLIDE = 4
# The latest part of a slide is long enough to choose a cut-off from.
_CASES_TO_DECIDE = 100


@frozen
class _Shape:
    code: str
    stretch: Stretch
    before: float
    during: float
    merit: float

    @property
    def matters(self) -> bool:
        return abs(self.before - self.during) >= LEAST_GAP


def story(line: Timeline, ledger: Ledger) -> Episode:
    if len(line.edges) < 3:
        return Episode("no_trend", line.metric, tested=0)
    latest = int(line.edges[-2])
    return replace(
        _told(line, ledger),
        latest=line.skill_in(latest, len(line))[0],
        latest_from=line.first_day(latest),
        latest_to=line.last_day(len(line)),
        tested=len(line),
    )


def _told(line: Timeline, ledger: Ledger) -> Episode:
    shape = _best_shape(line, ledger)
    if shape is None:
        return Episode("steady", line.metric, during=line.skill_in(0, len(line))[0])
    start, end = (int(line.edges[edge]) for edge in (shape.stretch.start, shape.stretch.end))
    told = Episode("period_drop", line.metric, shape.before, shape.during, line.first_day(start))
    if shape.code == "slide":
        return replace(told, code="decline", since=_latest_part(line, start, shape))
    if shape.code == "step":
        return replace(told, since=_after(line, slice(start, None), ledger).since or told.first_day)
    if shape.code == "rise":
        later = _after(line, slice(start, None), ledger)
        return later if later.code != "steady" else replace(told, code="steady", since=told.first_day)
    back = line.first_day(end)
    later = _after(line, np.r_[:start, end : len(line)], ledger)
    since = max(back, later.since or back)
    if (
        later.code == "recovered" and (later.first_day or back) > back
    ):  # Of two dips, the reader needs the latest.
        return later
    if not later.is_fall:
        return replace(told, code="recovered", last_day=line.last_day(end), since=since)
    if later.code == "period_drop" and later.first_day == back:  # It came only part of the way back.
        return replace(later, first_day=told.first_day, during=line.skill_in(start, len(line))[0])
    return replace(later, since=since)


def _after(line: Timeline, keep: Array | slice, ledger: Ledger) -> Episode:
    """What is left to tell once the clearest change is set aside."""
    rest = line.where(keep)
    return _told(rest, ledger) if len(rest.edges) >= 3 else Episode("steady")


def _best_shape(line: Timeline, ledger: Ledger) -> _Shape | None:
    blocks = line.blocks
    price = _PRICE_OF_A_DATE * math.log(len(blocks) - 1)
    falls = _falls(blocks)

    def shape(code: str, stretch: Stretch, price: float) -> _Shape:
        start, end = line.edges[[stretch.start, stretch.end]]
        levels = line.skill_in(0, start)[0], line.skill_in(start, end)[0]
        return _Shape(code, stretch, *levels, max(stretch.z, 0) ** 2 - price)

    def step(code: str, series: Estimates, matters: Array) -> _Shape:
        return shape(code, series.step(matters if matters.any() else True), price)

    shapes = [step("step", blocks, falls >= LEAST_GAP), step("rise", -blocks, -falls >= LEAST_GAP)]
    if len(blocks) > 2:
        dip = blocks.dip()
        shapes.append(_slide(blocks, 0, 0))
        shapes.append(shape("dip", dip, price + _price_of_recovery(len(blocks) - dip.start)))

    def is_clear(one: _Shape) -> bool:
        day = line.first_day(line.edges[one.stretch.start])
        figures = {"metric": line.metric, "period": day, "value": one.during, "reference": one.before}
        return ledger.test(one.code, one.stretch.p_value, one.matters, **figures)

    if not (clear := {one.code for one in shapes if is_clear(one)}):
        return None
    # Once something has clearly happened, the best fit names it.
    late = range(1, len(blocks) - _SHORTEST_LATE_SLIDE)
    shapes += [_slide(blocks, start, 2 * price) for start in late[:: len(late) // 50 + 1]]
    best = max((one for one in shapes if one.matters), key=lambda one: one.merit)
    # A line drawn through a step overstates it, and would make one that is too small matter.
    is_small_step = best.code == "slide" and blocks.step().z ** 2 - price > best.merit
    is_unproven = best.code in ("step", "slide") and clear == {"rise"}
    return None if is_small_step or is_unproven else best


def _price_of_recovery(ends: int) -> float:
    """A dip clears the model, so it must beat a fall that lasts, and by more the more dates it could end on.

    A lasting fall then passes for a dip in under 1 report in 100, at any length.
    """
    return max(6, 4 + 1.5 * math.log(ends))


def _level(angle: Array) -> Array:
    return np.asarray(np.sin(np.clip(angle, 0, math.pi / 2)) ** 2)


def _falls(blocks: Estimates) -> Array:
    """How far the skill from each block on lies below the skill before it, for every block but the first."""
    sums = RunningSums(np.stack([_level(blocks.values), np.ones(len(blocks))], 1) / blocks.variances[:, None])
    starts = np.arange(1, len(blocks))
    (before, earlier), (after, later) = sums.inside(0, starts).T, sums.inside(starts, len(blocks)).T
    return np.asarray(before / earlier - after / later)


def _slide(blocks: Estimates, start: int, price: float) -> _Shape:
    stretch, fitted = blocks.slide(start)
    before, after = _level(fitted[[0, -1]]).tolist()
    return _Shape("slide", stretch, before, after, max(stretch.z, 0) ** 2 - price)


def _latest_part(line: Timeline, start: int, slide: _Shape) -> date | None:
    """The periods over which it fell too little to matter, or its last quarter, or as many as it takes."""
    share = max(LEAST_GAP / (slide.before - slide.during), 0.25)
    first = len(line) - max(int(share * (len(line) - start)), 1)
    enough = line.start_with_enough(len(line), _CASES_TO_DECIDE) or 0
    return line.first_day(max(min(first, enough), len(line) // 2, start) if enough < first else first)
