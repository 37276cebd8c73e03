"""PostgreSQL. Ibis writes the SQL, and it runs in one read-only transaction that sees one snapshot."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.engines.backends.engine import Engine, remote
from reportgen.sources.formats import databases
from reportgen.sources.formats.header import column_names
from reportgen.sources.formats.options import ReadOptions, driver
from reportgen.sources.joins.backend import Frame, Relation, placed

# By PostgreSQL's type ids. Any other type is taken as text.
_TYPES: dict[int, Any] = databases.POSTGRES_TYPES | {
    16: pl.Boolean,
    1082: pl.Date,
    1114: pl.Datetime("us"),
    1184: pl.Datetime("us", "UTC"),
    1700: pl.Decimal(38, 9),
}
_ARRAYS = {pl.Boolean: "bool", pl.Date: "date", pl.Float64: "float8", pl.String: "text"}
# The planner can't estimate a join on a computed bin, and a nested loop over a lookup would never end.
# Compiling these long expressions takes longer than it saves.
_SETTINGS = """
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
    SET LOCAL enable_nestloop = off; SET LOCAL jit = off; SET LOCAL standard_conforming_strings = on
"""


class PostgreSQL(Engine):
    title = "PostgreSQL"

    def __init__(self, address: str, options: ReadOptions) -> None:
        super().__init__()
        self._ibis = driver("ibis", "a large PostgreSQL table", "postgres", "ibis-framework[postgres]")
        self._psycopg = driver("psycopg", "PostgreSQL", "postgres", "psycopg[binary]")
        # For each name that Ibis knows, its entry in a WITH clause, after those that it rests on.
        self._tables: dict[str, list[str]] = {}
        self._open = ExitStack()
        self._connection = self._open.enter_context(databases.postgres_connection(address, options))
        weakref.finalize(self, self._open.close)
        with self._reading():
            self._connection.execute(_SETTINGS)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except self._psycopg.Error:
            with self._open:  # Leaving the connection's context puts the error into words.
                raise

    def _declare(
        self, select: str, schema: dict[str, Any], uses: Sequence[str] = (), how: str = "NOT MATERIALIZED"
    ) -> Any:
        name = f"reportgen_{len(self._tables)}"
        self._tables[name] = [*uses, f"{name} AS {how} ({select})"]
        return self._ibis.table(self._ibis.Schema.from_polars(pl.Schema(schema)), name=name)

    def _literal(self, value: object) -> str:
        return str(self._psycopg.sql.Literal(value).as_string(self._connection))

    def open(self, locations: Sequence[str], options: ReadOptions) -> Relation:
        with self._reading():
            sql, name = databases.postgres_relation(self._connection, options)
            found = databases.postgres_columns(self._connection, sql)
            sql, condition = databases.postgres_within(self._connection, sql, found, name, options)
        names = column_names([entry.name for entry in found], name)
        types = {placed(at): _TYPES.get(entry.type_code, pl.String) for at, entry in enumerate(found)}
        selected = ", ".join(f"{databases.postgres_value(c, dtype)} AS {c}" for c, dtype in types.items())
        written = {c: pl.String if dtype == pl.Binary else dtype for c, dtype in types.items()}
        table = self._declare(f"SELECT {selected} FROM {sql} AS source ({', '.join(types)})", written)
        schema = dict(zip(names, types.values(), strict=True))
        relation = remote(name, schema, table, databases.origin(options, name))
        return replace(relation, source=replace(relation.source, is_partial=bool(condition)))

    def lookup(self, table: pl.DataFrame) -> Frame:
        # A read-only transaction can't make even a temporary table, so the rows go in the query.
        table = table.with_columns(pl.selectors.integer().cast(pl.Int64))
        arrays = (
            f"{self._literal(column.to_list())}::{_ARRAYS.get(type(column.dtype), 'int8')}[]"
            for column in table.iter_columns()
        )
        names = ", ".join(map(databases.quoted, table.columns))
        select = f"SELECT * FROM unnest({', '.join(arrays)}) AS lookup ({names})"
        return nw.from_native(self._declare(select, dict(table.schema)))  # type: ignore[no-any-return]

    def named(self, frame: Frame) -> Frame:
        # Ibis would write its SQL anew for every query.
        select, uses = self._select(table := frame.to_native())
        return nw.from_native(self._declare(select, dict(table.schema().to_polars()), uses, how=""))  # type: ignore[no-any-return]

    def fenced(self, frame: Frame) -> Frame:
        # The planner writes a subquery's formulas out in full at each use, unless it has an offset.
        select, uses = self._select(table := frame.to_native())
        return nw.from_native(self._declare(f"{select} OFFSET 0", dict(table.schema().to_polars()), uses))  # type: ignore[no-any-return]

    def with_hash(self, frame: Frame, column: str, name: str, span: int) -> Frame:
        table = frame.to_native()
        return nw.from_native(table.mutate(**{name: table[column].hash() % span}))  # type: ignore[no-any-return]

    def with_hex(self, frame: Frame, column: str) -> Frame:
        return frame  # Bytes are selected in that form.

    def with_local_day(self, frame: Frame, column: str, zone: str) -> Frame:
        @self._ibis.udf.scalar.builtin(signature=(("string", "timestamp('UTC')"), "timestamp"))  # type: ignore[untyped-decorator]
        def timezone(zone: Any, instant: Any) -> Any: ...

        table = frame.to_native()
        return nw.from_native(table.mutate(time=timezone(zone, table[column]).cast("date")))  # type: ignore[no-any-return]

    def _adapted(self, node: Any, changed: dict[str, Any] | None) -> Any:
        """This and `_select` use Ibis's nodes, which aren't public. So its major version is capped."""
        operations = self._ibis.expr.operations
        node = node.copy(**changed) if changed else node
        if isinstance(node, operations.Log):  # Given a base, even e, it is worked out slowly in decimals.
            return operations.Ln(node.arg)
        if isinstance(node, operations.Cast) and node.arg.dtype.is_boolean() and node.to.is_numeric():
            return operations.Cast(operations.Cast(node.arg, "int32"), node.to)  # The only way there.
        return node

    def _select(self, table: Any) -> tuple[str, list[str]]:
        """The SELECT, and the entries that it needs in a WITH clause."""
        query = table.op().replace(self._adapted)
        used = sorted({table.name for table in query.find(self._ibis.expr.operations.UnboundTable)})
        uses = dict.fromkeys(entry for name in used for entry in self._tables[name])
        select = self._ibis.to_sql(query.to_expr(), dialect="postgres", pretty=False)
        return f"SELECT * FROM ({select}) AS result", list(uses)

    def _sql(self, table: Any) -> str:
        # One WITH for all, since the planner doesn't merge a subquery that has its own into the query.
        select, uses = self._select(table)
        return f"WITH {', '.join(uses)} {select}"

    def _collect(self, frame: Frame) -> pl.DataFrame:
        table = frame.to_native()
        with self._reading():
            return databases.postgres_rows(self._connection, self._sql(table), table.schema().to_polars())

    def _batches(self, frame: Frame, size: int) -> Iterator[pl.DataFrame]:
        table = frame.to_native()
        with self._reading():
            yield from databases.postgres_batches(
                self._connection, self._sql(table), table.schema().to_polars(), size
            )
