"""The sums for every group that one explored column, or two, can describe."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

import narwhals as nw
import numpy as np

from reportgen.evaluation.reduction.row_totals import RowTotals, packed
from reportgen.metrics.runs import Array
from reportgen.sources.explored.levels import Explored, membership

Places = tuple[int, ...]  # Of one or two columns, ascending.

# In one answer. With too many for the rows, merging them saves nothing.
_FEWEST_CELLS, _MOST_CELLS, _ROWS_A_CELL = 1 << 12, 1 << 19, 16


def every_choice(columns: Sequence[Explored]) -> list[Places]:
    return [places for count in (1, 2) for places in combinations(range(len(columns)), count)]


def _blocks(columns: Sequence[Explored], rows: int) -> list[list[int]]:
    """Columns that are grouped by together. Blocks of three need a ninth of the passes that pairs would."""
    most = math.isqrt(int(np.clip(rows / _ROWS_A_CELL, _FEWEST_CELLS, _MOST_CELLS)))
    blocks: list[list[int]] = []
    for place in sorted(range(len(columns)), key=lambda place: -columns[place].size):
        fits = (one for one in blocks if math.prod(columns[at].size for at in (*one, place)) <= most)
        if not (block := next(fits, [])):
            blocks.append(block)
        block.append(place)
    return blocks


def scan(
    rows: RowTotals,
    size: int,
    columns: Sequence[Explored],
    wanted: Collection[Places],
    terms: Mapping[str, nw.Expr],
) -> Iterator[tuple[Places, dict[str, Array]]]:
    """For each wanted choice of columns, the sums with an axis for each column's `runs`."""
    blocks, left = _blocks(columns, size), set(wanted)
    keys = [packed([(columns[at].level(nw), columns[at].size) for at in block]) for block in blocks]
    rows = rows.kept(**terms, **{f"block{b}": key for b, (key, _) in enumerate(keys)})
    members = [membership(column.runs, column.size) for column in columns]
    for chosen in combinations(range(len(blocks)), min(len(blocks), 2)):
        axes = [place for b in chosen for place in blocks[b]]
        if not (answered := sorted(places for places in left if set(places) <= set(axes))):
            continue
        left -= set(answered)
        blocks_keys = [(nw.col(f"block{b}"), keys[b][1]) for b in chosen]
        sums = rows.by(blocks_keys, {name: nw.col(name) for name in terms})
        cells = np.stack(list(sums.values()), axis=-1).reshape(*(columns[at].size for at in axes), len(terms))
        for places in answered:
            table = np.einsum(cells, [*range(len(axes) + 1)], [len(axes), *map(axes.index, places)])
            table = table @ members[places[-1]].T
            yield places, dict(zip(terms, members[places[0]] @ table if places[1:] else table, strict=True))
