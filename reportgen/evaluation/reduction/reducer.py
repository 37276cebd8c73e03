"""The only door to the rows. Whatever holds them answers these questions, and the rest is shared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reportgen.evaluation.clusters.sums import ClusterSums, Question
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction.groups import Groups
from reportgen.evaluation.time.periods import Calendar
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, Runs
from reportgen.metrics.score_table import ScoreTable
from reportgen.settings import Settings
from reportgen.sources.predictions import Model

if TYPE_CHECKING:
    from reportgen.evaluation.decision.policy import Policy
    from reportgen.evaluation.decision.trials import Loss
    from reportgen.evaluation.reduction.row_totals import RowTotals

# Builds an expression in the namespace that `row_values` describes. It may read `actual`, `time`, and one
# model's scores and `predicted`.
RowExpression = Callable[[Any], Any]
# A number for each row. A score table gives the share of the other class that outscores it (its placement),
# and only `Reducer.placed` may hand one out.
RowValue = RowExpression | ScoreTable


@frozen
class Products:
    """Sums over one class's rows of `M` values `x`, where `w` is the sampling weight."""

    weight: float  # Of w.
    weight2: float  # Of w squared.
    first: Array  # Of w times x: M sums.
    cross: Array  # Of w squared times x: M sums.
    second: Array  # Of w squared times x times x: M by M sums.

    @classmethod
    def pooled(cls, parts: Sequence["Products"]) -> "Products":
        sums: list[Any] = [sum(column) for column in zip(*map(astuple, parts), strict=True)]
        return cls(*sums)


@frozen
class Account:
    """How an engine reduced the rows."""

    engine: str
    is_binned: bool  # Some entry of a score table stands for several scores.
    bounds: Sequence[Piece]  # Each scope's `auc_bound`.


def placements(table: ScoreTable, index: int, ascending: Array, runs: Runs | None = None) -> Array:
    """For cases of one class with these scores, the share of the other class that outscores each."""
    other = table.sides[1 - index].at(ascending, runs or Runs.of([len(ascending)]))
    return np.asarray(other.share(other.outscoring))


def with_weights(cells: pl.DataFrame) -> pl.DataFrame:
    return cells if "weight" in cells else cells.with_columns(weight="count", weight2="count")


class CutOffChooser(ABC):
    """Other rows than a reducer's own, on which its cut-offs are chosen."""

    @abstractmethod
    def choose(self, model: str, loss: "Loss", settings: Settings) -> "Policy | None":
        """None where no cut-off meets the limits."""


class Reducer(ABC):
    plan: Plan
    chooser: CutOffChooser | None = None
    track_record: "Reducer | None" = None  # Has the `history` from before a window too.
    # For `protected`, rows whose decisions alone may be read: these with those that lack an outcome, if any
    # do, and the pending ones.
    decided: "Reducer | None" = None
    pending: "Reducer | None" = None

    @cached_property
    def calendar(self) -> Calendar | None:
        settings, pending = self.plan.settings, self.plan.description.pending
        return (
            Calendar.of(self.days(), pending.every if pending else settings.every) if settings.time else None
        )

    @property
    def periods(self) -> Grouping:
        """The report's periods; without a time column, the whole data."""
        return Grouping(every=self.calendar.every if self.calendar else None)

    @property
    def groupings(self) -> list[Grouping]:
        """Those for which the report has figures, besides the whole data."""
        return [*self.plan.segmentations, *([self.periods] if self.calendar else [])]

    @abstractmethod
    def days(self) -> pl.Series:
        """The distinct days that have a case, ascending. Called only where there is a time column."""

    @abstractmethod
    def cells(self, model: Model, grouping: Grouping, score: str | None) -> pl.DataFrame:
        """A model's rows, of which any that agree in all but their sums may have been merged.

        The columns are the grouping's keys, `actual`, `predicted` if the model decides, `score` if one is
        asked for, and `row_values.sums`. Merged rows also need `count`.
        With more than two classes, `predicted` is needed only where no score is asked for.
        """

    def groups(self, model: Model, grouping: Grouping, score: str | None) -> Groups:
        """The same cells, in their groups."""
        return Groups(self.cells(model, grouping, score), grouping, len(self.plan.description.classes))

    def list_cells(self, model: Model, grouping: Grouping) -> pl.DataFrame:
        """Cells whose scores need only be on the right side of the last one on their period's --top list."""
        return self.cells(model, grouping, "score")

    def unbinned(self, model: Model, grouping: Grouping, score: str) -> dict[str, Array]:
        """After `cells`, where those merged too many scores: the ranking figures, in place of theirs."""
        return {}

    def crosstab(self, values: Sequence[tuple[Model, RowExpression]], grouping: Grouping) -> pl.DataFrame:
        """Exact sums, from one pass, for each combination that occurs of some small whole numbers.

        The rows are sorted by the grouping's keys, `actual`, and `x0`, `x1`... (Int64), and have `count`,
        `weight`, `weight2` and `row_values.case_sums`. A model may come more than once.
        """
        if len({model for model, _ in values}) > 1 and not self.plan.description.paired:
            raise ValueError("Only paired models have cases in common to cross-tabulate.")
        return with_weights(self._crosstab(values, grouping))

    def crosstab_of_cuts(
        self, values: Sequence[tuple[Model, RowExpression]], grouping: Grouping
    ) -> pl.DataFrame:
        """The same for values that read no `time` and never fall as the score rises. It may need no pass."""
        return self.crosstab(values, grouping)

    @abstractmethod
    def _crosstab(
        self, values: Sequence[tuple[Model, RowExpression]], grouping: Grouping
    ) -> pl.DataFrame: ...

    def placed(self, model: Model, table: ScoreTable) -> RowValue:
        """What to keep of a model's table of the whole data, so that `products` has its placements."""
        return table

    @abstractmethod
    def products(self, values: Sequence[tuple[Model, RowValue]]) -> list[Products]:
        """For each class that has rows, the sums of products of values on the same cases."""

    @abstractmethod
    def history(self, model: Model, start: date, band: RowExpression) -> pl.DataFrame:
        """Only where rows are pending: sums of all that have a prediction, from `start` to the last watched.

        The keys, in sorted order, are `period`, `actual`, `predicted` (0 where nothing decides) and `band`.
        `actual` is `row_values.PENDING` for a pending row, and null for another that is unknown or after the
        window. The sums are `count`, `weight` and `weight2`.
        """

    @abstractmethod
    def by_day(self, model: Model, grouping: Grouping) -> pl.DataFrame:
        """Only where there is a time column: the rows behind `Description.activity`, by segment and day.

        The keys, in sorted order, are the grouping's columns and `day`. The figures are `cases`, `scored`
        and, with two-class scores, `score_sum`, `score_squares`, `score_min` and `score_max`.
        """

    @abstractmethod
    def cluster_sums(self, question: Question) -> ClusterSums:
        """Called only where the rows have clusters. The groups are in the order of their keys."""

    @abstractmethod
    def row_totals(self, model: Model, days: tuple[date, date] | None = None) -> "RowTotals":
        """Only where columns are explored: the usable rows or, given `days`, all that there are on them."""

    def aggregate(self, model: Model, grouping: Grouping, expressions: Mapping[str, pl.Expr]) -> pl.DataFrame:
        """Users' own metrics, with one row for each group, in the order of their keys."""
        raise NotImplementedError("Users' own metrics need the rows in memory.")

    def account(self) -> Account | None:
        """Called last. None where the rows were in memory."""
        return None
