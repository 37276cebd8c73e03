"""Reads the needed columns once, under their fixed names."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.cleaning.codings import is_kind_of_column
from reportgen.sources.cleaning.profile import Profile
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.parsing import numbers
from reportgen.sources.source import ROW, Source, is_filled

Ahead = dict[tuple[str, str], pl.Series]  # By each column's name, and how it was read.
AS_IT_IS = "as it is"


def category(column: Field) -> pl.Expr:
    """Text becomes two-byte codes as it streams in, so an id given as a segment fails at once."""
    if column.is_text or column.dtype in (pl.Null, pl.Binary):
        return column.expr.cast(pl.String).cast(pl.Categorical(pl.Categories.random(physical=pl.UInt16)))
    return column.expr.fill_nan(None) if column.dtype.is_float() else column.expr


def float_type(column: Field) -> type[pl.Float32 | pl.Float64]:
    return pl.Float32 if column.is_32_bit else pl.Float64


def number(column: Field) -> pl.Expr:
    """Fails on text that isn't a plain number."""
    return (column.expr.cast(pl.String) if column.is_text else column.expr).cast(float_type(column))


def _keys(roles: Roles) -> dict[str, tuple[str, str]]:
    """Each role's column, and how it is read."""
    keys = {role: (column.name, f"label {role}") for role, column in roles.categories.items()}
    keys |= {role: (column.name, f"number {role}") for role, column in roles.numbers.items()}
    return keys | {
        r: (c.name, AS_IT_IS) for r, c in {**roles.required, **roles.levels}.items() if r not in keys
    }


def read_ahead(source: Source, roles: Roles, settings: Settings, others: Sequence[Field]) -> Ahead:
    """The roles' columns and some others, in one pass. A fault is left for `read_rows` to find."""
    roles = replace(roles, levels={f"other {n}": column for n, column in enumerate(others)})
    with suppress(InputError):
        check_types(source, roles)
        rows = _read(source, roles, settings)
        return {key: rows[role] for role, key in _keys(roles).items()}
    return {}


def read_rows(source: Source, roles: Roles, settings: Settings, ahead: Ahead | None = None) -> pl.DataFrame:
    """Categories, `id` and `time` as they are, and numbers as floats with null for NaN. Uses up `ahead`."""
    check_types(source, roles)
    keys, ahead = _keys(roles), {} if ahead is None else ahead
    found = {role: ahead[key] for role, key in keys.items()} if ahead.keys() >= set(keys.values()) else {}
    ahead.clear()
    rows = _without_blank_rows(
        pl.DataFrame(found) if found else _read(source, roles, settings), source, roles
    )
    rows = rows.with_columns(rows[role].fill_nan(None) for role in roles.numbers if rows[role].is_nan().any())
    return rows.cast(dict.fromkeys(roles.amounts, pl.Float64))


def _read(source: Source, roles: Roles, settings: Settings) -> pl.DataFrame:
    columns = {role: category(column) for role, column in roles.categories.items()}
    columns |= {role: number(column) for role, column in roles.numbers.items()}
    columns |= {role: column.expr for role, column in roles.required.items() if role not in columns}
    columns |= {role: column.expr for role, column in roles.levels.items()}
    written = {role: column for role, column in roles.numbers.items() if column.is_text}
    if not written or not (source.decimal_commas or settings.decimal == ","):
        with suppress(InputError):  # The tolerant read finds the cause.
            return source.collect(source.frame.select(**columns))
    columns |= {role: column.expr.cast(pl.String) for role, column in written.items()}
    try:
        rows = source.collect(source.frame.select(**columns))
    except InputError:
        for role, column in roles.categories.items():  # It may have run out of codes.
            if role in roles.numbers:
                continue
            values = source.collect(source.frame.select(column.expr.cast(pl.String).approx_n_unique())).item()
            if values > limits.most_spellings(role):
                raise limits.too_many(column.name, role) from None
        raise
    return _parse_numbers(rows, written, source, settings)


def check_types(source: Source, roles: Roles) -> None:
    for role, column in (roles.categories | roles.numbers).items():
        if not column.is_scalar or (role in roles.numbers and column.dtype.is_temporal()):
            raise InputError(
                f"Column {column.name!r} of {source.name} holds {column.dtype.base_type()} values, where "
                f"each row needs {'a number' if role in roles.numbers else 'a label'}. Name another column."
            )


def _without_blank_rows(rows: pl.DataFrame, source: Source, roles: Roles) -> pl.DataFrame:
    """Drop rows with nothing in any column, which are spacing.

    In a table of only labels and scores, a case that lacks them all looks the same, so only blank lines go.
    """
    telling = list(roles.numbers or roles.labels)
    if not source.spaced or not any(rows[role].has_nulls() for role in telling):
        return rows
    lacks = pl.all_horizontal if roles.numbers else pl.any_horizontal
    lacking = rows.filter(lacks(pl.col(telling).is_null())).cast(pl.String)
    if lacking.select(is_filled(lacking.schema).all()).item():  # Spares a second read.
        return rows
    is_row = is_filled(source.schema)
    if len(source.schema) == len(roles.labels | roles.scores):
        is_row |= pl.nth(0).is_null()
    return rows.with_row_index(ROW).filter(source.collect(source.frame.select(is_row)).to_series())


def _parse_numbers(
    rows: pl.DataFrame, written: Mapping[str, Field], source: Source, settings: Settings
) -> pl.DataFrame:
    for role, mark in _marks(rows, written, source, settings).items():
        values, unreadable = numbers.read(rows[role], mark)
        for row in unreadable.head(1):
            cell = f"{source.locate(row)}: {rows[role][row]!r} in column {written[role].name!r}"
            if is_kind_of_column(rows[role][row]):
                raise InputError(
                    f"{cell} looks like part of a header of several rows. Keep only the row of names."
                )
            raise InputError(
                f"{cell} isn't a number (read with a decimal {'comma' if mark == ',' else 'point'}). "
                "Correct it, or leave it blank if it is unknown."
            )
        _check_percentages(rows[role], values, written[role], source)
        rows = rows.with_columns(values)
    return rows


def _check_percentages(texts: pl.Series, values: pl.Series, column: Field, source: Source) -> None:
    signed = texts.str.contains("%", literal=True)
    if signed.any() and (unsigned := ~signed & (values.fill_nan(None) > 1)).any():
        row = unsigned.arg_true()[0]
        raise InputError(
            f"{source.locate(row)}: {texts[row]!r} in column {column.name!r} has no % sign, though other "
            "values there do. Write them all one way."
        )


def _marks(
    texts: pl.DataFrame, written: Mapping[str, Field], source: Source, settings: Settings
) -> dict[str, numbers.Mark]:
    """Each column's decimal mark: from its own values, or else from those of the other columns."""
    if settings.decimal:
        return dict.fromkeys(written, settings.decimal)
    seen = {role: numbers.evidence(texts[role]) for role in written}
    every: tuple[numbers.Mark, ...] = (".", ",")
    used = [mark for mark in every if any(found[mark] for found in seen.values())]
    marks: dict[str, numbers.Mark] = {}
    for role, found in seen.items():
        own, doubtful = [mark for mark in every if found[mark]], found["either"]
        if own or len(used) == 1:
            marks[role] = (own or used)[0]
        elif not doubtful or (not source.decimal_commas and ("." in doubtful or role == "count")):
            marks[role] = "."
        else:
            raise InputError(
                f"{doubtful!r} in column {written[role].name!r} of {source.name} could be a fraction "
                "or thousands. Give the decimal mark: --decimal . or --decimal ,"
            )
    return marks


def with_days(rows: pl.DataFrame, column: Field, source: Source, settings: Settings) -> pl.DataFrame:
    from reportgen.sources.parsing import dates

    time = pl.col("time")
    if isinstance(column.dtype, pl.Date | pl.Datetime):
        return rows.with_columns(dates.typed_days(time, column.dtype, settings.time_zone))
    if not column.is_plain:
        raise InputError(f"Column {column.name!r} of {source.name} holds no dates. Give --time another.")
    if column.dtype == pl.String and not settings.date_format:
        rows = rows.lazy().with_columns(dates.without_clock(time)).collect()
    distinct = rows["time"].drop_nulls().unique()
    if source.times is not None:
        distinct = pl.concat([distinct, source.times.cast(distinct.dtype)]).unique()
    days, unreadable = dates.written_days(distinct, column.name, settings)
    if unreadable.any():
        advice = (
            f"doesn't fit --date-format {settings.date_format}. Correct one of them."
            if settings.date_format
            else "isn't a date as the others are, or in a usual form. Correct it, or give its form with "
            "--date-format, such as %d/%m/%Y, unix (seconds), unix-ms or excel (day numbers)."
        )
        wrong = time.is_in(distinct.filter(unreadable).implode())
        Profile(rows, source).refuse(wrong, "time", f"<value> in column {column.name!r} {advice}")
    return rows.with_columns(time.replace_strict(distinct, days, default=None, return_dtype=pl.Date))
