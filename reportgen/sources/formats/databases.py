"""A table or a query in SQLite or PostgreSQL. Connections are read-only, and names are quoted."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from reportgen.errors import InputError, ReportgenError, listing, suggestion
from reportgen.sources.columns.names import fold
from reportgen.sources.formats.addresses import POSTGRES
from reportgen.sources.formats.header import column_names
from reportgen.sources.formats.options import ReadOptions, driver
from reportgen.sources.formats.records import column
from reportgen.sources.formats.secrets import scrub
from reportgen.sources.predictions import Note
from reportgen.sources.pushdown.sql import MOST_VALUES, Parameters, Table
from reportgen.sources.source import Source, read_errors, single

_BATCH = 20_000
_COPIED = 2_000_000  # Rows whose text is held at a time.
_CONNECT_SECONDS = 20
# By PostgreSQL's type ids. Any other type travels as text.
POSTGRES_TYPES = {17: pl.Binary, 20: pl.Int64, 21: pl.Int64, 23: pl.Int64, 700: pl.Float32, 701: pl.Float64}
_POSTGRES_KINDS: dict[int, type] = {25: str, 1043: str, 1082: date, 1114: datetime, 1184: datetime}
_POSTGRES_KINDS |= dict.fromkeys((20, 21, 23), int)
_POSTGRES_TABLES = """
    SELECT nspname, relname, pg_table_is_visible(c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')
    ORDER BY 1, 2
"""


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def relation(options: ReadOptions, database: str, tables: Callable[[], dict[str, str]]) -> tuple[str, str]:
    """SQL for what to read, and its name. `tables` gives each table's name and its quoted form."""
    if options.table and options.query:
        raise InputError(f"Give {options.flag('table')} or {options.flag('query')}, not both.")
    if options.query:
        # As a subquery, nothing but one SELECT is valid. The line break ends any closing comment.
        return f"(\n{options.query.strip().rstrip(';')}\n)", f"a query on {database}"
    known = tables()
    if not options.table and len(set(known.values())) != 1:
        raise InputError(
            f"Say what to read from {database} with {options.flag('table')} or {options.flag('query')}. "
            f"Its tables are: {listing(known) or 'none'}."
        )
    name = options.table or min(known, key=len)
    matches = [name] if name in known else [table for table in known if fold(table) == fold(name)]
    if len(matches) != 1:
        raise InputError(f"{database} has no table {name!r} that you may read. {suggestion(name, known)}")
    return known[matches[0]], f"{matches[0]} in {database}"


def source_of(
    frame: pl.DataFrame, names: Sequence[str], name: str, options: ReadOptions, condition: str
) -> Source:
    # Columns that weren't fetched keep their names, so that a misspelt one still gets its suggestion.
    whole = frame.lazy().with_columns(pl.lit(None).alias(n) for n in names if n not in frame.columns)
    source = single(name, whole, lambda: [origin(options, name), Note("rows", {"rows": len(frame)})])
    return replace(source, is_partial=bool(condition))


def _meeting(sql: str, condition: str) -> str:
    return f"(SELECT * FROM {sql} AS source WHERE {condition})" if condition else sql


def _distinct(sql: str, execute: Callable[[str], Any], column: str, condition: str) -> list[Any]:
    query = f"SELECT DISTINCT {column} FROM {sql} AS source WHERE {condition} LIMIT {MOST_VALUES}"
    return [value for (value,) in execute(query)]


def origin(options: ReadOptions, name: str) -> Note:
    return Note("query", {"text": options.query}) if options.query else Note("table", {"name": name})


def needed_columns(found: Sequence[str], name: str, options: ReadOptions) -> tuple[list[str], dict[str, int]]:
    """Every column's name, and the position of each that is worth fetching."""
    names = column_names(found, name)
    return names, {n: at for at, n in enumerate(names) if options.needs(n)} or {names[0]: 0}


def read_sqlite(path: Path, options: ReadOptions) -> Source:
    import sqlite3

    def tables() -> dict[str, str]:
        rows = connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        return {name: quoted(name) for (name,) in rows if not name.startswith("sqlite_")}

    address, bound = f"{path.resolve().as_uri()}?mode=ro", Parameters()
    errors = read_errors(path.name, sqlite3.Error, advice=advice(options))
    with errors, closing(sqlite3.connect(address, uri=True)) as connection:
        sql, name = relation(options, path.name, tables)
        found = [entry[0] for entry in connection.execute(f"SELECT * FROM {sql} LIMIT 0").description]
        # SQLite renames a query's second `score` to `score:1`.
        stems = [re.sub(r":\d+$", "", written) for written in found]
        names, needed = needed_columns(
            [s if s in found else w for s, w in zip(stems, found, strict=True)], name, options
        )
        distinct = partial(_distinct, sql, lambda query: connection.execute(query, bound))
        table = Table(names, lambda at: quoted(found[at]), lambda _: object, distinct, bound.add, "BINARY")
        columns = ", ".join(quoted(found[at]) for at in needed.values())
        condition = table.condition(options.extent)
        cursor = connection.execute(f"SELECT {columns} FROM {_meeting(sql, condition)}", bound)
        frame = fetched(cursor, list(needed))
    return replace(source_of(frame, names, name, options, condition), files=(path,))


def fetched(cursor: Any, names: Sequence[str]) -> pl.DataFrame:
    """Polars' `read_database` takes a type from the first rows, and cuts a later 0.7 to 0."""
    batches = [pl.DataFrame(schema=names)]
    while rows := cursor.fetchmany(_BATCH):
        batches.append(pl.DataFrame(list(map(column, names, zip(*rows, strict=True)))))
    return pl.concat(batches, how="vertical_relaxed")


def advice(options: ReadOptions) -> str:
    return (
        f"{options.flag('query')} takes one SELECT." if options.query else "Check the database and the table."
    )


@contextmanager
def postgres_connection(address: str, options: ReadOptions) -> Iterator[Any]:
    """A read-only transaction. The password comes from the address, PGPASSWORD or ~/.pgpass."""
    psycopg = driver("psycopg", "PostgreSQL", "postgres", "psycopg[binary]")
    address = re.sub(POSTGRES, "postgresql://", address, count=1)
    try:
        # A stray @ or / would make part of the password the host, which the error would then print.
        if re.search("[@/]", address.removeprefix("postgresql://").partition("?")[0].rpartition("@")[0]):
            raise psycopg.ProgrammingError
        given = psycopg.conninfo.conninfo_to_dict(address)
    except psycopg.ProgrammingError:
        raise InputError(
            "The PostgreSQL address isn't valid. Write it as postgresql://user@host:5432/database, and put "
            "the password in PGPASSWORD."
        ) from None

    def reason(error: Exception) -> str:
        text = scrub(str(error).partition("\n")[0]).rstrip(".")
        return text.replace(unquote(given["password"]), "***") if given.get("password") else text

    try:
        connection = psycopg.connect(
            **{"connect_timeout": _CONNECT_SECONDS, "client_encoding": "utf8"} | given
        )
    except psycopg.Error as error:
        raise InputError(
            f"Can't connect to PostgreSQL: {reason(error)}. Check the address and PGPASSWORD."
        ) from None
    try:
        with closing(connection):
            connection.read_only = True
            connection.execute("SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3")
            yield connection
    except psycopg.OperationalError as error:
        raise ReportgenError(f"PostgreSQL stopped answering: {reason(error)}. Try again.") from None
    except psycopg.Error as error:
        raise InputError(f"PostgreSQL refused to read: {reason(error)}. {advice(options)}") from None


def postgres_relation(connection: Any, options: ReadOptions) -> tuple[str, str]:
    def tables() -> dict[str, str]:
        rows = connection.execute(_POSTGRES_TABLES).fetchall()
        unqualified = {table: quoted(schema, table) for schema, table, visible in rows if visible}
        return unqualified | {f"{schema}.{table}": quoted(schema, table) for schema, table, _ in rows}

    return relation(options, f"the database {connection.info.dbname}", tables)


def postgres_columns(connection: Any, sql: str) -> Any:
    # A prepared statement can't hold a second command.
    return connection.execute(f"SELECT * FROM {sql} AS source LIMIT 0", prepare=True).description


def postgres_within(
    connection: Any, sql: str, found: Any, name: str, options: ReadOptions
) -> tuple[str, str]:
    """SQL for the rows in the extent, and the condition that picks them. `found` describes the columns."""
    from psycopg.sql import Literal

    table = Table(
        column_names([entry.name for entry in found], name),
        lambda at: quoted(found[at].name),
        lambda at: _POSTGRES_KINDS.get(found[at].type_code),
        partial(_distinct, sql, connection.execute),
        lambda value: Literal(value).as_string(connection),
        '"C"',
    )
    condition = table.condition(options.extent)
    return _meeting(sql, condition), condition


def postgres_fits(address: str, options: ReadOptions, holds: Callable[[float, int], bool]) -> bool:
    """By the planner's guess, which costs no pass. An extent is counted, as new days aren't yet known."""
    with postgres_connection(address, options) as connection:
        whole, name = postgres_relation(connection, options)
        found = postgres_columns(connection, whole)
        plans = connection.execute(f"EXPLAIN (FORMAT json) SELECT * FROM {whole} AS source").fetchone()[0]
        if holds(plans[0]["Plan"]["Plan Rows"], len(found)):
            return True
        sql, condition = postgres_within(connection, whole, found, name, options)
        count = f"SELECT count(*) FROM {sql} AS source"
        return bool(condition) and holds(connection.execute(count).fetchone()[0], len(found))


def read_postgres(address: str, options: ReadOptions) -> Source:
    with postgres_connection(address, options) as connection:
        sql, name = postgres_relation(connection, options)
        found = postgres_columns(connection, sql)
        names, needed = needed_columns([entry.name for entry in found], name, options)
        schema = {n: POSTGRES_TYPES.get(found[at].type_code, pl.String) for n, at in needed.items()}
        columns = (postgres_value(quoted(found[at].name), schema[n]) for n, at in needed.items())
        sql, condition = postgres_within(connection, sql, found, name, options)
        frame = postgres_rows(connection, f"SELECT {', '.join(columns)} FROM {sql} AS source", schema)
    return source_of(frame, names, name, options, condition)


def postgres_value(name: str, dtype: Any) -> str:
    """SQL for a column as it travels. Bytes go in hexadecimal."""
    return f"encode({name}, 'hex')" if dtype == pl.Binary else name + "::text" * (dtype == pl.String)


def postgres_rows(connection: Any, select: str, schema: Mapping[str, Any]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=schema), *postgres_batches(connection, select, schema, _COPIED)])


def postgres_batches(
    connection: Any, select: str, schema: Mapping[str, Any], size: int
) -> Iterator[pl.DataFrame]:
    decoded = {name: pl.col(name) == "t" for name in schema if schema[name] == pl.Boolean}
    decoded |= {name: pl.col(name).str.decode("hex") for name in schema if schema[name] == pl.Binary}
    written = {**schema, **dict.fromkeys(decoded, pl.String)}
    with connection.cursor().copy(f"COPY ({select}) TO STDOUT (FORMAT csv)") as copy:
        rows = iter(copy)  # The server sends each row as a message of its own.
        while True:
            data = io.BytesIO()
            data.writelines(islice(rows, size))
            if not data.tell():
                return
            yield pl.read_csv(data.getvalue(), has_header=False, schema=written).with_columns(**decoded)
