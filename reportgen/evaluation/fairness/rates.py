"""What one way to decide does in each group, and how many independent cases each rate is worth."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.evaluation.clusters import overlap
from reportgen.evaluation.clusters.decisions import flag_sums
from reportgen.evaluation.clusters.figures import rate_size
from reportgen.evaluation.clusters.sums import Lookup, Question, capped
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide
from reportgen.statistics import ENOUGH, wilson
from reportgen.statistics.intervals import Estimate, share_size

# Each rate's hits and its other cases, as cells of the confusion matrix: tn, fp, fn, tp.
_RATES = {
    "flag_rate": ([1, 3], [0, 2]),
    "false_positive_rate": ([1], [0]),
    "false_negative_rate": ([2], [3]),
    "precision": ([3], [1]),
}


class Rate(NamedTuple):
    """For each group."""

    value: Array
    size: Array
    too_few: Array

    @property
    def estimate(self) -> Estimate:
        return self.value, *wilson(self.value, self.size)


@frozen
class GroupRates:
    segments: list[str]
    cases: Array
    base_rate: Array
    rates: dict[str, Rate]
    overlap: Array  # How many times clusters that span groups multiply the variance of a group's gaps.

    def with_outcomes(self, known: "GroupRates | None") -> "GroupRates":
        """Each figure that needs outcomes is that of the group's `known` cases, or NaN if it has none."""
        places = {segment: at for at, segment in enumerate(known.segments if known else ())}
        order = [places.get(segment, -1) for segment in self.segments]

        def aligned(values: Array, absent: float) -> Array:
            return np.append(values, absent)[order]

        known = known or self
        rates = {key: Rate(*map(aligned, rate, (np.nan, 0, True))) for key, rate in known.rates.items()}
        rates["flag_rate"] = self.rates["flag_rate"]
        return replace(self, base_rate=aligned(known.base_rate, np.nan), rates=rates)


def group_rates(reducer: Reducer, policy: Policy, grouping: Grouping) -> GroupRates:
    plan = reducer.plan
    model = plan.model(policy.model)
    cells = reducer.crosstab([(model, policy.code)], grouping)
    keys = cells.select(grouping.keys).unique(maintain_order=True)
    weight, weight2 = (_confusion(cells, policy, grouping, name) for name in ("weight", "weight2"))
    cases, rates = weight.sum(axis=0), {}
    for key, parts in _RATES.items():
        once, squared = (np.array([sums[part].sum(axis=0) for part in parts]) for sums in (weight, weight2))
        size = share_size(once, squared)
        rates[key] = Rate(divide(once[0], once.sum(axis=0)), size, size < ENOUGH)
    effects = np.ones(len(keys))
    if plan.is_clustered:
        sums = flag_sums(reducer, model, policy.flagged, grouping)
        holding = dict(zip(("false_positive_rate", "false_negative_rate"), sums.holding.T, strict=True))
        for key, rate in rates.items():
            size = capped(rate.size, {"repeats": plan.repeats, f"{key}_cap": rate_size(sums, key)}, key)
            rates[key] = Rate(rate.value, size, rate.too_few | (holding.get(key, sums.clusters) < ENOUGH))
        if overlap.is_possible(plan, {"clusters": sums.clusters}):
            share, size, _ = rates["flag_rate"]
            influence = Lookup(keys, np.array(policy.shares) - share[:, None], policy.code)
            question, variances = Question([(model, influence)], grouping), divide(share * (1 - share), size)
            effects = np.nan_to_num(overlap.effects(reducer, question, keys, cases, variances), nan=1)
    return GroupRates(grouping.labels(keys)["segment"], cases, weight[2:].sum(axis=0) / cases, rates, effects)


def _confusion(cells: pl.DataFrame, policy: Policy, grouping: Grouping, name: str) -> Array:
    """By cell and group. Cases that tie at the end of a list are flagged pro rata."""
    groups = cells.select(pl.struct(grouping.keys).rle_id()).to_series().to_numpy()
    sums, flagged = cells[name].to_numpy(), np.take(policy.shares, cells["x0"])
    sides = (sums * (cells["actual"].to_numpy() == side) for side in (0, 1))
    return np.array([np.bincount(groups, side * share) for side in sides for share in (1 - flagged, flagged)])
