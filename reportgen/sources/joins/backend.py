"""What joining and pairing need of the system that holds the rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.sources.columns.names import Field
from reportgen.sources.joins import matching
from reportgen.sources.source import ROW, Source, read_errors

Frame = nw.LazyFrame[Any]

_MOST_FOUND = 100_000


def placed(position: int) -> str:
    """Columns go by position in a backend, so that no user's name needs quoting twice."""
    return f"c{position}"


def one_if(test: nw.Expr) -> nw.Expr:
    return test.cast(nw.Int32)


def named(frame: Frame, schema: Mapping[str, pl.DataType]) -> pl.LazyFrame:
    """The frame for a relation's source."""
    if not frame.implementation.is_polars():
        return pl.LazyFrame(schema=schema)
    rows: pl.LazyFrame = frame.to_native()
    return rows.select(pl.col(placed(at)).alias(name) for at, name in enumerate(schema))


@frozen
class Relation:
    """A user's table in a backend."""

    source: Source  # Unless Polars reads it, its frame has the columns and no rows.
    frame: Frame  # Its columns are `placed`.

    @classmethod
    def local(cls, source: Source, needs: Callable[[str], bool] = lambda name: True) -> "Relation":
        values = (pl.nth(at) if needs(name) else pl.lit(None) for at, name in enumerate(source.schema))
        return cls(
            source, nw.from_native(source.frame.select(v.alias(placed(at)) for at, v in enumerate(values)))
        )

    def with_frame(self, frame: Frame, added: Mapping[str, pl.DataType] | None = None) -> "Relation":
        """With other rows, or with more columns after the last."""
        schema = {**self.source.schema, **(added or {})}
        return Relation(replace(self.source, frame=named(frame, schema)), frame)

    def keeping(self, rows: Frame, *tests: nw.Expr) -> "Relation":
        """Those that pass the tests. `rows` are the relation's own, perhaps with more columns."""
        source = self.source

        def position(row: int) -> int:
            kept = nw.from_native(rows.to_native().with_row_index(ROW)).filter(*tests).select(ROW)
            return source.position(source.collect(kept.to_native().slice(row, 1)).item())

        found = self.with_frame(rows.filter(*tests).select(map(placed, range(len(source.schema)))))
        name = source.general_name or source.name
        return replace(found, source=replace(found.source, name=name, position=position))

    def holds(self, column: Field) -> bool:
        """It is a column of plain values, and not nested in another."""
        is_own = any(column.expr.meta.eq(own.expr) for own in self.source.columns.all())
        return is_own and column.is_plain

    def plain(self, column: Field) -> nw.Expr:
        """A column of labels or ids, in a type that every backend compares alike."""
        values = nw.col(self.name_of(column))
        is_plain = column.dtype.is_integer() or column.dtype in (pl.Boolean, pl.String)
        return values if is_plain else values.cast(nw.String)

    def name_of(self, column: Field) -> str:
        for position in range(len(self.source.schema)):
            if column.expr.meta.eq(pl.nth(position)):
                return placed(position)
        raise InputError(
            f"{column.name!r} is inside a nested column of {self.source.name}, which this engine can't "
            "open. Select it as a column of its own."
        )


class Backend:
    """Polars in memory. An engine overrides what it does differently."""

    holds_rows = True

    def collect(self, frame: Frame) -> pl.DataFrame:
        return frame.to_native().collect()  # type: ignore[no-any-return]

    def keep(self, frame: Frame, source: Source | None = None) -> Frame:
        """Rows that are about to be read several times."""
        return nw.from_native((source.collect(frame.to_native()) if source else self.collect(frame)).lazy())

    def fenced(self, frame: Frame) -> Frame:
        """The same rows. A column that was worked out isn't worked out again wherever it is used."""
        return frame

    def hold(self, frame: Frame, source: Source) -> Frame:
        """A source's rows, from which several reports will be made."""
        return self.keep(frame, source)

    def distinct(self, source: Source, frame: Frame, values: nw.Expr, most: int) -> pl.Series:
        """Up to so many different values, null among them."""
        with read_errors(source.name):
            return self.collect(frame.select(value=values).unique().head(most)).to_series()

    def count_distinct(self, frame: Frame, keys: Sequence[str]) -> int:
        rows: pl.DataFrame = self.collect(frame.select(keys))
        if matching.all_differ(rows):
            return len(rows)
        return rows.n_unique() if rows.width > 1 else rows.to_series().n_unique()

    def recode(self, frame: Frame, column: str, old: pl.Series, new: pl.Series) -> Frame:
        """Replace a column's values. One that `old` lacks becomes null."""
        values = pl.col(column).replace_strict(old, new, default=None, return_dtype=new.dtype)
        return nw.from_native(frame.to_native().with_columns(values))  # type: ignore[no-any-return]

    def with_local_day(self, frame: Frame, column: str, zone: str) -> Frame:
        """Add `time`: the day in a zone of a column of instants."""
        day = pl.col(column).dt.convert_time_zone(zone).dt.date()
        return nw.from_native(frame.to_native().with_columns(time=day))  # type: ignore[no-any-return]

    def by_key(self, key: str, work: Callable[..., Frame], *frames: Frame) -> Frame:
        """`work(*frames)`, where it joins or groups on a key with about as many values as there are rows.

        An engine may do the work in parts, each with every row of some keys, and stack the results.
        """
        return work(*frames)

    def left_join(self, left: Frame, right: Frame, on: str) -> Frame:
        """In the order of the source, so that a message can still name a row. `right` has each key once."""
        ours, theirs = self.collect(left), self.collect(right)
        places = matching.places(ours[on], theirs[on])
        added = pl.DataFrame([column.rechunk().gather(places) for column in theirs if column.name != on])
        return nw.from_native(pl.concat([ours.lazy(), added.lazy()], how="horizontal"))

    def with_hex(self, frame: Frame, column: str) -> Frame:
        """Write a binary column in lower-case hexadecimal."""
        return nw.from_native(frame.to_native().with_columns(pl.col(column).bin.encode("hex")))  # type: ignore[no-any-return]

    def with_hash(self, frame: Frame, column: str, name: str, span: int) -> Frame:
        """Add a hash of a text column, as an Int64 that is within `span` of zero."""
        hashed = (pl.col(column).hash() % span).cast(pl.Int64)
        return nw.from_native(frame.to_native().with_columns(hashed.alias(name)))  # type: ignore[no-any-return]

    def find(self, frame: Frame, test: nw.Expr) -> pl.DataFrame:
        """The rows at fault. Where rows have an order, `ROW` is their position."""
        if frame.implementation.is_polars():
            frame = nw.from_native(frame.to_native().with_row_index(ROW))
        else:
            frame = frame.with_columns(nw.lit(0).alias(ROW))
        return self.collect(frame.filter(test).head(_MOST_FOUND))
