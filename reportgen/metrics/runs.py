"""Many groups in one array, so that 100,000 tiny groups cost about what one large group does."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import pairwise
from threading import local
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.frozen import frozen

Array = NDArray[Any]
T = TypeVar("T")
R = TypeVar("R")

# Below this many values a piece of work is too short for threads to pay.
THREADED = 400_000
# Searching a block at a time narrows the haystack to what fits the processor's cache.
SEARCH_BLOCK = 8_192
SUM_BLOCK = 131_072
_PRODUCT_BLOCK = 512  # Too small for BLAS to start threads, which would only wait.
_ROWS_A_RUN = 1_000  # In a block that is searched, so that going through the groups takes little of its time.

_thread = local()  # `is_crowded` where other threads have work enough for every core.


def in_threads(work: Callable[[T], R], items: Sequence[T], size: float) -> list[R]:
    """Map `work` over items that hold `size` values in all. NumPy and Polars release the GIL."""
    is_small = len(items) < 2 or size < THREADED or size / len(items) < SEARCH_BLOCK / 2
    if is_small or getattr(_thread, "is_crowded", False):
        return [work(item) for item in items]
    # With one thread more than cores, three models on two cores leave neither idle.
    cores = pl.thread_pool_size()
    mark = partial(setattr, _thread, "is_crowded", len(items) >= 3 * cores)
    with ThreadPoolExecutor(len(items) if len(items) <= cores + 1 else cores, initializer=mark) as pool:
        return list(pool.map(work, items))


def in_blocks(work: Callable[[slice], R], length: int, step: int = SUM_BLOCK) -> list[R]:
    """Map `work` over the blocks of a long array, whose temporaries then stay in the processor's cache."""
    return in_threads(work, [slice(at, min(at + step, length)) for at in range(0, length, step)], length)


def filled(length: int, dtype: Any, values: Callable[[slice], Any]) -> Array:
    """An array from the values of each of its blocks."""
    result = np.empty(length, dtype)
    in_blocks(lambda block: result.__setitem__(block, values(block)), length)
    return result


def divide(top: Array, bottom: Array | float) -> Array:
    """A quotient that is NaN where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, np.where(bottom == 0, np.nan, bottom))


def products(values: Array) -> Array:
    """`values @ values.T`, for a few long rows."""
    end = values.shape[1] // _PRODUCT_BLOCK * _PRODUCT_BLOCK
    blocks, rest = values[:, :end].reshape(len(values), -1, _PRODUCT_BLOCK).swapaxes(0, 1), values[:, end:]
    return np.asarray((blocks @ blocks.swapaxes(1, 2)).sum(axis=0) + rest @ rest.T)


def _place_bits(length: int) -> int:
    return (1 << length.bit_length()) - 1


def tagged(values: Array, block: slice, length: int) -> Array:
    """A block of so many values, with each one's place written over its last bits.

    A plain sort then carries the places along, where `np.argsort` would miss the cache at every step.
    """
    packed: Array = values.astype(np.float64, copy=False).clip(-1e308, 1e308).view(np.int64)
    packed &= ~_place_bits(length)
    packed |= np.arange(block.start, block.stop)
    return packed


def _search(values: Array, needles: Array, side: Any) -> Array:
    """Where the needles ascend and are many, it is quicker to look for the values among them."""
    if len(needles) < max(2 * len(values), SEARCH_BLOCK // 8) or not (needles[1:] >= needles[:-1]).all():
        return values.searchsorted(needles, side)
    passed = needles.searchsorted(values, "right" if side == "left" else "left")
    return np.bincount(passed, minlength=len(needles) + 1)[:-1].cumsum()


@frozen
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

    def within(self, block: slice) -> Self:
        """The runs that are left of `values[block]`."""
        return type(self)(self.edges.clip(block.start, block.stop) - block.start)

    @property
    def search_step(self) -> int:
        """The length of a block in which every group is searched."""
        return max(SUM_BLOCK, _ROWS_A_RUN * len(self))

    def sum_in_blocks(self, values: Callable[[slice], Array], step: int = SUM_BLOCK) -> Array:
        """`sum` of values that are worked out a block at a time, and so never leave the processor's cache."""

        def part(block: slice) -> tuple[slice, Array]:
            first, last = self.edges.searchsorted([block.start, block.stop - 1], "right")
            own = Runs(self.edges[first - 1 : last + 1]).within(block)
            return slice(first - 1, last), own.sum(values(block))

        total = np.zeros(len(self))
        for groups, sums in in_blocks(part, int(self.edges[-1]), step):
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
        if pieces and len(longest := max(pieces, key=len)) > max(THREADED, 2 * len(values) // 3):
            # Halves split at the median can be sorted side by side.
            longest.partition(middle := len(longest) // 2)
            pieces = [*np.split(longest, [middle]), *(piece for piece in pieces if piece is not longest)]
        in_threads(np.ndarray.sort, pieces, len(values))
        return values

    def argsort(self, values: Array) -> Array:
        """The order that `sort` gives."""
        packed = filled(len(values), np.int64, lambda block: tagged(values[block], block, len(values)))
        return self.untagged(packed, values.take)

    def untagged(self, packed: Array, values_at: Callable[[Array], Array]) -> Array:
        """Turn `tagged` values into their places, ascending by value within each group."""
        bits, follows = _place_bits(len(packed)), np.zeros(len(packed) + 1, dtype=bool)
        self.sort(packed.view(np.float64))

        def compare(block: slice) -> None:
            follows[1:][block] = (packed[:-1][block] ^ packed[1:][block]).view(np.uint64) <= bits

        in_blocks(compare, len(packed) - 1)
        follows[self.edges] = False
        packed &= bits
        # Only a chain of values that differ in those bits alone can be out of order.
        near = np.flatnonzero(follows[:-1] | follows[1:])
        values, follows = values_at(packed[near]), follows[near]
        if (falls := follows[1:] & (values[1:] < values[:-1])).any():
            chains = np.cumsum(~follows)
            wrong = np.flatnonzero(np.isin(chains, chains[1:][falls], kind="table"))
            packed[near[wrong]] = packed[near[wrong[np.lexsort((values[wrong], chains[wrong]))]]]
        return packed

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
            np.add(_search(values[start:end], wanted, side), start, out=places[first:last])

        in_threads(fill, blocks, len(needles))
        return places
