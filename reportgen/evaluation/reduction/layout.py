"""Which group and class each row is in, and how a column gets into that order.

All of it goes a block at a time: a temporary as long as the rows costs more to allocate than to fill.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
import polars as pl

from reportgen.evaluation.reduction.columns import like, only
from reportgen.metrics.runs import SUM_BLOCK, Array, Runs, filled, in_blocks, tagged

_PLAIN = (pl.Float64, pl.Float32, pl.Int64, pl.Int32, pl.Int8, pl.UInt32, pl.UInt8, pl.Date, pl.Enum)
_ROWS_A_CODE = 8  # In a block, so that the blocks' own counts stay small beside the rows.
_MOST_MARKED = 8  # Possible codes for each row, up to which marking those that occur beats sorting.


def summed(
    codes: Callable[[slice], Array], length: int, count: int, values: Sequence[pl.Series | None]
) -> Array:
    """For each of some values, where None is 1, its sum for each code below `count`."""

    def part(block: slice) -> Array:
        own = codes(block).astype(np.intp, copy=False)
        terms = (None if x is None else x[block].to_numpy() for x in values)
        return np.array([np.bincount(own, x, count) for x in terms], float)

    step = max(SUM_BLOCK, _ROWS_A_CODE * count * len(values))
    return sum(in_blocks(part, length, step), np.zeros((len(values), count)))


def renumbered(codes: Array, count: int) -> tuple[Array, Array]:
    """The codes below `count` that occur, and each row's place among them."""
    if count > max(_MOST_MARKED * len(codes), SUM_BLOCK):
        return np.unique(codes, return_inverse=True)
    is_used = np.zeros(count, dtype=bool)
    in_blocks(lambda block: is_used.__setitem__(codes[block].astype(np.intp, copy=False), True), len(codes))
    if len(used := np.flatnonzero(is_used)) == count:
        return used, codes
    places = np.empty(count, dtype=np.min_scalar_type(len(used)))
    places[used] = np.arange(len(used))
    return used, filled(len(codes), places.dtype, lambda block: places.take(codes[block]))


def numbered(keys: pl.DataFrame) -> tuple[pl.DataFrame, Array]:
    """Each combination of some keys that occurs, in order, and each row's place among them. None is null."""
    found, codes = pl.DataFrame(), np.zeros(len(keys), dtype=np.uint8)
    if keys.is_empty():
        return keys, codes
    waiting: list[tuple[pl.Series, int, int]] = []
    for column in keys:
        numbers: Any = column.to_physical()
        waiting.append((column, low := int(numbers.min()), int(numbers.max()) - low + 1))
        # Combinations are weeded out before they grow too many to count.
        if column.name == keys.columns[-1] or math.prod(span for *_, span in waiting) > SUM_BLOCK:
            (found, codes), waiting = _crossed(found, codes, waiting), []
    return found, codes


def _crossed(
    found: pl.DataFrame, codes: Array, keys: Sequence[tuple[pl.Series, int, int]]
) -> tuple[pl.DataFrame, Array]:
    """`numbered` with more keys, each with its least value and its span."""
    shape = (max(len(found), 1), *(span for *_, span in keys))
    dtype = np.min_scalar_type(math.prod(shape))

    def packed(block: slice) -> Array:
        own = codes[block].astype(dtype)
        for column, low, span in keys:
            own *= span
            own += column[block].to_physical().to_numpy().astype(dtype)  # Both may wrap, and then cancel.
            own -= np.array(low).astype(dtype)
        return own

    used, places = renumbered(filled(len(codes), dtype, packed), math.prod(shape))
    earlier, *digits = np.unravel_index(used.astype(np.intp), shape)
    added = [like(column, digit + low) for (column, low, _), digit in zip(keys, digits, strict=True)]
    return pl.DataFrame([*(found[earlier] if found.width else ()), *added]), places


class Arrangement:
    """The rows in the order of a small code, and otherwise as they were.

    It holds where each row goes, since writing to a few streams is four times as fast as reading from them.
    """

    def __init__(self, codes: Array, count: int) -> None:
        step = max(SUM_BLOCK, _ROWS_A_CODE * count)
        sizes = in_blocks(lambda block: np.bincount(codes[block], minlength=count), len(codes), step)
        before = np.cumsum([np.zeros(count, dtype=np.int64), *sizes], axis=0)
        self.runs, self._places = Runs.of(before[-1]), np.empty(len(codes), dtype=np.uint32)

        def place(block: slice) -> None:
            own = Runs.of(sizes[block.start // step])
            shifts = own.spread(self.runs.edges[:-1] + before[block.start // step] - own.edges[:-1])
            self._places[block][stable_order(codes[block], count)] = shifts + np.arange(len(shifts))

        in_blocks(place, len(codes), step)

    def _moved(self, dtype: Any, values: Callable[[slice], Array]) -> Array:
        result = np.empty(len(self._places), dtype)
        in_blocks(lambda b: result.__setitem__(self._places[b].astype(np.intp), values(b)), len(result))
        return result

    def of(self, values: pl.Series) -> Array:
        """The values, which have no null, in that order."""
        return self._moved(values[:0].to_numpy().dtype, lambda block: values[block].to_numpy())

    @cached_property
    def _order(self) -> Array:
        return self._moved(np.uint32, lambda block: np.arange(block.start, block.stop))

    def column(self, values: pl.Series) -> pl.Series:
        if values.dtype in _PLAIN and not values.has_nulls():
            return like(values, self.of(values.to_physical()))
        return values.gather(self._order)

    def ranked(self, scores: pl.Series) -> Array:
        """The rows' numbers by code, and then by score."""
        packed = self._moved(np.int64, lambda block: tagged(scores[block].to_numpy(), block, len(scores)))
        return self.runs.untagged(packed, lambda rows: scores.gather(rows).to_numpy())


def stable_order(codes: Array, count: int) -> Array:
    """A plain sort that carries each place in its last bits is twice as fast as NumPy's radix sort."""
    bits = (len(codes) - 1).bit_length()
    packed: Array = codes.astype(np.uint32 if count << bits <= 1 << 32 else np.uint64)
    packed <<= bits
    packed |= np.arange(len(codes), dtype=packed.dtype)
    packed.sort()
    packed &= (1 << bits) - 1
    return packed.astype(np.intp)


class Layout:
    """The groups that occur in some rows, in the order of their keys. Models that met those rows share it."""

    def __init__(self, rows: pl.DataFrame, keys: Sequence[str], classes: int) -> None:
        self.keys, codes = numbered(only(rows, keys))
        self.size, self.classes, self._actual = max(len(self.keys), 1), classes, rows["actual"]
        self.codes = codes if self.size > 1 else None
        self._lock = Lock()
        self._arranged: dict[int | None, Arrangement] = {}

    def by_class(self, block: slice = slice(None), dtype: Any = np.intp) -> Array:
        """Each row's group and actual class as one code."""
        actual = self._actual[block].to_numpy().astype(dtype, copy=False)
        return actual if self.codes is None else self.codes[block].astype(dtype) * self.classes + actual

    def _by_side(self, positive: int, block: slice) -> Array:
        codes = (self._actual[block].to_numpy() == positive) * np.uint32(self.size)
        return np.asarray(codes if self.codes is None else codes + self.codes[block])

    def arrangement(self, positive: int | None) -> Arrangement:
        """A run for each group's negatives, then for each one's positives. Given None, by group and class."""
        with self._lock:
            if positive not in self._arranged:
                # Many classes are gone through one at a time.
                self._arranged = {key: kept for key, kept in self._arranged.items() if key is None}
                count = self.size * (self.classes if positive is None else 2)
                codes = filled(
                    len(self._actual),
                    np.min_scalar_type(count),
                    lambda block: (
                        self.by_class(block) if positive is None else self._by_side(positive, block)
                    ),
                )
                self._arranged[positive] = Arrangement(codes, count)
            return self._arranged[positive]
