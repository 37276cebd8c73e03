"""Spares WeasyPrint work that it would repeat. Like `weasyprint_internals`, it is tied to the capped version.

No shortcut changes a page, and a test compares a report with and without them.
"""

import sys
import zlib
from collections.abc import Callable
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

_MOST_REMEMBERED = 20_000
# The properties that settle how a line is set.
LOOK = """font_family font_size font_weight font_style font_stretch font_kerning font_language_override
font_variant_ligatures font_variant_position font_variant_caps font_variant_numeric font_variant_alternates
font_variant_east_asian font_feature_settings font_variation_settings lang direction letter_spacing
word_spacing text_decoration_line white_space overflow_wrap word_break tab_size hyphens hyphenate_character
hyphenate_limit_chars hyphenate_limit_zone"""


def take() -> None:
    import pydyf
    from weasyprint.svg import utils
    from weasyprint.text import line_break

    for pure in (line_break.get_next_break_point_from_text, utils.normalize, utils.size, utils.color):
        _replace(pure, lru_cache(_MOST_REMEMBERED)(pure))
    _replace(line_break.split_first_line, _measuring_once(line_break.split_first_line))
    # The highest level takes three times as long as the default, to save a hundredth of the size.
    pydyf.zlib = SimpleNamespace(compress=zlib.compress, compressobj=lambda level: zlib.compressobj())


def _replace(function: Callable[..., Any], faster: Callable[..., Any]) -> None:
    """Wherever WeasyPrint has imported it."""
    for name, module in list(sys.modules.items()):
        if name.startswith("weasyprint.") and vars(module).get(function.__name__) is function:
            setattr(module, function.__name__, faster)


def _measuring_once(split_first_line: Callable[..., Any]) -> Callable[..., Any]:
    """A table's cell is measured three times and a label twice, and a job's reports share most text."""

    def split(
        text: str, style: Any, context: Any, room: Any, spacing: float, *more: Any, **named: Any
    ) -> Any:
        if not hasattr(style, "look"):
            style.look = str([style[name] for name in LOOK.split()])
        lines = vars(style.font_config).setdefault("measured_lines", {})  # They go with their fonts.
        is_unbroken = style["white_space"] == "nowrap"
        key = text, style.look, spacing, None if is_unbroken else (room, *more, *named.items())
        if key not in lines:
            if len(lines) > _MOST_REMEMBERED:
                lines.clear()
            lines[key] = split_first_line(text, style, context, room, spacing, *more, **named)
        layout, *measures = lines[key]
        own = object.__new__(type(layout))
        vars(own).update(vars(layout), max_width=room if is_unbroken else layout.max_width)
        return own, *measures

    return split
