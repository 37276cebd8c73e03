"""Spark: a DataFrame, or a table, query or path that the session reads. Only totals reach the driver."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.engines.backends.engine import Engine, remote
from reportgen.engines.backends.scratch import PART
from reportgen.engines.backends.spark_paths import Loaded, PathReader
from reportgen.errors import InputError, ReportgenError
from reportgen.settings import Settings
from reportgen.sources.columns.names import Field
from reportgen.sources.formats import databases
from reportgen.sources.formats.header import column_names
from reportgen.sources.formats.options import ReadOptions, driver
from reportgen.sources.formats.secrets import scrub
from reportgen.sources.formats.spark_ml import with_class_names
from reportgen.sources.joins.backend import Frame, Relation, placed
from reportgen.sources.parsing.numbers import NO_NUMBER
from reportgen.sources.pushdown.scans import in_ranges

# By Spark's names for them. Any other type is nested, and no role can take it.
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("byte", "short", "integer", "long"), pl.Int64),
    **dict.fromkeys(("string", "char", "varchar"), pl.String),
    "binary": pl.Binary,
    "boolean": pl.Boolean,
    "float": pl.Float32,
    "double": pl.Float64,
    "decimal": pl.Decimal(38, 9),
    "date": pl.Date,
    "timestamp": pl.Datetime("us", "UTC"),
    "timestamp_ntz": pl.Datetime("us"),
}
_BYTES = "UTF8_BINARY"
_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"


class Spark(Engine):
    title = "Spark"

    def __init__(self, frame: Any, settings: Settings) -> None:
        super().__init__()
        sql = driver("pyspark.sql", "through Spark", "spark", "pyspark")
        driver("pyarrow", "through Spark", "spark")
        self._functions = import_module("pyspark.sql.functions")
        self._errors = import_module("pyspark.errors")
        self._java_error = import_module("py4j.protocol").Py4JError
        self._format = settings.spark_format if "spark_format" in settings.model_fields_set else None
        self._frame, self._reads_text = frame, False
        with self._reading():
            # The user's own configuration, or spark-submit, says where the cluster is.
            self._session = sql.SparkSession.builder.getOrCreate() if frame is None else frame.sparkSession

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except self._errors.AnalysisException as error:
            raise InputError(f"Spark can't read the source: {_reason(error)}") from None
        except (self._errors.PySparkException, self._java_error) as error:
            raise ReportgenError(
                f"Spark failed: {_reason(getattr(error, 'java_exception', error))}"
            ) from None

    def _read(self, locations: Sequence[str], options: ReadOptions) -> Loaded:
        if self._frame is not None and not options.for_outcomes:
            frame, name = self._frame, "the Spark DataFrame"
        elif options.query:
            sql, name = databases.relation(options, "Spark", dict)
            frame = self._session.sql(f"SELECT * FROM {sql}")
        elif options.table:
            frame, name = self._session.read.table(options.table), f"{options.table} in Spark"
        elif locations:
            return PathReader(self._session, self._format).load(locations)
        else:
            raise InputError(
                f"Say what Spark should read: a path, {options.flag('table')} or {options.flag('query')}."
            )
        return Loaded(frame, name, databases.origin(options, name))

    def open(self, locations: Sequence[str], options: ReadOptions) -> Relation:
        with self._reading():
            loaded = self._read(locations, options)
            frame, self._reads_text = loaded.frame, self._reads_text or loaded.is_text
            fields = loaded.fields or frame.schema.jsonValue()["fields"]
            types = [_TYPES.get(field.dataType.typeName(), pl.List(pl.Null)) for field in frame.schema]
            schema = dict(zip(column_names(frame.columns, loaded.name), types, strict=True))
            frame = frame.toDF(*map(placed, range(len(types))))
            # Text under a collation can't be joined to other text, and may hide a spelling in a group.
            collated = [f.name for f in frame.schema if getattr(f.dataType, "collation", _BYTES) != _BYTES]
            frame = frame.withColumns({name: self._functions.col(name).cast("string") for name in collated})
            relation = in_ranges(remote(loaded.name, schema, frame, loaded.origin), options.extent)
            return with_class_names(self, relation, fields, options, self._unpack)

    def _unpack(self, frame: Frame, vector: Field, column: str, names: Sequence[str]) -> Frame:
        """As in `nested`: type 1 is dense, and type 0 lists the elements that aren't zero."""
        f, rows = self._functions, frame.to_native()
        parts = f.col(column) if rows.schema[column].dataType.typeName() == "struct" else f.unwrap_udt(column)
        listed = f.map_from_arrays(parts["indices"], parts["values"])
        scores = {
            name: f.when(parts["type"] == 1, f.get(parts["values"], at)).when(
                parts["type"] == 0, f.coalesce(f.try_element_at(listed, f.lit(at)), f.lit(0.0))
            )
            for at, name in enumerate(names)
        }
        return nw.from_native(rows.withColumns(scores))  # type: ignore[no-any-return]

    def _number(self, relation: Relation, column: Field) -> nw.Expr:
        """A CSV file's columns are all text, so that `007` keeps its zeros."""
        if not (self._reads_text and column.is_text):
            return super()._number(relation, column)
        text = nw.col(relation.name_of(column)).str.strip_chars()
        text = nw.when(~text.str.to_lowercase().is_in(NO_NUMBER)).then(text)
        others = relation.frame.select(text=text).filter(~nw.col("text").str.contains(_NUMBER))
        if len(found := self.collect(others.head(1))):
            raise InputError(
                f"{found.item()!r} in column {column.name!r} of {relation.source.name} isn't a plain number, "
                "which is all that Spark reads. Correct it, or use --engine streaming."
            )
        return text.cast(nw.Float64)

    def lookup(self, table: pl.DataFrame) -> Frame:
        rows = table.with_columns(pl.selectors.integer().cast(pl.Int64))
        small = self._session.createDataFrame(rows.to_arrow(compat_level=pl.CompatLevel.oldest()))
        return nw.from_native(self._functions.broadcast(small))  # type: ignore[no-any-return]

    def with_hash(self, frame: Frame, column: str, name: str, span: int) -> Frame:
        hashed = self._functions.xxhash64(column) % span
        return nw.from_native(frame.to_native().withColumn(name, hashed))  # type: ignore[no-any-return]

    def with_hex(self, frame: Frame, column: str) -> Frame:
        written = self._functions.expr(f"lower(hex({column}))")
        return nw.from_native(frame.to_native().withColumn(column, written))  # type: ignore[no-any-return]

    def _collect(self, frame: Frame) -> pl.DataFrame:
        with self._reading():
            return pl.DataFrame(frame.to_native().toArrow())

    def parts(self, frame: Frame, count: int) -> Iterator[Frame]:
        """The cluster stores the rows by part, and knows which part each stored batch has."""
        rows = frame.to_native()
        stored = rows.repartition(count, PART).sortWithinPartitions(PART).persist() if count > 1 else rows
        try:
            yield from super().parts(nw.from_native(stored), count)
        finally:
            if stored is not rows:
                stored.unpersist()

    def collect_parts(self, frame: Frame, count: int) -> Iterator[pl.DataFrame]:
        return map(self.collect, self.parts(frame, count))

    def with_local_day(self, frame: Frame, column: str, zone: str) -> Frame:
        # Through the seconds since 1970, so that the session's own zone has no say.
        f = self._functions
        utc = f.expr(f"timestampadd(SECOND, unix_seconds({column}), TIMESTAMP_NTZ '1970-01-01 00:00:00')")
        day = f.convert_timezone(f.lit("UTC"), f.lit(zone), utc).cast("date")
        return nw.from_native(frame.to_native().withColumn("time", day))  # type: ignore[no-any-return]


def _reason(error: object) -> str:
    return scrub(str(error)).strip().partition("\n")[0]
