"""Opens any source as one LazyFrame with the user's columns."""

import gzip
import hashlib
import json
import os
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.errors import InputError, listing
from reportgen.settings import Settings
from reportgen.settings.data import EVERY_COLUMN
from reportgen.sources.columns.names import fold
from reportgen.sources.columns.roles import wanted_names
from reportgen.sources.formats import addresses, stores
from reportgen.sources.formats.files import (
    Content,
    File,
    format_by_signature,
    format_of,
    list_files,
    local_glob,
    stream,
)
from reportgen.sources.formats.lakes import finding
from reportgen.sources.formats.lakes.table import LakeTable
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.formats.parquet import scan_parquet
from reportgen.sources.formats.secrets import STORES, scrub
from reportgen.sources.predictions import Note
from reportgen.sources.source import ENCODING_ADVICE, Part, Source, read_errors, single

_GZIP = b"\x1f\x8b"


def read_options(settings: Settings, filter_columns: Sequence[str] = ()) -> ReadOptions:
    return ReadOptions(
        wanted=frozenset(map(fold, wanted_names(settings, filter_columns))),
        # Any column may be one of caret's tuning parameters.
        complete=bool(
            settings.actual_column and (settings.score or settings.predicted) and not settings.classes
        )
        and settings.actual != "obs"
        and EVERY_COLUMN not in settings.explore,
        encoding=settings.encoding,
        table=settings.table or settings.sheet,
        query=settings.query,
        actual=settings.actual_column,
        scores=(*settings.score, *settings.class_score.values()),
        predicted=tuple(settings.predicted),
    )


def open_table(frame: object, settings: Settings, options: ReadOptions) -> Source:
    """The predictions or, as the options say, the outcomes."""
    if frame is None or options.for_outcomes:
        return open_locations(options.locations(settings), options)
    from reportgen.sources.formats.frames import open_frame

    source = open_frame(frame, options)
    return _in_ranges(source, options) if isinstance(frame, pl.LazyFrame) else source


def _in_ranges(source: Source, options: ReadOptions) -> Source:
    if not (options.extent and options.extent.column):
        return source
    from reportgen.sources.joins.backend import Relation
    from reportgen.sources.pushdown.scans import in_ranges

    return in_ranges(Relation.local(source), options.extent).source


def joined(predictions: Source, settings: Settings, options: ReadOptions, frame: object = None) -> Source:
    """With the outcomes, if they are in another table."""
    if not settings.joins_outcomes:
        return predictions
    from reportgen.sources.joins.backend import Backend, Relation
    from reportgen.sources.pushdown import outcomes

    def opened(options: ReadOptions) -> Relation:
        return Relation.local(open_table(frame, settings, options), options.needs)

    ours = Relation.local(predictions, options.needs)
    return outcomes.joined(Backend(), ours, opened, settings, options).source


def filtered(source: Source, settings: Settings) -> Source:
    """With only the rows that `where` asks for."""
    if not settings.where:
        return source
    from reportgen.sources.joins.backend import Backend, Relation
    from reportgen.sources.structure.where import distinct_values, narrowed

    whole = Relation.local(source)
    return narrowed(whole, settings.where, partial(distinct_values, Backend(), whole)).source


def open_locations(locations: Sequence[str], options: ReadOptions) -> Source:
    if not locations:
        raise InputError("Say where the predictions are: give a file, or set `source` in the job file.")
    files: dict[str, File] = {}
    for location in locations:
        if whole := _open_whole(location, options):
            if len(locations) > 1:
                raise InputError(f"{whole.name} can't be combined with other sources. Give it alone.")
            return whole
        if location not in options.listed:
            options.listed[location] = (stores.list_objects if "://" in location else list_files)(location)
        for file in options.listed[location]:
            files.setdefault(file.place or file.name, file)  # One that two patterns match is still read once.
    if options.query:
        raise InputError(f"{options.flag('query')} needs a database as the source. Drop it to read a file.")
    return replace(_open_current(files, options), general_name=_general_name(locations))


def _general_name(locations: Sequence[str]) -> str:
    if locations[1:]:
        return "several files"
    return "" if locations[0] == "-" else Path(scrub(locations[0])).absolute().name


def _open_current(files: Mapping[str, File], options: ReadOptions) -> Source:
    """Without the files that a Delta or Iceberg table has replaced."""
    stored = {
        place
        for place, file in files.items()
        if file.place and (file.format in ("parquet", None) or finding.is_bookkeeping(place))
    }
    current = finding.current(stored, _glob, alone=len(stored) == len(files))
    if current.table and current.is_whole:
        return _open_lake(current.table, options)
    unused = stored.difference(current.files)
    return _within_extent([file for place, file in files.items() if place not in unused], options)


def _within_extent(files: Sequence[File], options: ReadOptions) -> Source:
    if not options.extent:
        return _combine(files, options)
    from reportgen.sources.pushdown.scans import files_within

    kept = files
    may_differ = files[1:] and (files[-1].partitions or files[-1].format == "parquet")
    if may_differ and (last := _open_file(files[-1], options)):
        kept = files_within(files, single(last.name, last.frame).schema, options.extent)
    source = replace(_combine(kept, options), files=_paths(files), is_partial=len(kept) < len(files))
    return _in_ranges(source, options) if all(file.format in ("parquet", "ipc") for file in kept) else source


def _paths(files: Sequence[File]) -> tuple[Path, ...]:
    return tuple(file.content for file in files if isinstance(file.content, Path))


def _glob(pattern: str) -> list[str]:
    return stores.store_glob(pattern) if "://" in pattern else local_glob(pattern)


def _open_whole(location: str, options: ReadOptions) -> Source | None:
    """A database, or a Delta or Iceberg table, none of which is a list of files."""
    if addresses.is_postgres(location):
        from reportgen.sources.formats.databases import read_postgres

        return read_postgres(location, options)
    path = addresses.file_of(location, "sqlite")
    if path != location or ("://" not in location and _is_sqlite(Path(location))):
        from reportgen.sources.formats.databases import read_sqlite

        list_files(path)
        return read_sqlite(Path(path), options)
    if "://" not in location:
        location = os.path.realpath(os.path.expanduser(location)).replace(os.sep, "/")  # noqa: PTH111
    elif location.partition("://")[0] not in STORES:
        from reportgen.sources.formats.warehouses import read_warehouse

        return read_warehouse(location, options)
    table = finding.table_at(location, _glob) if path != "-" else None
    return _open_lake(table, options) if table else None


def _open_lake(table: LakeTable, options: ReadOptions) -> Source:
    source = single(table.name, table.scan(), lambda: [table.origin])
    return _in_ranges(_with_class_names(source.unordered(), table.ml_fields, options), options)


def _with_class_names(source: Source, fields: Sequence[dict[str, Any]], options: ReadOptions) -> Source:
    if not fields:
        return source
    from reportgen.sources.formats.spark_ml import local_names

    return local_names(source, fields, options)


def _is_sqlite(path: Path) -> bool:
    with read_errors(path.name):
        return path.is_file() and (format_of(path.name) or format_by_signature(_start(path))) == "sqlite"


def _start(content: Content) -> bytes:
    with stream(content) as file:
        return file.read(256)


def _combine(files: Sequence[File], options: ReadOptions) -> Source:
    parts = [_with_partitions(part, file) for file in files if (part := _open_file(file, options))]
    if not parts:
        raise InputError(f"{files[0].name} is empty, so it has no rows. Check that it was saved in full.")
    # Each run of a model may have numbered the classes differently.
    runs: dict[str, list[Part]] = {}
    for part in parts:
        runs.setdefault(part.spark_schema, []).append(part)
    named = [
        _with_class_names(_stacked(run), json.loads(schema)["fields"] if schema else [], options)
        for schema, run in runs.items()
    ]
    parts = [part for run in runs.values() for part in run]
    first, *others = parts
    return Source(
        name=f"{first.name} and {len(others):,} more file{'s' * (len(others) > 1)}" if others else first.name,
        frame=_stacked([Part(run.name, run.frame) for run in named]).frame,
        stated=named[0].stated,
        parts=lambda: parts,
        files=_paths(files),
        provenance=lambda: list(map(_fingerprint, files)),
        decimal_commas=any(part.decimal_commas for part in parts),
        spaced=any(part.spaced for part in parts),
    )


def _stacked(parts: Sequence[Part]) -> Source:
    first, *others = parts
    frames = [first.frame, *(_like(part, first) for part in others)]
    return single(first.name, pl.concat(frames, how="vertical_relaxed") if others else first.frame)


def _fingerprint(file: File) -> Note:
    if file.address or isinstance(file.content, str):
        return Note("object", {"name": file.name})
    with read_errors(file.name), stream(file.content) as opened:
        return Note("file", {"name": file.name, "sha256": hashlib.file_digest(opened, "sha256").hexdigest()})


def _open_file(file: File, options: ReadOptions) -> Part | None:
    content, kind = file.content, file.format
    with read_errors(file.name, zlib.error):
        if isinstance(content, Path) and re.search("[\ud800-\udfff]", str(content)):
            content = content.read_bytes()  # Polars takes only paths that are UTF-8.
        if not isinstance(content, str):
            if _start(content).startswith(_GZIP):
                with stream(content) as packed:
                    content = gzip.decompress(packed.read())
            kind = kind or format_by_signature(_start(content))
        if kind == "parquet":
            return scan_parquet(content, file.name)
        if kind == "ipc":
            if not isinstance(content, str) and not _start(content).startswith(b"ARROW1"):
                return Part(file.name, pl.read_ipc_stream(content).lazy())
            return Part(file.name, pl.scan_ipc(content, glob=False, hive_partitioning=False))
        assert not isinstance(content, str)
        if kind == "sqlite":
            raise InputError(f"{file.name} is a database. Give it alone, as a file.")
        if kind == "excel":
            from reportgen.sources.formats.excel import read_sheet

            return read_sheet(content, file.name, options)
        return _open_text(content, file.name, kind == "json", options)


def _open_text(content: Content, name: str, is_json: bool, options: ReadOptions) -> Part | None:
    try:
        if options.encoding != "utf-8":
            with stream(content) as file:
                content = file.read().decode(options.encoding).encode()
        if is_json:
            from reportgen.sources.formats.records import scan_json

            return scan_json(content, name, options)
        from reportgen.sources.formats.delimited import scan_delimited

        return scan_delimited(content, name, options.wanted)
    except UnicodeError:
        raise InputError(f"{name} isn't {options.encoding.upper()} text. {ENCODING_ADVICE}") from None


def _names(part: Part) -> list[str]:
    with read_errors(part.name):
        return part.frame.collect_schema().names()


def _with_partitions(part: Part, file: File) -> Part:
    if not file.partitions:
        return part
    own = set(map(fold, _names(part)))
    added = [
        pl.lit(value, pl.String).alias(key) for key, value in file.partitions.items() if fold(key) not in own
    ]
    return replace(part, frame=part.frame.with_columns(added))


def _like(part: Part, first: Part) -> pl.LazyFrame:
    """The part's columns under the first one's names and in its order."""
    names, expected = _names(part), _names(first)
    if names == expected:
        return part.frame
    keys, expected_keys = list(map(fold, names)), list(map(fold, expected))
    if sorted(keys) != sorted(expected_keys):
        lacking = listing(name for name in expected if fold(name) not in keys)
        extra = listing(name for name in names if fold(name) not in expected_keys)
        faults = [f"lacks {lacking}"] * bool(lacking) + [f"also has {extra}"] * bool(extra)
        raise InputError(
            f"The columns of {part.name} differ from those of {first.name}: it {' and '.join(faults)}. "
            "Give only files with the same columns."
        )
    places = [names.index(name) if name in names else keys.index(fold(name)) for name in expected]
    return part.frame.select(pl.nth(place).alias(name) for place, name in zip(places, expected, strict=True))
