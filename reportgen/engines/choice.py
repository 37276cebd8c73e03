"""Which engine a source gets. That is by the rows in the extent that it is opened with."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from reportgen.engines.memory import Room
from reportgen.engines.opened import Opened
from reportgen.engines.rows import Rows
from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.formats import addresses, opening
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.pushdown.extent import Extent
from reportgen.sources.source import Source

if TYPE_CHECKING:
    from reportgen.engines.backends.engine import Engine

_LEAST_BYTES_OF_TEXT = 4  # In a row.


def open_source(frame: Any, settings: Settings, filter_columns: Sequence[str] = ()) -> Opened:
    """A frame, or the settings' source given None. `filter_columns` are those that audiences filter on."""
    options = opening.read_options(settings, filter_columns)
    return Opened(settings, partial(_open, frame, settings, options, bool(filter_columns)))


def _open(
    frame: Any, settings: Settings, options: ReadOptions, is_shared: bool, extent: Extent | None
) -> Rows:
    options = replace(options, extent=extent)
    room = Room(settings, options)
    engine = _remote_engine(frame, settings, options, room)
    if engine is None:
        source = opening.open_table(frame, settings, options)
        if settings.engine == "memory" or (settings.engine == "auto" and _fits(frame, source, room)):
            return Rows(settings, options, opening.joined(source, settings, options, frame), is_shared)
        from reportgen.engines.backends.streaming import Streaming

        engine = Streaming(source, partial(opening.open_table, frame, settings))
    from reportgen.engines.dataset import open_in_place

    return Rows(settings, options, (engine, open_in_place(engine, settings, options)), is_shared)


def _remote_engine(frame: Any, settings: Settings, options: ReadOptions, room: Room) -> "Engine | None":
    wanted = settings.engine
    location = settings.source[0] if frame is None and len(settings.source) == 1 else ""
    is_spark_frame = type(frame).__module__.startswith("pyspark.sql")
    if is_spark_frame or wanted == "spark":
        if wanted not in ("auto", "spark") or not (is_spark_frame or frame is None):
            raise InputError("A Spark DataFrame and the spark engine go only with each other. Drop `engine`.")
        from reportgen.engines.backends.spark import Spark

        return Spark(frame, settings)
    path = addresses.file_of(location, "duckdb")
    if path != location or _is_duckdb(location):
        if wanted not in ("auto", "database"):
            raise InputError(f"Only DuckDB can read {Path(path).name}. Drop --engine {wanted}.")
        _check_one_database(settings)
        from reportgen.engines.backends.duckdb import DuckDB

        return DuckDB(path)
    if addresses.is_postgres(location) and wanted != "memory":
        if wanted == "streaming":
            raise InputError(
                "PostgreSQL's rows can't be streamed. Use --engine database, which leaves them there."
            )
        from reportgen.sources.formats.databases import postgres_fits

        if wanted == "database" or not postgres_fits(location, options, room.holds):
            _check_one_database(settings)
            from reportgen.engines.backends.postgres import PostgreSQL

            return PostgreSQL(location, options)
    if wanted == "database":
        raise InputError("--engine database needs one PostgreSQL address or DuckDB file as the source.")
    return None


def _check_one_database(settings: Settings) -> None:
    if settings.outcomes and settings.outcomes != settings.source:
        raise InputError(
            "The database does the work, so it must hold the outcomes too. Name them with --outcomes-table "
            "or --outcomes-query, in place of --outcomes. PostgreSQL's rows can also be fetched, with "
            "--engine memory."
        )


def _is_duckdb(location: str) -> bool:
    try:
        if not location or not Path(location).is_file():
            return False
        with Path(location).open("rb") as file:
            return file.read(12)[8:] == b"DUCK" and location.lower().rpartition(".")[2] not in ("csv", "tsv")
    except OSError:  # The readers say what is wrong with it.
        return False


def _fits(frame: Any, source: Source, room: Room) -> bool:
    if frame is not None and not isinstance(frame, pl.LazyFrame):
        return True  # It is in memory already.
    width = len(source.schema)
    if source.spaced and source.files and not any(path.suffix == ".gz" for path in source.files):
        size = sum(path.stat().st_size for path in source.files)
        if room.holds(size / max(_LEAST_BYTES_OF_TEXT, width), width):
            return True
    rows = source.frame if frame is None else source.frame.head(room.most_rows(width) + 1)
    return room.holds(source.collect(rows.select(pl.len())).item(), width)
