"""Keys that are in memory: whether they repeat, and where each is in another table."""

import numpy as np
import polars as pl

WHOLE = (pl.Int32, pl.Int64, pl.UInt32)  # The usual types of numbered ids.
_MOST_SPARSE = 4  # Possible keys for each row, up to which a key serves as an index.
_HEAD = 20_000
_NOWHERE = 2**32 - 1


def all_differ(rows: pl.DataFrame) -> bool:
    """True only if no row repeats. Marks or a sort settle it several times faster than a hash table."""
    if len(rows) > _HEAD and not all_differ(rows.head(_HEAD)):
        return False
    first = rows.to_series()
    is_plain = rows.width == 1 and first.dtype in WHOLE and not first.has_nulls()
    if is_plain and (span := span_of(first, _MOST_SPARSE * len(first))):
        is_seen = np.zeros(len(span), dtype=bool)
        for chunk in first.get_chunks():
            is_seen[chunk.to_numpy() - span[0]] = True
        return bool(np.count_nonzero(is_seen) == len(first))
    keys = first if is_plain else rows.hash_rows()
    numbers = keys.to_numpy(writable=True)
    numbers.sort()
    return bool((numbers[1:] != numbers[:-1]).all())


def span_of(values: pl.Series, most: int) -> range | None:
    """From the least to the greatest, for whole numbers that lie within so many of each other."""
    low, high = (values.min(), values.max()) if values.dtype in WHOLE else (None, None)
    if isinstance(low, int) and isinstance(high, int) and high - low < most and not values.has_nulls():
        return range(low, high + 1)
    return None


def places(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    """For each of our keys, the row of theirs that has it, or null. Theirs don't repeat."""
    if span := span_of(theirs, _MOST_SPARSE * len(theirs)):
        rows = _spread(len(span), theirs - span[0], pl.int_range(len(theirs), dtype=pl.UInt32, eager=True))
        key = pl.col(ours.name)
        index = pl.when(key.is_between(span[0], span[-1])).then(key - span[0]).cast(pl.UInt32)
        return rows.gather(ours.to_frame().lazy().select(index).collect().to_series())
    # A join that keeps the rows' order takes three times as long as this one and putting them back.
    left, right = (
        keys.to_frame("key").lazy().with_row_index(n) for keys, n in ((ours, "at"), (theirs, "row"))
    )
    pairs = left.join(right, on="key").select("at", "row").collect()
    return _spread(len(ours), pairs["at"], pairs["row"])


def _spread(length: int, at: pl.Series, rows: pl.Series) -> pl.Series:
    found = np.full(length, _NOWHERE, dtype=np.uint32)
    found[at.to_numpy()] = rows.to_numpy()
    column = pl.Series(found)
    return column if len(at) == length else column.set(column == _NOWHERE, None)
