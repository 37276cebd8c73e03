"""The standard report, the brief and the validation pack as a Word document."""

from collections.abc import Iterable, Sequence
from io import BytesIO

from PIL import Image

from reportgen import charts
from reportgen.charts.render.images import rasterised
from reportgen.document import page_one
from reportgen.document.blocks import Block, Choices, Ruler
from reportgen.document.office import package
from reportgen.document.office.grids import Grid
from reportgen.document.office.pieces import RULER, Abreast, Figure, Piece, Text, masthead, pieces
from reportgen.document.office.text import Line, Type, line
from reportgen.document.office.word.markup import GAP, GUTTER, TAB, Markup, field, gap, word_only_field
from reportgen.document.office.word.stationery import Stationery, parsed
from reportgen.document.report import Report
from reportgen.document.writers.rulers import RulerDrawing
from reportgen.document.writers.templating import environment
from reportgen.evaluation.results import Results

_PIXEL = 0.75  # Points.
_SHARPNESS = 3  # A picture's dots to a pixel: 288 to the inch.
_LEAST_CHART = 140
_SQUEEZES = (1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7)  # The sizes of type that page one tries, to stay one page.
_FILLED = 0.975  # Of page one, since its height is an estimate.
_NEW_PAGE = "<w:pageBreakBefore/>"


def to_docx(results: Results) -> bytes:
    stationery = Stationery(results.settings)
    if results.settings.word_styles:
        results = stationery.theme.lend_accent(results)
    return _Writer(Report(results), stationery).write()


class _Writer:
    def __init__(self, report: Report, stationery: Stationery) -> None:
        self._report, self._stationery, self._brand = report, stationery, report.brand
        stationery.complete(self._brand, package.language(report))
        self._markup, self._type = Markup(stationery, self._brand), stationery.type
        self._logo = package.logo(report.settings, 140, 22)

    def write(self) -> bytes:
        report, document = self._report, self._stationery.document
        title, kind = report.summary.title, report.settings.template
        if kind == "validation":
            title = report.words.say("{title}: validation", title=title)
        parts = {"brief": self._brief, "validation": self._validation}.get(kind, self._standard)()
        self._add_footers()
        return package.saved(document, report, title, self._stationery.filled_with(parts))

    def _brief(self) -> list[str]:
        summary, kind = self._report.summary, self._report.words.say("Brief")
        blocks = [block for part in page_one.brief(self._report).values() for block in part]
        return [self._page_one(masthead(f"{summary.title} · {kind}", summary.scope), blocks)]

    def _standard(self) -> list[str]:
        report, names = self._report, self._report.sections
        top, has_page_one = masthead(report.summary.title, report.summary.scope), names[:1] == ["summary"]
        if has_page_one:
            opening = self._page_one(top, report.outline.section("summary"))
        else:
            opening = self._page_one(top, [] if "summary" in names else [page_one.headline(report)])
        headings, sections = self._sections(names[has_page_one:])
        return [opening, self._contents(headings, _NEW_PAGE * has_page_one), *sections]

    def _validation(self) -> list[str]:
        report, w = self._report, self._report.words
        top = masthead(w.say("Model validation evidence"), w.day(report.settings.report_date))
        headings, sections = self._sections(report.outline.validation, starts_a_page=True)
        caution = w.say(
            "This document is evidence for a reviewer’s own judgement. It claims compliance with no law, "
            "regulation or standard."
        )
        cover = self._page_one(top, page_one.cover(report), gap(36))
        return [
            cover,
            self._contents(headings),
            self._markup.paragraph(line(caution, "fine"), self._type),
            *sections,
        ]

    def _sections(self, names: Sequence[str], starts_a_page: bool = False) -> tuple[list[Line], list[str]]:
        """Each one's heading, and its markup."""
        markup, outline, headings, sections = self._markup, self._report.outline, list[Line](), []
        # The section's name stands above its heading, and so takes over the space or the new page before it.
        breaks_page, under_name = self._stationery.breaks_page("headline"), ""
        if self._report.settings.word_styles:
            under_name = '<w:keepNext/><w:pageBreakBefore w:val="0"/><w:spacing w:before="0"/>'
            under_name += '<w:outlineLvl w:val="0"/>'
        for name in names:
            top, *rest = pieces(outline.section(name), self._report)
            assert isinstance(top, Text)
            is_new_page = name == "appendix" or breaks_page or (starts_a_page and not headings)
            heading = markup.bookmarked(_bookmark(len(headings)), markup.runs(top.lines[0], self._type))
            headings.append(top.lines[0])
            sections.append(
                markup.paragraph(line(outline.title(name), "eyebrow"), self._type, _NEW_PAGE * is_new_page)
            )
            sections.append(markup.styled("headline", heading, under_name))
            match rest:  # A heading and its one paragraph would be stranded without what they introduce.
                case [Text((Line(style="") as opening,)), exhibit, *_] if not isinstance(exhibit, Text):
                    sections.append(markup.paragraph(opening, self._type, "<w:keepNext/>"))
                    del rest[0]
            sections += (self._set(piece, self._type, self._stationery.width) for piece in rest)
        return headings, sections

    def _contents(self, headings: Sequence[Line], look: str = "") -> str:
        """The entries are there from the start. Only a word processor knows their pages."""
        if not headings:
            return ""
        self._stationery.update_fields_when_opened()
        markup, entries = self._markup, []
        for place, heading in enumerate(headings):
            text, target = markup.runs(line(heading.text, "entry"), self._type), _bookmark(place)
            page = field(rf"PAGEREF {target} \h")
            entries.append(f'<w:hyperlink w:anchor="{target}">{text}{TAB}{page}</w:hyperlink>')
        # LibreOffice fills in page references as it opens a file, but not those within a table of contents.
        start, end = word_only_field(r'TOC \o "1-1" \h \z \u')
        entries[0] = start + entries[0]
        entries[-1] += end
        title = markup.paragraph(line(self._report.words.say("Contents"), "contents"), self._type, look)
        kind = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/></w:docPartObj>'
        listed = "".join(
            markup.styled("entry", entry, self._stationery.right_tab("entry", "dot")) for entry in entries
        )
        return f"{title}<w:sdt><w:sdtPr>{kind}</w:sdtPr><w:sdtContent>{listed}</w:sdtContent></w:sdt>"

    def _add_footers(self) -> None:
        """A footer of the user's stays as it is, and gains only the confidentiality line."""
        document, markup = self._stationery.document, self._markup
        page, secrecy = document.sections[-1], self._report.settings.confidentiality
        footers = [page.footer, *[page.first_page_footer] * page.different_first_page_header_footer]
        footers += [page.even_page_footer] * document.settings.odd_and_even_pages_header_footer
        text, of = (markup.runs(line(one), self._type) for one in (package.footer(self._report), " / "))
        pages = field("PAGE") + of + field("NUMPAGES")
        ours = markup.styled("footer", text + TAB + pages, self._stationery.right_tab("footer"))
        for footer in footers:
            if footer.is_linked_to_previous or not package.find(footer._element, ".//w:r"):
                footer._element[:] = parsed(ours)
            elif secrecy:
                footer._element.extend(parsed(markup.paragraph(line(secrecy, "footer"), self._type)))

    def _page_one(self, top: Line, blocks: Iterable[Block], air: str = "") -> str:
        """Its charts give up height, and then its type gets smaller, until it is likely to fit the page."""
        width, own = self._stationery.width, [Text((top,)), *map(_titled, pieces(blocks, self._report))]
        room = self._stationery.height * _FILLED - (self._logo[2] + 5 if self._logo else 0)
        for squeeze in _SQUEEZES:
            type = self._type.times(squeeze)
            excess = sum(_height(piece, type, width) for piece in own) - room
            shorter = [_shortened(piece, excess) for piece in own] if excess > 0 else own
            if excess <= 0 or sum(_height(piece, type, width) for piece in shorter) <= room + 1:
                break
        logo = self._markup.picture(*self._logo, self._report.words.say("Logo")) if self._logo else ""
        head, *rest = (self._set(piece, type, width) for piece in shorter)
        return "".join((logo, head, air, *rest))

    def _set(self, piece: Piece, type: Type, width: float) -> str:
        markup = self._markup
        match piece:
            case Text(lines) if lines[0].style == "callout":
                return gap(GAP) + markup.paragraphs(lines, type) + gap(GAP / 2)
            case Text(lines):
                return markup.paragraphs(lines, type)
            case Grid():
                return markup.tables(piece, type, width)
            case Choices():
                return markup.choices(piece, type)
            case Abreast(left, right):
                half = (width - GUTTER) / 2
                one, other = ("".join(self._set(own, type, half) for own in side) for side in (left, right))
                return markup.abreast(one, other, width)
            case Figure():
                figure = piece.sized(width / _PIXEL)
                (svg,) = charts.svgs(figure.results, [figure.request])
                return markup.paragraph(figure.heading, type) + self._picture(
                    svg, width, figure.built.caption.alt
                )
            case Ruler():
                context = {"w": self._report.words, "brand": self._brand, "RulerDrawing": RulerDrawing}
                macros = vars(environment().get_template("parts.html").make_module(context))
                return self._picture(str(macros["band_ruler"](piece)), width, piece.description)

    def _picture(self, svg: str, width: float, alt: str) -> str:
        data = rasterised(svg, self._report.settings, _SHARPNESS)
        across, down = (dots / _SHARPNESS * _PIXEL for dots in Image.open(BytesIO(data)).size)
        scale = min(1, width / across, 0.9 * self._stationery.height / down)
        return self._markup.picture(data, across * scale, down * scale, alt)


def _bookmark(place: int) -> str:
    return f"_Toc{900_000_000 + place}"


def _titled(piece: Piece) -> Piece:
    if isinstance(piece, Text) and piece.lines[0].style == "headline":
        return Text((piece.lines[0]._replace(style="title"),))
    return piece


def _height(piece: Piece, type: Type, width: float) -> float:
    match piece:
        case Text(lines):
            frame = {"callout": 12 + 1.5 * GAP, "masthead": 6}.get(lines[0].style, 0)
            return type.height(lines, width) + frame
        case Grid():
            return piece.height(type, width) + 2 + GAP * (not piece.note)
        case Abreast(left, right):
            return 1 + max(
                sum(_height(one, type, (width - GUTTER) / 2) for one in side) for side in (left, right)
            )
        case Figure():
            drawn = piece.sized(width / _PIXEL).sheet.height * _PIXEL
            return type.height([piece.heading], width) + drawn + type.size * 0.4
        case _:
            return RULER[1] * _PIXEL + type.size * 0.4


def _shortened(piece: Piece, points: float) -> Piece:
    match piece:
        case Figure(request=request) if request.height:
            return piece.sized(request.width or 0, max(request.height - points / _PIXEL - 1, _LEAST_CHART))
        case Abreast(left, right):
            return Abreast(*(tuple(_shortened(one, points) for one in side) for side in (left, right)))
    return piece
