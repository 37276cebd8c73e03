"""The only door to the rows. Whatever holds them answers these questions, and the rest is shared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import polars as pl

from reportgen.evaluation.plan import Plan
from reportgen.metrics.runs import Array
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.predictions import Model

PERIOD = "period"

# A number for each row: an expression built in the given namespace, which may read `predicted`; or, for a
# score table, the share of the other class that outscores the row (its placement).
RowValue = Callable[[Any], Any] | ScoreTable


@dataclass(frozen=True)
class Products:
    """Sums over one class's rows of `M` values `x`, where `w` is the sampling weight."""

    weight: float  # Of w.
    weight2: float  # Of w squared.
    first: Array  # Of w times x: M sums.
    cross: Array  # Of w squared times x: M sums.
    second: Array  # Of w squared times x times x: M by M sums.


class Reducer(Protocol):
    @property
    def plan(self) -> Plan: ...

    def days(self) -> pl.Series:
        """The distinct days that have a case, ascending. Called only where there is a time column."""
        ...

    def cells(
        self, model: Model, keys: tuple[str, ...], every: str | None, score: str | None
    ) -> pl.DataFrame:
        """A model's rows, of which any that agree in all but their sums may have been merged.

        The columns are `keys` (Enums; `PERIOD` is a Date), `actual`, `predicted` if the model decides,
        `score` if one is asked for, and `row_values.sums`. Merged rows also need `count`.
        """
        ...

    def products(self, values: Sequence[tuple[Model, RowValue]]) -> list[Products]:
        """For each class that has rows, the sums of products of values on the same cases."""
        ...

    def aggregate(
        self, model: Model, keys: tuple[str, ...], every: str | None, expressions: Mapping[str, pl.Expr]
    ) -> pl.DataFrame:
        """Users' own metrics, with one row for each group, in the order of `keys`."""
        ...
