"""Altair charts to SVG, in the chart renderer's process."""

import json
from functools import cache

from vl_convert import vega_to_svg, vegalite_to_vega

from reportgen.workers.altair_charts import Json, exported, layer, layered


def prepare() -> None:
    """The first chart pays for starting the JavaScript engine and for compiling its code."""
    frame = {"encoding": {key: {"field": key, "type": "quantitative", "scale": None} for key in "xy"}}
    layers = [{"mark": mark, "data": {"name": "spots"}, "encoding": {}} for mark in ("line", "rule", "point")]
    draw(json.dumps([frame, layers]), json.dumps({"spots": [{"x": 0, "y": 0}]}))


def draw(design: str, datasets: str) -> str:
    """`design` is a chart's frame and layers, which name their data."""
    chart, rows = _compiled(design), json.loads(datasets)
    data = [one | {"values": rows[one["name"]]} if one["name"] in rows else one for one in chart["data"]]
    return vega_to_svg(chart | {"data": data}, allowed_base_urls=[])


@cache
def _compiled(design: str) -> Json:
    """The layers are joined afterwards, since Altair would copy each several times over."""
    frame, layers = json.loads(design)
    return vegalite_to_vega(
        exported(layered(frame, [])) | {"layer": [exported(layer(one)) for one in layers]}
    )
