"""Charts as SVG and PNG."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from reportgen.charts.catalogue import Built, Caption, build
from reportgen.charts.layout.plot import Plot
from reportgen.charts.layout.sheet import Sheet, lay_out
from reportgen.charts.render.tips import with_tips
from reportgen.charts.render.vega_lite import for_renderer
from reportgen.charts.render.vega_svg import blank, tidy
from reportgen.charts.theme import WHITE, font_family, font_file
from reportgen.charts.view import Request
from reportgen.evaluation.results import Results
from reportgen.settings import Settings
from reportgen.workers import CHARTS, Task

_PHONE, _WIDEST_ON_PHONE = 320, 400  # The widest is the one whose labels are still 10 pixels high there.


class _Started(NamedTuple):
    marker: str
    request: Request
    sheet: Sheet
    alt: str
    drawing: Task[str]


class Batch:
    """A document's charts, drawn while its text is written. `add` gives a marker, which `fill` replaces."""

    def __init__(self, results: Results) -> None:
        self._font = font_family(results.settings)
        self._prefix = f"chart-{token_hex(8)}-"  # No user's text can hold it.
        self._marker = re.compile(rf"{self._prefix}(\d+)\.")
        self._build: Callable[[Request], Built] = cache(partial(build, results))
        self._started: list[_Started] = []
        self._parts: dict[Request, list[_Started]] = {}

    def caption(self, name: str, **options: Any) -> Caption:
        """As `charts.caption`, without building the chart a second time."""
        return self._build(Request(name, **options)).caption

    def add(self, name: str, **options: Any) -> str:
        """The marker for a chart; empty where there is nothing to draw."""
        request = Request(name, **options)
        return self._start(request)[-1].marker if self._build(request).plot else ""

    def with_tips(self, request: Request, kind: str = "") -> str:
        """The markers of a chart's parts, each with its tooltips."""
        return "".join(with_tips(part.marker, part.sheet, kind) for part in self._start(request))

    def for_screen(self, text: str) -> str:
        """Give each marker its tooltips and, if its chart is wide, a twin for phones. `fill` comes after."""

        def dressed(chart: _Started) -> str:
            if chart.sheet.plot.width <= _WIDEST_ON_PHONE:
                return self.with_tips(chart.request)
            twin = replace(chart.request, width=_PHONE, height=None, alt=chart.alt, for_phone=True)
            return self.with_tips(chart.request, "desk") + self.with_tips(twin, "phone")

        return self._replace(text, dressed)

    def fill(self, text: str) -> str:
        return self._replace(text, lambda chart: chart.drawing.result())

    def fill_with_blanks(self, text: str) -> str:
        """At once, so that pages can be laid out before `drawings` has the charts."""
        return self._replace(text, lambda chart: blank(chart.sheet, chart.alt, chart.marker))

    def drawings(self, text: str) -> dict[str, str]:
        """The SVG for each marker in the text."""
        charts = (self._started[int(number)] for number in self._marker.findall(text))
        return {chart.marker: chart.drawing.result() for chart in charts}

    def _start(self, request: Request) -> list[_Started]:
        """On a phone, a chart's panels are parts that stand above one another."""
        if request not in self._parts:
            plot = self._build(request).required()
            self._parts[request] = [self._draw(request, part) for part in (*plot.above, plot)]
        return self._parts[request]

    def _draw(self, request: Request, plot: Plot) -> _Started:
        built, font = self._build(request), self._font
        sheet, alt = lay_out(plot, built.view.measure), request.alt or built.caption.alt
        drawing = Task(CHARTS, lambda call: tidy(call("draw", *for_renderer(sheet)), sheet, font, alt))
        self._started.append(_Started(f"{self._prefix}{len(self._started)}.", request, sheet, alt, drawing))
        return self._started[-1]

    def _replace(self, text: str, svg_of: Callable[[_Started], str]) -> str:
        return self._marker.sub(lambda marker: svg_of(self._started[int(marker[1])]), text)


def svgs(results: Results, requests: Iterable[Request]) -> list[str]:
    """An SVG for each request; empty where there is nothing to draw."""
    batch = Batch(results)
    markers = [batch.add(**vars(request)) for request in requests]
    return list(map(batch.fill, markers))


def svg(results: Results, name: str, **options: Any) -> str:
    return svgs(results, [Request(name, **options)])[0]


def png(results: Results, name: str, scale: float = 2, **options: Any) -> bytes:
    """A chart on white, with `scale` pixels to each CSS pixel."""
    if not (drawn := svg(results, name, **options)):
        build(results, Request(name, **options)).required()
    return rasterised(drawn, results.settings, scale)


def rasterised(svg: str, settings: Settings, scale: float) -> bytes:
    """An SVG of ours as a PNG. One that has a title gets a white ground."""
    import vl_convert

    _register_fonts(str(files("font_source_sans_pro") / "files"))
    if path := font_file(settings):
        _register_fonts(str(Path(path).parent))
    background = f'</title><rect width="100%" height="100%" fill="{WHITE}"/>'
    return vl_convert.svg_to_png(svg.replace("</title>", background, 1), scale=scale)


@cache
def _register_fonts(folder: str) -> None:
    import vl_convert

    vl_convert.register_font_directory(folder)
