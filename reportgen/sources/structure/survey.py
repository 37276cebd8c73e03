"""Counts of the rows, and columns worked out from them, in memory or inside an engine."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.settings import Settings
from reportgen.sources.cleaning.typed_rows import AS_IT_IS, Ahead
from reportgen.sources.columns.names import Field, fold
from reportgen.sources.columns.roles import Roles, wanted_names
from reportgen.sources.joins import matching
from reportgen.sources.joins.backend import Backend, Frame, Relation, placed
from reportgen.sources.structure.vocabulary import DECLINED, is_named

MOST_VALUES = 1_000
NO_ID = ["", " ", "NA", "N/A", "NaN", "nan", "null", "NULL", "None", "<NA>", "\\N", "unknown", "Unknown"]


class Survey:
    """A question is about the held-out rows, once `held_out` says which those are."""

    def __init__(
        self, backend: Backend, relation: Relation, roles: Roles, settings: Settings, ahead: Ahead
    ) -> None:
        self.backend, self.relation, self.settings = backend, relation, settings
        self.actual, self.held_out = roles.actual, nw.lit(True)
        # Each case has a row of its own for each value of these: a stacked model, a part of the split.
        self.layers: list[Field] = list(roles.stacking.values())
        own = wanted_names(settings.model_copy(update={"where": {}, "explore": ()}))
        self._taken = {*map(fold, own), *(fold(f.name) for f in (roles.labels | roles.numbers).values())}
        # No question tells a label's codes from its text.
        self._kept = {
            placed(at): ahead[name, how].alias(placed(at))
            for at, name in enumerate(relation.source.columns.names)
            for how in ("label actual", "label model", AS_IT_IS)
            if (name, how) in ahead
        }
        self._counts: dict[tuple[str, ...], int] = {}
        found = (c for c in relation.source.columns.all() if c.is_plain and c.dtype != pl.Null)
        # The user's own, by name, so that their order changes nothing.
        self.columns = sorted(found, key=lambda c: c.name)
        if relation.frame.implementation.is_polars() and not roles.actual.expr.meta.is_column_selection():
            # It is worked out, as from a column for each class.
            frame = nw.from_native(relation.frame.to_native().with_columns(actual=roles.actual.expr))
            self.actual = self.add(roles.actual.name, nw.col("actual"), roles.actual.dtype, frame)

    def is_free(self, column: Field) -> bool:
        """No setting and no other role has it."""
        return fold(column.name) not in self._taken

    def take(self, *columns: Field | None) -> None:
        self._taken |= {fold(column.name) for column in columns if column}

    def named(self, *patterns: str) -> list[Field]:
        return [c for c in self.columns if self.is_free(c) and is_named(c.name, *patterns)]

    def called(self, name: str) -> Field | None:
        return next((column for column in self.columns if column.name == name), None)

    def given(self, setting: str) -> Field | None:
        name = getattr(self.settings, setting)
        return (
            self.relation.source.columns.get(name, f"--{setting}") if name not in (None, DECLINED) else None
        )

    def name(self, column: Field) -> str:
        return self.relation.name_of(column)

    def text(self, column: Field) -> nw.Expr:
        return nw.col(self.name(column)).cast(nw.String)

    def has_value(self, column: Field) -> nw.Expr:
        values = nw.col(self.name(column))
        if column.is_text:
            return ~values.is_null() & ~self.text(column).is_in(NO_ID)
        return ~values.is_null() & ~values.is_nan() if column.dtype.is_float() else ~values.is_null()

    @property
    def has_outcome(self) -> nw.Expr:
        is_missing = nw.col(self.name(self.actual)).is_null()
        if self.actual.is_text:
            is_missing |= self.text(self.actual).is_in(["", " ", "NA"])
        return is_missing | ~is_missing if self.settings.missing_outcome == "negative" else ~is_missing

    def rows(self, *columns: Field) -> Frame:
        """Every row, with these columns and the `layers`. In memory, each column is read once."""
        names = list(dict.fromkeys(map(self.name, (*columns, *self.layers))))
        if not self.backend.holds_rows:
            return self.relation.frame.select(names)
        if unread := [name for name in names if name not in self._kept]:
            self._kept |= self.relation.source.collect(
                self.relation.frame.select(unread).to_native()
            ).to_dict()
        return nw.from_native(pl.DataFrame([self._kept[name] for name in names]).lazy())

    def values(self, column: Field) -> list[str | None]:
        """As text, for the rows that have an outcome. Stops at `MOST_VALUES`."""
        rows = self.rows(column, self.actual).filter(self.held_out, self.has_outcome)
        found = self.backend.distinct(self.relation.source, rows, self.relation.plain(column), MOST_VALUES)
        return found.cast(pl.String).sort().to_list()

    def tally(self, *columns: Field) -> pl.DataFrame:
        """The `rows` of each combination that has an outcome, under the columns' `name`s."""
        rows = self.rows(*columns, self.actual).filter(self.held_out, self.has_outcome)
        keys = {self.name(column): self.text(column) for column in columns}
        return self.backend.collect(rows.select(**keys).group_by(list(keys)).agg(rows=nw.len()))

    def size(self, column: Field) -> int:
        """The number of rows that have a value."""
        rows = self.rows(column).filter(self.held_out, self.has_value(column))
        return int(self.backend.collect(rows.select(nw.len())).item())

    def count(self, column: Field, *others: Field | None) -> int:
        """Among those rows, the combinations of the column, the others and the `layers`."""
        present = [other for other in others if other]
        keys = tuple(dict.fromkeys(map(self.name, (column, *present, *self.layers))))
        if keys not in self._counts:
            rows = self.rows(column, *present).filter(self.held_out, self.has_value(column))
            self._counts[keys] = self.backend.count_distinct(rows, keys)
        return self._counts[keys]

    def recurs(self, column: Field, *others: Field | None) -> bool:
        """Some value is there twice with the same values of the others."""
        is_new = all(keys[0] != self.name(column) for keys in self._counts)
        if (
            is_new
            and self.backend.holds_rows
            and matching.all_differ(self.backend.collect(self.rows(column)))
        ):
            return False  # The usual answer, without picking out the rows that count.
        return self.count(column, *others) < self.size(column)

    def has_gaps(self, column: Field) -> bool:
        """Some row with an outcome has no value, be it held out or not."""
        rows = self.rows(column, self.actual).filter(self.has_outcome, ~self.has_value(column))
        return not self.backend.collect(rows.select(gap=nw.col(self.name(self.actual))).head(1)).is_empty()

    def add(self, name: str, values: nw.Expr, dtype: pl.DataType, frame: Frame | None = None) -> Field:
        """A column after the last, worked out in `frame` if that is given. Messages call it `name`."""
        at = len(self.relation.source.schema)
        rows = (self.relation.frame if frame is None else frame).with_columns(values.alias(placed(at)))
        self.relation = self.relation.with_frame(rows.select(map(placed, range(at + 1))), {f"\0{at}": dtype})
        return Field(name, pl.nth(at), dtype)

    def lookup(self, column: Field, table: Mapping[str, Any]) -> nw.Expr:
        """For a column of few values. Null for any other."""
        found = [
            nw.when(self.text(column).is_in([old for old in table if table[old] == new])).then(nw.lit(new))
            for new in dict.fromkeys(table.values())
        ]
        return nw.coalesce(*found) if found[1:] else found[0]
