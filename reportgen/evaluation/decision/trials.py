"""What policies do on the rows, exactly, and how far one is ahead of another."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, Literal

import numpy as np
import polars as pl

from reportgen.evaluation.advice import Decision
from reportgen.evaluation.clusters.decisions import flag_sums, loss_sums
from reportgen.evaluation.clusters.figures import rate_scale
from reportgen.evaluation.clusters.sums import ClusterSums
from reportgen.evaluation.costs.limits import LIMITS
from reportgen.evaluation.costs.pricing import ROUNDING
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.frames import Piece, tested
from reportgen.evaluation.grouping import PERIOD, WHOLE, Grouping
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.tables import Row
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.statistics import ALPHA, Z95_ONE_SIDED, upper_tail

# What a policy is judged by: a cost scenario's number, or a count of misses, false alarms or all mistakes.
Loss = int | Literal["fn", "fp", "wrong"]
_MISTAKES = {"fn": np.array([[0.0, 0], [1, 0]]), "fp": np.array([[0.0, 1], [0, 0]])}
_METHODS = {
    "saves": "cross_validated",
    "beats_baseline": "cross_validated",
    "better_on_goal": "goal_gap",
    "worse_within_segments": "within_segments",
    **dict.fromkeys(
        ("lead_fades", "dearer_in_segment", "dearer_in_scenario", "outside_limit"), "advice_checks"
    ),
}


@frozen
class Lead:
    """How much less one policy loses than the one that it would replace, on the latter's cases."""

    amount: float
    error: float  # Its standard error.
    stake: float  # What the replaced policy loses.
    cases: float

    def moved(self, amount: float, variance: float = 0) -> "Lead":
        return replace(self, amount=self.amount + amount, error=math.sqrt(self.error**2 + variance))

    def reversed(self) -> "Lead":
        return replace(self, amount=-self.amount)

    @property
    def at_least(self) -> float:
        """With the confidence at which a saving is promised."""
        return self.amount - Z95_ONE_SIDED * self.error


class Trials:
    def __init__(self, reducer: Reducer) -> None:
        self._reducer, self.plan = reducer, reducer.plan
        self._known: dict[tuple[tuple[Policy, ...], Grouping], pl.DataFrame] = {}
        self._losses: dict[tuple[Any, ...], ClusterSums] = {}
        self.tests: dict[tuple[Any, ...], Piece] = {}  # For the `tests` table.

    def is_clear(self, test: str, lead: Lead, tests: int, model: str, **scope: str | None) -> bool:
        """Whether a lead is above zero by more than noise, as one of so many one-sided tests."""
        beyond_rounding = lead.amount - ROUNDING * abs(lead.stake) - 1e-300
        z = lead.amount / lead.error if lead.error else math.copysign(math.inf, beyond_rounding)
        is_preset = _METHODS[test] == "cross_validated" and self._reducer.chooser
        row = tested("validation_rows" if is_preset else _METHODS[test], float(upper_tail(z)), tests)
        row |= {"model": model, "test": test, "value": lead.amount, "reference": 0}
        row["clear"] = row["p_adjusted"] < ALPHA
        self.tests[test, model, lead.cases, *scope.values()] = row | scope
        return bool(row["clear"])

    def _cells(self, policies: tuple[Policy, ...], grouping: Grouping = WHOLE) -> pl.DataFrame:
        if (policies, grouping) not in self._known:
            values = [(self.plan.model(policy.model), policy.code) for policy in policies]
            has_lists = any(policy.list_ends for policy in policies)
            crosstab = self._reducer.crosstab if has_lists else self._reducer.crosstab_of_cuts
            self._known[policies, grouping] = crosstab(values, grouping)
        return self._known[policies, grouping]

    def _matrix(self, loss: Loss) -> Array:
        if isinstance(loss, int):
            return self.plan.cost_matrix(self.plan.settings.cost[loss])
        return _MISTAKES.get(loss, 1 - np.eye(len(self.plan.description.classes)))

    def _terms(self, cells: pl.DataFrame, policy: Policy, place: int, loss: Loss) -> tuple[Array, ...]:
        """A cell loses `base + unit * size`, and `squares` is the sum of its cases' squared sizes."""
        actual, code = cells["actual"].to_numpy(), cells[f"x{place}"].to_numpy()
        if isinstance(loss, int) and self.plan.settings.cost[loss].columns:
            base, size, squares = (cells[f"{name}_{loss}"].to_numpy() for name in ("base", "delta", "delta2"))
            return base, np.take(policy.shares, code), size, squares
        matrix = self._matrix(loss)
        if self.plan.binary:
            flagged = np.take(policy.shares, code)
            unit = matrix[actual, 0] * (1 - flagged) + matrix[actual, 1] * flagged
        else:
            unit = matrix[actual, code]
        return np.zeros(len(cells)), unit, cells["weight"].to_numpy(), cells["weight2"].to_numpy()

    def decisions(self, *policies: Policy) -> list[Decision]:
        """For policies on the same rows, in one pass."""
        cells = self._cells(policies)
        return [self._decision(cells, policy, place) for place, policy in enumerate(policies)]

    def latest(self, policy: Policy, periods: int) -> Decision:
        return self._decision(self._latest_cells(policy, periods), policy, 0)

    def _latest_cells(self, policy: Policy, periods: int) -> pl.DataFrame:
        return self._cells((policy,), self._reducer.periods).filter(_among_last(periods))

    def scales(self, policy: Policy, whole: Row, latest: int | None = None) -> dict[str, float]:
        """For each limit, what one unit of weight is worth to its rate. `whole` has the model's figures."""
        if not self.plan.is_clustered:
            return dict.fromkeys(LIMITS, whole["effective_n"] / whole["n"])
        since = self._latest_cells(policy, latest)[PERIOD][0] if latest else None
        sums = flag_sums(self._reducer, self.plan.model(policy.model), policy.flagged, since=since)
        return {name: rate_scale(sums, name.partition("_")[2]) for name in LIMITS}

    def _decision(self, cells: pl.DataFrame, policy: Policy, place: int) -> Decision:
        terms = (self._terms(cells, policy, place, loss) for loss in range(len(self.plan.settings.cost)))
        costs = tuple(float((base + unit * size).sum()) for base, unit, size, _ in terms)
        model, weight = policy.model if policy.always is None else None, cells["weight"].to_numpy()
        if not self.plan.binary:
            return Decision(model, None, cases=float(weight.sum()), costs=costs)
        flagged, actual = np.take(policy.shares, cells[f"x{place}"].to_numpy()), cells["actual"].to_numpy()
        fp, tp = np.bincount(actual, weight * flagged, 2).tolist()
        tn, fn = np.bincount(actual, weight * (1 - flagged), 2).tolist()
        is_in_force = policy == Policy(policy.model)
        threshold = self.plan.threshold(self.plan.model(policy.model)) if is_in_force else policy.threshold
        return Decision(model, threshold, tp, fp, fn, tn, float(weight.sum()), costs)

    def lead(self, old: Policy, new: Policy, loss: Loss, latest: int | None = None) -> Lead:
        """On all the rows, or on so many of the latest periods."""
        grouping = WHOLE if latest is None else self._reducer.periods
        sums = self._sums(old, new, loss, grouping).filter(_among_last(latest) if latest else True)
        clustered = self._in_clusters(old, new, loss, WHOLE, sums[PERIOD].sort()[0] if latest else None)
        totals = pl.concat([sums.drop(grouping.keys), *clustered], how="diagonal").sum()
        return _lead(totals.row(0, named=True))

    def leads(self, old: Policy, new: Policy, loss: Loss, grouping: Grouping) -> dict[str, Lead]:
        """In each segment."""
        parts = [self._sums(old, new, loss, grouping), *self._in_clusters(old, new, loss, grouping)]
        sums = pl.concat(parts, how="diagonal").group_by(grouping.keys, maintain_order=True).sum()
        sums = sums.filter(pl.col("old_cases") > 0, pl.col("new_cases") > 0)
        return dict(zip(grouping.labels(sums)["segment"], map(_lead, sums.to_dicts()), strict=True))

    def _on_row(self, policy: Policy, loss: Loss, ns: Any) -> Any:
        def at(said: Any) -> Any:
            if isinstance(loss, int):
                return row_values.cost_of(ns, self.plan, self.plan.settings.cost[loss], said)
            return row_values.by_cell(ns, self._matrix(loss), said)

        if not policy.shares[2:]:
            return at(policy.code(ns))
        return at(ns.lit(0)) + policy.flagged(ns) * (at(ns.lit(1)) - at(ns.lit(0)))

    def _in_clusters(
        self, old: Policy, new: Policy, loss: Loss, grouping: Grouping, since: date | None = None
    ) -> Iterator[pl.DataFrame]:
        """For each group, the variances that `_lead` needs where there are clusters."""
        sides: dict[str, tuple[Policy, ...]] = {"old_variance": (old,), "new_variance": (new,)}
        sides = {"variance": (old, new)} if self._are_paired(old, new) else sides
        for name, policies in sides.items() if self.plan.is_clustered else ():
            if (key := (policies, loss, grouping, since)) not in self._losses:
                values = [(self.plan.model(one.model), partial(self._on_row, one, loss)) for one in policies]
                self._losses[key] = loss_sums(self._reducer, values, grouping, since)
            variance = self._losses[key].total_variance(np.array([0, 1, -1][: len(policies) + 1]))
            yield pl.DataFrame([*self._losses[key].keys, pl.Series(name, variance).fill_nan(math.inf)])

    def _are_paired(self, old: Policy, new: Policy) -> bool:
        return old.model == new.model or self.plan.description.paired

    def _sums(self, old: Policy, new: Policy, loss: Loss, grouping: Grouping) -> pl.DataFrame:
        """For each cell, what `_lead` needs the totals of."""
        if self._are_paired(old, new):
            cells = self._cells((old, new), grouping)
            base, before, size, squares = self._terms(cells, old, 0, loss)
            saved = before - self._terms(cells, new, 1, loss)[1]
            sums = {"stake": base + before * size, "saved": saved * size, "squares": saved**2 * squares}
            sizes = {"old_cases": "weight", "new_cases": "weight"}
            return cells.select(*grouping.keys, "count", **sizes).hstack(pl.DataFrame(sums))
        parts = []
        for side, policy in (("old", old), ("new", new)):
            cells = self._cells((policy,), grouping)
            base, unit, size, squares = self._terms(cells, policy, 0, loss)
            sums = {f"{side}_loss": unit * size, f"{side}_squares": unit**2 * squares}
            sums |= {"stake": base + unit * size} if side == "old" else {}
            sizes = {f"{side}_cases": "weight", f"{side}_count": "count"}
            parts.append(cells.select(*grouping.keys, **sizes).hstack(pl.DataFrame(sums)))
        return pl.concat(parts, how="diagonal")


def _among_last(periods: int) -> pl.Expr:
    return pl.col("period").rank("dense", descending=True) <= periods


def _spread(total: float, squares: float, count: float, clustered: float) -> float:
    """The variance of a sum: that of independent cases, unless that of their clusters is greater."""
    return max(squares - total**2 / count, clustered)


def _lead(sums: dict[str, float]) -> Lead:
    if "saved" in sums:
        amount = sums["saved"]
        variance = _spread(sums["saved"], sums["squares"], sums["count"], sums.get("variance", 0))
    elif not sums["old_cases"] or not sums["new_cases"]:
        amount, variance = 0.0, math.inf
    else:  # Different cases, so the new policy's loss is scaled to as many as the old one met.
        scale = sums["old_cases"] / sums["new_cases"]
        old, new = (
            _spread(*(sums.get(f"{side}_{n}", 0) for n in ("loss", "squares", "count", "variance")))
            for side in ("old", "new")
        )
        amount, variance = sums["old_loss"] - scale * sums["new_loss"], old + scale**2 * new
    return Lead(amount, math.sqrt(variance), sums["stake"], sums["old_cases"])
