"""Pieces as WordprocessingML. It is written as text, since an appendix may have 200,000 cells."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import count

from reportgen.charts.theme import WHITE
from reportgen.document.blocks import Choices
from reportgen.document.branding import Brand
from reportgen.document.office.grids import SHRINKS, SIDE, Grid, GridCell
from reportgen.document.office.package import EMU, NAMESPACES, code, declared, escaped
from reportgen.document.office.text import ACCENT, Line, Run, Type, line
from reportgen.document.office.word.stationery import Stationery, border, shading, twips

GUTTER, GAP = 14, 7  # Points: between two columns, and around a table.
TAB = "<w:r><w:tab/></w:r>"
_KEPT_WHOLE = 0.3  # Of a page. A taller table or row may run over the page's end.


def field(instruction: str) -> str:
    """Only our own constants go in an instruction."""
    return "".join(f"<w:r>{part}</w:r>" for part in _field_parts(instruction))


def word_only_field(instruction: str) -> tuple[str, str]:
    """The start and the end of a field that only Word, from 2013 on, sees."""
    choice = f'<mc:AlternateContent {declared("mc", "w15")}><mc:Choice Requires="w15">'
    *start, end = (
        f"<w:r>{choice}{part}</mc:Choice><mc:Fallback/></mc:AlternateContent></w:r>"
        for part in _field_parts(instruction)
    )
    return "".join(start), end


def _field_parts(instruction: str) -> list[str]:
    begin, separate, end = (f'<w:fldChar w:fldCharType="{kind}"/>' for kind in ("begin", "separate", "end"))
    return [begin, f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>', separate, end]


def gap(points: float, keep: bool = False) -> str:
    """Word joins tables that touch, and a cell must end in a paragraph."""
    spacing = f'<w:spacing w:before="0" w:after="0" w:line="{twips(points)}" w:lineRule="exact"/>'
    return f"<w:p><w:pPr>{'<w:keepNext/>' * keep}{spacing}</w:pPr></w:p>"


class Markup:
    def __init__(self, stationery: Stationery, brand: Brand) -> None:
        self._stationery, self._brand, self._ids = stationery, brand, count(1000)
        self._styles = {key: escaped(name) for key, name in stationery.ids.items()}

    def runs(self, line: Line, type: Type) -> str:
        return "".join(self._run(run, line.style, type) for run in line.runs if run.text)

    def _run(self, run: Run, style: str, type: Type) -> str:
        """It says only how it differs from its style, so that a change to the style reaches it."""
        colour = self._brand.accent_on_tint if run.colour == ACCENT else run.colour
        look = "<w:b/>" * run.bold + (f'<w:color w:val="{code(colour)}"/>' if colour else "")
        if run.scale != 1 or type.size != self._stationery.type.size:
            look += _size(type.size * type.styles[style].scale * run.scale)
        look = look and f"<w:rPr>{look}</w:rPr>"
        return f'<w:r>{look}<w:t xml:space="preserve">{escaped(run.text)}</w:t></w:r>'

    def styled(self, style: str, content: str, look: str = "") -> str:
        return f'<w:p><w:pPr><w:pStyle w:val="{self._styles[style]}"/>{look}</w:pPr>{content}</w:p>'

    def paragraph(self, line: Line, type: Type, look: str = "") -> str:
        look = "<w:keepNext/>" * type.styles[line.style].leads + look  # A user's style may not say so.
        if line.tone is not None:
            bullet = self._stationery.bullets[line.tone]
            look += f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{bullet}"/></w:numPr>'
        mark = ""
        if type.size != self._stationery.type.size:
            # The paragraph's mark sizes its bullet and its last line.
            style = type.styles[line.style]
            mark = f"<w:rPr>{_size(type.size * style.scale)}</w:rPr>"
            if line.style != "cell":
                before, after = (twips(ems * type.size) for ems in (style.before, style.after))
                look += f'<w:spacing w:before="{before}" w:after="{after}"/>'
        return self.styled(line.style, self.runs(line, type), look + mark)

    def paragraphs(self, lines: Iterable[Line], type: Type) -> str:
        return "".join(self.paragraph(one, type) for one in lines)

    def bookmarked(self, name: str, content: str) -> str:
        key = next(self._ids)
        return f'<w:bookmarkStart w:id="{key}" w:name="{name}"/>{content}<w:bookmarkEnd w:id="{key}"/>'

    def picture(self, data: bytes, width: float, height: float, alt: str) -> str:
        relation, _ = self._stationery.document.part.get_or_add_image(BytesIO(data))
        key, size = next(self._ids), f'cx="{round(width * EMU)}" cy="{round(height * EMU)}"'
        named = f'id="{key}" name="Picture {key}" descr="{escaped(alt)}"'
        return self.styled(
            "figure",
            f'<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {size}/>'
            f'<wp:docPr {named}/><wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/>'
            f'</wp:cNvGraphicFramePr><a:graphic><a:graphicData uri="{NAMESPACES["pic"]}"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {named}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{relation}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/>'
            "</pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>",
        )

    def choices(self, block: Choices, type: Type) -> str:
        """Boxes that a click ticks."""
        font = 'w14:font="MS Gothic"'
        box = (
            '<w:sdt><w:sdtPr><w:alias w:val="{name}"/><w:id w:val="{key}"/><w14:checkbox>'
            f'<w14:checked w14:val="0"/><w14:checkedState w14:val="2612" {font}/>'
            f'<w14:uncheckedState w14:val="2610" {font}/></w14:checkbox></w:sdtPr><w:sdtContent><w:r><w:rPr>'
            '<w:rFonts w:ascii="MS Gothic" w:eastAsia="MS Gothic" w:hAnsi="MS Gothic" w:hint="eastAsia"/>'
            "</w:rPr><w:t>☐</w:t></w:r></w:sdtContent></w:sdt>"
        )
        boxes = (
            box.format(name=escaped(choice[:64]), key=next(self._ids))
            + self.runs(line(f"\u00a0{choice}\u2003\u2003"), type)
            for choice in block.choices
        )
        return self.styled("", "".join(boxes), "<w:keepNext/>")

    def abreast(self, left: str, right: str, width: float) -> str:
        """A table with no lines, whose row stays on one page."""
        widths = [(width + GUTTER) / 2, (width - GUTTER) / 2]
        margins = f'<w:tcMar><w:right w:w="{twips(GUTTER)}" w:type="dxa"/></w:tcMar>', ""
        cells = "".join(
            f"<w:tc><w:tcPr>{_width('tcW', one)}{margin}</w:tcPr>{content or gap(1)}</w:tc>"
            for one, margin, content in zip(widths, margins, (left, right), strict=True)
        )
        look = f'{_width("tblW", width)}<w:tblLayout w:type="fixed"/>{_margins(0, 0)}'
        return _table(look, widths, f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{cells}</w:tr>") + gap(1)

    def tables(self, whole: Grid, type: Type, width: float) -> str:
        return "".join(
            (self.paragraphs(grid.caption, type) or gap(2, keep=True))
            + self._grid(grid, grid.fitted(type, width) or type.times(SHRINKS[-1]), width)
            + (self.paragraphs(grid.note, type) or gap(GAP))
            for grid in whole.parts(type, width)
        )

    def _grid(self, grid: Grid, type: Type, width: float) -> str:
        widths, last, rows = grid.widths(type, width), len(grid.rows) - 1, []
        # Measuring every cell of an appendix would take longer than writing it.
        heights = [1.5 * type.size] * len(grid.rows) if grid.is_data else grid.heights(type, width)
        most = self._stationery.height * _KEPT_WHOLE
        is_whole = sum(heights) < most
        for place, (row, height) in enumerate(zip(grid.rows, heights, strict=True)):
            is_title = grid.has_titles and not place
            keep = bool(grid.note) if place == last else is_whole or place in (0, 1, last - 1)
            look = "<w:cantSplit/>" * (height < most) + "<w:tblHeader/>" * is_title
            anchor = "center" if grid.is_tiled and grid.has_titles else "bottom" if is_title else ""
            cells = (self._cell(*pair, type, anchor, keep) for pair in zip(row, widths, strict=True))
            rows.append(f"<w:tr><w:trPr>{look}</w:trPr>{''.join(cells)}</w:tr>")
        tiles = f"<w:tblBorders>{border('insideH', WHITE, 3)}{border('insideV', WHITE, 3)}</w:tblBorders>"
        titles, name = int(grid.has_titles), "".join(one.text for one in grid.caption)
        look = (
            ("" if grid.is_tiled else f'<w:tblStyle w:val="{escaped(self._stationery.table or "")}"/>')
            + f'{_width("tblW", width)}{tiles * grid.is_tiled}<w:tblLayout w:type="fixed"/>'
            + _margins(grid.padding * type.size, SIDE * type.size)
            + f'<w:tblLook w:val="04{2 * titles}0" w:firstRow="{titles}" w:noVBand="1"/>'
            + (f'<w:tblCaption w:val="{escaped(name[:255])}"/>' if name else "")
            + f'<w:tblDescription w:val="{escaped(grid.description[:255])}"/>'
        )
        return _table(look, widths, "".join(rows))

    def _cell(self, cell: GridCell, width: float, type: Type, anchor: str, keep: bool) -> str:
        look = "<w:keepNext/>" * keep
        look += f'<w:ind w:left="{twips(cell.indent * type.size)}"/>' * bool(cell.indent)
        look += f'<w:jc w:val="{cell.align}"/>' * (cell.align != "left")
        own = (shading(cell.fill) if cell.fill else "") + (anchor and f'<w:vAlign w:val="{anchor}"/>')
        text = "".join(self.paragraph(one, type, look) for one in cell.lines)
        return f"<w:tc><w:tcPr>{_width('tcW', width)}{own}</w:tcPr>{text}</w:tc>"


def _size(points: float) -> str:
    return f'<w:sz w:val="{int(2 * points + 0.3)}"/>'


def _width(name: str, points: float) -> str:
    return f'<w:{name} w:w="{twips(points)}" w:type="dxa"/>'


def _margins(above: float, beside: float) -> str:
    sides = {"top": above, "left": beside, "bottom": above, "right": beside}
    return f"<w:tblCellMar>{''.join(_width(*side) for side in sides.items())}</w:tblCellMar>"


def _table(look: str, widths: Sequence[float], rows: str) -> str:
    columns = "".join(f'<w:gridCol w:w="{twips(width)}"/>' for width in widths)
    return f"<w:tbl><w:tblPr>{look}</w:tblPr><w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl>"
