"""A laid-out plot as an Altair chart: one layer for each kind of mark."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
from altair.utils.schemapi import debug_mode

from reportgen.charts.axes import Axis
from reportgen.charts.layout import Sheet
from reportgen.charts.plot import Text
from reportgen.charts.theme import GRID, MUTED, SIZE, WHITE

Json = dict[str, Any]
# Each kind's mark, and the channels that take a field's value as it is.
_KINDS: dict[str, tuple[Json, dict[str, str]]] = {
    "boxes": ({"type": "rect"}, {"fill": "colour"}),
    "bands": ({"type": "area", "opacity": 0.16}, {"fill": "colour"}),
    "rules": ({"type": "rule"}, {"stroke": "colour", "strokeWidth": "width", "strokeDash": "dash"}),
    "lines": (
        {"type": "line", "strokeJoin": "round", "order": False},
        {"stroke": "colour", "strokeWidth": "width", "strokeDash": "dash"},
    ),
    "dots": (
        {"type": "point", "opacity": 1, "strokeWidth": 1.3},
        {"fill": "colour", "stroke": "edge", "shape": "shape", "size": "size"},
    ),
}


def to_altair(sheet: Sheet, font: str) -> alt.LayerChart:
    chart, datasets = _assemble(sheet, font, sized=True)
    chart.datasets = datasets
    return chart


def to_vega_lite(sheet: Sheet, font: str) -> str:
    """The chart as the renderer gets it, with text of size zero.

    vl-convert takes 2 ms to measure each string, most of a chart's time, and skips those of no size.
    Nothing here depends on its measurements, and `markup` restores the sizes.
    """
    chart, datasets = _assemble(sheet, font, sized=False)
    # Not at the top level, Altair applies no theme that the caller may have enabled.
    spec = chart.to_dict(validate=False, context={"top_level": False})
    return json.dumps(spec | {"datasets": datasets}, allow_nan=False)


def _assemble(sheet: Sheet, font: str, sized: bool) -> tuple[alt.LayerChart, Json]:
    layers, datasets = [], {}
    with debug_mode(False):  # Validation takes longer than drawing, so it is left to the tests.
        for name, rows, mark, channels in _layers(sheet, sized):
            datasets[name] = rows
            layers.append(_layer(name, rows[0], mark, channels))
        layers[0].encoding["x"] |= _scale(sheet.plot.x, labelPadding=15, titleY=32)
        layers[0].encoding["y"] |= _scale(
            sheet.plot.y, labelPadding=6, labelOffset=3.5, titleX=11 - sheet.margin.left
        )
        frame: Json = {
            "width": sheet.inner[0],
            "height": sheet.inner[1],
            "padding": sheet.margin._asdict(),
            "autosize": {"type": "none"},
            "config": _config(font, SIZE * sized),
        }
        return alt.LayerChart(layer=layers, **frame), datasets


def _layers(sheet: Sheet, sized: bool) -> Iterator[tuple[str, list[Json], Json, dict[str, str]]]:
    for kind, (mark, channels) in _KINDS.items():
        if marks := getattr(sheet.plot, kind):
            yield kind, [m._asdict() | {"series": n} for n, m in enumerate(marks)], mark, channels
    for size in sorted({text.size for text in sheet.plot.texts}):
        rows = [_text_row(text) for text in sheet.plot.texts if text.size == size]
        mark = {name: {"expr": f"datum.{name}"} for name in ("align", "dx", "dy", "angle", "fontWeight")}
        mark |= {"type": "text", "baseline": "alphabetic", "fontSize": size * sized}
        yield f"text{size}", rows, mark, {"fill": "colour"}


def _text_row(text: Text) -> Json:
    return text._asdict() | {"dy": text.dy + text.size * 0.33, "fontWeight": 600 if text.bold else 400}


def _layer(name: str, row: Json, mark: Json, channels: dict[str, str]) -> alt.Chart:
    encoding: Json = {key: {"field": key, "type": "quantitative"} for key in ("x", "y")}
    encoding |= {key: {"field": key} for key in ("x2", "y2", "text") if key in row}
    encoding |= {key: {"field": field, "type": "nominal", "scale": None} for key, field in channels.items()}
    if "tip" in row:
        encoding["tooltip"] = {"field": "tip"}
    parts: Json = {"data": {"name": name}, "name": name, "mark": mark}
    if lists := [key for key in ("x", "y", "y2") if isinstance(row.get(key), Sequence)]:
        parts["transform"] = [{"flatten": lists}]
        encoding["detail"] = {"field": "series", "type": "nominal"}
        encoding["y"]["stack"] = None
    return alt.Chart(encoding=alt.FacetedEncoding(**encoding), **parts)


def _scale(axis: Axis, **placing: float) -> Json:
    # Short decimals, since the renderer reads the last digit of a long one differently in an expression.
    low, high, *values = (float(f"{value:.14g}") for value in (axis.low, axis.high, *axis.ticks))
    scale = {"domain": [low, high], "nice": False, "zero": False}
    if not axis.ticks:
        return {"scale": scale, "axis": None}
    labels = list(axis.ticks.values())
    return {
        "scale": scale,
        "axis": {
            "values": values,
            "tickCount": len(values),
            "labelExpr": f"{json.dumps(labels)}[indexof({json.dumps(values)}, datum.value)]",
            "title": axis.titles[0] if axis.titles else None,
            "grid": axis.grid,
            **placing,
        },
    }


def _config(font: str, size: int) -> Json:
    text = {"FontSize": size, "Color": MUTED, "Baseline": "alphabetic", "FontWeight": 400, "Limit": 0}
    axis = {part + name: value for part in ("label", "title") for name, value in text.items()}
    axis |= {"domain": False, "ticks": False, "gridColor": GRID, "translate": 0, "tickRound": False}
    axis |= {"labelFlush": False, "labelOverlap": False, "labelAngle": 0}
    return {"font": font, "background": WHITE, "aria": False, "view": {"stroke": None}, "axis": axis}
