"""What decisions cost under a scenario, and which cut-off is cheapest."""

from functools import cached_property
from typing import Self

import numpy as np

from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction.groups import Tally
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, Runs, filled
from reportgen.metrics.score_table import Ladder, ScoreTable
from reportgen.settings.costs import Cost

NOBODY = -1  # In place of a cut's index: flag nobody.
# Costs that differ by less than this share of all that is at stake differ by rounding alone.
ROUNDING = 1e-13


@frozen
class Pricing:
    """A two-class scenario over a breakdown's groups. A cost is that of flagging nobody plus an extra."""

    name: str
    tally: Tally
    # Actual class by predicted class; or, where each row has its own costs, the number in their sums' names.
    amounts: Array | int

    @classmethod
    def of(cls, plan: Plan, tally: Tally, cost: Cost) -> Self:
        return cls(
            cost.name, tally, plan.settings.cost.index(cost) if cost.columns else plan.cost_matrix(cost)
        )

    def term(self, side: int, power: int = 1) -> tuple[str, float]:
        """The sum, and the factor on it, that give a power of what flagging one class's cases adds."""
        name = "delta" if isinstance(self.amounts, int) else "weight"
        name += "2" if power == 2 else ""
        if isinstance(self.amounts, int):
            return f"{name}_{self.amounts}", 1.0
        return name, float(self.amounts[side, 1] - self.amounts[side, 0]) ** power

    @cached_property
    def base(self) -> Array:
        if isinstance(self.amounts, int):
            return np.asarray(self.tally[f"base_{self.amounts}"].sum(axis=(1, 2)))
        return self.tally.support @ self.amounts[:, 0]

    def tallied(self, power: int = 1) -> Array:
        """That power of the extra, by group, actual class and current decision."""
        terms = [self.term(side, power) for side in (0, 1)]
        sides = [self.tally[name][:, side] * factor for side, (name, factor) in enumerate(terms)]
        return np.stack(sides, axis=1)

    @cached_property
    def tolerance(self) -> Array:
        return np.asarray(ROUNDING * np.abs(self.tallied()).sum(axis=(1, 2)))

    def extra_by_side(self, ladder: Ladder, side: int, power: int = 1, suffix: str = "") -> Array:
        name, factor = self.term(side, power)
        sums = ladder.sides[side].at_least(name + suffix)
        return sums if factor == 1 else sums * factor

    def _sums(self, ladder: Ladder) -> list[tuple[Array, float]]:
        terms = zip(ladder.sides, map(self.term, (0, 1)), strict=True)
        return [(side.at_least(name), factor) for side, (name, factor) in terms]

    def extra(self, ladder: Ladder) -> Array:
        """What flagging from each cut adds."""
        (first, a), (second, b) = self._sums(ladder)
        return filled(len(first), float, lambda block: first[block] * a + second[block] * b)

    def extra_at(self, ladder: Ladder, choice: Array) -> Array:
        return np.add(*(at_choice(sums, choice) * factor for sums, factor in self._sums(ladder)))

    def cost(self, extra: Array) -> Array:
        cost = self.base + extra
        return np.where(np.abs(cost) <= self.tolerance, 0, cost)

    def ladder(self, table: ScoreTable) -> Ladder:
        """The cut-offs worth trying. While a false alarm gains nothing, the best is a positive's score."""
        is_plain = not isinstance(self.amounts, int) and self.term(0)[1] >= 0
        return table.steps if is_plain and "weight" not in table.positive.sums else table.every_step


def lowest(runs: Runs, objective: Array, tolerance: Array, nobody: Array | float = 0) -> Array:
    """In each group, the highest cut whose objective is least; `NOBODY` if its objective does as well."""
    least = runs.reduce(np.minimum, objective, np.inf) + tolerance
    ties = np.flatnonzero(objective <= runs.spread(least))
    last = np.append(ties, NOBODY)[ties.searchsorted(runs.edges[1:]) - 1]
    return np.where(nobody <= least, NOBODY, last)


def at_choice(values: Array, choice: Array, nobody: float = 0) -> Array:
    """A ladder's values at each group's chosen cut."""
    result = np.full(len(choice), nobody, dtype=np.float64)
    result[choice != NOBODY] = values[choice[choice != NOBODY]]
    return result


def as_written(cuts: Array) -> Array:
    """Cut-offs as Float64 that print as their own type does: 0.7, where a plain cast gives 0.699999988."""
    return cuts.astype(str).astype(np.float64) if cuts.dtype == np.float32 else cuts


def threshold_at(ladder: Ladder, choice: Array) -> Array:
    result = np.full(len(choice), np.nan)
    result[choice != NOBODY] = as_written(ladder.cuts[choice[choice != NOBODY]])
    return result


def score_below(ladder: Ladder, choice: Array, groups: Array | None = None) -> Array:
    """The highest score that each cut leaves unflagged, or NaN. Without `groups`, each group has one cut."""
    result, chosen = np.full(len(choice), np.nan), np.flatnonzero(choice != NOBODY)
    for rungs in ladder.sides:
        places = rungs.places[choice[chosen]] - 1
        has_lower = places >= rungs.side.runs.edges[chosen if groups is None else groups[chosen]]
        at = chosen[has_lower]
        result[at] = np.fmax(result[at], as_written(rungs.side.scores[places[has_lower]]))
    return result
