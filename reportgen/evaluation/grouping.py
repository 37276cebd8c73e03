"""How rows are put in groups, and how the result tables say which group a row is about."""

from collections.abc import Mapping
from datetime import date
from enum import Enum
from typing import Any, Self

import polars as pl

from reportgen.frozen import frozen
from reportgen.sources.predictions import CROSS

PERIOD = "period"
SCOPE = ("model", "by", "segment", PERIOD, "class")


@frozen
class Grouping:
    """With no arguments, the whole data as one group."""

    by: str | None = None  # What the result tables call the columns.
    columns: tuple[str, ...] = ()  # Fixed Enum columns, whose combinations are the segments.
    every: str | None = None  # The length of a period, to group by period too.

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns of a reducer's answer that tell the groups apart. `PERIOD` is a Date."""
        return (*self.columns, PERIOD) if self.every else self.columns

    @property
    def is_whole(self) -> bool:
        return not self.keys

    @property
    def is_periods(self) -> bool:
        return self.keys == (PERIOD,)

    def crossed(self, other: "Grouping") -> "Grouping":
        """A group for each combination of one of these groups and one of the other's."""
        by = "*".join(dict.fromkeys(filter(None, (self.by, other.by)))) or None
        return Grouping(by, tuple(dict.fromkeys(self.columns + other.columns)), self.every or other.every)

    def labels(self, keys: pl.DataFrame) -> dict[str, list[Any]]:
        """The `segment` and `period`, where they apply, of the groups that have these keys."""
        segments = keys.select(self.columns).iter_rows()
        labels: dict[str, list[Any]] = {"segment": list(map(CROSS.join, segments))} if self.columns else {}
        return labels | ({PERIOD: keys[PERIOD].to_list()} if self.every else {})


WHOLE = Grouping()


class Each(Enum):
    EACH = "each"


EACH = Each.EACH


@frozen
class Scope:
    """Picks rows of a result table. A key is null unless it is given: as one value, or as `EACH` for any.

    So `Scope()` is the whole data, `Scope("plan", EACH)` each plan, and `Scope(period=EACH)` each period.
    """

    by: str | Each | None = None
    segment: str | Each | None = None
    period: date | Each | None = None
    class_: str | Each | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        return cls(*map(row.get, SCOPE[1:]))

    @property
    def keys(self) -> dict[str, Any]:
        """By the columns' names."""
        return dict(zip(SCOPE[1:], vars(self).values(), strict=True))
