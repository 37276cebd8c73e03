"""Page one as a slide, then a slide for each section's finding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import count
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml

from reportgen.charts import theme
from reportgen.charts.layout.sheet import Sheet
from reportgen.document import page_one
from reportgen.document.blocks import Block, Ruler
from reportgen.document.office import package
from reportgen.document.office.grids import Grid
from reportgen.document.office.package import NAMESPACES, declared, escaped, find, first, remove
from reportgen.document.office.pieces import Figure, Text, masthead, pieces
from reportgen.document.office.slides.arrangement import INSET, Arranger, Item, is_callout
from reportgen.document.office.slides.chart import NativeChart
from reportgen.document.office.slides.drawing import Pen
from reportgen.document.office.slides.master import Master, Rect
from reportgen.document.office.slides.selection import Page, pages
from reportgen.document.office.slides.shapes import Shape, Sketch, preset, ruler_sheet
from reportgen.document.office.text import STYLES, Line, Type, line
from reportgen.document.report import Report
from reportgen.document.writers.rulers import RulerDrawing
from reportgen.evaluation.results import Results

_LABEL, _FOOTER = 12, 9  # The sizes of the section's name and of the footer.
# Titles share a size, but one long title shrinks alone below the usual.
_LARGEST_TITLE, _USUAL_TITLE = 32, 22
_SLIDE_NUMBER = "{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}"  # Any id will do for a field.


def to_pptx(results: Results) -> bytes:
    master = Master(results.settings)
    if not master.is_ours:
        results = master.theme.lend_accent(results)
        # Charts leave more room for their labels where a font is named.
        results = results.presented({"font": "wide" if master.lettering.stretch > 1 else None})
    return _Deck(Report(results), master).write()


class _Deck:
    def __init__(self, report: Report, master: Master) -> None:
        self._report, self._master = report, master
        self._pen = Pen(master, report.brand, package.language(report))
        self._type = Type(_LABEL, master.lettering.stretch)
        self._logo = package.logo(report.settings, 130, 24) if master.is_ours else None

    def write(self) -> bytes:
        report, deck = self._report, self._master.deck
        sections = [(label, list(pieces(blocks, report))) for label, blocks in self._sections()]
        titles = [own[0].lines[0] for _, own in sections if isinstance(own[0], Text)]
        shared = max(min(map(self._title_size, titles)), _USUAL_TITLE)
        for (label, (_, *rest)), title in zip(sections, titles, strict=True):
            label_place, body, foot = self._areas(label)
            arranger = Arranger(body, self._type)
            for place, page in enumerate(pages(rest, arranger, report.words, label.style == "masthead")):
                text = report.words.say("{title} (continued)", title=title.text) if place else title.text
                slide = _Slide(deck.slides.add_slide(self._master.layout), self._pen, report)
                own = line(text, colour=title.runs[0].colour)
                slide.set_title(own, min(shared, self._title_size(own)))
                slide.add_text([label], self._type, label_place)
                slide.add_page(page)
                slide.add_footer(len(deck.slides), foot and (foot, self._type))
                if self._logo:
                    slide.add_logo(*self._logo, right=body.right)
        self._list_notes_master()
        return package.saved(deck, report, report.summary.title)

    def _sections(self) -> Iterator[tuple[Line, Sequence[Block]]]:
        """Each one's name, and its blocks. Without page one, the verdict still comes first."""
        report, outline = self._report, self._report.outline
        top = masthead(report.summary.title, report.summary.scope)
        if report.settings.template == "brief":
            yield top, [block for part in page_one.brief(report).values() for block in part]
            return
        if "summary" not in report.sections:
            yield top, [page_one.headline(report)]
        for name in report.sections:
            label = top if name == "summary" else line(outline.title(name), "eyebrow")
            yield label, outline.section(name, stands_alone=True)

    def _areas(self, label: Line) -> tuple[Rect, Rect, Rect | None]:
        """For the section's name, the content, and a footer that the master has no room for."""
        body, foot, text = self._master.body, None, line(package.footer(self._report))
        width = body.width - (self._logo[1] + 12 if self._logo else 0)
        tall = self._type.rows(label, width) * _LABEL * 1.15
        if self._master.is_ours:
            place = Rect(body.left, max(self._master.title.top - tall - 1, 2), width, tall)
        else:
            place, body = body._replace(height=tall), body.between(body.top + tall + 5, body.bottom)
        small = replace(self._type, size=_FOOTER)
        if small.rows(text, self._master.footer_width() * 0.9) > 2:
            foot = body.between(body.bottom - small.rows(text, body.width) * _FOOTER * 1.25, body.bottom)
            body = body.between(body.top, foot.top - 4)
        return place, body, foot

    def _title_size(self, title: Line) -> float:
        """The master's, if the title then fits its place."""
        place, lettering = self._master.title, self._master.title_lettering
        width, height = (full - 2 * inset for full, inset in zip(place[2:], lettering.insets, strict=True))
        size, bold = min(lettering.size, _LARGEST_TITLE), line(title.text, "minor")
        unit = Type(1 / STYLES["minor"].scale, lettering.stretch)
        while size > 9 and unit.times(size).rows(bold, width) * size * 1.2 > height + 2:
            size -= 1
        return size

    def _list_notes_master(self) -> None:
        """python-pptx adds one without listing it, which Keynote refuses."""
        deck = self._master.deck
        is_listed = find(deck.element, "p:notesMasterIdLst")
        for key, relation in deck.part.rels.items():
            if relation.reltype == RELATIONSHIP_TYPE.NOTES_MASTER and not is_listed:
                listed = f'<p:notesMasterIdLst><p:notesMasterId r:id="{key}"/></p:notesMasterIdLst>'
                deck.element[1:1] = _parsed(listed)


def _parsed(xml: str) -> list[Any]:
    return list(parse_xml(f"<p:spTree {declared('p', 'a', 'c', 'r')}>{xml}</p:spTree>"))


class _Slide:
    def __init__(self, slide: Any, pen: Pen, report: Report) -> None:
        self._slide, self._pen, self._report, self._ids = slide, pen, report, count(100)

    def _add(self, xml: str) -> None:
        self._slide.shapes._spTree.extend(_parsed(xml))

    def set_title(self, title: Line, size: float) -> None:
        pen, master, colour = self._pen, self._pen.master, title.runs[0].colour
        own = master.title_lettering
        look = "" if size == own.size and master.passes_on_styles else f' sz="{pen.size(size)}"'
        # A title may stand on a band of any colour, so only our own master's turns red.
        fill = pen.fill(colour) if colour and master.is_ours else ""
        if not master.passes_on_styles:
            fill = f'<a:solidFill>{own.paint}</a:solidFill><a:latin typeface="{escaped(own.family)}"/>'
        run = f'<a:r><a:rPr lang="{pen.language}"{look}>{fill}</a:rPr><a:t>{escaped(title.text)}</a:t></a:r>'
        kind = first([self._slide.element], "//p:ph/@type[. = 'title' or . = 'ctrTitle']") or "title"
        remove(self._slide.element, "//p:sp")
        place = f"<a:xfrm>{pen.place(master.title)}</a:xfrm>" * master.moves_title
        self._add_placeholder(f'type="{kind}"', "Title", run, place)

    def _add_placeholder(self, which: str, name: str, runs: str, place: str = "") -> None:
        self._add(
            f'<p:sp><p:nvSpPr><p:cNvPr id="{next(self._ids)}" name="{name}"/>'
            f'<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {which}/></p:nvPr></p:nvSpPr>'
            f"<p:spPr>{place}</p:spPr><p:txBody><a:bodyPr/><a:p>{runs}</a:p></p:txBody></p:sp>"
        )

    def add_footer(self, number: int, apart: tuple[Rect, Type] | None) -> None:
        """A slide shows its layout's footer and number only if it has its own copy of them."""
        pen, ours = self._pen, package.footer(self._report)
        for shape in pen.master.layout.placeholders:
            kind, which = shape.placeholder_format.type, f'idx="{shape.placeholder_format.idx}"'
            if kind == PP_PLACEHOLDER.SLIDE_NUMBER:
                field = f'<a:fld id="{_SLIDE_NUMBER}" type="slidenum"><a:t>{number}</a:t></a:fld>'
                self._add_placeholder(f'type="sldNum" {which}', "Slide Number", field)
            elif kind == PP_PLACEHOLDER.FOOTER and not apart:
                look = f'<a:rPr lang="{pen.language}" sz="{pen.size(_FOOTER)}"/>'
                self._add_placeholder(
                    f'type="ftr" {which}', "Footer", f"<a:r>{look}<a:t>{escaped(ours)}</a:t></a:r>"
                )
        if apart:
            self.add_text([line(ours, "footer")], apart[1], apart[0])

    def add_logo(self, data: bytes, width: float, height: float, right: float) -> None:
        place = map(self._pen.emu, (right - width, 12, width, height))
        picture = self._slide.shapes.add_picture(BytesIO(data), *place)
        find(picture.element, ".//p:cNvPr")[0].set("descr", self._report.words.say("Logo"))

    def add_page(self, page: Page) -> None:
        for item, rect in page.arrangement.placed:
            self._add_item(item, rect, page.arrangement.type)
        if page.notes and (frame := self._slide.notes_slide.notes_text_frame) is not None:
            frame.text = "\n".join(map(package.inert, page.notes))
            for run in find(frame._txBody, ".//a:r"):
                run.get_or_add_rPr().set("lang", self._pen.language)

    def _add_item(self, item: Item, rect: Rect, type: Type) -> None:
        def headed(lines: Sequence[Line]) -> Rect:
            if not lines:
                return rect
            tall = type.height(lines, rect.width) - type.styles[lines[0].style].before * type.size
            self.add_text(lines, type, rect._replace(height=tall))
            return rect.between(rect.top + tall, rect.bottom)

        match item:
            case Text(lines):
                self.add_text(lines, type, rect, is_callout(item))
            case Figure():
                place = headed([item.heading])
                self._add_sheet(_drawn(item, place), item.built.caption.alt, place)
            case Ruler():
                sheet = ruler_sheet(RulerDrawing(item, self._report.words), self._pen.brand)
                self._add_sheet(sheet, item.description, rect)
            case Grid():
                place, own = headed(item.caption), item.fitted(type, rect.width) or type
                place = place._replace(height=sum(item.heights(own, rect.width)))
                self._add_frame("table", item.description, place, self._pen.table(item, own, rect.width))
                if item.note:
                    below = place.between(place.bottom + 3, max(rect.bottom, place.bottom + 9))
                    self.add_text(item.note, type, below)

    def add_text(self, lines: Sequence[Line], type: Type, rect: Rect, is_boxed: bool = False) -> None:
        pen = self._pen
        body = pen.text_body(pen.paragraphs(lines, type), inset=INSET * is_boxed)
        look = preset("rect") + pen.fill(theme.PANEL if is_boxed else None)
        self._add(Shape(rect, look, body).xml(pen, "p", next(self._ids)))

    def _add_frame(self, kind: str, alt: str, rect: Rect, content: str) -> None:
        key, uri = next(self._ids), f"{NAMESPACES['a'].removesuffix('main')}{kind}"
        self._add(
            f"<p:graphicFrame><p:nvGraphicFramePr>"
            f'<p:cNvPr id="{key}" name="{kind.title()} {key}" descr="{escaped(alt)}"/>'
            f"<p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr><p:xfrm>{self._pen.place(rect)}</p:xfrm>"
            f'<a:graphic><a:graphicData uri="{uri}">{content}</a:graphicData></a:graphic></p:graphicFrame>'
        )

    def _add_sheet(self, sheet: Sheet, alt: str, rect: Rect) -> None:
        scale = min(rect.width / sheet.plot.width, rect.height / sheet.height)
        rect = rect._replace(width=sheet.plot.width * scale, height=sheet.height * scale)
        pen, whole = self._pen.for_charts(scale), Rect(0, 0, sheet.plot.width, sheet.height)
        if chart := NativeChart.of(sheet, self._report.words):
            self._add_frame("chart", alt, rect, f'<c:chart r:id="{chart.add_to(self._slide, pen)}"/>')
            return
        ground = Shape(whole, preset("rect") + pen.fill(theme.WHITE if pen.is_on_white else None))
        origin = rect.left / scale, rect.top / scale
        shapes = [
            one._replace(rect=one.rect.moved(*origin)) for one in (ground, *Sketch(sheet, pen).everything())
        ]
        key, place = next(self._ids), self._pen.place(rect)
        within = place.replace("a:off", "a:chOff").replace("a:ext", "a:chExt")
        self._add(
            f'<p:grpSp><p:nvGrpSpPr><p:cNvPr id="{key}" name="Chart {key}" descr="{escaped(alt)}"/>'
            f"<p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr><a:xfrm>{place}{within}</a:xfrm></p:grpSpPr>"
            f"{''.join(shape.xml(pen, 'p', next(self._ids)) for shape in shapes)}</p:grpSp>"
        )


def _drawn(figure: Figure, rect: Rect) -> Sheet:
    """A chart's pixel is a slide's point. One that can't be that short is drawn wider, to be scaled down."""
    sheet = figure.sized(rect.width, rect.height).sheet
    if sheet.height > rect.height + 1:  # Its key was added to the height.
        sheet = figure.sized(rect.width, 2 * rect.height - sheet.height).sheet
    if sheet.height > rect.height + 1:
        sheet = figure.sized(rect.width * sheet.height / rect.height, 100).sheet
    return sheet
