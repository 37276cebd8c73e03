"""An empty Word document with every style that the report needs: the user's own, or else ours."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from docx.parts.numbering import NumberingPart
from docx.shared import Mm, Pt
from lxml import etree

from reportgen.charts.theme import GRID, INK, PANEL
from reportgen.document.branding import Brand
from reportgen.document.office import package
from reportgen.document.office.package import Theme, code, declared, escaped, find, first, remove
from reportgen.document.office.text import ACCENT, BULLETS, INDENT, STYLES, Style, Type, stretch_of
from reportgen.errors import InputError
from reportgen.settings import Settings

TABLE_STYLE = "Report Table"
_PAPERS = {"A4": (210, 297, 18), "Letter": (215.9, 279.4, 20.9)}  # Width, height and side margins, in mm.
_MARGINS = {"top_margin": 15, "bottom_margin": 19, "header_distance": 8, "footer_distance": 9, "gutter": 0}
_PREFIXES = "w", "w14", "wp", "a", "pic", "r"
_LEAST_TEXT = 250  # Points, each way.
_TABLES_BODY = 10  # Points. Tables are wide, so their text doesn't grow with a larger body text.
_LEVELS = {"headline": 0, "part": 1}
# Word keeps the English names in the file. Other programs may write those that their user sees.
_LOCAL_NAMES = {
    "": ("Textkörper", "Texto independiente", "Corps de texte"),
    "title": ("Titel", "Título", "Titre"),
    "headline": ("Überschrift 1", "Título 1", "Titre 1"),
    "part": ("Überschrift 2", "Título 2", "Titre 2"),
    "caption": ("Beschriftung", "Descripción", "Légende"),
    "point": ("Aufzählungszeichen", "Lista con viñetas", "Liste à puces"),
    "entry": ("Verzeichnis 1", "TDC 1", "TM 1"),
    "footer": ("Fußzeile", "Pie de página", "Pied de page"),
}
# The settings that the schema puts after `updateFields`.
_LATER_SETTINGS = (
    *("hdrShapeDefaults", "footnotePr", "endnotePr", "compat", "docVars", "rsids", "attachedSchema"),
    *("themeFontLang", "clrSchemeMapping", "doNotIncludeSubdocsInStats", "doNotAutoCompressPictures"),
    *("forceUpgrade", "captions", "readModeInkLockDown", "smartTagType", "shapeDefaults"),
    *("doNotEmbedSmartTags", "decimalSymbol", "listSeparator"),
)
_OF_THE_OLD_TEXT = (
    *("image", "chart", "hyperlink", "oleObject", "package", "aFChunk", "people", "control"),
    *("comments", "commentsExtended", "commentsIds", "commentsExtensible"),
    *("diagramData", "diagramLayout", "diagramQuickStyle", "diagramColors", "diagramDrawing"),
)


def parsed(xml: str) -> list[Any]:
    return list(parse_xml(f"<w:body {declared(*_PREFIXES)}>{xml}</w:body>"))


def twips(points: float) -> int:
    return round(points * 20)


def border(side: str, colour: str, points: float, space: float = 0) -> str:
    return (
        f'<w:{side} w:val="single" w:sz="{points * 8:.0f}" w:space="{space:.0f}" w:color="{code(colour)}"/>'
    )


def shading(colour: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{code(colour)}"/>'


class Stationery:
    def __init__(self, settings: Settings) -> None:
        if not (path := settings.word_styles):
            self.document: Any = docx.Document()
            self._make_ours(settings)
            self._read(settings)
            return
        with package.users_file(
            path, "word_styles", CONTENT_TYPE.WML_DOCUMENT_MAIN, ".docx or .dotx"
        ) as file:
            self.document = docx.Document(file)
            self._empty()
            self._read(settings)
        if min(self.width, self.height) < _LEAST_TEXT:
            raise InputError(f"Can't use word_styles {path!r}: its pages leave under 9 cm for the text.")

    def _make_ours(self, settings: Settings) -> None:
        part = self.document.part
        styles, options = part.styles.element, part.settings.element
        package.drop_relations(part, "stylesWithEffects", "customXml", "webSettings")
        Theme(part).make_ours(settings)
        remove(part.numbering_part.element, "*")
        remove(styles, "w:style[not(@w:default)] | w:docDefaults")
        remove(self.document.element, "//w:docGrid")
        fonts = '<w:rFonts w:asciiTheme="minorHAnsi" w:hAnsiTheme="minorHAnsi" w:cstheme="minorBidi"/>'
        letters = f'<w:rPr>{fonts}<w:color w:val="{code(INK)}"/><w:sz w:val="20"/></w:rPr>'
        styles[:0] = parsed(f"<w:docDefaults><w:rPrDefault>{letters}</w:rPrDefault></w:docDefaults>")
        remove(options, "*[not(self::w:compat)] | w:compat/w:useFELayout")
        first([options], "w:compat/*[@w:name = 'compatibilityMode']").set(qn("w:val"), "15")
        remove(self.document.element, "//w:pgSz | //w:pgMar")

    def _empty(self) -> None:
        """Keep the last section's page, with the headers and footers that it takes from earlier ones."""
        body, part = self.document.element.body, self.document.part
        page = body.get_or_add_sectPr()
        for reference in reversed(find(body, "w:p//w:sectPr/*[@r:id and @w:type]")):
            place = reference.tag, reference.get(qn("w:type"))
            if place not in [(one.tag, one.get(qn("w:type"))) for one in page]:
                page.insert(0, reference)
        if find(body, "w:p//w:sectPr"):
            remove(page, "w:pgNumType | w:type")
        remove(page, "w:cols")
        body[:] = [page]
        in_use = set(find(self.document.element, "//@r:*"))
        for key, relation in list(part.rels.items()):
            kind = relation.reltype.rpartition("/")[2]
            if key not in in_use and kind in (*_OF_THE_OLD_TEXT, "header", "footer"):
                del part.rels[key]
            elif kind in ("footnotes", "endnotes"):  # Those with a type are the separators.
                notes = parse_xml(relation.target_part.blob)
                remove(notes, "*[not(@w:type)]")
                relation.target_part._blob = package.serialised(notes)

    def _read(self, settings: Settings) -> None:
        self.theme, self._styles = Theme(self.document.part), self.document.styles.element
        page, (width, height, side) = self.document.sections[-1], _PAPERS[settings.paper]
        ours = {"page_width": width, "page_height": height, "left_margin": side, "right_margin": side}
        for name, length in (ours | _MARGINS).items():
            if getattr(page, name) is None:
                setattr(page, name, Mm(length))
        self.width = (page.page_width - page.left_margin - page.right_margin - page.gutter) / Pt(1)
        self.height = (page.page_height - abs(page.top_margin) - abs(page.bottom_margin)) / Pt(1)
        self._normal = first([self._styles], "w:style[@w:type = 'paragraph'][@w:default = 1]/@w:styleId")
        self.ids = {key: found for key in STYLES if (found := self._own(key))}
        self._base = self.ids.get("", self._normal)
        size = float(self._value(self._base, "w:rPr/w:sz/@w:val") or 20) / 2
        styles = STYLES | {key: self._measured(STYLES[key], found, size) for key, found in self.ids.items()}
        for key in {"cell", "data"} - set(self.ids):
            styles[key] = replace(styles[key], scale=styles[key].scale * min(1, _TABLES_BODY / size))
        self.type = Type(size, self._stretch(self._base), styles)

    def _named(self, kind: str, *names: str) -> str | None:
        known = {
            str(first([style], "w:name/@w:val")).casefold(): style.get(qn("w:styleId"))
            for style in find(self._styles, f"w:style[@w:type = '{kind}']")
        }
        return next((known[name.casefold()] for name in names if name.casefold() in known), None)

    def _own(self, key: str) -> str | None:
        """A style's id differs from one language of Word to the next, so it is found by name or by level."""
        level = (
            f"w:style[@w:type = 'paragraph'][w:pPr/w:outlineLvl/@w:val = {_LEVELS.get(key, -1)}]/@w:styleId"
        )
        named = self._named("paragraph", STYLES[key].name, *_LOCAL_NAMES.get(key, ()))
        return named or first([self._styles], level) or None

    def _value(self, style: str | None, *paths: str) -> Any:
        """What a style has or inherits."""
        by_id = {one.get(qn("w:styleId")): one for one in find(self._styles, "w:style")}
        chain = []
        while style in by_id:
            chain.append(by_id.pop(style))
            style = first(chain[-1:], "w:basedOn/@w:val")
        return first([*chain, *find(self._styles, "w:docDefaults/*")], *paths)

    def _stretch(self, style: str | None) -> float:
        font = self._value(style, "w:rPr/w:rFonts/@w:asciiTheme", "w:rPr/w:rFonts/@w:ascii")
        return stretch_of(self.theme.font(font or "Times"))

    def _measured(self, ours: Style, style: str, body: float) -> Style:
        def spacing(name: str, default: float = 0) -> float:
            return float(self._value(style, f"w:pPr/w:spacing/@w:{name}") or default)

        size = float(self._value(style, "w:rPr/w:sz/@w:val") or 20) / 2
        is_fixed = self._value(style, "w:pPr/w:spacing/@w:lineRule") in ("exact", "atLeast")
        return replace(
            ours,
            scale=size / body,
            before=spacing("before") / 20 / body,
            after=spacing("after") / 20 / body,
            leading=max(spacing("line") / 20 / size, 1.22) if is_fixed else spacing("line", 240) / 240 * 1.22,
            stretch=self._stretch(style),
        )

    def breaks_page(self, key: str) -> bool:
        found = self._value(self.ids[key], "w:pPr/w:pageBreakBefore")
        return found is not None and found.get(qn("w:val")) not in ("0", "false", "off")

    def right_tab(self, key: str, leader: str = "none") -> str:
        """A paragraph's only tab stop, whatever others its style has."""
        end, own = twips(self.width), self._value(self.ids[key], "w:pPr/w:tabs")
        others = {int(place) for place in ([] if own is None else find(own, "w:tab/@w:pos"))} - {end}
        cleared = "".join(f'<w:tab w:val="clear" w:pos="{place}"/>' for place in sorted(others))
        return f'<w:tabs>{cleared}<w:tab w:val="right" w:leader="{leader}" w:pos="{end}"/></w:tabs>'

    def complete(self, brand: Brand, language: str) -> None:
        """Add what the file lacks."""
        self.bullets = self._add_bullets()
        for key, style in STYLES.items():
            if key not in self.ids:
                self.ids[key] = self._add("paragraph", style.name, self._paragraph_style(key, brand))
        chosen = first([self.document.settings.element], "w:defaultTableStyle/@w:val")
        tables = find(self._styles, "w:style[@w:type = 'table']/@w:styleId")
        self.table = self._named("table", TABLE_STYLE) or (chosen if chosen in tables else None)
        if not self.table:
            rules = (
                f"<w:tblBorders>{border('bottom', GRID, 0.75)}{border('insideH', GRID, 0.75)}</w:tblBorders>"
            )
            titles = f"<w:tcPr><w:tcBorders>{border('bottom', INK, 1)}</w:tcBorders></w:tcPr>"
            look = f'<w:tblPr>{rules}</w:tblPr><w:tblStylePr w:type="firstRow">{titles}</w:tblStylePr>'
            self.table = self._add("table", TABLE_STYLE, look)
        self._set_language(language)

    def _add(self, kind: str, name: str, xml: str) -> str:
        key, taken = re.sub(r"\W", "", name.title()), find(self._styles, "w:style/@w:styleId")
        while key in taken:
            key += "0"
        custom = ' w:customStyle="1"' * name.startswith("Report")
        start = f'<w:style w:type="{kind}"{custom} w:styleId="{key}"><w:name w:val="{name}"/>'
        self._styles.extend(parsed(f"{start}{xml}</w:style>"))
        return key

    def _paragraph_style(self, key: str, brand: Brand) -> str:
        style, size = self.type.styles[key], self.type.size
        colour = brand.accent_text if style.colour == ACCENT else style.colour
        box = "".join(border(side, PANEL, 0.5, 6) for side in ("top", "left", "bottom", "right"))
        look = {
            "masthead": f"<w:pBdr>{border('bottom', brand.accent, 1.5, 4)}</w:pBdr>",
            "callout": f"<w:keepLines/><w:pBdr>{box}</w:pBdr>{shading(PANEL)}",
            "entry": f'<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="{twips(self.width)}"/></w:tabs>',
        }
        spacing = f'w:before="{twips(style.before * size)}" w:after="{twips(style.after * size)}"'
        paragraph = (
            "<w:keepNext/><w:keepLines/>" * style.leads
            + look.get(key, "<w:widowControl/>")
            + f'<w:spacing {spacing} w:line="240" w:lineRule="auto"/>'
            + '<w:ind w:left="130" w:right="130" w:firstLine="0"/>' * (key == "callout")
            + '<w:ind w:left="0" w:firstLine="0"/><w:jc w:val="left"/>'
            * (key in ("cell", "data", "figure") or style.leads)
            + (f'<w:outlineLvl w:val="{_LEVELS[key]}"/>' if key in _LEVELS else "")
        )
        letters = (
            "<w:b/>" * style.bold
            + "<w:caps/>" * (key == "eyebrow")
            + (f'<w:color w:val="{code(colour)}"/>' if colour else "")
            + f'<w:sz w:val="{round(style.scale * size * 2)}"/>'
        )
        base = f'<w:basedOn w:val="{escaped(self._base)}"/>' if self._base else ""
        return f"{base}<w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{letters}</w:rPr>"

    def _add_bullets(self) -> dict[str, int]:
        """Each tone's list."""
        part = self.document.part
        if not any(one.reltype == RELATIONSHIP_TYPE.NUMBERING for one in part.rels.values()):
            name, root = PackURI("/word/numbering.xml"), parse_xml(f"<w:numbering {declared('w')}/>")
            made = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, root, part.package)
            part.relate_to(made, RELATIONSHIP_TYPE.NUMBERING)
        lists, indent, numbers = part.numbering_part.element, twips(INDENT * self.type.size), {}
        free = max(map(int, find(lists, "w:abstractNum/@w:abstractNumId")), default=0) + 1
        for key, (tone, (mark, colour)) in enumerate(BULLETS.items(), free):
            place = len(find(lists, "w:numPicBullet | w:abstractNum"))
            lists[place:place] = parsed(
                f'<w:abstractNum w:abstractNumId="{key}"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
                f'<w:numFmt w:val="bullet"/><w:lvlText w:val="{mark}"/><w:lvlJc w:val="left"/>'
                f'<w:pPr><w:ind w:left="{indent}" w:hanging="{indent}"/></w:pPr>'
                f'<w:rPr><w:b/><w:color w:val="{code(colour)}"/></w:rPr></w:lvl></w:abstractNum>'
            )
            numbers[tone] = lists.add_num(key).numId
        return numbers

    def _set_language(self, language: str) -> None:
        for mark in find(self._styles, "//w:lang"):
            mark.set(qn("w:val"), language)
        holder = self._styles
        for name in ("docDefaults", "rPrDefault", "rPr"):
            if not find(holder, f"w:{name}"):
                holder[:0] = parsed(f"<w:{name}/>")
            holder = find(holder, f"w:{name}")[0]
        if not find(holder, "w:lang"):
            _insert(holder, f'<w:lang w:val="{language}"/>', "eastAsianLayout", "specVanish", "oMath")

    def filled_with(self, body: Sequence[str]) -> dict[str, Iterable[bytes]]:
        """The main part, in pieces. The body is never parsed, which for an appendix would take gigabytes."""
        root, ours = self.document.element, {prefix: package.NAMESPACES[prefix] for prefix in _PREFIXES}
        root.body.insert(0, etree.Comment("body"))
        etree.cleanup_namespaces(root, top_nsmap=ours, keep_ns_prefixes=[*ours, *filter(None, root.nsmap)])
        start, _, end = package.serialised(root).partition(b"<!--body-->")
        return {self.document.part.partname.membername: chain([start], map(str.encode, body), [end])}

    def update_fields_when_opened(self) -> None:
        remove(options := self.document.settings.element, "w:updateFields")
        _insert(options, '<w:updateFields w:val="true"/>', *_LATER_SETTINGS)


def _insert(parent: Any, xml: str, *later: str) -> None:
    """In the schema's order: before these elements, and before those of any extension."""
    tags = {qn(f"w:{name}") for name in later}
    after = (n for n, one in enumerate(parent) if one.tag in tags or one.prefix != parent.prefix)
    place = next(after, len(parent))
    parent[place:place] = parsed(xml)
