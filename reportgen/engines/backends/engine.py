"""What an engine has to do. The defaults suit one that runs SQL."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.engines.backends.progress import Progress
from reportgen.engines.backends.scratch import PART, Scratch
from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources.cleaning.profile import Profile
from reportgen.sources.cleaning.typed_rows import check_types
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.joins.backend import Backend, Relation
from reportgen.sources.joins.backend import Frame as Frame
from reportgen.sources.joins.backend import one_if as one_if
from reportgen.sources.predictions import ROWS, Note
from reportgen.sources.source import Source

FETCHED_ROWS = 2_000_000  # At a time, where an engine gives rows and not totals.


def remote(name: str, schema: Mapping[str, Any], native: Any, origin: Note, *files: Path) -> Relation:
    source = Source(name, pl.LazyFrame(schema=schema), list, files, lambda: [origin])
    return Relation(source, nw.from_native(native))


@frozen
class Totals:
    """What to work out for each group, besides its number of `ROWS`. Each is given under its own name."""

    keys: Mapping[str, nw.Expr] = field(default_factory=dict)
    sums: Mapping[str, nw.Expr] = field(default_factory=dict)
    ranges: Mapping[str, nw.Expr] = field(default_factory=dict)  # Given as `<name>_low` and `<name>_high`.
    gaps: Sequence[str] = ()  # Columns whose nulls are counted, as `<name>_gaps`.
    most: int | None = None  # Give no more groups than this.
    is_optional: bool = False  # The rows fit in memory, so merging them only saves on transport.
    span: int | None = None  # There is one key, a whole number from 0 up to this, and no value is null.

    def _columns(self) -> dict[str, nw.Expr]:
        """They go to `with_columns`, which unlike `select` gives a constant the length of the frame."""
        sums = {name: value.cast(nw.Float64) for name, value in self.sums.items()}
        return {**self.keys, **sums, **self.ranges, **{f"{c}_gaps": nw.col(c) for c in self.gaps}}

    def values(self, frame: Frame) -> Frame:
        return frame.with_columns(**(columns := self._columns())).select(list(columns))

    def grouped(self, frame: Frame) -> Frame:
        figures = {ROWS: nw.len().cast(nw.Int64)} | {name: nw.col(name).sum() for name in self.sums}
        for name in self.ranges:
            figures |= {f"{name}_low": nw.col(name).min(), f"{name}_high": nw.col(name).max()}
        figures |= {f"{c}_gaps": nw.len() - nw.col(f"{c}_gaps").count() for c in self.gaps}
        values = frame.with_columns(**self._columns())
        groups = values.group_by(list(self.keys)).agg(**figures) if self.keys else values.select(**figures)
        return groups.head(self.most) if self.most else groups


def columns(*names: str) -> dict[str, nw.Expr]:
    return {name: nw.col(name) for name in names}


class Engine(Backend, ABC):
    title: str
    holds_rows = False
    has_rows = False  # A `Relation`'s source holds the rows, and not just their columns.
    is_in_process = False  # So its rows cost nothing to transport.
    # Up to this many rows are grouped by their own scores. More are put in bins.
    most_unbinned = 2_000_000

    def __init__(self) -> None:
        self.progress = Progress()

    @abstractmethod
    def open(self, locations: Sequence[str], options: ReadOptions) -> Relation:
        """What is at the locations, unless the predictions were given in Python."""

    @abstractmethod
    def lookup(self, table: pl.DataFrame) -> Frame:
        """A small table that the rows can be joined to. Nothing is written to the source."""

    @abstractmethod
    def _collect(self, frame: Frame) -> pl.DataFrame: ...

    def collect(self, frame: Frame) -> pl.DataFrame:
        self.progress.start_pass()
        return self._collect(frame)

    def needs_bins(self, rows: int) -> bool:
        return rows > self.most_unbinned

    def total(self, frame: Frame, totals: Totals) -> pl.DataFrame:
        if totals.is_optional and self.is_in_process:
            return self.collect(totals.values(frame)).with_columns(pl.lit(1, pl.UInt8).alias(ROWS))
        return self.collect(totals.grouped(frame))

    def _batches(self, frame: Frame, size: int) -> Iterator[pl.DataFrame]:
        """The rows of one query, about so many at a time."""
        yield self._collect(frame)

    def batches(self, frame: Frame, size: int) -> Iterator[pl.DataFrame]:
        self.progress.start_pass()
        rows = 0
        for batch in self._batches(frame, size):
            yield batch
            self.progress.advance(rows := rows + len(batch))

    def parts(self, frame: Frame, count: int) -> Iterator[Frame]:
        """The rows whose `PART` is 0, then 1 and so on. Each part is to be read before the next is taken."""
        return (frame.filter(nw.col(PART) == number).drop(PART) for number in range(count))

    def collect_parts(self, frame: Frame, count: int) -> Iterator[pl.DataFrame]:
        """The same where each part fits in memory, from one pass. An empty one may have no columns."""
        return Scratch().gather(self.batches(frame, FETCHED_ROWS), count)

    def in_buckets(self, frame: Frame, key: str) -> list[Frame]:
        """Only if it `has_rows`. Equal keys share a bucket, in which they are replaced by numbers from 0."""
        raise NotImplementedError

    def looking_up(self, keys: pl.DataFrame, values: pl.DataFrame) -> Callable[[Frame], Frame]:
        """Adds the values to rows with these keys, and null to others. No index is null or negative."""
        table = self.lookup(keys.hstack(values))
        return lambda rows: rows.join(table, on=keys.columns, how="left")

    def count(self, frame: Frame) -> int:
        return int(self.collect(frame.select(nw.len())).item())

    def count_distinct(self, frame: Frame, keys: Sequence[str]) -> int:
        def count(rows: Frame) -> Frame:
            return rows.group_by(list(keys)).agg(nw.len()).select(nw.len())

        return int(self.collect(self.by_key(keys[0], count, frame.select(keys))).sum().item())

    def keep(self, frame: Frame, source: Source | None = None) -> Frame:
        return frame

    def named(self, frame: Frame) -> Frame:
        """The same rows, with which many queries will start."""
        return frame

    def left_join(self, left: Frame, right: Frame, on: str) -> Frame:
        return left.join(right, on=on, how="left")

    def recode(self, frame: Frame, column: str, old: pl.Series, new: pl.Series) -> Frame:
        table = self.lookup(pl.DataFrame({column: old, "recoded": new}))
        return self.left_join(frame, table, column).drop(column).rename({"recoded": column})

    def read(self, relation: Relation, roles: Roles, settings: Settings) -> Frame:
        """The needed columns under their fixed names. `time` is a Date, unless it is still to be parsed."""
        check_types(relation.source, roles)
        frame = relation.frame
        found = {role: relation.plain(column) for role, column in roles.categories.items()}
        for role, column in roles.numbers.items():
            found[role] = self._number(relation, column)
        found |= {
            role: nw.col(relation.name_of(column)) for role, column in {**roles.ids, **roles.levels}.items()
        }
        if roles.time:
            name, dtype = relation.name_of(roles.time), roles.time.dtype
            found["time"] = nw.col(name).cast(nw.Date if dtype in (pl.Date, pl.Datetime) else nw.String)
            if isinstance(dtype, pl.Datetime) and dtype.time_zone:
                frame, found["time"] = self.with_local_day(frame, name, settings.time_zone), nw.col("time")
        return frame.select(**found)

    def _number(self, relation: Relation, column: Field) -> nw.Expr:
        if column.is_text:
            raise InputError(
                f"Column {column.name!r} of {relation.source.name} holds text, and {self.title} is asked for "
                "numbers. Cast it to a number first, as --query can."
            )
        values = nw.col(relation.name_of(column))
        values = (one_if(values) if column.dtype == pl.Boolean else values).cast(nw.Float64)
        return nw.when(~values.is_nan()).then(values)

    def check(self, check: Callable[[Profile], None], profile: Profile) -> None:
        """An engine whose rows have numbers repeats a check that failed, so that it names the row."""
        check(profile)
