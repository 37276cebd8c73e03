"""Polars on one machine, a batch of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.backends.engine import Engine, Totals
from reportgen.engines.backends.merging import merge_dense, merge_sparse
from reportgen.engines.backends.scratch import PART, Scratch
from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.cleaning import checks, typed_rows
from reportgen.sources.cleaning.profile import Profile
from reportgen.sources.columns.roles import Roles
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.joins import ids
from reportgen.sources.joins.backend import Backend, Frame, Relation
from reportgen.sources.parsing import dates
from reportgen.sources.source import ROW, Source, read_errors

# Values in a batch. The totals are fetched into the cache once for each, so larger ones are faster.
BATCH = 10_000_000
MOST_DENSE = 6_100_000  # Keys whose totals are always kept in plain arrays.
BUCKET = 2_000_000  # Rows that are joined or grouped by id at a time.
_BATCH_CELLS = 4_000_000
_LEAD = 10_000
_SAMPLE = 500_000
_MOST_NAMES = 100_000
_FEW_GROUPS = 2_000  # Polars sums up to about twice as many as they come.


class Streaming(Engine):
    title = "Polars streaming"
    has_rows = is_in_process = True

    def __init__(self, predictions: Source, open_table: Callable[[ReadOptions], Source]) -> None:
        super().__init__()
        self._predictions, self._open_table = predictions, open_table
        self._sources: list[Source] = []  # The predictions, and any outcomes.
        self._scratch = Scratch()

    def open(self, locations: Sequence[str], options: ReadOptions) -> Relation:
        source = self._open_table(options) if self._sources else self._predictions
        self._sources = [self._predictions, *[source] * options.for_outcomes]
        # Like the readers that can't be lazy, a join leaves out unneeded columns.
        return Relation.local(source, options.needs)

    @property
    def _name(self) -> str:
        return " or ".join(source.name for source in self._sources)

    @cached_property
    def _rows(self) -> int:
        return sum(source.collect(source.frame.select(pl.len())).item() for source in self._sources)

    def _buckets(self, frame: Frame, key: str) -> Iterator[pl.DataFrame]:
        count = self._rows // BUCKET + 1
        rows = frame.to_native().with_columns((pl.col(key).hash() % count).cast(pl.UInt32).alias(PART))
        return self.collect_parts(nw.from_native(rows), count)

    def by_key(self, key: str, work: Callable[..., Frame], *frames: Frame) -> Frame:
        """A bucket of keys at a time, as Polars would hold every key at once."""
        if self._rows < BUCKET:
            return work(*frames)
        natives = [frame.to_native() for frame in frames]

        def results() -> Iterator[pl.DataFrame]:
            for buckets in zip(*(self._buckets(frame, key) for frame in frames), strict=True):
                parts = (
                    b.lazy() if b.width else rows.clear() for b, rows in zip(buckets, natives, strict=True)
                )
                yield self._collect(work(*map(nw.from_native, parts)))

        return nw.from_native(self._scratch.keep(results()))

    def in_buckets(self, frame: Frame, key: str) -> list[Frame]:
        buckets = (rows.with_columns(_numbered(rows[key])) for rows in self._buckets(frame, key) if len(rows))
        return [nw.from_native(self._scratch.keep_unpacked(rows)) for rows in buckets]

    def parts(self, frame: Frame, count: int) -> Iterator[Frame]:
        if count == 1:
            yield frame.drop(PART)
            return
        empty = frame.drop(PART).to_native().clear().collect()
        for pieces in Scratch().deal(self.batches(frame, BUCKET), count):
            scratch = Scratch()  # Its files go when the next takes its place.
            yield nw.from_native(scratch.keep(chain([empty], pieces)))

    def looking_up(self, keys: pl.DataFrame, values: pl.DataFrame) -> Callable[[Frame], Frame]:
        """A small whole number is an index, which is several times faster than a join."""
        key = keys.to_series()
        if (
            keys.width > 1
            or not key.dtype.is_integer()
            or (span := int(key.to_numpy().max(initial=0)) + 1) > MOST_DENSE
        ):
            return super().looking_up(keys, values)
        places = pl.repeat(None, span + 1, dtype=pl.UInt32, eager=True).scatter(key, np.arange(len(key)))
        index = pl.col(key.name).clip(upper_bound=span).cast(pl.UInt32)
        found = {
            column.name: index.map_batches(column.gather(places).gather, column.dtype, is_elementwise=True)
            for column in values
        }
        return lambda rows: nw.from_native(rows.to_native().with_columns(**found))

    def hold(self, frame: Frame, source: Source) -> Frame:
        """Text is split into fields just once."""
        if not source.spaced:
            return frame
        batches = self.batches(frame, _BATCH_CELLS // len(source.schema))
        return nw.from_native(self._scratch.keep(chain([frame.to_native().clear().collect()], batches)))

    def lookup(self, table: pl.DataFrame) -> Frame:
        return nw.from_native(table.lazy())

    def recode(self, frame: Frame, column: str, old: pl.Series, new: pl.Series) -> Frame:
        if old.dtype != pl.String or old.has_nulls() or not 0 < len(old) <= _MOST_NAMES:
            return Backend.recode(self, frame, column, old, new)
        old, new = old.gather(new.arg_sort()), new.sort()
        places = pl.col(column).cast(pl.Enum(old), strict=False).to_physical()  # Twice as fast, for text.
        values = places.map_batches(new.gather, new.dtype, is_elementwise=True)
        if new.dtype.is_integer() and new.to_list() == list(range(len(new))):
            values = places.cast(new.dtype)
        return nw.from_native(frame.to_native().with_columns(values))  # type: ignore[no-any-return]

    def _collect(self, frame: Frame) -> pl.DataFrame:
        with read_errors(self._name):
            return frame.to_native().collect(engine="streaming")  # type: ignore[no-any-return]

    def _batches(self, frame: Frame, size: int) -> Iterator[pl.DataFrame]:
        with read_errors(self._name):
            yield from frame.to_native().collect_batches(chunk_size=size)

    def total(self, frame: Frame, totals: Totals) -> pl.DataFrame:
        """With many groups, Polars' own group_by keeps more of the input the longer it is."""
        if totals.is_optional:
            return super().total(frame, totals)
        if totals.span is None:
            is_long = bool(totals.keys) and self._rows > BATCH
            first = self._collect(totals.grouped(frame.head(_SAMPLE))) if totals.most or is_long else ()
            # The first rows are enough to show that a column holds ids, which would fill the memory.
            if isinstance(first, pl.DataFrame) and len(first) == totals.most:
                return first
            if not is_long or len(first) < _FEW_GROUPS:
                return super().total(frame, totals)
        values = totals.values(frame)
        batches = self.batches(values, BATCH // len(values.collect_schema()))
        # Arrays for every possible key waste memory only where most keys can have no row.
        if totals.span and totals.span <= max(MOST_DENSE, min(self._rows // 4, 4 * MOST_DENSE)):
            return merge_dense(batches, totals, totals.span)
        return merge_sparse(batches, totals)

    def read(self, relation: Relation, roles: Roles, settings: Settings) -> Frame:
        source = relation.source
        self._reads = (source, roles, settings)
        typed_rows.check_types(source, roles)
        is_written = any(column.is_text for column in roles.numbers.values()) or (
            roles.time is not None and roles.time.dtype not in (pl.Date, pl.Datetime)
        )
        if is_written or source.spaced:
            # Text is parsed just once.
            return nw.from_native(self._scratch.keep(rows.drop(ROW) for rows, _ in self._cleaned()))
        found = {role: column.expr for role, column in roles.categories.items()}
        found |= {role: typed_rows.number(column).fill_nan(None) for role, column in roles.numbers.items()}
        found |= {role: column.expr for role, column in {**roles.ids, **roles.levels}.items()}
        if roles.time:
            found["time"] = dates.typed_days(roles.time.expr, roles.time.dtype, settings.time_zone)
        return nw.from_native(_plain(source.frame.select(**found), roles))

    def _cleaned(self) -> Iterator[tuple[pl.DataFrame, Source]]:
        """The rows as they are read into memory, a batch at a time.

        Each is read after the source's first few rows, which show how its numbers and dates are written.
        """
        source, roles, settings = self._reads
        lead, start = pl.DataFrame(schema=source.schema), 0
        size = max(_BATCH_CELLS // len(source.schema), 2 * _LEAD)
        for rows in self.batches(nw.from_native(source.frame), size):
            position = partial(_position, source, len(lead), start)
            batch = replace(source, frame=pl.concat([lead, rows]).lazy(), position=position)
            found = typed_rows.read_rows(batch, roles, settings)
            checks.check_amounts(Profile(found, batch), roles)
            found = typed_rows.with_days(found, roles.time, batch, settings) if roles.time else found
            found = found if ROW in found.columns else found.with_row_index(ROW)
            yield _plain(found.lazy().filter(pl.col(ROW) >= len(lead)), roles).collect(), batch
            lead, start = lead if start else rows.head(_LEAD), start + len(rows)
        if not start:
            raise checks.no_rows(source)

    def check(self, check: Callable[[Profile], None], profile: Profile) -> None:
        try:
            check(profile)
        except InputError:
            for rows, batch in self._cleaned() if self._reads[0].parts() else ():
                check(Profile(rows, batch))
            raise


def _numbered(keys: pl.Series) -> pl.Series:
    """From 0, with no number left out."""
    places = ids.distinct(keys)[1].to_numpy()
    return pl.Series(keys.name, (np.cumsum(np.bincount(places) > 0, dtype=np.int32) - 1)[places])


def _position(source: Source, lead: int, start: int, row: int) -> int:
    return source.position(row if row < lead else row - lead + start)


def _plain(rows: pl.LazyFrame, roles: Roles) -> pl.LazyFrame:
    """Categories in types that mean the same in every batch."""
    changes = [
        pl.col(role).fill_nan(None) if column.dtype.is_float() else pl.col(role).cast(pl.String)
        for role, column in roles.categories.items()
        if role not in roles.measurements
        and (column.dtype.is_float() or column.is_text or column.dtype in (pl.Null, pl.Binary))
    ]
    return rows.with_columns(changes)
