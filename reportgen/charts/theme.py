"""The one theme: colours, line patterns, marker shapes and the font."""

from collections.abc import Mapping
from dataclasses import field, replace
from functools import cache
from math import dist
from typing import Any

from reportgen.errors import InputError
from reportgen.evaluation.results import Results
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.settings.presentation import FONT_FILES

FONT = "Source Sans Pro"
SIZE = 11
LEADING = 13

INK = "#1b2430"
MUTED = "#586272"
FAINT = "#9aa3b0"
PALE = "#c9cfd8"
GRID = "#e7eaee"
PANEL = "#f4f6f9"
WHITE = "#ffffff"
ALARM = "#b3261e"

SOLID, DASHED = (1, 0), (4, 3)
BAND_OPACITY = 0.16

# Neighbours differ in lightness as well as hue, for greyscale and for the colour-blind.
_COLOURS = (
    *("#0b6bb5", "#d97b00", "#46286e", "#1a9c78", "#a8326e", "#3d9bd1"),
    *("#7a4a12", "#8f9420", "#26303d", "#d9644f", "#14663a", "#9a7fd1"),
)
_DASHES = (SOLID, SOLID, SOLID, (6, 3), (2, 3), (8, 3, 2, 3), (11, 4), (6, 3), (2, 3), (8, 3, 2, 3), (4, 2))
# Outlines within -1 to 1, so that a page's key can draw the same marker as a chart.
SHAPES = (
    "M-1,0C-1,-.55,-.55,-1,0,-1C.55,-1,1,-.55,1,0C1,.55,.55,1,0,1C-.55,1,-1,.55,-1,0Z",
    "M-.9,-.9H.9V.9H-.9Z",
    "M0,-1.25L1.25,0L0,1.25L-1.25,0Z",
    "M0,-1.2L1.2,.9H-1.2Z",
    "M0,1.2L1.2,-.9H-1.2Z",
    "M-.45,-1.2H.45V-.45H1.2V.45H.45V1.2H-.45V.45H-1.2V-.45H-.45Z",
)


@frozen
class Look:
    """How one series is drawn, and what it stands for in the result tables' fields."""

    colour: str
    dash: tuple[int, ...] = SOLID
    shape: str = SHAPES[0]
    about: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def of(self, **fields: Any) -> "Look":
        return replace(self, about={**self.about, **fields})

    @property
    def ink(self) -> str:
        """Its colour, dark enough for text."""
        return _darkened(self.colour, 4.5)


GREY = Look("#838c9b")
WARNING = Look(ALARM, shape=SHAPES[4])
LANDMARK = Look(MUTED, shape=SHAPES[5])  # A point of interest, which must not be taken for the advice.


def look(settings: Settings, place: int) -> Look:
    """The look of the series in this place. The first takes the accent colour."""
    accent = _darkened(settings.accent, 3)
    # The colour most like the accent gives way to it.
    twin = min(_COLOURS, key=lambda colour: dist(_rgb(colour), _rgb(accent)))
    palette = [accent, *(colour for colour in _COLOURS if colour != twin)]
    return Look(palette[place % len(palette)], _DASHES[place % len(_DASHES)], SHAPES[place % len(SHAPES)])


def looks(results: Results) -> dict[str, Look]:
    return {name: look(results.settings, n).of(model=name) for n, name in enumerate(results.models)}


def colours(results: Results) -> dict[str, str]:
    """Each model's colour, the same in every chart."""
    return {model: style.colour for model, style in looks(results).items()}


def key(results: Results, model: str) -> str:
    """A model's marker as a small inline SVG, to stand beside its name."""
    style = looks(results)[model]
    return (
        '<svg class="key" width="10" height="10" viewBox="-1.3 -1.3 2.6 2.6" aria-hidden="true">'
        f'<path d="{style.shape}" fill="{style.colour}"/></svg>'
    )


def font_file(settings: Settings) -> str | None:
    return settings.font if settings.font and settings.font.lower().endswith(FONT_FILES) else None


def font_family(settings: Settings) -> str:
    """The family that charts ask for. A page declares its font under this name."""
    if not (path := font_file(settings)):
        return settings.font or FONT
    from PIL import ImageFont

    try:
        family = ImageFont.truetype(path).getname()[0] or ""
    except OSError as error:
        raise InputError(f"Can't read the font {path!r}. Give a .ttf or .otf file.") from error
    return "".join(letter for letter in family if letter.isalnum() or letter in " -") or FONT


def mix(colour: str, other: str, share: float) -> str:
    """A colour with this share of another."""
    parts = (round(a + (b - a) * share) for a, b in zip(_rgb(colour), _rgb(other), strict=True))
    return "#" + bytes(parts).hex()


def contrast(colour: str) -> float:
    """The WCAG 2 contrast ratio against white."""
    linear = [c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in _rgb(colour)]
    return 1.05 / (0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05)


@cache
def _darkened(colour: str, least: float) -> str:
    while contrast(colour) < least:
        colour = mix(colour, "#000000", 0.04)
    return colour


def _rgb(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])
