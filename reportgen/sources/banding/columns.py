"""Which segment columns are measurements, and their values turned into the numbers of their bands."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.banding.spans import Banding
from reportgen.sources.columns.names import Field, fold
from reportgen.sources.columns.roles import Roles
from reportgen.sources.parsing import numbers
from reportgen.sources.source import Source

if TYPE_CHECKING:
    from reportgen.sources.banding.edges import Histogram

T = TypeVar("T")
MOST_UNBANDED = 20  # A column of fractions with more values than this is a measurement.
FIRST_ROWS = 20_000
_CODE = r"^\s*[-+]?0\d"  # As in 008.45, which is a diagnosis.


def _is_fractional(column: Field) -> bool:
    return column.dtype.is_float() or column.dtype.is_decimal()


def is_measurement(values: pl.Series) -> bool:
    """Going by some of a column's distinct values. Whole numbers may be codes, and aren't."""
    if len(values) <= MOST_UNBANDED:
        return False
    text, found = pl.col("text"), values.cast(pl.String).to_frame("text")

    def are_numbers(texts: pl.DataFrame) -> bool:
        is_number = numbers.loosely(text).is_not_null() & ~text.str.contains(_CODE)
        return bool(texts.select((is_number | numbers.bare(text).is_null()).all()).item())

    if not (are_numbers(found.head(MOST_UNBANDED)) and are_numbers(found)):
        return False
    read = found.select(numbers.loosely(text)).to_series().fill_nan(None).drop_nulls()
    return read.n_unique() > MOST_UNBANDED and bool((read != read.floor()).any())


def check_unbanded(distinct: Mapping[str, pl.Series], roles: Roles, source: Source) -> None:
    """Stop at a measurement that was read as labels. `with_measurements` then reads it again."""
    for role in _undecided(roles, source):
        if is_measurement(distinct[role]):
            raise _FoundMeasurementError(role)


class _FoundMeasurementError(Exception):
    pass


def _undecided(roles: Roles, source: Source) -> list[str]:
    """Where a format has types, text is text however it looks. In a CSV file, anything may be a number."""
    uncut = {role: roles.segments[role] for role, cut in roles.cuts.items() if not cut}
    return [
        role for role, c in uncut.items() if _is_fractional(c) or (c.dtype == pl.String and source.spaced)
    ]


def with_measurements(
    read: Callable[[Roles], T], roles: Roles, source: Source, look: Callable[[Field, bool], pl.Series]
) -> T:
    """Read the rows, with each measurement among the segment columns marked for banding.

    `look` gives the distinct values in a column's first rows, or in its first with fractions. Text is at
    first taken for labels, as it nearly always is, so that an ordinary report makes no extra pass.
    """

    def marked(suspects: list[str], of_fractions: bool = False) -> dict[str, Any]:
        return {r: "bands" for r in suspects if is_measurement(look(roles.segments[r], of_fractions))}

    found = marked([role for role in _undecided(roles, source) if _is_fractional(roles.segments[role])])
    while True:
        roles = replace(roles, cuts={**roles.cuts, **found})
        try:
            return read(roles)
        except _FoundMeasurementError as error:
            found = {error.args[0]: "bands"}
        except limits.TooManyValuesError as error:
            is_open = error.role in _undecided(roles, source)
            if not (found := marked([error.role], of_fractions=True) if is_open else {}):
                raise
        found |= marked([role for role in _undecided(roles, source) if role not in found])


def memory_key(roles: Roles, role: str) -> str:
    """What a job knows a column's bands by. Other edges in its file start afresh."""
    cut = roles.cuts[role]
    return f"{fold(roles.segments[role].name)}:{list(cut) if isinstance(cut, tuple) else cut or 'bands'}"


def with_earlier_bands(roles: Roles, earlier: Mapping[str, Banding]) -> Roles:
    """A column that a job has banded keeps its bands, however few values it has this time."""
    kept = {role: earlier[key] for role in roles.cuts if (key := memory_key(roles, role)) in earlier}
    cuts = {role: cut or ("bands" if role in kept else None) for role, cut in roles.cuts.items()}
    return replace(roles, cuts=cuts, bandings=kept)


def with_bandings(roles: Roles, histogram: "Callable[[str], Histogram]") -> Roles:
    """Settle the bands of each measurement. `histogram` is asked only where the values have a say."""
    bandings = {}
    for role, column in roles.measurements.items():
        cut, earlier = roles.cuts[role], roles.bandings.get(role)
        edges = cut if isinstance(cut, tuple) else earlier and earlier.edges
        if not edges:
            found = histogram(role)
            only = found.buckets["low"].to_list() or [0]
            bandings[role] = found.banding() or replace(Banding.at(only, found.is_whole), is_makeshift=True)
        else:
            may_be_whole = not earlier or earlier.is_whole
            is_whole = may_be_whole and (column.dtype.is_integer() or histogram(role).is_whole)
            bandings[role] = Banding.at(edges, is_whole)
    return replace(roles, bandings=bandings)


def banded(rows: pl.DataFrame, roles: Roles, settings: Settings) -> tuple[pl.DataFrame, Roles]:
    """For rows in memory."""
    from reportgen.sources.banding.edges import histogram

    cases = rows["count"] if settings.count else None
    roles = with_bandings(roles, lambda role: histogram(rows[role], cases))
    codes = {r: found.index(pl.col(r), roles.segments[r].is_32_bit) for r, found in roles.bandings.items()}
    return rows.with_columns(**codes), roles
