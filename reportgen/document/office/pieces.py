"""Blocks as the few things that an Office file holds: text, tables, charts and rulers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.charts.catalogue import Built, build
from reportgen.charts.layout.sheet import Sheet, lay_out
from reportgen.charts.theme import ALARM, MUTED
from reportgen.charts.view import Request
from reportgen.document import blocks as b
from reportgen.document.lengths import HALF_WIDTH
from reportgen.document.office import grids
from reportgen.document.office.grids import Grid
from reportgen.document.office.text import ACCENT, BULLETS, Line, Run, line
from reportgen.document.report import Report
from reportgen.evaluation.results import Results
from reportgen.frozen import frozen
from reportgen.wording import shorten
from reportgen.wording.text import split_at_figures

RULER = HALF_WIDTH, 46  # Its width and height, in pixels.


@frozen
class Text:
    lines: tuple[Line, ...]


@dataclass(frozen=True, eq=False)
class Figure:
    """A chart that has something to show. Its sizes are in the charts' pixels."""

    results: Results
    request: Request

    @cached_property
    def built(self) -> Built:
        return build(self.results, self.request)

    @cached_property
    def sheet(self) -> Sheet:
        return lay_out(self.built.required(), self.built.view.measure)

    @property
    def heading(self) -> Line:
        return line(self.built.caption.heading, "caption")

    def sized(self, width: float, height: float | None = None) -> "Figure":
        tall = max(int(height), 100) if height else self.request.height
        return Figure(self.results, replace(self.request, width=max(int(width), 200), height=tall))


@frozen
class Abreast:
    left: tuple["Piece", ...]
    right: tuple["Piece", ...]


Piece = Text | Grid | Figure | Abreast | b.Ruler | b.Choices


def pieces(blocks: Iterable[b.Block], report: Report) -> Iterator[Piece]:
    for block in blocks:
        match block:
            case b.Heading():
                yield Text((_heading(block),))
            case b.Paragraph() if block.text:
                yield Text((_paragraph(block),))
            case b.Points(points, heading, is_small) if points:
                listed = (_point(point, "small point" if is_small else "point") for point in points)
                yield Text((*([_heading(heading)] if heading else []), *listed))
            case b.Callout(paragraphs, title):
                runs = [Run(title, True, scale=1.1), *map(Run, paragraphs)]
                yield Text(tuple(Line((run,), "callout") for run in runs if run.text))
            case b.Table() if block:
                yield grids.of_table(block, report)
            case b.Facts(facts) if facts:
                yield grids.of_facts(block)
            case b.KeyFigures(figures) if figures:
                yield grids.of_key_figures(block)
            case b.Charts():
                yield from _figures(block, report)
            case b.Pair(left, right):
                yield Abreast(tuple(pieces(left, report)), tuple(pieces(right, report)))
            case b.Ruler():
                yield replace(block, bands=tuple(block.bands), edges=tuple(block.edges))  # To be hashable.
            case b.Choices():
                yield block


def masthead(title: str, scope: str) -> Line:
    return Line((Run(shorten(title, 130), True, ACCENT), Run(f"   {shorten(scope, 300)}")), "masthead")


def _heading(heading: b.Heading) -> Line:
    return line(heading.text, heading.level, ALARM if heading.is_alarm else "")


def _paragraph(block: b.Paragraph) -> Line:
    label = Run(f"{block.label} ", True, ACCENT) if block.label else Run("")
    parts = (Run(part, n % 2 == 1) for n, part in enumerate(split_at_figures(block.text, block.stress)))
    return Line(tuple(run for run in (label, *parts) if run.text), block.style)


def _point(point: b.Point, style: str) -> Line:
    text = Run(point.text, colour=MUTED if point.tone == "not_checked" else "")
    code = [Run(f" {point.code}", colour=MUTED, scale=0.87)] if point.code else []
    return Line((text, *code), style, point.tone if point.tone in BULLETS else "")


def _figures(block: b.Charts, report: Report) -> Iterator[Piece]:
    asked = (
        Figure(
            report.current if chart.is_recent else report.results,
            Request(chart.name, **{"model": report.lead, **chart.options}),
        )
        for chart in block.charts
    )
    figures = [figure for figure in asked if figure.built.plot]
    for left, right in zip(figures[::2], figures[1::2], strict=False):
        yield Abreast((left,), (right,))
    if len(figures) % 2 and not (block.odd == "drop" and figures[1:]):
        yield figures[-1]
