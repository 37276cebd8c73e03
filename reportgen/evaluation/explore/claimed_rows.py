"""A model's rows, with what its scores claim of one class on each."""

from dataclasses import replace
from functools import cached_property

import narwhals as nw

from reportgen.evaluation.explore.claims import BINS, Binned, Claims
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.row_totals import RowTotals
from reportgen.frozen import frozen
from reportgen.statistics import residuals
from reportgen.statistics.logistic import expit


@frozen
class ClaimedRows:
    plain: RowTotals
    plan: Plan
    class_: int
    score: str
    claims: Claims

    def named(self, name: str) -> nw.Expr:
        """The class's `place`, `logit`, `chance` or `outcome`."""
        return nw.col(f"{name}{self.class_}")

    def added_to(self, rows: RowTotals) -> RowTotals:
        """In steps, so that no engine is given the same long formula many times over."""
        outcome = (nw.col("actual") == self.class_).cast(nw.Int32)
        for step in (
            {"outcome": outcome, "place": self.claims.place(nw.col(self.score).cast(nw.Float64))},
            {"logit": self.claims.logit(self.named("place"))},
            {"chance": expit(self.named("logit"))},
        ):
            rows = rows.with_columns(**{f"{name}{self.class_}": values for name, values in step.items()})
        return rows

    @cached_property
    def rows(self) -> RowTotals:
        return self.added_to(self.plain)

    def weight(self, power: int = 1) -> nw.Expr:
        found: nw.Expr = row_values.worth(nw, self.plan, power).cast(nw.Float64)
        return found

    @property
    def terms(self) -> dict[str, nw.Expr]:
        outcome, logit, chance = map(self.named, ("outcome", "logit", "chance"))
        weight2 = self.weight(2) if self.plan.settings.weight else None
        return residuals.terms(outcome, logit, chance, self.weight(), weight2, self.claims.scale)

    def binned(self) -> Binned:
        keys = [(self.named("outcome"), 2), (self.claims.bin(self.named("place")).floor(), BINS)]
        sums = {"w": self.weight(), "w2": self.weight(2), "places": self.weight() * self.named("place")}
        return Binned(*self.rows.by(keys, sums).values())

    def within(self, test: nw.Expr) -> "ClaimedRows":
        return replace(self, plain=self.plain.filter(test))

    def among(self, test: nw.Expr) -> "ClaimedRows":
        """As `within`, with the curve fitted to those rows."""
        some = self.within(test)
        binned = some.binned()
        return replace(some, claims=self.claims.fitted(binned)) if binned.weight.any() else some
