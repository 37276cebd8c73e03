"""Each explored column's levels, from its values, and each row's level. The same on every engine."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import narwhals as nw
import polars as pl

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.banding.columns import MOST_UNBANDED
from reportgen.sources.banding.edges import Histogram
from reportgen.sources.columns.inspection import DATE
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.explored import choice, personal
from reportgen.sources.explored.levels import Explored, Skipped
from reportgen.sources.joins.backend import Frame, placed
from reportgen.sources.parsing import numbers
from reportgen.sources.parsing.segments import MISSING_SEGMENT, display_order, name_values
from reportgen.sources.source import read_errors
from reportgen.sources.structure.survey import Survey

MOST_VALUES = 50  # Rarer ones share a level.
_MOST_DISTINCT = 1_000  # Text with more is an id, or free text.
_ROWS_A_VALUE = 10  # And so is text with fewer.
_CLUSTERS_A_VALUE = 3
_FIRST_ROWS = 20_000
_MOSTLY = 0.95  # Of a measurement's texts are numbers. The others count as missing.

Coder = Callable[[Frame, str], Frame]  # Adds the levels to the rows, under a name.


def with_explored(survey: Survey, roles: Roles) -> Roles:
    """The survey's relation gains a column of levels for each column that can be explored."""
    relation, source = survey.relation, survey.relation.source
    columns, skipped = choice.candidates(source.columns, roles, survey.settings)
    given = {column.name for column in choice.named(source.columns, survey.settings)}
    found: list[Explored] = []
    frame, start = relation.frame, len(source.schema)
    with read_errors(source.name):
        cluster = survey.name(roles.cluster) if roles.cluster and not roles.clusters_are_cases else None
        names = dict.fromkeys(filter(None, (*map(survey.name, columns), cluster)))
        rows = survey.backend.hold(frame.select(*names), source) if columns else frame
        for column in columns:
            levels = _Column(survey, rows, column, column.name in given, cluster).levels(
                f"explored_{len(found)}"
            )
            if isinstance(levels, str):
                skipped[column.name] = levels
                continue
            if len(found) == limits.EXPLORED:
                raise InputError(
                    f"More than {limits.EXPLORED} columns could be explored, and that is the limit. "
                    "Give --explore the names of those that matter most."
                )
            frame = levels[1](frame, placed(start + len(found)))
            found.append(levels[0])
    places = range(start, start + len(found))
    frame = frame.select(map(placed, range(places.stop)))
    survey.relation = relation.with_frame(frame, {f"\0{at}": pl.Int16() for at in places})
    fields = {
        one.column: Field(one.name, pl.nth(at), pl.Int16()) for at, one in zip(places, found, strict=True)
    }
    return replace(roles, levels=fields, explored=tuple(found), unexplored=skipped)


class _Column:
    def __init__(
        self, survey: Survey, rows: Frame, column: Field, is_given: bool, cluster: str | None
    ) -> None:
        self._survey, self._collect, self._rows = survey, survey.backend.collect, rows
        self._column, self._name, self._is_given = column, survey.name(column), is_given
        self._is_local, self._cluster = rows.implementation.is_polars(), cluster

    def _key(self) -> nw.Expr:
        """Engines write a float in different ways, so it is compared as a number."""
        if self._column.dtype.is_float() or self._column.dtype.is_decimal():
            values = nw.col(self._name).cast(nw.Float64)
            return nw.when(values.is_finite()).then(values)
        return self._survey.relation.plain(self._column)

    def _tally(self, rows: Frame) -> pl.DataFrame:
        counts = rows.select(value=self._key()).drop_nulls().group_by("value").agg(rows=nw.len())
        return self._collect(counts.head(_MOST_DISTINCT + 1))

    def levels(self, fixed: str) -> tuple[Explored, Coder] | Skipped:
        column = self._column
        is_code, is_id = choice.is_code(column.name), choice.is_id(column.name)
        # The first rows settle it for an id or a measurement, whose values would be slow to count.
        tally = self._tally(self._rows.head(_FIRST_ROWS))
        if len(tally) <= _MOST_DISTINCT:
            tally = self._tally(self._rows)
        texts = tally["value"].cast(pl.String)
        if column.is_text and len(texts) and texts.str.contains(DATE).all():
            return "date"
        if is_id and len(tally) > MOST_VALUES and not (self._is_given and len(tally) <= _MOST_DISTINCT):
            return "id"
        if not self._is_given and personal.is_named_so(column.name, texts):
            return "personal"
        if len(tally) > MOST_UNBANDED and not (is_code or is_id) and (read := self._as_numbers(texts)):
            return self._bands(fixed, read)
        if len(tally) > max(MOST_VALUES, min(_MOST_DISTINCT, tally["rows"].sum() / _ROWS_A_VALUE)):
            return "many_values"
        if not self._is_given and (personal.look_so(texts) or self._singles_out(tally, is_code)):
            return "personal"
        return self._values(fixed, tally)

    def _singles_out(self, tally: pl.DataFrame, is_code: bool) -> bool:
        """Whether a value is in effect one person: it has a cluster or two, or is one of many as rare."""
        if self._cluster and len(tally) > 2:
            pairs = self._survey.backend.count_distinct(self._rows, sorted({self._name, self._cluster}))
            if pairs < _CLUSTERS_A_VALUE * len(tally):
                return True
        return not is_code and tally["rows"].top_k(MOST_VALUES).sum() < tally["rows"].sum() / 2

    def _as_numbers(self, texts: pl.Series) -> Coder | None:
        """Where the format has types, text is text however it looks."""
        column, source = self._column, self._survey.relation.source
        if column.dtype.is_numeric():
            values = nw.col(self._name).cast(nw.Float64)
            return lambda rows, name: rows.with_columns(nw.when(~values.is_nan()).then(values).alias(name))
        if not (self._is_local and source.spaced) or texts.str.contains(r"^\s*0\d").any():
            return None
        seen = numbers.evidence(texts)
        has_commas = seen[","] or (source.decimal_commas and not seen["."])
        mark = self._survey.settings.decimal or ("," if has_commas else ".")
        if len(numbers.read(texts, mark)[1]) > (1 - _MOSTLY) * len(texts):
            return None
        parsed = pl.col(self._name).cast(pl.String)
        parsed = parsed.map_batches(lambda part: numbers.read(part, mark)[0], pl.Float64, is_elementwise=True)
        return lambda rows, name: nw.from_native(
            rows.to_native().with_columns(parsed.fill_nan(None).alias(name))
        )

    def _bands(self, fixed: str, read: Coder) -> tuple[Explored, Coder] | Skipped:
        narrow = self._column.is_32_bit
        rows = self._survey.backend.keep(read(self._rows, "value").select("value"))
        histogram = Histogram.of(self._collect, rows, "value", is_32_bit=narrow)
        if histogram.is_whole and not self._is_given and self._never_repeats(rows):
            return "id"
        if not (banding := histogram.banding()):
            return "one_value"

        def code(frame: Frame, name: str) -> Frame:
            bands = banding.index(nw.col(name), narrow, nw.Int32).cast(nw.Int16)
            return read(frame, name).with_columns(bands.alias(name))

        return Explored(self._column.name, fixed, banding=banding), code

    def _never_repeats(self, rows: Frame) -> bool:
        first = rows.drop_nulls().head(_FIRST_ROWS).select(nw.col("value").n_unique(), rows=nw.len())
        distinct, count = self._collect(first).row(0)
        return bool(distinct == count > _MOST_DISTINCT)

    def _values(self, fixed: str, tally: pl.DataFrame) -> tuple[Explored, Coder] | Skipped:
        column, values = self._column, tally["value"]
        texts = (values.cast(pl.Float32) if column.is_32_bit else values).cast(pl.String).to_list()
        names = name_values(dict(zip(texts, tally["rows"], strict=True)))
        tally = tally.with_columns(name=pl.Series([names[text] for text in texts], dtype=pl.String))
        tally = tally.filter(pl.col("name") != MISSING_SEGMENT)
        sizes = tally.group_by("name").agg(pl.sum("rows")).sort("rows", "name", descending=[True, False])
        if len(sizes) < 2 and (sizes.is_empty() or not self._has_gaps(int(sizes["rows"].sum()))):
            return "one_value"
        kept = display_order({name: name for name in sizes["name"][:MOST_VALUES]})
        levels = tally["name"].replace_strict(kept, range(len(kept)), default=len(kept) + 1)
        found = Explored(column.name, fixed, tuple(kept), has_rarer=len(sizes) > len(kept))
        return found, partial(self._recoded, tally["value"], levels.cast(pl.Int16))

    def _has_gaps(self, filled: int) -> bool:
        return bool(self._collect(self._rows.select(nw.len())).item() > filled)

    def _recoded(self, old: pl.Series, new: pl.Series, rows: Frame, name: str) -> Frame:
        rows = rows.with_columns(self._key().alias(name))
        if self._is_local:
            return self._survey.backend.recode(rows, name, old, new)
        # A join for each column would be more than a database's planner can order.
        cases = [
            nw.when(nw.col(name).is_in(old.filter(new == level).to_list())).then(nw.lit(level, nw.Int16))
            for level in new.unique().sort()
        ]
        return rows.with_columns((nw.coalesce(*cases) if cases[1:] else cases[0]).alias(name))
