"""An extent as a choice of files, and as a filter that a scan applies by its statistics."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import reduce
from operator import and_, ge, lt
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.sources.columns.names import fold
from reportgen.sources.formats.files import File
from reportgen.sources.joins.backend import Frame, Relation, placed
from reportgen.sources.pushdown.extent import ZONES, Extent, passing, place_of

_FILE = "file of the row"
_KINDS: dict[Any, type] = {pl.Date: date, pl.Datetime: datetime, pl.String: str, pl.Int32: int, pl.Int64: int}


def in_ranges(relation: Relation, extent: Extent | None) -> Relation:
    schema = relation.source.schema
    if not extent or (at := place_of(extent.column, schema.names())) is None:
        return relation
    dtype = schema.dtypes()[at]
    is_exact = relation.frame.implementation.is_polars() and not _zone(dtype)
    test = _test(relation.frame, placed(at), dtype, extent, 0 if is_exact else ZONES)
    if test is None:
        return relation
    found = relation.with_frame(relation.frame.filter(test))
    return replace(found, source=replace(found.source, is_partial=True))


def _zone(dtype: pl.DataType) -> str | None:
    return dtype.time_zone if isinstance(dtype, pl.Datetime) else None


def _test(frame: Frame, name: str, dtype: pl.DataType, extent: Extent, margin: int) -> nw.Expr | None:
    def limit(end: Any) -> nw.Expr:
        if dtype != pl.Datetime:
            return nw.lit(end)
        instant = nw.lit(datetime.combine(end, time(), UTC if _zone(dtype) else None))
        return instant.cast(frame.collect_schema()[name]) if frame.implementation.is_polars() else instant

    if not (ranges := extent.ranges(_KINDS.get(dtype.base_type()), margin)):
        return None
    column = nw.col(name)
    test = column.is_null()
    for low, high in ranges:
        test |= reduce(
            and_, (sign(column, limit(end)) for sign, end in ((ge, low), (lt, high)) if end is not None)
        )
    return test


def files_within(files: Sequence[File], own: pl.Schema, extent: Extent) -> Sequence[File]:
    """Never none. `own` are the columns that a file holds, beside those that its folders stand for."""
    held, kept = set(map(fold, own)), files

    def folder_of(name: str | None) -> str | None:
        keys = list(files[-1].partitions)
        is_everywhere = (at := place_of(name, keys)) is not None and all(
            keys[at] in f.partitions for f in kept
        )
        return keys[at] if at is not None and is_everywhere and fold(keys[at]) not in held else None

    if key := folder_of(extent.column):
        kept = [file for file in kept if extent.may_hold(file.partitions[key])]
    elif (at := place_of(extent.column, own.names())) is not None:
        kept = _by_rows(kept, own.names()[at], own.dtypes()[at], extent)
    for name, wanted in extent.where:
        if (key := folder_of(name)) and (values := passing(wanted, list({f.partitions[key] for f in kept}))):
            kept = [file for file in kept if file.partitions[key] in values]
    return kept or files[-1:]


def _by_rows(files: Sequence[File], name: str, dtype: pl.DataType, extent: Extent) -> Sequence[File]:
    """One scan of all the Parquet files, which needs only the footers of most."""
    if any(file.format != "parquet" or isinstance(file.content, bytes) for file in files):
        return files
    paths = [str(file.content) for file in files]
    try:
        scan = pl.scan_parquet(paths, glob=False, hive_partitioning=False, include_file_paths=_FILE)
        times = nw.from_native(
            scan.select(_FILE, pl.nth(scan.collect_schema().names().index(name)).alias("time"))
        )
        if (test := _test(times, "time", dtype, extent, ZONES)) is None:
            return files
        found = set(times.filter(test).to_native().select(_FILE).unique().collect().to_series())
    except (pl.exceptions.PolarsError, OSError, ValueError):  # They differ, and have to be opened one by one.
        return files
    # Were Polars to write a path in another way, its file would be lost.
    return [file for file in files if str(file.content) in found] if found <= set(paths) else files
