"""Many groups in one array, so that 100,000 tiny groups cost about what one large group does."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")
R = TypeVar("R")

# Below this many values a piece of work is too short for threads to pay.
THREADED = 400_000
# Searching a block at a time narrows the haystack to what fits the processor's cache.
SEARCH_BLOCK = 8_192
SUM_BLOCK = 131_072


def in_threads(work: Callable[[T], R], items: Sequence[T], size: float) -> list[R]:
    """Map `work` over items that hold `size` values in all. NumPy and Polars release the GIL."""
    if len(items) < 2 or size < THREADED or size / len(items) < SEARCH_BLOCK / 2:
        return [work(item) for item in items]
    # With one thread more than cores, three models on two cores leave neither idle.
    with ThreadPoolExecutor(min(pl.thread_pool_size() + 1, len(items))) as pool:
        return list(pool.map(work, items))


def divide(top: Array, bottom: Array | float) -> Array:
    """A quotient that is NaN where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, np.where(bottom == 0, np.nan, bottom))


def argsort(values: Array) -> Array:
    """As `np.argsort`, which on long arrays misses the cache at every step."""
    if len(values) < THREADED:
        return values.argsort()
    # With each value's place written over its last bits, a plain sort carries the places along.
    place_bits = (1 << len(values).bit_length()) - 1
    packed = values.astype(np.float64).clip(-1e308, 1e308).view(np.int64)
    packed &= ~place_bits
    packed |= np.arange(len(values))
    packed.view(np.float64).sort()
    packed &= place_bits
    # Only values that differ in those bits alone can be out of order, and a stable sort is quick at that.
    return packed[values[packed].argsort(kind="stable")]


@dataclass(frozen=True)
class Runs:
    """Group `g` occupies `edges[g]:edges[g + 1]` of an array. A group may be empty."""

    edges: Array

    @classmethod
    def of(cls, sizes: Array | Sequence[int]) -> Self:
        edges = np.zeros(len(sizes) + 1, dtype=np.int64)
        np.add.accumulate(sizes, dtype=np.int64, out=edges[1:])
        return cls(edges)

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def sizes(self) -> Array:
        return np.subtract(self.edges[1:], self.edges[:-1])

    @cached_property
    def firsts(self) -> Array:
        """Where each group that isn't empty starts."""
        return self.edges[:-1][self.sizes > 0]

    @cached_property
    def lasts(self) -> Array:
        return self.edges[1:][self.sizes > 0] - 1

    def spans(self) -> Iterable[tuple[int, int]]:
        return pairwise(self.edges.tolist())

    def spread(self, per_group: Array) -> Array:
        """Each group's value at each of its places."""
        if len(self) == 1 and self.edges[-1] > SEARCH_BLOCK:
            return np.broadcast_to(per_group, self.edges[-1])
        return per_group.repeat(self.sizes)

    def reduce(self, operation: np.ufunc, values: Array, empty: float) -> Array:
        result = np.full(len(self), empty, dtype=np.float64)
        if len(self.firsts):
            result[self.sizes > 0] = operation.reduceat(values, self.firsts)
        return result

    def sum(self, values: Array) -> Array:
        return self.reduce(np.add, values, 0)

    def sum_in_blocks(self, values: Callable[[slice], Array]) -> Array:
        """`sum` of values that are worked out a block at a time, and so never leave the processor's cache."""
        length = int(self.edges[-1])

        def part(start: int) -> tuple[slice, Array]:
            end = min(start + SUM_BLOCK, length)
            first, last = self.edges.searchsorted([start, end - 1], "right")
            within = Runs(self.edges[first - 1 : last + 1].clip(start, end) - start)
            return slice(first - 1, last), within.sum(values(slice(start, end)))

        total = np.zeros(len(self))
        for groups, sums in in_threads(part, range(0, length, SUM_BLOCK), length):
            total[groups] += sums
        return total

    def where(self, mask: Array) -> Self:
        """The runs that are left of `values[mask]`."""
        if len(self) * SEARCH_BLOCK <= len(mask):
            return self.of([int(np.count_nonzero(mask[start:end])) for start, end in self.spans()])
        return self.of(self.sum(mask).astype(np.int64))

    def following(self, values: Array) -> Array:
        """Each value's successor in its group, and zero after the last."""
        result = np.roll(values, -1)
        result[self.lasts] = 0
        return result

    def tails(self, values: Array) -> Array:
        """The sum from each place to its group's end. Groups share no rounding error."""
        if values.dtype.kind == "i":
            total = np.append(np.cumsum(values[::-1])[::-1], 0)
            return np.asarray(total[:-1] - self.spread(total[self.edges[1:]]))
        result = np.empty(len(values))
        for start, end in self.spans():
            np.add.accumulate(values[start:end][::-1], out=result[start:end][::-1])
        return result

    def sort(self, values: Array) -> Array:
        """The values, ascending within each group."""
        values = values if values.flags.writeable else values.copy()
        pieces = [values[start:end] for start, end in self.spans() if end - start > 1]
        if len(pieces) == 1 and len(pieces[0]) > THREADED:
            # Halves split at the median can be sorted side by side.
            middle = len(pieces[0]) // 2
            pieces[0].partition(middle)
            pieces = np.split(pieces[0], [middle])
        in_threads(np.ndarray.sort, pieces, len(values))
        return values

    def argsort(self, values: Array) -> Array:
        """The order that `sort` gives."""
        order = np.empty(len(values), dtype=np.int64)

        def fill(span: tuple[int, int]) -> None:
            order[span[0] : span[1]] = argsort(values[span[0] : span[1]])

        in_threads(fill, list(self.spans()), len(values))
        order += self.spread(self.edges[:-1])
        return order

    def search(self, values: Array, needles: Array, runs: "Runs", side: Any = "left") -> Array:
        """`searchsorted` within each group, as places in `values`. `runs` groups the needles."""
        places = np.empty(len(needles), dtype=np.int64)
        blocks = [
            (start, end, first, min(first + SEARCH_BLOCK, last))
            for (start, end), (begin, last) in zip(self.spans(), runs.spans(), strict=True)
            for first in range(begin, last, SEARCH_BLOCK)
        ]

        def fill(block: tuple[int, int, int, int]) -> None:
            start, end, first, last = block
            wanted = needles[first:last]
            if end - start > SEARCH_BLOCK:
                start, end = start + values[start:end].searchsorted([wanted.min(), wanted.max()], side)
            np.add(values[start:end].searchsorted(wanted, side), start, out=places[first:last])

        in_threads(fill, blocks, len(needles))
        return places
