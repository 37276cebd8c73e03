"""Whether a change in the whole is only a change in the mix of its segments."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.evaluation.comparisons.shifts import LEAST_GAP, LEAST_RELATIVE_CHANGE
from reportgen.evaluation.grouping import PERIOD, Grouping
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.inversion import SegmentSkills, backwards_among
from reportgen.evaluation.time.timeline import Timeline
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide
from reportgen.sources.explored.levels import RARER, Explored
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.sources.predictions import Model
from reportgen.statistics import ALPHA, ENOUGH, Z95, Z95_ONE_SIDED, effective_size, share_z, z_for
from reportgen.statistics.change_points import searched
from reportgen.statistics.separation import implied_auc, outranking

_LEAST_GROWTH = 0.05  # In a segment's share of the cases.
_NEW = 0.01  # A value with under this share of the earlier cases.


@frozen
class _Mix:
    """One column's segments, before and during a change."""

    by: str | None
    segments: list[str]
    weight: Array  # By side, segment, class, and band of scores or whether the label was right.
    squares: Array  # By side, segment and class.

    def growth(self) -> tuple[int, float, float] | None:
        """The segment that gained most, and its two shares of the cases, if the mix clearly changed."""
        cases = self.weight.sum(axis=(2, 3))
        before, during = divide(cases, cases.sum(axis=1, keepdims=True))
        earlier, later = effective_size(cases.sum(axis=1), self.squares.sum(axis=(1, 2)))
        z = share_z(during, np.full(1, later), before, np.full(1, earlier))
        gains = np.where(z > z_for(ALPHA / len(z)), during - before, 0)
        at = int(gains.argmax())
        return (at, float(before[at]), float(during[at])) if gains.sum() >= _LEAST_GROWTH else None

    def may_be_broken(self) -> bool:
        """What grew is a missing value or a new one. In a model's input, that excuses no fall."""
        at, before, _ = self.growth() or (0, 0, 0)
        return before < _NEW or self.segments[at] in (MISSING_SEGMENT, RARER)


class Mixes:
    """Each takes a pass over the rows, and so is asked for only once a change has been found."""

    def __init__(self, reducer: Reducer, model: Model, cuts: Array | None, ledger: Ledger) -> None:
        self._reducer, self._model, self._cuts, self._ledger = reducer, model, cuts, ledger
        self._tables: dict[Grouping | Explored, pl.DataFrame] = {}

    def _band(self, ns: Any) -> Any:
        if self._cuts is None:
            return ns.col("predicted") == ns.col("actual")
        return ns.sum_horizontal(*(row_values.flagged_at(ns, cut) for cut in self._cuts.tolist()))

    def _cells(self, by: Grouping | Explored) -> pl.DataFrame:
        """By period, `segment`, class and band."""
        if by not in self._tables:
            values, periods = [(self._model, self._band)], self._reducer.periods
            if isinstance(by, Grouping):
                cells = self._reducer.crosstab(values, by.crossed(periods))
                self._tables[by] = cells.with_columns(segment=pl.Series(by.labels(cells)["segment"]))
            else:
                cells = self._reducer.crosstab([*values, (self._model, by.level)], periods)
                names = pl.Series([by.label(level, level) for level in range(by.size)])
                self._tables[by] = cells.with_columns(segment=names.gather(cells["x1"]))
        return self._tables[by]

    def _each(
        self, line: Timeline, before: Array, during: Array, explored: Sequence[Explored] = ()
    ) -> Iterator[_Mix]:
        sides = dict.fromkeys(line.firsts[before].tolist(), 0) | dict.fromkeys(
            line.firsts[during].tolist(), 1
        )
        columns: list[Grouping | Explored] = [*self._reducer.plan.segmentations, *explored]
        for by in columns if before.any() and during.any() else ():
            cells = self._cells(by).filter(pl.col(PERIOD).is_in(list(sides)))
            names, codes = np.unique(cells["segment"].to_list(), return_inverse=True)
            place = (cells[PERIOD].replace_strict(sides).to_numpy(), codes, cells["actual"].to_numpy())
            bands = 2 if self._cuts is None else len(self._cuts) + 1
            weight = np.zeros((2, len(names), line.support.shape[1], bands))
            squares = np.zeros(weight.shape[:3])
            np.add.at(weight, (*place, cells["x0"].to_numpy()), cells["weight"].to_numpy())
            effects = line.effects[line.firsts.searchsorted(cells[PERIOD].to_numpy()), place[2]]
            np.add.at(squares, place, cells["weight2"].to_numpy() * effects)
            mix = _Mix(by.by if isinstance(by, Grouping) else by.name, names.tolist(), weight, squares)
            if isinstance(by, Grouping) or not mix.may_be_broken():
                yield mix

    def turned_round(self, fall: Episode, line: Timeline) -> Iterator[Episode]:
        """The segments that have run backwards since a fall, while others haven't."""
        during = _fallen(fall, line)
        for mix in self._each(line, ~during, during) if line.is_binary else ():
            skills, variances = _skills(mix.weight, mix.squares, line)
            later, variance = skills[1].mean(axis=1), variances[1].sum(axis=1) / skills.shape[2] ** 2
            is_judged = effective_size(mix.weight[1].sum(axis=2), mix.squares[1]).min(axis=1) >= ENOUGH
            segments = SegmentSkills(mix.by, mix.segments, line.metric, later, variance, is_judged)
            for found in backwards_among([segments], self._ledger, fall.first_day):
                was_too = skills[0, mix.segments.index(found.segment or "")].mean() < 0.5
                yield from () if was_too else (found,)

    def retold(self, fall: Episode, line: Timeline) -> Episode:
        """A step or a slide, as `mix_change` if the segments of some column didn't share in it."""
        during = _fallen(fall, line)
        start = int(during.argmax())
        levels = line.skill_in(0, start)[0], line.skill_in(start, len(line))[0]
        first_day = line.first_day(start)
        moved = replace(fall, code="mix_change", before=levels[0], during=levels[1], first_day=first_day)
        for mix in self._each(line, ~during, during, self._reducer.plan.description.explored):
            whole = _fall(mix.weight.sum(axis=1, keepdims=True), mix.squares.sum(axis=1, keepdims=True), line)
            within, error = _fall(mix.weight, mix.squares, line)
            growth, has_fallen = mix.growth(), within >= LEAST_GAP and within > Z95_ONE_SIDED * error
            is_less = within <= whole[0] / 2 and within + Z95_ONE_SIDED * error < whole[0]
            figures = {"by": mix.by, "metric": line.metric, "value": within, "reference": whole[0]}
            p_value = searched((whole[0] - within) / error, 1) if error else math.nan
            is_mix = bool(growth) and is_less and not has_fallen
            if self._ledger.note("fall_is_mix", is_mix, p_value=p_value, **figures) and growth:
                at, before, after = growth
                moved = replace(moved, by=mix.by, segment=mix.segments[at])
                return replace(moved, share_before=before, share_during=after)
        has_labels = line.metric != "auc" and line.is_binary
        if has_labels and (rates := self._by_base_rate(levels[0] - levels[1], line, during)):
            return replace(moved, share_before=rates[0], share_during=rates[1])
        return fall

    def _by_base_rate(self, fall: float, line: Timeline, during: Array) -> tuple[float, float] | None:
        """The two base rates, if they explain a fall in the balanced accuracy of labels.

        In a low season a sound model flags fewer, but keeps the distance between the classes, d′.
        """

        def figures_of(side: Timeline) -> tuple[Any, ...]:
            support = side.support.sum(axis=0)
            recalls = side.bands.sum(axis=0).diagonal() / support
            auc = implied_auc(recalls, effective_size(support, side.squares.sum(axis=0)))
            return support[1] / support.sum(), effective_size(support.sum(), side.level_squares.sum()), *auc

        before, earlier, was, was_variance = figures_of(line.where(~during))
        after, later, now, variance = figures_of(line.where(during))
        error = math.sqrt(was_variance + variance)
        has_fallen = was - now >= LEAST_GAP and was - now > Z95_ONE_SIDED * error
        has_moved = abs(float(share_z(after, later, before, earlier))) > Z95
        matters = abs(after - before) >= LEAST_RELATIVE_CHANGE * min(before, 1 - before)
        is_mix = has_moved and matters and not has_fallen and was - now < fall
        figures = {"value": now, "reference": was, "p_value": searched((was - now) / error, 1)}
        return (before, after) if self._ledger.note("fall_is_base_rate", is_mix, **figures) else None

    def move_the_scores(self, line: Timeline, before: Array, during: Array) -> bool:
        """Whether, within the segments of some column, the scores moved under half as far as in the whole."""
        for mix in self._each(line, before, during):
            bands = mix.weight.sum(axis=2)
            whole, within = _drift(bands.sum(axis=1, keepdims=True)), _drift(bands)
            is_mix = bool(mix.growth()) and abs(within) < abs(whole) / 2
            if self._ledger.note("scores_follow_mix", is_mix, by=mix.by, value=within, reference=whole):
                return True
        return False


def _drift(bands: Array) -> float:
    """How much more often than not a later score lies above an earlier one of the same segment."""
    sizes = bands.sum(axis=-1)
    weights = sizes.prod(axis=0) / sizes.sum(axis=0)
    return float(divide(np.nansum((outranking(bands[1], bands[0]) - 0.5) * weights), weights.sum()))


def _fallen(fall: Episode, line: Timeline) -> Array:
    """The periods after a step, or the later half of a slide."""
    during = line.firsts >= np.datetime64(fall.first_day)
    if fall.code == "decline":
        during &= np.arange(len(line)) >= len(line) - (during.sum() + 1) // 2
    return np.asarray(during)


def _skills(weight: Array, squares: Array, line: Timeline) -> tuple[Array, Array]:
    """By side and segment, the AUC or each class's recall, and their variances."""
    support = weight.sum(axis=3)
    variances = divide(np.broadcast_to(line.spread, support.shape), effective_size(support, squares))
    if line.metric == "auc":
        return outranking(weight[:, :, 1], weight[:, :, 0])[..., None], variances.sum(axis=2, keepdims=True)
    return divide(weight[..., 1], support)[..., line.classes], variances[..., line.classes]


def _fall(weight: Array, squares: Array, line: Timeline) -> tuple[float, float]:
    """The segments' own falls in skill, averaged by their precision, and that mean's standard error."""
    skills, variances = _skills(weight, squares, line)
    precision = np.nan_to_num(1 / variances.sum(axis=0))
    total = precision.sum(axis=0)
    falls = divide(np.nansum((skills[0] - skills[1]) * precision, axis=0), total)
    return float(falls.mean()), float(np.sqrt(divide(np.ones(1), total).sum()) / len(total))
