"""Where pieces go on a slide: in their order, across its width or in two columns, in the largest type."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from reportgen.document.blocks import Ruler
from reportgen.document.office.grids import Grid
from reportgen.document.office.pieces import RULER, Figure, Text
from reportgen.document.office.slides.master import Rect
from reportgen.document.office.text import Type

Item = Text | Grid | Figure | Ruler
GUTTER, GAP, INSET = 28, 9, 9  # Between columns, between pieces, and within a callout.
_SPLITS = (0.5, 0.58, 0.42, 0.64, 0.36)  # The left column's share.
_LEAST_CHART = 280, 200
_TALLEST_CHART = 340
_WIDEST_CHART = 2.9  # Times its height.
_WIDE_ROWS = 520
_LEAST_TEXT = 250
_MOST_STRETCH = 1.7  # Of a table, beyond the width that it needs.


class Placed(NamedTuple):
    item: Item
    rect: Rect


class Arrangement(NamedTuple):
    placed: list[Placed]
    type: Type
    merit: float


class _Size(NamedTuple):
    least: float
    most: float


def is_callout(item: Item) -> bool:
    return isinstance(item, Text) and item.lines[0].style == "callout"


def _is_heading(item: Item) -> bool:
    return isinstance(item, Text) and item.lines[-1].style in ("part", "minor")


class Arranger:
    def __init__(self, area: Rect, type: Type) -> None:
        self._area, self._type = area, type
        self._size, self._chart = cache(self._measure), cache(self._measure_chart)

    def arrange(self, groups: Sequence[Sequence[Item]], sizes: Sequence[float]) -> Arrangement | None:
        """The best that fits. A group stays in one column."""
        return max(self._fitting(groups, sizes), key=lambda one: one.merit, default=None)

    def fits(self, groups: Sequence[Sequence[Item]], size: float) -> bool:
        return next(self._fitting(groups, [size]), None) is not None

    def _fitting(self, groups: Sequence[Sequence[Item]], sizes: Sequence[float]) -> Iterator[Arrangement]:
        count = len(groups)
        cuts = [((count, count, count), 0.5), *product(combinations(range(count + 1), 3), _SPLITS)]
        for size, ((start, middle, end), split) in product(sizes, cuts):
            runs = groups[:start], groups[start:middle], groups[middle:end], groups[end:]
            above, left, right, below = ([item for group in run for item in group] for run in runs)
            if found := self._placed([[above], [left, right], [below]], split, size):
                yield found

    def _placed(self, bands: list[list[list[Item]]], split: float, size: float) -> Arrangement | None:
        """Each band has one or two columns. Charts share the height that is left."""
        area, inner = self._area, self._area.width - GUTTER
        spans = {1: [(area.left, area.width)]}
        spans[2] = [(area.left, inner * split), (area.right - inner * (1 - split), inner * (1 - split))]
        bands = [band for band in bands if band[0]]
        sizes = [
            [
                [self._size(item, width, size) for item in column]
                for column, (_, width) in zip(band, spans[len(band)], strict=True)
            ]
            for band in bands
        ]
        needs = [
            _Size(*(max(sum(one[end] + GAP for one in column) for column in band) for end in (0, 1)))
            for band in sizes
        ]
        if sum(need.least for need in needs) > area.height + GAP:
            return None
        placed, top, unused = list[Placed](), area.top, 0.0
        for band, own, tall in zip(bands, sizes, _shared(needs, area.height + GAP), strict=True):
            for column, wanted, (left, width) in zip(band, own, spans[len(band)], strict=True):
                y = top
                for item, height in zip(column, _shared(wanted, tall - GAP * len(column)), strict=True):
                    placed.append(Placed(item, Rect(left, y, self._width(item, width, height, size), height)))
                    unused += (width - placed[-1].rect.width) * height
                    y += height + GAP * (not _is_heading(item))
                unused += (top + tall - y) * width * 0.5
            top += tall
        drawn = [self._roominess(item, rect) for item, rect in placed if isinstance(item, Figure)]
        merit = size + 9 * min([1, *drawn]) - 12 * unused / (area.width * area.height) - 3 * abs(split - 0.5)
        shrunk = (
            size - fit.size
            for item, rect in placed
            if isinstance(item, Grid) and (fit := item.fitted(self._sized(size), rect.width))
        )
        return Arrangement(placed, self._sized(size), merit - max(shrunk, default=0))

    def _roominess(self, figure: Figure, rect: Rect) -> float:
        """1 where a chart has all the room it can use. Rows need width, or their names are cut."""
        share = min(rect.height, rect.width / 1.2) / self._chart(figure).most
        return share if figure.built.required().y.ticks else min(share, rect.width / _WIDE_ROWS)

    def _sized(self, size: float) -> Type:
        return Type(size, self._type.stretch, self._type.styles)

    def _width(self, item: Item, room: float, height: float, size: float) -> float:
        """A short table or a curve is hard to read when it is drawn out across a slide."""
        if isinstance(item, Figure) and item.built.required().y.ticks:
            return min(room, max(height * _WIDEST_CHART, 560))
        if isinstance(item, Grid):
            return min(room, max(sum(need[2] for need in item.needs(self._type)) * size * _MOST_STRETCH, 560))
        return room

    def _measure(self, item: Item, width: float, size: float) -> _Size:
        type = self._sized(size)
        if isinstance(item, Figure):
            heading = type.height([item.heading], width) - type.styles["caption"].before * size
            least, most = self._chart(item) if width >= _LEAST_CHART[0] else (math.inf, math.inf)
            return _Size(heading + least, heading + max(least, min(most, width * 0.85)))
        if isinstance(item, Ruler):
            height = RULER[1] if width >= RULER[0] else math.inf
        elif isinstance(item, Grid):
            width = self._width(item, width, 0, size)
            height = item.height(type, width) if item.fitted(type, width) else math.inf
        elif width < _LEAST_TEXT:
            height = math.inf
        else:
            first, last = (type.styles[item.lines[end].style] for end in (0, -1))
            inset = 2 * INSET * is_callout(item)
            height = type.height(item.lines, width - inset) + inset - (first.before + last.after) * size
        return _Size(height, height)

    def _measure_chart(self, figure: Figure) -> _Size:
        """Rows and a key need their room, whatever height is asked for."""
        sheet = figure.sized(400, _LEAST_CHART[1]).sheet
        if sheet.plot.y.ticks:
            least = max(sheet.height, sheet.height - sheet.inner[1] + 130)
            return _Size(least, max(least, _TALLEST_CHART))
        rows = abs(sheet.plot.y.high - sheet.plot.y.low)
        return _Size(sheet.height * 0.9, max(sheet.height, min(90 + 55 * rows, _TALLEST_CHART)))


def _shared(sizes: Sequence[_Size], room: float) -> list[float]:
    least, most = (sum(size[end] for size in sizes) for end in (0, 1))
    share = min(max((room - least) / (most - least), 0), 1) if most > least else 0
    return [size.least + (size.most - size.least) * share for size in sizes]
