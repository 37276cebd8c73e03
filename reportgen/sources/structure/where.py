"""Applies a filter before anything else is read, so that other rows have no say in a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import narwhals as nw
import polars as pl

from reportgen.errors import InputError, suggestion
from reportgen.settings.filters import kept_values
from reportgen.sources.columns.names import Field
from reportgen.sources.joins.backend import Backend, Relation
from reportgen.sources.parsing.segments import UnknownValueError, matching

_MOST_VALUES = 2_000_000


def distinct_values(backend: Backend, relation: Relation, column: Field) -> pl.Series:
    return backend.distinct(relation.source, relation.frame, relation.plain(column), _MOST_VALUES)


def narrowed(
    relation: Relation,
    where: Mapping[str, Sequence[str]],
    values_of: Callable[[Field], pl.Series],
    *,
    suggests: bool = True,
) -> Relation:
    """The rows that have one of the values for each column. `values_of` gives all that the source has."""
    if not where:
        return relation
    tests = []
    for name, wanted in where.items():
        column = relation.source.columns.get(name, "--where")
        if not column.is_plain:
            raise InputError(f"Column {column.name!r} holds neither text nor numbers. Give --where another.")
        distinct = values_of(column)
        if len(texts := distinct.cast(pl.String)) == _MOST_VALUES:
            raise InputError(f"Column {name!r} has too many different values to filter on. Use --query.")
        try:
            kept = matching(name, wanted, texts.to_list())
        except UnknownValueError as error:
            if not suggests:  # An audience's error names no other audience.
                raise
            raise InputError(f"{error} {suggestion(error.value, texts.drop_nulls().sort())}") from None
        values, plain = distinct.filter(texts.is_in(kept)).to_list(), relation.plain(column)
        either = [plain.is_in(values)] * (bool(values) or not kept) + [plain.is_null()] * (None in kept)
        tests.append(nw.any_horizontal(*either, ignore_nulls=True))
    found = relation.keeping(relation.frame, *tests)
    return replace(found, source=replace(found.source, filters=_both(relation.source.filters, where)))


def _both(
    job: Mapping[str, tuple[str, ...]], audience: Mapping[str, Sequence[str]]
) -> dict[str, tuple[str, ...]]:
    """The values that two filters let through."""
    own = {name: kept_values(values) for name, values in audience.items()}
    shared = {name: tuple(v for v in own[name] if v in job[name]) or own[name] for name in own.keys() & job}
    return {**job, **own, **shared}
