"""Colours, text and tables in DrawingML, in the master's own colours and font."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from reportgen.charts import theme
from reportgen.document.branding import Brand
from reportgen.document.office.grids import SIDE, Grid, GridCell
from reportgen.document.office.package import EMU, code, escaped
from reportgen.document.office.slides.master import Master, Rect
from reportgen.document.office.text import ACCENT, BULLETS, INDENT, Line, Run, Type
from reportgen.frozen import frozen

ALIGNS = {"left": "l", "center": "ctr", "right": "r"}
_NO_RULE: tuple[str | None, float] = None, 0
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid".


@frozen
class Pen:
    master: Master
    brand: Brand
    language: str
    scale: float = 1
    is_on_white: bool = False  # On a dark master, charts keep their colours and get a white ground.

    def for_charts(self, scale: float) -> "Pen":
        return replace(self, scale=scale, is_on_white=self.master.is_dark)

    def emu(self, points: float) -> int:
        return round(points * self.scale * self.master.unit)

    def size(self, points: float) -> int:
        """In hundredths of the slide's own points, to a half."""
        return max(round(self.emu(points) / EMU * 2) * 50, 100)

    def place(self, rect: Rect) -> str:
        left, top, width, height = map(self.emu, rect)
        return f'<a:off x="{left}" y="{top}"/><a:ext cx="{max(width, 0)}" cy="{max(height, 0)}"/>'

    def colour(self, colour: str, opacity: float = 1) -> str:
        """The theme's colours go by their names, and so follow a change of theme."""
        colour = self.brand.accent_on_tint if colour == ACCENT else colour or theme.INK
        if colour == theme.INK and not self.is_on_white and opacity == 1:
            return self.master.lettering.paint
        if self.master.is_dark and not self.is_on_white:
            is_ground = theme.contrast(colour) < 1.7
            opacity = 0.35 if is_ground else opacity
            colour = _deepened(colour) if is_ground else theme.mix(colour, theme.WHITE, 0.7)
        alpha = f'<a:alpha val="{opacity * 100_000:.0f}"/>' if opacity < 1 else ""
        for name in (f"accent{n}" for n in range(1, 7)):
            if colour == self.master.theme.colour(name):
                return f'<a:schemeClr val="{name}">{alpha}</a:schemeClr>'
        return f'<a:srgbClr val="{code(colour)}">{alpha}</a:srgbClr>'

    def fill(self, colour: str | None, opacity: float = 1) -> str:
        return (
            "<a:noFill/>" if colour is None else f"<a:solidFill>{self.colour(colour, opacity)}</a:solidFill>"
        )

    def stroke(self, colour: str | None, width: float = 1, dash: Sequence[int] = (), tag: str = "ln") -> str:
        pattern = "solid" if not dash or not dash[1] else "sysDashDot" if dash[2:] else "sysDash"
        pattern = "sysDot" if pattern == "sysDash" and dash[0] < dash[1] else pattern
        look = self.fill(colour) + (f'<a:prstDash val="{pattern}"/><a:round/>' if colour is not None else "")
        return f'<a:{tag} w="{min(self.emu(width), 20_116_800)}" cap="flat">{look}</a:{tag}>'

    def letters(self, size: float, bold: bool, colour: str, tag: str = "rPr", extra: str = "") -> str:
        font = f'<a:latin typeface="{escaped(self.master.lettering.family)}"/>'
        look = f'lang="{self.language}" sz="{self.size(size)}" b="{bold:d}"{extra}'
        return f"<a:{tag} {look}>{self.fill(colour)}{font}</a:{tag}>"

    def run(self, run: Run, size: float, extra: str = "") -> str:
        look = self.letters(size * run.scale, run.bold, run.colour, extra=extra)
        return f"<a:r>{look}<a:t>{escaped(run.text)}</a:t></a:r>"

    def paragraphs(self, lines: Iterable[Line], type: Type, align: str = "left") -> str:
        return "".join(self._paragraph(line, type, align, not n) for n, line in enumerate(lines))

    def _paragraph(self, line: Line, type: Type, align: str, is_first: bool) -> str:
        style, indent, bullet = type.styles[line.style], 0, "<a:buNone/>"
        if line.tone is not None:
            (mark, colour), indent = BULLETS[line.tone], self.emu(INDENT * type.size)
            bullet = f"<a:buClr>{self.colour(colour)}</a:buClr>"
            bullet += f'<a:buFont typeface="Arial"/><a:buChar char="{mark}"/>'
        before, after = (
            round(self.emu(ems * type.size) / 127) for ems in (style.before * (not is_first), style.after)
        )
        spacing = (
            '<a:lnSpc><a:spcPct val="100000"/></a:lnSpc>'
            f'<a:spcBef><a:spcPts val="{before}"/></a:spcBef><a:spcAft><a:spcPts val="{after}"/></a:spcAft>'
        )
        size, capitals = type.size * style.scale, ' cap="all"' * (line.style == "eyebrow")
        styled = (
            run._replace(bold=run.bold or style.bold, colour=run.colour or style.colour) for run in line.runs
        )
        runs = "".join(self.run(run, size, capitals) for run in styled if run.text)
        start = f'<a:pPr marL="{indent}" indent="{-indent}" algn="{ALIGNS[align]}">{spacing}{bullet}</a:pPr>'
        return f"<a:p>{start}{runs or self.letters(size, False, '', 'endParaRPr')}</a:p>"

    def text_body(self, paragraphs: str, inset: float = 0, look: str = 'wrap="square" anchor="t"') -> str:
        insets = " ".join(f'{side}Ins="{self.emu(inset)}"' for side in "ltrb")
        return f"<a:bodyPr {look} {insets}><a:noAutofit/></a:bodyPr>{paragraphs}"

    def table(self, grid: Grid, type: Type, width: float) -> str:
        columns = "".join(f'<a:gridCol w="{self.emu(one)}"/>' for one in grid.widths(type, width))
        rows = "".join(
            f'<a:tr h="{self.emu(height)}">'
            f"{''.join(self._cell(cell, grid, type, place) for cell in row)}</a:tr>"
            for place, (row, height) in enumerate(zip(grid.rows, grid.heights(type, width), strict=True))
        )
        look = (
            f'<a:tblPr firstRow="{grid.has_titles:d}"><a:tableStyleId>{_NO_STYLE}</a:tableStyleId></a:tblPr>'
        )
        return f"<a:tbl>{look}<a:tblGrid>{columns}</a:tblGrid>{rows}</a:tbl>"

    def _cell(self, cell: GridCell, grid: Grid, type: Type, row: int) -> str:
        def under(place: int) -> tuple[str | None, float]:
            return (theme.INK, 1) if grid.has_titles and not place else (theme.PALE, 0.5)

        # PowerPoint wants a rule from the cells on both sides of it.
        edges = {
            "lnL": _NO_RULE,
            "lnR": _NO_RULE,
            "lnT": under(row - 1) if row else _NO_RULE,
            "lnB": under(row),
        }
        if grid.is_tiled:
            edges = dict.fromkeys(edges, _NO_RULE if self.master.is_dark else (theme.WHITE, 3))
        look = "".join(self.stroke(*edge, tag=side) for side, edge in edges.items())
        look += self.fill(cell.fill or None)
        side, above = self.emu(SIDE * type.size), self.emu(grid.padding * type.size)
        left = side + self.emu(cell.indent * type.size)
        anchor = "b" if grid.has_titles and not row else "ctr" if grid.has_titles else "t"
        return (
            f"<a:tc><a:txBody><a:bodyPr/>{self.paragraphs(cell.lines, type, cell.align)}</a:txBody>"
            f'<a:tcPr marL="{left}" marR="{side}" marT="{above}" marB="{above}" anchor="{anchor}">'
            f"{look}</a:tcPr></a:tc>"
        )


def _deepened(tint: str) -> str:
    """The colour that a pale tint was mixed from, near enough."""
    return "#" + bytes(max(255 - (255 - part) * 7, 60) for part in bytes.fromhex(tint[1:])).hex()
