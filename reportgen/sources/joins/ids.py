"""Ids that match however each side stores them. Every key is an expression of one role's column."""

from collections.abc import Mapping, Sequence
from functools import partial

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.sources.columns.names import Field
from reportgen.sources.joins.backend import Backend, Frame, Relation, one_if
from reportgen.sources.joins.matching import WHOLE, span_of
from reportgen.sources.predictions import CLUSTER, CLUSTER_FOLD, FOLDS
from reportgen.sources.source import PartialSourceError

# Unicode's white space. Left to itself, each backend strips a different part of it.
_SPACES = " \t\n\r\v\f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_WIDE = (nw.UInt64, nw.Int128, nw.UInt128)
_PRIME, _MULTIPLIER = 2**31 - 1, 950_706_376  # A good pair, by Fishman and Moore (1986).
_PADDED = r"^0[0-9]+$"
_PLAIN = r"^(0|[1-9][0-9]{0,17})$"


def readable(backend: Backend, rows: Frame, column: Field, role: str = "id") -> Frame:
    """With the ids as numbers or as something that can be written."""
    if not column.is_scalar:
        raise InputError(
            f"Column {column.name!r} holds neither text nor numbers. Give --{role} another column."
        )
    return backend.with_hex(rows, role) if column.dtype == pl.Binary else rows


def with_keys(backend: Backend, rows: Frame, columns: Mapping[str, Field]) -> Frame:
    """Replace each role's ids by their keys."""
    for role, column in columns.items():
        rows = readable(backend, rows, column, role)
        rows = rows.with_columns(key(backend, rows, column, role).alias(role))
    return rows


def with_folds(backend: Backend, rows: Frame) -> Frame:
    """Deal out the keys of `CLUSTER`: whole numbers alike in every backend, and text by its own hash."""
    number = nw.col(CLUSTER)
    if not rows.collect_schema()[CLUSTER].is_integer():
        rows = backend.with_hash(rows, CLUSTER, CLUSTER_FOLD, _PRIME)
        digits = nw.when(number.str.contains(r"^-?[0-9]{1,18}$")).then(number)
        number = nw.coalesce(digits.cast(nw.Int64), nw.col(CLUSTER_FOLD))
    elif rows.collect_schema()[CLUSTER] not in _WIDE:
        number = number.cast(nw.Int64)
    scattered = (number.abs() % _PRIME).cast(nw.Int64) * _MULTIPLIER % _PRIME
    return rows.with_columns((scattered % FOLDS).cast(nw.Int32).alias(CLUSTER_FOLD))


def numbered(values: pl.Series, column: Field, has_folds: bool) -> pl.DataFrame:
    """The clusters of rows in memory, as whole numbers from 0."""
    backend, (different, places) = Backend(), distinct(values)
    keys = with_keys(backend, nw.from_native(different.to_frame().lazy()), {CLUSTER: column})
    found = backend.collect(with_folds(backend, keys) if has_folds else keys)
    numbers = pl.when(pl.col(CLUSTER).is_not_null()).then(distinct(found[CLUSTER])[1])
    found = found.select(numbers.alias(CLUSTER), pl.exclude(CLUSTER).cast(pl.UInt8))
    if column.dtype.is_integer() and not values.has_nulls():  # Each is its own key.
        return pl.DataFrame([places.alias(CLUSTER), *(fold.gather(places) for fold in found.drop(CLUSTER))])
    return found[places]


def distinct(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Values that don't repeat, and each row's place among them. Sorting hashes beats a hash table."""
    if span := span_of(values, len(values)):
        every = pl.int_range(len(span), eager=True) + span[0]
        return every.alias(values.name), (values - span[0]).cast(pl.UInt32)
    hashes, rows = values.hash().to_numpy(), np.arange(len(values), dtype=np.uint64)
    # With each row's number written over its last bits, a plain sort nearly orders the hashes.
    bits = np.uint64((1 << len(values).bit_length()) - 1)
    order = (np.sort(hashes & ~bits | rows) & bits).view(np.int64)
    nearly = hashes[order]
    exact = nearly.argsort(kind="stable")
    order, ascending = order[exact], nearly[exact]
    is_new, places = np.append(True, ascending[1:] != ascending[:-1]), np.empty(len(values), np.uint32)
    places[order] = is_new.cumsum(dtype=np.uint32) - 1
    return values.gather(order[is_new]), pl.Series(places)


def key(backend: Backend, rows: Frame, column: Field, role: str = "id") -> nw.Expr:
    """Whole numbers if all the ids are. Otherwise text, without spaces around it or a trailing `.0`."""
    ids = nw.col(role)
    if column.dtype.is_integer():
        return ids
    if column.dtype.is_float():
        return _float_key(backend, rows, column, ids)
    text = ids.cast(nw.String).str.strip_chars_start(_SPACES).str.strip_chars_end(_SPACES)
    whole = nw.when(text.str.contains(r"^-?[0-9]+\.0+$")).then(text.str.replace_all(r"\.0+$", ""))
    return whole.otherwise(nw.when(text != "").then(text))


def loosely(relation: Relation, column: Field, as_number: bool) -> nw.Expr:
    """Equal for ids whose keys can be, and for a few others. It takes no look at the rest of the ids."""
    if not (column.is_text or column.dtype.is_integer()):
        raise PartialSourceError
    ids, ends = nw.col(relation.name_of(column)), _SPACES + "0."
    if as_number:
        return ids.cast(nw.Int64)
    return ids.cast(nw.String).str.strip_chars_start(ends).str.strip_chars_end(ends)


def _float_key(backend: Backend, rows: Frame, column: Field, given: nw.Expr) -> nw.Expr:
    ids = nw.when(~given.is_nan()).then(given)
    is_exact = ids.abs() < 2.0 ** (53 if column.dtype == pl.Float64 else 24)
    exact = nw.when(is_exact).then(ids)
    is_whole = exact == exact.floor()
    found = rows.select(rounded=one_if(~is_exact), fractions=one_if(~is_whole)).select(nw.all().max())
    rounded, fractions = backend.collect(found).row(0)
    if rounded:  # They would match the wrong case.
        raise InputError(
            f"The ids in column {column.name!r} are too long for the floating-point type that holds them, so "
            "their last digits are lost. Store them as text or whole numbers."
        )
    whole = exact.cast(nw.Int64)
    return (
        nw.when(is_whole).then(whole.cast(nw.String)).otherwise(ids.cast(nw.String)) if fractions else whole
    )


def common_keys(
    backend: Backend, sides: Sequence[Frame], columns: Sequence[Field], is_partial: bool
) -> list[nw.Expr]:
    """For each of two tables, keys of one type."""
    if any(c.is_text for c in columns) and all(map(partial(_are_plain, backend), sides, columns)):
        return [(nw.col("id").cast(nw.String) if c.is_text else nw.col("id")).cast(nw.Int64) for c in columns]
    keys = [key(backend, rows, column) for rows, column in zip(sides, columns, strict=True)]
    types = [rows.select(key=k).collect_schema()["key"] for rows, k in zip(sides, keys, strict=True)]
    if all(dtype.is_integer() for dtype in types):
        is_wide = any(dtype in _WIDE for dtype in types)
        return keys if types[0] == types[1] else [k.cast(nw.Int128 if is_wide else nw.Int64) for k in keys]
    keys = [k.cast(nw.String) for k in keys]
    if any(column.dtype == pl.Binary for column in columns):
        return keys
    written = [
        n for n, column in enumerate(columns) if not (column.dtype.is_integer() or column.dtype.is_float())
    ]
    padded = [
        n for n in written if len(backend.collect(sides[n].filter(keys[n].str.contains(_PADDED)).head(1)))
    ]
    if len(padded) == 1:  # Leading zeros count only if both sides have kept them.
        if is_partial and written[1:]:
            raise PartialSourceError
        keys[padded[0]] = _unpadded(keys[padded[0]])
    for n in written:
        if columns[1 - n].dtype.is_float() and types[1 - n] == nw.String:
            keys[n] = _as_float_is_written(
                keys[n], nw.Float64 if columns[1 - n].dtype == pl.Float64 else nw.Float32
            )
    return keys


def _are_plain(backend: Backend, rows: Frame, column: Field) -> bool:
    """Whole numbers with no other way to be written, which are matched several times faster than text."""
    if not column.is_text:
        return column.dtype in WHOLE
    is_other = ~nw.col("id").cast(nw.String).str.contains(_PLAIN)
    return backend.collect(rows.select("id").filter(is_other).head(1)).is_empty()


def _unpadded(text: nw.Expr) -> nw.Expr:
    digits = text.str.strip_chars_start("0")
    return (
        nw.when(text.str.contains(_PADDED))
        .then(nw.when(digits != "").then(digits).otherwise(nw.lit("0")))
        .otherwise(text)
    )


def _as_float_is_written(text: nw.Expr, dtype: type[nw.Float32 | nw.Float64]) -> nw.Expr:
    """Each backend has its own way, such as 1.0E-4 for 0.0001."""
    fraction = nw.when(text.str.contains(r"^-?[0-9]{1,16}\.[0-9]{1,30}$")).then(text)
    return nw.coalesce(fraction.cast(dtype).cast(nw.String), text)
