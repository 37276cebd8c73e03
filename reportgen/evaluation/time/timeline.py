"""One model's sums for each period that has usable rows, and the pooling of small periods."""

from dataclasses import fields, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from reportgen.evaluation.clusters import overlap
from reportgen.evaluation.clusters.sums import effect
from reportgen.evaluation.figures.metric_intervals import auc_spreads
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.scores.top_list import in_bands, list_ends
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, Runs, divide
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.periods import LENGTHS
from reportgen.statistics import ENOUGH, effective_size
from reportgen.statistics.change_points import Estimates

# Twentieths of the ranked list, and finer at its top, where rare positives are.
_BAND_ENDS = np.concatenate([[0.001, 0.003, 0.01, 0.025], np.arange(1, 20) / 20])
# A class that is rarer than this in the average period would make every block long.
_CASES_A_PERIOD = 5


def band_cuts(whole: ScoreTable) -> Array:
    """The lowest score of each band but the first, ascending."""
    cases = sum(side.total()[0] for side in whole.sides)
    return np.unique(list_ends(whole, cases * _BAND_ENDS, Runs.of([len(_BAND_ENDS)]))[0].cuts)


def last_days(periods: Array, every: str) -> Array:
    return (pl.Series(periods).dt.offset_by(LENGTHS[every]) - timedelta(1)).to_numpy()


@frozen
class Timeline:
    """Every array has a row for each period."""

    metric: str  # The measure of skill: AUC where there are two-class scores, or else balanced accuracy.
    firsts: Array  # The period's first and last day.
    lasts: Array
    counts: Array  # For each class: independent cases, their weight and their squared weight.
    support: Array
    squares: Array  # With clusters, times `effects`.
    effects: Array  # How many times clusters multiply the variance of a change in skill.
    level_squares: Array  # Of all the cases, for a change in the base rate or in the scores' level.
    said: Array  # The cases predicted as each class.
    skills: Array  # One column of AUCs, or each class's recall.
    spreads: Array  # The variance of one case's contribution to that, for each class.
    # With two classes, the weight in each band of scores, or with each predicted label, for each class.
    bands: Array

    @classmethod
    def of(cls, found: Breakdown, table: ScoreTable | None, cuts: Array | None) -> Self:
        tally, firsts = found.tally, np.array(found.labels["period"], dtype="datetime64[D]")
        if table and cuts is not None:
            metric, skills, spreads = "auc", found.measures["auc"][:, None], auc_spreads(found.measures)
            bands = in_bands(table, cuts, len(firsts))
        else:
            metric, skills, bands = "balanced_accuracy", tally.recalls, tally["weight"]
            spreads = skills * (1 - skills) * divide(tally.effective, np.maximum(tally.effective - 1, 0))
        measures, squares = found.measures, tally["weight2"].sum(axis=2)
        effects = np.ones_like(squares) * tally.effects * np.reshape(overlap.of(measures, "skill"), (-1, 1))
        on_levels = effect(measures["effective_n"], measures, "cases") * overlap.of(measures, "level")
        return cls(
            metric,
            firsts,
            last_days(firsts, found.grouping.every or "day"),
            tally["count"].sum(axis=2) / on_levels[:, None],
            tally.support,
            squares * effects,
            effects,
            squares.sum(axis=1) * on_levels,
            tally["count"].sum(axis=1),
            skills,
            spreads,
            bands,
        )

    def __len__(self) -> int:
        return len(self.firsts)

    def where(self, keep: Array | slice) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[keep] for f in fields(self)[1:]})

    @property
    def is_binary(self) -> bool:
        return bool(self.support.shape[1] == 2)

    @cached_property
    def effective(self) -> Array:
        return effective_size(self.support, self.squares)

    @cached_property
    def classes(self) -> Array:
        """Those that are common enough to follow through time, which the two commonest always are."""
        sizes = self.effective.sum(axis=0)
        return np.asarray(sizes >= min(max(2 * ENOUGH, _CASES_A_PERIOD * len(self)), np.sort(sizes)[-2]))

    @cached_property
    def spread(self) -> Array:
        """`spreads` over all periods. A small period's own is too unsteady to weigh it by."""
        freedom = np.where(np.isnan(self.spreads), 0, np.maximum(self.effective - 1, 0))
        total = (np.nan_to_num(self.spreads) * freedom).sum(axis=0)
        # One more case at the most that a spread can be keeps a flawless or tiny sample from claiming none.
        return np.asarray((total + 0.25) / (freedom.sum(axis=0) + 1))

    def skill(self, edges: Array) -> tuple[Array, Array]:
        """The skill in each run of periods, and its variance. Cases are compared within their period."""
        variances = divide(np.broadcast_to(self.spread, self.effective.shape), self.effective)
        skills, weights = self.skills, self.support
        if self.metric == "auc":
            weights = divide(self.effective.prod(axis=1), self.effective.sum(axis=1))[:, None]
            variances = variances.sum(axis=1, keepdims=True)
        else:
            skills, weights, variances = (values[:, self.classes] for values in (skills, weights, variances))
        total, weight, variance = (
            np.add.reduceat(np.nan_to_num(values[: edges[-1]]), edges[:-1])
            for values in (skills * weights, weights, variances * weights**2)
        )
        # A class that a run lacks is taken at its usual recall.
        usual = divide(np.nansum(skills * weights, axis=0), np.nansum(weights, axis=0))
        means = np.where(weight > 0, divide(total, weight), usual).mean(axis=1)
        return means, np.nansum(divide(variance, weight**2), axis=1) / skills.shape[1] ** 2

    def skill_in(self, start: int, end: int) -> tuple[float, float]:
        means, variances = self.skill(np.array([start, end]))
        return float(means[0]), float(variances[0])

    def start_with_enough(self, end: int, least: float = ENOUGH) -> int | None:
        """The latest period from which those before `end` hold so many cases of two classes."""
        support, squares = (values[:end][::-1].cumsum(axis=0) for values in (self.support, self.squares))
        has_enough = (effective_size(support, squares) >= least).sum(axis=1) >= 2
        return end - 1 - int(has_enough.argmax()) if has_enough.any() else None

    @cached_property
    def edges(self) -> Array:
        """The ends of blocks of periods that are large enough to judge, pooled from the latest back."""
        # A period with one class alone has no AUC, and adds nothing to its block.
        counted = self.support.all(axis=1, keepdims=True) if self.metric == "auc" else True
        edges, support, squares = [len(self)], 0.0, 0.0
        weights, weights2 = self.support * counted, self.squares * counted
        for index in reversed(range(len(self))):
            support, squares = support + weights[index], squares + weights2[index]
            if ((support**2 >= ENOUGH * squares) & (squares > 0)).sum() >= 2:
                edges.append(index)
                support, squares = 0.0, 0.0
        return np.array([0, *edges[:-1][::-1]] if len(edges) > 1 else [0])

    @cached_property
    def blocks(self) -> Estimates:
        """Each block's skill on the arcsine scale, where its variance hardly depends on its level."""
        means, variances = self.skill(self.edges)
        usual = float(np.average(means, weights=1 / variances))
        slope = max(4 * usual * (1 - usual), 4 * float(self.spread.max()))
        middles = (self.firsts.astype(np.float64) + self.lasts.astype(np.float64)) / 2
        sizes = self.effective.sum(axis=1)
        times = np.add.reduceat(middles * sizes, self.edges[:-1]) / np.add.reduceat(sizes, self.edges[:-1])
        return Estimates(np.arcsin(np.sqrt(means.clip(0, 1))), variances / slope, times)

    def first_day(self, index: int) -> date:
        day: date = self.firsts[index].item()
        return day

    def last_day(self, end: int) -> date:
        """Of the period before `end`."""
        day: date = self.lasts[end - 1].item()
        return day

    def risks(self) -> tuple[Array, float]:
        """The share of positives in each band, and the variance of that over the cases."""
        negatives, positives = self.bands.sum(axis=0)
        cases = negatives + positives
        usual = positives.sum() / cases.sum()
        risks = np.where(cases > 0, divide(positives, cases), usual)
        return risks, float(np.average((risks - usual) ** 2, weights=cases))

    def foretold(self, risks: Array) -> Array:
        """The positives that each period's scores stand for, whatever their scale."""
        return np.asarray(self.bands.sum(axis=1) @ risks)
