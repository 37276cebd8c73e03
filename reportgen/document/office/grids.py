"""Tables as both formats set them: each cell's look, the columns' widths, and parts that fit a width."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import pairwise
from typing import Literal, NamedTuple

from reportgen.charts import theme
from reportgen.document import blocks as b
from reportgen.document.office.text import ACCENT, GOOD, Line, Run, Type
from reportgen.document.report import Report
from reportgen.document.writers import table_layout

SIDE = 0.4  # A cell's padding to the left and right, in ems.
SHRINKS = (1, 0.92, 0.85)  # The sizes of type that a wide table tries.
_LONGEST_WORD, _LONGEST_NAME = 11, 19  # In ems. A longer word is broken, and a longer name wraps.
_FIGURES = 1.1  # Digits are wider than the estimate for text, and a figure must never be broken.
_MEASURED = 40  # Of the cells in a column, the longest.
_MARKERS = "●■◆▲▼✚"  # The charts' shapes, in their order.
_WRONG = "#f7e4e2"
_COLOURS = {"bad": theme.ALARM, "good": GOOD, "faint": theme.MUTED, "advised": ACCENT}
_BOLD = ("bad", "good", "strong", "advised", "right", "wrong")
Align = Literal["left", "center", "right"]


class GridCell(NamedTuple):
    lines: tuple[Line, ...]
    align: Align = "left"
    fill: str = ""
    wraps: bool = True
    indent: float = 0  # In ems. It parts the text from figures that end just before it.


@dataclass(frozen=True, eq=False)
class Grid:
    rows: Sequence[Sequence[GridCell]]
    has_titles: bool = True  # The first row heads the columns.
    is_tiled: bool = False  # Its cells are parted by white gaps, and not by rules.
    is_even: bool = False  # Its columns share the width equally, where they can.
    is_data: bool = False
    padding: float = 0.25  # Above and below a cell's text, in ems.
    caption: tuple[Line, ...] = ()
    note: tuple[Line, ...] = ()
    _needs: dict[float, list[tuple[float, ...]]] = field(default_factory=dict, init=False)

    @property
    def description(self) -> str:
        """For a screen reader."""
        names = self.rows[0] if self.has_titles else [row[0] for row in self.rows]
        return ", ".join(filter(None, (cell.lines[0].text for cell in names)))

    @property
    def _shrinks(self) -> Sequence[float]:
        """Data has a small style of its own."""
        return SHRINKS[:1] if self.is_data else SHRINKS

    def needs(self, type: Type) -> list[tuple[float, ...]]:
        """Each column's width in ems: the least, with no figure wrapped, and with nothing wrapped."""
        if type.stretch not in self._needs:
            em, columns = replace(type, size=1), zip(*self.rows, strict=True)
            self._needs[type.stretch] = [self._need(em, column) for column in columns]
        return self._needs[type.stretch]

    def _need(self, em: Type, column: Sequence[GridCell]) -> tuple[float, ...]:
        least = snug = full = 0.5
        longest = nlargest(_MEASURED, column[1:], key=lambda cell: sum(len(one.text) for one in cell.lines))
        for place, cell in enumerate((column[0], *longest)):
            for line in cell.lines:
                words = [width * (1.06 if cell.wraps else _FIGURES) for width in em.words(line)] or [0]
                least, full = max(least, min(max(words), _LONGEST_WORD)), max(full, sum(words))
                if not cell.wraps:  # Only its note may go on another line.
                    figure = sum(em.words(line._replace(runs=line.runs[:1]))) * _FIGURES
                    least = max(least, min(figure, _LONGEST_WORD))
                if place or not self.has_titles:
                    snug = max(snug, min(sum(words), _LONGEST_NAME))
        return tuple(width + 2 * SIDE + column[0].indent + 0.15 for width in (least, max(least, snug), full))

    def fitted(self, type: Type, width: float) -> Type | None:
        """The type in which it fits the width, if there is one."""
        least, snug, _ = map(sum, zip(*self.needs(type), strict=True))
        shrinks = self._shrinks
        if least * shrinks[-1] * type.size > width:
            return None
        return type.times(next((one for one in shrinks if snug * one * type.size <= width), shrinks[-1]))

    def widths(self, type: Type, width: float) -> list[float]:
        stages = [[ems * type.size for ems in stage] for stage in zip(*self.needs(type), strict=True)]
        count = len(stages[0])
        if self.is_even and max(stages[1]) * count <= width:
            return [width / count] * count
        for narrow, wide in pairwise([[0.0] * count, *stages]):
            if sum(wide) > width:
                share = (width - sum(narrow)) / (sum(wide) - sum(narrow))
                return [low + (high - low) * share for low, high in zip(narrow, wide, strict=True)]
        return [one * width / sum(stages[-1]) for one in stages[-1]]

    def heights(self, type: Type, width: float) -> list[float]:
        inner = [one - 2 * SIDE * type.size for one in self.widths(type, width)]
        return [
            max(
                type.height(cell.lines, room - cell.indent * type.size)
                for cell, room in zip(row, inner, strict=True)
            )
            + 2 * self.padding * type.size
            + 0.5
            for row in self.rows
        ]

    def height(self, type: Type, width: float) -> float:
        own = self.heights(self.fitted(type, width) or type.times(SHRINKS[-1]), width)
        return sum(own) + type.height((*self.caption, *self.note), width)

    def parts(self, type: Type, width: float) -> Iterator["Grid"]:
        """Itself or, if it is too wide, its columns in several tables that each start with the first."""
        needs = [need[self.is_data] * type.size * self._shrinks[-1] for need in self.needs(type)]
        parts = table_layout.parts_that_fit(needs, width)
        if not parts[1:]:
            yield self
            return
        for place, part in enumerate(parts, 1):
            count = Run(f" ({place}/{len(parts)})")
            yield replace(
                self,
                rows=[[row[n] for n in part] for row in self.rows],
                caption=tuple(line._replace(runs=(*line.runs, count)) for line in self.caption),
                note=self.note if place == len(parts) else (),
            )


def _lines(*runs: Run) -> tuple[Line, ...]:
    return tuple(Line((run,), "cell") for run in runs if run.text) or (Line((), "cell"),)


def of_table(table: b.Table, report: Report) -> Grid:
    role, brand, looks = table.role, report.brand, theme.looks(report.results)
    kinds, places = table_layout.kinds(table), {model: n for n, model in enumerate(looks)}
    fills = {"advised": brand.tint(0.09), "right": brand.tint(0.16), "wrong": _WRONG}
    is_stacked, large = role in ("decisions", "matrix"), {"decisions": 1.15, "matrix": 1.4}.get(role, 1)

    def set_cell(cell: b.Cell, column: int, is_title: bool) -> GridCell:
        is_figure = kinds[column] in ("number", "noted") and role not in ("verdicts", "signatures")
        align: Align = "right" if is_figure and (kinds[column] == "number" or is_stacked) else "left"
        align = "center" if role == "matrix" and column else align
        is_quiet = is_title and role != "decisions"
        text = Run(
            cell.text,
            is_title or cell.style in _BOLD,
            _COLOURS.get(cell.style, theme.MUTED * is_quiet),
            0.9 if is_quiet else large if column and not is_title else 1,
        )
        note = Run(cell.note, False, theme.ALARM if cell.style == "bad" else theme.MUTED, 0.87)
        runs = [text, note._replace(text=f" {cell.note}")][: 1 + bool(cell.note)]
        if cell.model in looks:
            marker = _MARKERS[places[cell.model] % len(_MARKERS)]
            runs.insert(0, Run(f"{marker}\u00a0", colour=looks[cell.model].colour, scale=0.8))
        indent = 0.6 * (align == "left" and column > 0 and kinds[column - 1] == "number")
        lines = (
            _lines(text, note) if is_stacked else (Line(tuple(runs), "data" if role == "data" else "cell"),)
        )
        return GridCell(lines, align, fills.get(cell.style, ""), is_title or not is_figure, indent)

    rows = [
        [set_cell(cell, column, not place) for column, cell in enumerate(row)]
        for place, row in enumerate((table.columns, *table.rows))
    ]
    heading = "part" if role == "data" else "caption"
    return Grid(
        rows,
        is_tiled=role == "matrix",
        is_even=role in ("matrix", "decisions", "signatures"),
        is_data=role == "data",
        padding={"signatures": 1.1, "data": 0.15}.get(role, 0.25),
        caption=(Line((Run(table.caption),), heading),) if table.caption else (),
        note=(Line((Run(table.note),), "small"),) if table.note else (),
    )


def of_facts(block: b.Facts) -> Grid:
    rows = [
        [
            GridCell(_lines(Run(name, True))),
            GridCell(_lines(Run(value), *(Run(one, False, theme.MUTED, 0.87) for one in sources))),
        ]
        for name, value, *sources in block.facts
    ]
    return Grid(rows, has_titles=False)


def of_key_figures(block: b.KeyFigures) -> Grid:
    tiles = [
        _lines(
            Run(value, True, "", 1.4 if value[12:] else 2), Run(label), Run(base, False, theme.MUTED, 0.87)
        )
        for value, label, base in block.figures
    ]
    row = [GridCell(lines, fill=theme.PANEL) for lines in tiles]
    return Grid([row], has_titles=False, is_tiled=True, is_even=True, padding=0.5)
