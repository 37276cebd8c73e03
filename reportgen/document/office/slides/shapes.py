"""A laid-out plot's marks as shapes: a slide's own, or those that a chart carries with it."""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from reportgen.charts import theme
from reportgen.charts.layout.axes import Axis
from reportgen.charts.layout.plot import XY, Box, Dot, Line, Margin, Plot, Rule, Text
from reportgen.charts.layout.sheet import Sheet
from reportgen.charts.layout.text_measure import TextMeasure
from reportgen.document.branding import Brand
from reportgen.document.office.pieces import RULER
from reportgen.document.office.slides.drawing import ALIGNS, Pen
from reportgen.document.office.slides.master import Rect
from reportgen.document.office.text import Run
from reportgen.document.writers.rulers import RulerDrawing

# For each of the theme's markers in turn: its shape on a slide, and its symbol in a chart.
_MARKERS = (
    *(("ellipse", "circle"), ("rect", "square"), ("diamond", "diamond")),
    *(("triangle", "triangle"), ("triangle", "triangle"), ("mathPlus", "plus")),
)
MARKERS = dict(zip(theme.SHAPES, _MARKERS, strict=True))


class Shape(NamedTuple):
    rect: Rect
    look: str  # Its geometry, fill and outline.
    text: str = ""

    def xml(self, pen: Pen, prefix: str, key: int) -> str:
        """A slide and a chart's drawing differ only in their namespace, and in one element."""
        p, name = prefix, "Label" if self.text else "Mark"
        about = f'<{p}:cNvPr id="{key}" name="{name} {key}"/><{p}:cNvSpPr txBox="{bool(self.text):d}"/>'
        return (
            f"<{p}:sp><{p}:nvSpPr>{about}{'<p:nvPr/>' * (p == 'p')}</{p}:nvSpPr>"
            f"<{p}:spPr><a:xfrm>{pen.place(self.rect)}</a:xfrm>{self.look}</{p}:spPr>"
            f"{self.text and f'<{p}:txBody>{self.text}</{p}:txBody>'}</{p}:sp>"
        )


def preset(name: str) -> str:
    return f'<a:prstGeom prst="{name}"><a:avLst/></a:prstGeom>'


def grid_lines(plot: Plot, x: bool = True, y: bool = True) -> list[Rule]:
    across = [Rule(plot.x.low, at, plot.x.high, at, theme.GRID) for at in plot.y.ticks if y and plot.y.grid]
    return across + [
        Rule(at, plot.y.low, at, plot.y.high, theme.GRID) for at in plot.x.ticks if x and plot.x.grid
    ]


class Sketch:
    """Positions are in the sheet's pixels, from its top left corner."""

    def __init__(self, sheet: Sheet, pen: Pen) -> None:
        self._sheet, self._pen = sheet, pen
        self._measure = TextMeasure(pen.master.lettering.stretch)

    def everything(self) -> Iterator[Shape]:
        plot = self._sheet.plot
        yield from self.marks([*grid_lines(plot), *plot.boxes])
        for band in plot.bands:
            edge = [*zip(band.x, band.y, strict=True), *reversed([*zip(band.x, band.y2, strict=True)])]
            fill = self._pen.fill(band.colour, theme.BAND_OPACITY)
            yield self._path(edge, fill + self._pen.stroke(None), True)
        yield from map(self._line, plot.rules)
        yield from map(self._line, plot.lines)
        yield from self.marks([*plot.dots, *plot.texts, *self.tick_labels(), *self.titles()])

    def marks(self, marks: Sequence[Box | Rule | Dot | Text]) -> Iterator[Shape]:
        pen = self._pen
        for mark in marks:
            match mark:
                case Box():
                    corners = self._at([(mark.x, mark.y), (mark.x2, mark.y2)])
                    yield Shape(_around(corners), preset("rect") + pen.fill(mark.colour) + pen.stroke(None))
                case Rule():
                    yield self._line(mark)
                case Dot():
                    ((x, y),), size = self._at([(mark.x, mark.y)]), sqrt(mark.size)
                    look = preset(MARKERS[mark.shape][0]) + marker_look(pen, mark.colour, mark.ring)
                    yield Shape(Rect(x - size / 2, y - size / 2, size, size), look)
                case Text() if mark.text:
                    yield self._text(mark)

    def tick_labels(self, x: bool = True, y: bool = True) -> list[Text]:
        across, up = self._sheet.plot.x, self._sheet.plot.y
        below = [Text(at, up.low, text, align="center", dy=12) for at, text in across.ticks.items() if x]
        return below + [
            Text(across.low, at, text, align="right", dx=-6) for at, text in up.ticks.items() if y
        ]

    def titles(self) -> list[Text]:
        def of(axis: Axis) -> Sequence[str]:
            return axis.titles[:1] if axis.ticks else ()

        across, up, edge = self._sheet.plot.x, self._sheet.plot.y, 7 - self._sheet.margin.left
        below = [Text(across.at(0.5), up.low, text, align="center", dy=29) for text in of(across)]
        return below + [
            Text(across.low, up.at(0.5), text, align="center", dy=edge, angle=-90) for text in of(up)
        ]

    def _at(self, points: Sequence[XY]) -> list[XY]:
        left, top, *_ = self._sheet.margin
        return [(x + left, y + top) for x, y in self._sheet.pixels(points).tolist()]

    def _line(self, line: Rule | Line) -> Shape:
        return self._path(
            line.path, self._pen.fill(None) + self._pen.stroke(line.colour, line.width, line.dash)
        )

    def _path(self, points: Sequence[XY], look: str, is_closed: bool = False) -> Shape:
        rect, emu = _around(places := self._at(points)), self._pen.emu
        start, *rest = (f'<a:pt x="{emu(x - rect.left)}" y="{emu(y - rect.top)}"/>' for x, y in places)
        steps = f"<a:moveTo>{start}</a:moveTo>" + "".join(f"<a:lnTo>{one}</a:lnTo>" for one in rest)
        size = f'w="{max(emu(rect.width), 1)}" h="{max(emu(rect.height), 1)}"'
        path = f"<a:pathLst><a:path {size}>{steps}{'<a:close/>' * is_closed}</a:path></a:pathLst>"
        return Shape(rect, f"<a:custGeom><a:avLst/>{path}</a:custGeom>{look}")

    def _text(self, mark: Text) -> Shape:
        """Its box is wider than it needs, away from the side that it is aligned to."""
        ((x, y),), pen = self._at([(mark.x, mark.y)]), self._pen
        length, depth = self._measure.width(mark.text, mark.size) * 1.1 + 4, mark.size * 1.25
        lead = length * {"left": 0, "center": 0.5, "right": 1}[mark.align]
        if mark.angle:  # Upright, reading upwards. Vega moves a text along its own direction.
            x, y = x + mark.dy, y - mark.dx
            rect = Rect(x - depth / 2, y + lead - length, depth, length)
        else:
            rect = Rect(x + mark.dx - lead, y + mark.dy - depth / 2, length, depth)
        run = pen.run(Run(mark.text, mark.bold, mark.colour), mark.size)
        text = f'<a:p><a:pPr algn="{ALIGNS[mark.align]}"/>{run}</a:p>'
        body = pen.text_body(text, look='wrap="none" anchor="ctr"' + ' vert="vert270"' * bool(mark.angle))
        return Shape(rect, preset("rect") + pen.fill(None), body)


def ruler_sheet(drawn: RulerDrawing, brand: Brand) -> Sheet:
    """A band ruler as a plot, whose units are its pixels."""
    (width, height), ruler, look = RULER, drawn.ruler, theme.Look(brand.accent_text)
    plot = Plot(Axis(0, width), Axis(height, 0), width, height)
    plot.add(*(Box(left, 15, left + wide, 29, brand.tint(strength)) for left, wide, strength in drawn.bands))
    plot.add(*(Text(x, 7, text, align="center", size=10) for x, text in drawn.ticks))
    for (x, text), band in zip(drawn.names, ruler.bands, strict=True):
        colour = theme.INK if band == ruler.band else theme.MUTED
        plot.add(Text(x, 38, text, colour, "center", bold=band == ruler.band, size=10))
    if ruler.interval:
        plot.add(Rule(drawn.x(ruler.interval[0]), 22, drawn.x(ruler.interval[1]), 22, look.colour, 2))
    if ruler.before is not None:
        plot.dot((drawn.x(ruler.before, 5), 22), theme.Look(theme.MUTED), ring=True, size=10)
    plot.dot((drawn.x(ruler.value, 5), 22), look)
    return Sheet(plot, Margin(0, 0, 0, 0), height)


def marker_look(pen: Pen, colour: str, is_ring: bool) -> str:
    return pen.fill(theme.WHITE if is_ring else colour) + pen.stroke(colour, 1.3 if is_ring else 0.75)


def _around(points: Sequence[XY]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
