"""Fixing a plot's geometry: margins, the key, and a place for every label."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from reportgen.charts.layout.axes import Axis
from reportgen.charts.layout.label_placement import Points, Room, trace
from reportgen.charts.layout.plot import XY, Box, Entry, Label, Line, Margin, Plot, Rule, Text
from reportgen.charts.layout.text_measure import TextMeasure
from reportgen.charts.theme import LEADING, MUTED
from reportgen.frozen import frozen

MOST_NAMED = 4  # More series than this are named in a key.
KEY_ROW = 15
_SAMPLES = {"line": 26, "stroke": 26, "dot": 13, "ring": 13, "box": 14, "none": 0}


@frozen
class Sheet:
    """A plot with everything in its place."""

    plot: Plot
    margin: Margin
    height: int

    @cached_property
    def inner(self) -> XY:
        left, top, right, bottom = self.margin
        return self.plot.width - left - right, self.height - top - bottom

    def pixels(self, points: Sequence[XY]) -> Points:
        """Values to pixels from the plot's top left corner."""
        (x, y), (width, height) = np.asarray(points, dtype=float).reshape(-1, 2).T, self.inner
        return np.column_stack([self.plot.x.share(x) * width, (1 - self.plot.y.share(y)) * height])

    def point(self, x: float, y: float) -> XY:
        """A value to pixels from the whole chart's top left corner."""
        return self.across(x), self.down(y)

    def across(self, x: float) -> float:
        return self.margin.left + self.plot.x.share(x) * self.inner[0]

    def down(self, y: float) -> float:
        return self.margin.top + (1 - self.plot.y.share(y)) * self.inner[1]

    def value(self, x: float, y: float) -> XY:
        width, height = self.inner
        return float(self.plot.x.at(x / width)), float(self.plot.y.at(1 - y / height))


def lay_out(plot: Plot, measure: TextMeasure) -> Sheet:
    """Labels that find no room move to the key. Series go there together."""
    series = [label for label in plot.labels if label.is_series]
    keyed = series if len(series) > MOST_NAMED else []
    while True:
        sheet = _framed(plot, measure, [*(label.entry for label in keyed), *plot.key])
        homeless = _place_labels(sheet, [label for label in plot.labels if label not in keyed], measure)
        if homeless is None:
            return sheet
        keyed = [*series, *keyed] if homeless.is_series else [*keyed, homeless]


def _framed(plot: Plot, measure: TextMeasure, key: Sequence[Entry]) -> Sheet:
    """A copy of the plot with its margins settled and its key drawn."""
    plot = Plot(**{name: copy(part) for name, part in vars(plot).items()})
    margin = plot.margin or _margin(plot, measure)
    spots = _key_spots(key, measure, plot.width, margin.left)
    extra = (spots[-1][1] + 1) * KEY_ROW + 4 if key else 0
    grown = max(extra if plot.grows else 0, 0 if plot.margin else extra + 130 - plot.height)
    sheet = Sheet(plot, margin._replace(bottom=margin.bottom + extra), plot.height + grown)
    width, height = sheet.inner
    plot.x = _fitted(plot.x, measure, min(width + 2 * margin.right, plot.width))
    plot.y = _fitted(plot.y, measure, height + 2 * margin.top)
    plot.x = _uncrowded(plot.x, width, measure.widest(plot.x.ticks.values()) + 4)
    plot.y = _uncrowded(plot.y, height, LEADING)
    for entry, (x, row) in zip(key, spots, strict=True):
        _draw_entry(sheet, entry, x - margin.left, height + margin.bottom + 10 + row * KEY_ROW)
    _draw_flags(sheet, measure)
    plot.lines = [_thinned(sheet, line) for line in plot.lines]
    return sheet


def _margin(plot: Plot, measure: TextMeasure) -> Margin:
    left = measure.widest(plot.y.ticks.values()) + 7 + 16 * bool(plot.y.titles)
    return Margin(
        round(left),
        17 if plot.flags else 8,
        round(max(measure.widest(plot.x.ticks.values()) / 2 + 1, 8)),
        foot(plot.x),
    )


def foot(axis: Axis) -> int:
    """The height of a horizontal axis."""
    return 20 + 16 * bool(axis.titles)


def _fitted(axis: Axis, measure: TextMeasure, room: float) -> Axis:
    return replace(axis, titles=(measure.choose(room, *axis.titles),)) if axis.titles else axis


def _uncrowded(axis: Axis, length: float, need: float) -> Axis:
    """Leave out tick labels that would touch."""
    places = [axis.share(tick) * length for tick, label in axis.ticks.items() if label]
    every = int(need // max(min((abs(b - a) for a, b in pairwise(places)), default=need * 2), 1)) + 1
    kept = [tick for tick, label in axis.ticks.items() if label][::every]
    return replace(axis, ticks={tick: label if tick in kept else "" for tick, label in axis.ticks.items()})


def _key_spots(
    key: Sequence[Entry], measure: TextMeasure, width: float, indent: float
) -> list[tuple[float, int]]:
    """Each entry's left edge and row. A long key forms columns."""
    widths = [_SAMPLES[entry.sample] + measure.width(entry.text) + 10 for entry in key]
    if len(key) > MOST_NAMED + 1:
        column = max(size * (entry.sample != "none") for size, entry in zip(widths[:-1], key, strict=False))
        widths = [max(size, column) for size in widths]
    x, row, spots = indent if indent + sum(widths) <= width else 2.0, 0, list[tuple[float, int]]()
    for size in widths:
        if spots and x + size - 10 > width:
            x, row = 2.0, row + 1
        spots.append((x, row))
        x += size
    return spots


def _draw_entry(sheet: Sheet, entry: Entry, x: float, y: float) -> None:
    plot, (text, look, sample) = sheet.plot, entry
    if sample in ("line", "stroke"):
        plot.add(Rule(*sheet.value(x, y), *sheet.value(x + 22, y), look.colour, 1.8, look.dash, look.about))
    if sample == "line":
        plot.dot(sheet.value(x + 11, y), look, size=7)
    elif sample == "box":
        plot.add(Box(*sheet.value(x, y - 5), *sheet.value(x + 10, y + 5), look.colour, "", look.about))
    elif sample in ("dot", "ring"):
        plot.dot(sheet.value(x + 5, y), look, ring=sample == "ring")
    colour = look.ink if sample == "line" else MUTED
    plot.add(Text(*sheet.value(x + _SAMPLES[sample], y), text, colour, about=look.about))


def _draw_flags(sheet: Sheet, measure: TextMeasure) -> None:
    """Each upright's name is centred above it, as far as its neighbours and the edges allow."""
    flags, end = sorted(sheet.plot.flags), sheet.inner[0] + sheet.margin.right
    widths = [measure.width(text) + 8 for _, text in flags]
    while sum(widths) > end + 8:
        del flags[-1], widths[-1]
    lefts = [sheet.plot.x.share(x) * sheet.inner[0] - w / 2 for (x, _), w in zip(flags, widths, strict=True)]
    for n in range(1, len(flags)):
        lefts[n - 1] -= max(lefts[n - 1] + widths[n - 1] - lefts[n], 0) / 2
    edge = -8.0
    for n, (_, text) in enumerate(flags):
        left = min(max(lefts[n], edge), end - sum(widths[n:]))
        edge = left + widths[n]
        sheet.plot.add(Text(*sheet.value(left + widths[n] / 2, -9), text, align="center"))


def _thinned(sheet: Sheet, line: Line) -> Line:
    """Keep the points that move the pen by about a pixel, and no middle point of a straight run."""
    points = np.column_stack([line.x, line.y])
    pixels = np.round(sheet.pixels(points.tolist()) / 1.5)
    keep = np.flatnonzero(np.r_[True, np.diff(pixels[:-1], axis=0).any(axis=1), True])
    straight = (points[keep[:-2]] == points[keep[1:-1]]) & (points[keep[1:-1]] == points[keep[2:]])
    keep = keep[np.r_[True, ~straight.any(axis=1), True]]
    x, y = points[keep].T.tolist()
    return line._replace(x=x, y=y, points=line.points and [line.points[n] for n in keep.tolist()])


def _place_labels(sheet: Sheet, labels: Sequence[Label], measure: TextMeasure) -> Label | None:
    """Place the labels, those of points first, and stop at any that has no room."""
    if not labels:
        return None
    room, plot = _room(sheet, measure), sheet.plot
    targets = [trace(sheet.pixels(label.along)) for label in labels]
    ranks = [(len(label.along) > 1, not label.is_series) for label in labels]
    for index in sorted(range(len(labels)), key=ranks.__getitem__):
        label, is_line, about = labels[index], ranks[index][0], labels[index].entry.look.about
        rivals = [t for other, t in enumerate(targets) if other != index and ranks[other][0] == is_line]
        width, height = measure.widest(label.lines), LEADING * len(label.lines) - 2
        spot = room.place(width, height, targets[index], np.concatenate([np.empty((0, 2)), *rivals]))
        if spot is None:
            return label
        for row, text in enumerate(label.lines):
            at = sheet.value(spot.left + width / 2, spot.top + 5.5 + row * LEADING)
            plot.add(Text(*at, text, label.colour, "center", bold=label.bold and not row, about=about))
        if spot.leader and label.pointing:
            start, end = (sheet.value(*point) for point in spot.leader)
            plot.add(Rule(*start, *end, label.colour, 0.7, about=about))
    return None


def _room(sheet: Sheet, measure: TextMeasure) -> Room:
    room, plot = Room(*sheet.inner), sheet.plot
    inside = [rule for rule in plot.rules if 0 <= plot.y.share(rule.y) <= 1]
    for path in (*(line.path for line in plot.lines), *(rule.path for rule in inside)):
        room.take_line(sheet.pixels(path))
    for box in plot.boxes:
        room.take_box(*sheet.pixels([(box.x, box.y), (box.x2, box.y2)]).flat)
    for dot in plot.dots:
        x, y = sheet.pixels([(dot.x, dot.y)])[0]
        room.take_box(x - 3, y - 3, x + 3, y + 3)
    for text in plot.texts:
        x, y = sheet.pixels([(text.x, text.y)])[0] + (text.dx, text.dy)
        width = measure.width(text.text, text.size)
        x -= width * {"left": 0, "center": 0.5, "right": 1}[text.align]
        room.take_box(x, y - 5, x + width, y + 5, text=True)
    return room
