"""Result tables to Altair charts, in one theme.

Names load on first use, so that `warm_up` can run before anything slow is imported.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.workers import warm_up

if TYPE_CHECKING:
    from reportgen.charts.catalogue import CHARTS, Caption, available, caption, chart
    from reportgen.charts.render.images import Batch, png, rasterised, svg, svgs
    from reportgen.charts.theme import colours, font_family, key
    from reportgen.charts.view import Request

_HOMES = {
    "catalogue": ("CHARTS", "Caption", "available", "caption", "chart"),
    "render.images": ("Batch", "png", "rasterised", "svg", "svgs"),
    "theme": ("colours", "font_family", "key"),
    "view": ("Request",),
}
__all__ = ["CHARTS", "Batch", "Caption", "Request", "available", "caption", "chart", "colours"]
__all__ += ["font_family", "key", "png", "rasterised", "svg", "svgs", "warm_up"]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
