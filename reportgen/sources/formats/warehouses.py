"""A table or a query in any other database that SQLAlchemy has a dialect for."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import polars as pl

from reportgen.errors import InputError, ReportgenError
from reportgen.sources.formats import databases
from reportgen.sources.formats.options import ReadOptions, driver
from reportgen.sources.formats.secrets import PASSWORD_VARIABLE, SECRET_PARAMETER, scrub
from reportgen.sources.pushdown.sql import MOST_VALUES, Parameters, Table
from reportgen.sources.source import Source

_MYSQL = ("mysql", "mariadb")
# Elsewhere there is no such statement. Nothing is ever committed, and a subquery can only be a SELECT.
_READ_ONLY = dict.fromkeys(_MYSQL, "SET SESSION TRANSACTION READ ONLY") | dict.fromkeys(
    ("oracle", "postgresql", "cockroachdb"), "SET TRANSACTION READ ONLY"
)
_TIMESTAMP, _BIT = 7, 16  # MySQL's type ids.


def read_warehouse(address: str, options: ReadOptions) -> Source:
    sa = driver("sqlalchemy", f"{address.partition('://')[0]}:// addresses as databases", "sql")
    with _connection(sa, address, options) as connection:
        database = f"the database {connection.engine.url.database or connection.dialect.name}"
        sql, name = databases.relation(options, database, lambda: _tables(sa, connection, options.table))
        # In `text`, a colon would start a parameter.
        source = sa.text(f"{sql} source".replace(":", r"\:"))
        with connection.execute(sa.select(sa.text("*")).select_from(source).where(sa.false())) as nothing:
            found, types = list(nothing.keys()), [entry[1] for entry in nothing.cursor.description]
        names, needed = databases.needed_columns(found, name, options)
        kinds = {n: types[at] for n, at in needed.items()} if connection.dialect.name in _MYSQL else {}
        values = (_value(sa, sa.column(found[at]), kinds.get(n)) for n, at in needed.items())
        query = sa.select(*values).select_from(source).execution_options(stream_results=True)
        condition, bound = _condition(sa, connection, source, found, names, options)
        query = query.where(sa.text(condition)) if condition else query
        frame = databases.fetched(connection.execute(query, bound), list(needed))
    instants = [n for n, kind in kinds.items() if kind == _TIMESTAMP]
    frame = frame.with_columns(_instants(frame[n]) for n in instants)
    return databases.source_of(frame, names, name, options, condition)


def _condition(
    sa: Any, connection: Any, source: Any, found: list[str], names: list[str], options: ReadOptions
) -> tuple[str, Parameters]:
    """What picks the rows in the extent, unless this database can't compare or group their values."""
    bound = Parameters()

    def column(at: int) -> str:
        written = str(sa.column(found[at]).compile(connection))
        return written.replace("%%", "%").replace(":", r"\:")

    def values(column: str, condition: str, most: int = MOST_VALUES) -> list[Any]:
        query = sa.select(sa.text(column)).select_from(source).where(sa.text(condition)).limit(most)
        return list(connection.execute(query.distinct() if most > 1 else query, bound).scalars())

    def kind(at: int) -> type | None:
        return next(map(type, values(column(at), f"{column(at)} IS NOT NULL", 1)), None)

    try:
        if condition := Table(names, column, kind, values, bound.add).condition(options.extent):
            values("1", f"{condition} AND 1 = 0", 1)
    except sa.exc.DBAPIError as error:
        if error.connection_invalidated:
            raise
        connection.rollback()
        _make_read_only(connection)
        return "", Parameters()
    return condition, bound


def _make_read_only(connection: Any) -> None:
    if statement := _READ_ONLY.get(connection.dialect.name):
        connection.exec_driver_sql(statement)


def _value(sa: Any, column: Any, kind: int | None) -> Any:
    """MySQL shows a TIMESTAMP in the session's zone without saying so, and a BIT as bytes."""
    if kind == _TIMESTAMP:
        return sa.func.nullif(sa.func.floor(sa.func.unix_timestamp(column)), 0)
    return column + 0 if kind == _BIT else column


def _instants(seconds: pl.Series) -> pl.Series:
    return (seconds.cast(pl.Int64) * 1_000).cast(pl.Datetime("ms", "UTC"))


def _tables(sa: Any, connection: Any, wanted: str | None) -> dict[str, str]:
    """Those of the default schema, and of the one that `wanted` names."""
    inspector, quoted = sa.inspect(connection), connection.dialect.identifier_preparer

    def within(schema: str | None) -> dict[str, str]:
        names = [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]
        # A quoted name has each % doubled for some drivers, which `text` would do again.
        written = (quoted.format_table(sa.table(name, schema=schema)).replace("%%", "%") for name in names)
        return {f"{schema}.{name}" if schema else name: sql for name, sql in zip(names, written, strict=True)}

    schema = (wanted or "").rpartition(".")[0]
    if schema and inspector.has_schema(schema):
        return within(schema)
    return within(None) if inspector.default_schema_name else {}


def _url(sa: Any, address: str) -> Any:
    try:
        # A stray @ would make part of the password the host, which an error would then print.
        if re.search("[@?].*@", address, re.DOTALL):
            raise ValueError
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError(
            "The database's address isn't valid. Write it as dialect+driver://user@host:port/database, "
            f"and put the password in {PASSWORD_VARIABLE}. Any other @ must be written %40."
        ) from None
    return url if url.password or not url.username else url.set(password=os.environ.get(PASSWORD_VARIABLE))


def _reason(error: Exception, url: Any) -> str:
    """The driver's first line, without SQLAlchemy's copy of the statement or any secret of the address."""
    cause = getattr(error, "orig", None) or error
    text = str(cause.args[1] if len(cause.args) == 2 and isinstance(cause.args[0], int) else cause)
    parameters = (values for name, values in url.normalized_query.items() if SECRET_PARAMETER.search(name))
    secrets = [url.password, *(value for values in parameters for value in values)]
    secrets += re.findall(r"(?i)\b(?:pwd|password)=\{?([^;}]+)", ";".join(filter(None, secrets)))
    for secret in filter(None, secrets):
        text = text.replace(secret, "***").replace(quote(secret, safe=""), "***")
    return scrub(text).strip().partition("\n")[0].rstrip(".")


def _engine(sa: Any, url: Any) -> Any:
    try:
        return sa.create_engine(url, poolclass=sa.NullPool)
    except sa.exc.NoSuchModuleError:
        raise InputError(
            f"Can't read {url.drivername}:// addresses. Use a file, s3://, gs://, az:// or https://; or, "
            "for a database, install its SQLAlchemy dialect."
        ) from None
    except ImportError as error:
        hint = f", as in {url.get_backend_name()}+pymysql://" * (url.get_backend_name() in _MYSQL)
        raise ReportgenError(
            f"Reading {url.drivername}:// addresses needs the driver {error.name}. Install it, or name one "
            f"that you have{hint}."
        ) from None


@contextmanager
def _connection(sa: Any, address: str, options: ReadOptions) -> Iterator[Any]:
    url = _url(sa, address)
    try:
        connection = _engine(sa, url).connect()
    except ReportgenError:
        raise
    except Exception as error:  # Drivers raise what they like for a parameter, and may quote the address.
        raise InputError(
            f"Can't connect to the database: {_reason(error, url)}. "
            f"Check the address and {PASSWORD_VARIABLE}."
        ) from None
    try:
        with connection:
            _make_read_only(connection)
            yield connection
    except sa.exc.SQLAlchemyError as error:
        if getattr(error, "connection_invalidated", False):
            raise ReportgenError(
                f"The database stopped answering: {_reason(error, url)}. Try again."
            ) from None
        raise InputError(
            f"The database refused to read: {_reason(error, url)}. {databases.advice(options)}"
        ) from None
