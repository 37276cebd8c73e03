"""A laid-out plot as an Altair chart: one layer for each kind of mark."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from string import digits
from typing import TYPE_CHECKING, Any

from reportgen.charts.layout.axes import Axis
from reportgen.charts.layout.plot import Plot, Rule, Text
from reportgen.charts.layout.sheet import Sheet
from reportgen.charts.theme import BAND_OPACITY, GRID, MUTED, SIZE, WHITE, Look
from reportgen.wording import clean

if TYPE_CHECKING:
    import altair as alt

Json = dict[str, Any]
_EPOCH = date(1970, 1, 1).toordinal()
_ENDS = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
_SERIES = {"detail": {"field": "series", "type": "nominal"}}
_COLOUR = {"value": {"expr": "datum.colour"}}
_WIDTH, _DASH, _SHAPE, _SIZE = (
    {"field": name, "type": "nominal", "scale": None} for name in ("width", "dash", "shape", "size")
)
_PEN, _MARKER = {"strokeWidth": _WIDTH, "strokeDash": _DASH}, {"shape": _SHAPE, "size": _SIZE}
_POINT = {"type": "point", "opacity": 1, "strokeWidth": 1.3}
_LETTERING = {name: {"expr": f"datum.{name}"} for name in ("align", "dx", "dy", "angle", "fontWeight")}
# From back to front: each kind's mark and its own channels.
_KINDS: dict[str, tuple[Json, Json]] = {
    "grid": ({"type": "rule"}, _ENDS),
    "boxes": ({"type": "rect"}, _ENDS),
    "bands": ({"type": "area", "opacity": BAND_OPACITY}, _SERIES | {"y2": _ENDS["y2"]}),
    "rules": ({"type": "rule"}, _ENDS | _PEN),
    "lines": ({"type": "line", "strokeJoin": "round", "order": False}, _SERIES | _PEN),
    "rings": (_POINT | {"filled": False, "fill": WHITE}, _MARKER),
    "dots": (_POINT | {"filled": True, "stroke": WHITE}, _MARKER),
    "text": ({"type": "text", "baseline": "alphabetic", **_LETTERING}, {"text": {"field": "text"}}),
}
_RUNS = {"lines": ["x", "y"], "bands": ["x", "y", "y2"]}  # Where a mark holds a whole series.
_AXIS: Json = {
    **dict.fromkeys(("domain", "ticks", "tickRound", "labelFlush", "labelOverlap"), False),
    **{"gridColor": GRID, "translate": 0, "labelAngle": 0},
}
_BESIDE, _BELOW, _TITLE_BELOW, _TITLE_INSET = 6, 15, 32, 11  # Where an axis has its labels and its title.
_IN_PIXELS = {
    "encoding": {key: {"field": key, "type": "quantitative", "scale": None, "stack": None} for key in "xy"},
    "autosize": "none",
    "padding": 0,
    "view": {"stroke": None},
    "config": {"aria": False, "mark": {"invalid": "show"}},  # No value is invalid, so none needs a filter.
}


def to_altair(sheet: Sheet, font: str, looks: Mapping[str, Look]) -> "alt.LayerChart":
    """The models' marks share the chart's data and colour, which a user's filter, facet or scale then reach.

    Guides keep their own data, and so stay in every facet. Nothing here belongs only at the top level, so
    that the chart can take a title or join others.
    """
    from altair import Color

    from reportgen.workers.altair_charts import layered

    plot, data, layers = sheet.plot, list[Json](), dict[tuple[str, bool, bool, str, str], list[Json]]()
    for name, marks in _marks(plot).items():
        for mark in marks:
            look = looks.get(mark["about"].get("model"))
            is_painted = look is not None and mark["colour"] in (look.colour, look.ink)
            x, y = (
                axis.column if axis.column and (name == "lines" or axis.column in mark["about"]) else key
                for key, axis in (("x", plot.x), ("y", plot.y))
            )
            layers.setdefault((name, bool(look), is_painted, x, y), []).extend(_rows(plot, name, mark, x, y))
    font += ", sans-serif"  # Where the font is not installed, a PNG would have no text.
    scale = {"domain": list(map(clean, looks)), "range": [look.colour for look in looks.values()]}
    charts = []
    for n, ((name, is_shared, is_painted, x, y), rows) in enumerate(layers.items()):
        own: Json = {"x": {"field": x}, "y": {"field": y}} | ({} if is_painted else {"color": _COLOUR})
        own |= {"tooltip": {"field": "tip"}} if any(row.get("tip") for row in rows) else {}
        data += [row | {"layer": n} for row in rows if is_shared]
        shared = {"transform": [{"filter": f"datum.layer == {n}"}]}
        source = shared if is_shared else {"data": {"values": rows}}
        charts.append(_layer(name, {"font": font}, own, **source))
    x, y = plot.x.column or "x", plot.y.column or "y"
    chart = layered(_frame(sheet, font, x, y) | {"data": {"values": data}}, charts)
    return chart.encode(color=Color("model:N", scale=scale, legend=None))


def _rows(plot: Plot, name: str, mark: Json, x: str, y: str) -> Iterator[Json]:
    """A row for each point, with its position in the fields `x` and `y`."""
    runs, style = (
        _RUNS.get(name, []),
        {k: v for k, v in mark.items() if k not in ("about", "points", "stops")},
    )
    for n in range(len(mark["x"]) if runs else 1):
        row = style | {key: mark[key][n] for key in runs}
        if plot.x.column == "period":
            row |= {key: _instant(row[key]) for key in ("x", "x2") if key in row}
        at = {x: row.pop("x"), y: row.pop("y"), "mark": name.rstrip(digits)}
        facts = {**mark["about"], **(mark["points"][n] if mark.get("points") else {})}
        yield {key: _plain(value) for key, value in (facts | row | at).items()}


def _instant(day: float) -> str:
    return f"{datetime.min + timedelta(day - 1):%Y-%m-%dT%H:%M:%S}Z"


def _plain(value: Any) -> Any:
    """As JSON holds it, and without the control characters that abort the renderer."""
    if isinstance(value, date | str):
        return clean(str(value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def for_renderer(sheet: Sheet) -> tuple[str, str]:
    """The same chart as a design and its data: in pixels, with the axes as marks and text of size zero.

    Charts with the same kinds of mark then share a design, which is compiled once. vl-convert takes 2 ms to
    measure each string, which nothing here needs, and skips those of no size. `vega_svg` restores the sizes.
    """
    grid, lettering = _axes(sheet)
    marks = _marks(replace(sheet.plot, texts=[*lettering, *sheet.plot.texts]), grid=grid)
    datasets = {name: [_in_pixels(sheet, mark) for mark in own] for name, own in marks.items()}
    design = [_IN_PIXELS, [_named_layer(name) for name in datasets]]
    return json.dumps(design), json.dumps(datasets, allow_nan=False)


def _axes(sheet: Sheet) -> tuple[list[Rule], list[Text]]:
    """The grid and the lettering that Vega draws for the axes of `_frame`."""
    x, y, (width, height) = sheet.plot.x, sheet.plot.y, sheet.inner
    grid = [Rule(tick, y.low, tick, y.high, GRID) for tick in x.ticks if x.grid]
    grid += [Rule(x.low, tick, x.high, tick, GRID) for tick in y.ticks if y.grid]
    text = partial(Text, align="center", dy=-Text(0, 0, "").baseline)  # On its baseline.
    texts = [text(*sheet.value(x.share(at) * width, height + _BELOW), label) for at, label in x.ticks.items()]
    texts += [text(*sheet.value(width / 2, height + _TITLE_BELOW), title) for title in x.titles if x.ticks]
    texts += [Text(x.low, at, label, align="right", dx=-_BESIDE) for at, label in y.ticks.items()]
    beside = sheet.value(_TITLE_INSET - sheet.margin.left, height / 2)
    texts += [text(*beside, title, angle=-90) for title in y.titles if y.ticks]
    return grid, [text for text in texts if text.text]


def _in_pixels(sheet: Sheet, mark: Json) -> Json:
    row = {key: value for key, value in mark.items() if key not in ("about", "points", "stops", "tip")}
    for key, place in (("x", sheet.across), ("x2", sheet.across), ("y", sheet.down), ("y2", sheet.down)):
        if key in row:
            row[key] = list(map(place, row[key])) if isinstance(row[key], list | tuple) else place(row[key])
    return row


def _named_layer(name: str) -> Json:
    runs = [{"flatten": _RUNS[name]}] if name in _RUNS else []
    return _layer(name, {"fontSize": 0}, {"color": _COLOUR}, data={"name": name}, name=name, transform=runs)


def _marks(plot: Plot, grid: Sequence[Rule] = ()) -> dict[str, list[Json]]:
    """Each kind's marks, from back to front. Text has a kind for each size, such as `text11`."""
    kinds: dict[str, Any] = vars(plot) | {"grid": grid, "rings": [dot for dot in plot.dots if dot.ring]}
    kinds["dots"] = [dot for dot in plot.dots if not dot.ring]
    found = {
        kind: [mark._asdict() | {"series": n} for n, mark in enumerate(kinds[kind])]
        for kind in _KINDS
        if kinds.get(kind)
    }
    for text in plot.texts:
        placed = {"dy": text.baseline, "fontWeight": 600 if text.bold else 400}
        found.setdefault(f"text{text.size}", []).append(text._asdict() | placed)
    return found


def _frame(sheet: Sheet, font: str, x: str, y: str) -> Json:
    text: Json = {"Font": font, "FontSize": SIZE, "FontWeight": 400, "Color": MUTED}
    text |= {"Baseline": "alphabetic", "Limit": 0}
    style = _AXIS | {part + name: value for part in ("label", "title") for name, value in text.items()}
    beside = {"labelPadding": _BESIDE, "labelOffset": 3.5, "titleX": _TITLE_INSET - sheet.margin.left}
    encoding = {
        "x": _position(x, sheet.plot.x, style | {"labelPadding": _BELOW, "titleY": _TITLE_BELOW}),
        "y": _position(y, sheet.plot.y, style | beside),
    }
    return {"width": sheet.inner[0], "height": sheet.inner[1], "view": {"stroke": None}, "encoding": encoding}


def _layer(kind: str, lettering: Json, encoding: Json, **parts: Any) -> Json:
    mark, channels = _KINDS[kind.rstrip(digits)]
    if kind.startswith("text"):
        mark = mark | {"fontSize": int(kind.removeprefix("text"))} | lettering
    return parts | {"mark": mark, "encoding": channels | encoding}


def _position(field: str, axis: Axis, style: Json) -> Json:
    # Short decimals, since the renderer reads the last digit of a long one differently in an expression.
    low, high, *values = (float(f"{value:.14g}") for value in (axis.low, axis.high, *axis.ticks))
    if is_time := field == "period":  # From days to milliseconds since 1970.
        low, high, *values = ((day - _EPOCH) * 864e5 // 1 for day in (low, high, *values))
    drawn = {
        "values": values,
        "tickCount": len(values),
        "labelExpr": f"{json.dumps(list(axis.ticks.values()))}[indexof({json.dumps(values)}, +datum.value)]",
        "title": axis.titles[0] if axis.titles else None,
        "grid": axis.grid,
    }
    return {
        "field": field,
        "type": "temporal" if is_time else "quantitative",
        "stack": None,
        "scale": {"domain": [low, high], "nice": False} | ({"type": "utc"} if is_time else {"zero": False}),
        "axis": drawn | style if values else None,
    }
