"""What a document is made of: plain text and data, already worded, which each writer lays out its own way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import Any, Literal

from reportgen.frozen import frozen
from reportgen.wording.text import sentences as sentences

Odd = Literal["widen", "keep", "drop"]


class Block:
    """A writer finds its way of setting a block by the name of the block's class."""


@frozen
class Heading(Block):
    """A `headline` heads a page or a section, a `part` is listed in bookmarks, and a `minor` one is not."""

    text: str
    level: Literal["headline", "part", "minor"] = "part"
    is_alarm: bool = False


@frozen
class Paragraph(Block):
    text: str
    style: Literal["", "advice", "small", "fine"] = ""
    label: str = ""  # Goes before the text, as "What to do:".
    stress: Sequence[str] = ()  # Figures in the text to set in bold.


@frozen
class Point:
    text: str
    tone: str = ""  # A finding's severity, or a check's status.
    code: str = ""


@frozen
class Points(Block):
    points: Sequence[Point]
    heading: Heading | None = None  # Shown only if there are points.
    is_small: bool = False


@frozen
class Callout(Block):
    paragraphs: Sequence[str]
    heading: str = ""


@frozen
class Facts(Block):
    facts: Sequence[Sequence[str]]  # Each is a name, its value and perhaps a source.


@frozen
class KeyFigures(Block):
    figures: Sequence[tuple[str, str, str]]  # The value, its label, and what to compare it with.


@frozen
class Cell:
    text: str
    note: str = ""  # Smaller, after the text: a band, an interval or a baseline.
    value: float | None = None  # To sort by.
    model: str | None = None  # Whose marker goes before the text.
    style: str = ""  # `bad`, `good`, `faint`, `strong` or `advised`; in a matrix, `right` or `wrong`.
    is_prose: bool = False
    full_text: str = ""  # Where `text` is cut short: what a screen's filter searches.


@frozen
class Table(Block):
    """The first cell of a row names it. An empty table is false."""

    columns: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    note: str = ""  # What was left out, or how to read it.
    caption: str = ""
    # A `list` may be sorted and filtered, and `data` is of any size, for the writer to cut to its page.
    role: Literal["", "list", "models", "data", "matrix", "verdicts", "signatures", "decisions"] = ""
    # Where rows were left out to fit paper: what stands in its place on a screen.
    in_full: Callable[[], Sequence[Block]] | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return bool(self.rows)


@frozen
class Chart:
    name: str  # In the `charts` catalogue, which also gives its heading and alt text.
    options: Mapping[str, Any] = field(default_factory=dict)
    lines: int = 0  # How many rows it draws, where its height follows from that.
    is_recent: bool = False  # Of only the rows that the advice rests on.


@frozen
class Charts(Block):
    """Two abreast. `odd` says what to do with one that is left over."""

    charts: Sequence[Chart]
    odd: Odd = "widen"


@frozen
class Ruler(Block):
    """A figure among its bands, which run from `edges[0]` to 1."""

    description: str
    bands: Sequence[str]
    edges: Sequence[float]
    band: str | None  # The one that `value` is in.
    value: float
    interval: tuple[float, float] | None = None
    before: float | None = None  # Today's figure, where `value` is the advised one.


@frozen
class Pair(Block):
    """Side by side."""

    left: Sequence[Block]
    right: Sequence[Block]


@frozen
class Choices(Block):
    """Boxes to tick."""

    choices: Sequence[str]


class WhatIf(Block):
    """The place for the what-if panel, in a format that can run one."""


def charts_of(*names: str, odd: Odd = "widen", is_recent: bool = False, **options: Any) -> Charts:
    return Charts([Chart(name, options, is_recent=is_recent) for name in names], odd)
