"""DuckDB: a table or a query in a database file, which is opened read-only."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import narwhals as nw
import polars as pl

from reportgen.engines.backends.engine import Engine, remote
from reportgen.engines.memory import free_bytes
from reportgen.errors import InputError
from reportgen.sources.formats import databases
from reportgen.sources.formats.options import ReadOptions, driver
from reportgen.sources.joins.backend import Frame, Relation, placed
from reportgen.sources.limits import IN_MEMORY_ROWS
from reportgen.sources.pushdown.scans import in_ranges
from reportgen.sources.source import read_errors

_TABLES = "SELECT table_schema, table_name FROM information_schema.tables"
_ROW_BYTES = 100  # At the peak of an evaluation without bins.
# No role can take these.
_STAND_INS = dict.fromkeys(("interval", "list", "array", "struct", "map", "union", "variant"), "[NULL]")


class DuckDB(Engine):
    title = "DuckDB"
    is_in_process = True
    most_unbinned = IN_MEMORY_ROWS

    def __init__(self, location: str) -> None:
        super().__init__()
        self._duckdb = driver("duckdb", "DuckDB", "duckdb")
        driver("pyarrow", "DuckDB", "duckdb")
        self._path = Path(location)
        self._reading = partial(
            read_errors,
            self._path.name,
            self._duckdb.Error,
            advice="Check the database and the table or query.",
        )
        with self._reading():
            self._connection = self._duckdb.connect(location, read_only=True)
            self._connection.execute("SET enable_progress_bar = false")

    def _tables(self) -> dict[str, str]:
        rows = self._connection.execute(_TABLES).fetchall()
        known = {f"{schema}.{table}": databases.quoted(schema, table) for schema, table in rows}
        return {table: known[f"main.{table}"] for schema, table in rows if schema == "main"} | known

    def open(self, locations: Sequence[str], options: ReadOptions) -> Relation:
        with self._reading():
            sql, name = databases.relation(options, self._path.name, self._tables)
            select = f"SELECT * FROM {sql}"
            if len(self._connection.extract_statements(select)) > 1:
                raise InputError(f"{options.flag('query')} takes one SELECT.")
            found = self._connection.sql(select)
            # Polars has no type for some of DuckDB's, and panics on an interval, however deep it is.
            usable = (
                f"{_STAND_INS.get(dtype.id, f'#{at}')} AS {databases.quoted(column)}"
                for at, (column, dtype) in enumerate(zip(found.columns, found.types, strict=True), 1)
            )
            schema = found.select(", ".join(usable)).limit(0).pl().schema
            names = ", ".join(f"#{at + 1} AS {placed(at)}" for at in range(len(schema)))
            origin = databases.origin(options, name)
            return in_ranges(remote(name, schema, found.select(names), origin, self._path), options.extent)

    def needs_bins(self, rows: int) -> bool:
        is_cramped = rows > Engine.most_unbinned and rows * _ROW_BYTES > free_bytes() / 2
        return super().needs_bins(rows) or is_cramped

    def lookup(self, table: pl.DataFrame) -> Frame:
        return nw.from_native(self._connection.from_arrow(table.to_arrow()))  # type: ignore[no-any-return]

    def with_hash(self, frame: Frame, column: str, name: str, span: int) -> Frame:
        return nw.from_native(frame.to_native().select(f"*, (hash({column}) % {span})::BIGINT AS {name}"))  # type: ignore[no-any-return]

    def with_hex(self, frame: Frame, column: str) -> Frame:
        return nw.from_native(frame.to_native().select(f"* REPLACE (lower(hex({column})) AS {column})"))  # type: ignore[no-any-return]

    def _collect(self, frame: Frame) -> pl.DataFrame:
        with self._reading():
            return frame.to_native().pl()  # type: ignore[no-any-return]

    def _batches(self, frame: Frame, size: int) -> Iterator[pl.DataFrame]:
        with self._reading():
            yield from map(pl.DataFrame, frame.to_native().to_arrow_reader(size))

    def with_local_day(self, frame: Frame, column: str, zone: str) -> Frame:
        duckdb = self._duckdb
        local = duckdb.FunctionExpression(
            "timezone", duckdb.ConstantExpression(zone), duckdb.ColumnExpression(column)
        )
        day = local.cast("DATE").alias("time")
        return nw.from_native(frame.to_native().select(duckdb.StarExpression(), day))  # type: ignore[no-any-return]
