"""An empty presentation, and where its master puts a title, the content and a footer."""

from functools import cached_property
from typing import Any, NamedTuple

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE

from reportgen.charts import theme
from reportgen.document.office import package
from reportgen.document.office.package import EMU, Theme, find, first, remove
from reportgen.document.office.text import stretch_of
from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.settings import Settings

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
FURNITURE = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_BODIES = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_LEAST_BODY = 480, 250


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def moved(self, across: float, down: float) -> "Rect":
        return self._replace(left=self.left + across, top=self.top + down)

    def between(self, top: float, bottom: float) -> "Rect":
        return self._replace(top=top, height=bottom - top)


# Our own master's placeholders.
OURS = {
    "title": Rect(40, 38, 880, 56),
    "body": Rect(40, 100, 880, 404),
    "ftr": Rect(40, 510, 740, 22),
    "dt": Rect(780, 510, 80, 22),
    "sldNum": Rect(860, 510, 60, 22),
}


@frozen
class Lettering:
    """How a placeholder sets its text, after all that it inherits."""

    size: float
    family: str
    stretch: float
    colour: Any  # A DrawingML element, or None.
    insets: tuple[float, float]  # At each side, and above and below.

    @property
    def paint(self) -> str:
        """Its colour, in DrawingML."""
        if self.colour is None:
            return '<a:schemeClr val="tx1"/>'
        return str(etree.tostring(self.colour, encoding="unicode"))


def _guide(layout: Any) -> Any:
    """LibreOffice writes no text styles, and layouts with stray places. Its master's sample text has both."""
    return layout if find(layout.slide_master.element, "p:txStyles") else layout.slide_master


class Master:
    def __init__(self, settings: Settings) -> None:
        self.is_ours = not settings.slide_master
        if not (path := settings.slide_master):
            self.deck: Any = pptx.Presentation()
            self._make_ours(settings)
            self._read()
            return
        with package.users_file(
            path, "slide_master", CONTENT_TYPE.PML_PRESENTATION_MAIN, ".pptx or .potx"
        ) as file:
            self.deck = pptx.Presentation(file)
            if not any(master.slide_layouts for master in self.deck.slide_masters):
                raise InputError(f"Can't use slide_master {path!r}: it has no layouts. Add one with a title.")
            self._empty()
            self._read()

    def _make_ours(self, settings: Settings) -> None:
        deck, master = self.deck, self.deck.slide_master
        package.drop_relations(deck.part, "printerSettings")
        deck.slide_width = 960 * EMU
        del first([deck.element], "p:sldSz").attrib["type"]
        Theme(master.part).make_ours(settings)
        for layout in list(deck.slide_layouts):
            if layout.element.get("type") not in ("title", "obj", "titleOnly", "blank"):
                deck.slide_layouts.remove(layout)
            for place in find(layout.element, "//p:spPr/a:xfrm"):
                place.off.x, place.ext.cx = place.off.x * 4 // 3, place.ext.cx * 4 // 3
        for shape in master.placeholders:
            kind = first([shape.element], ".//p:ph/@type")
            shape.left, shape.top, shape.width, shape.height = (int(one * EMU) for one in OURS[kind])
            anchor = "t" if kind in ("title", "body") else "ctr"
            first([shape.element], ".//a:bodyPr").attrib.update(
                dict.fromkeys(("lIns", "tIns", "rIns", "bIns"), "0") | {"anchor": anchor}
            )
            for style in find(shape.element, ".//a:lvl1pPr"):
                style.set("algn", "l" if kind == "ftr" else "r")
                style[0].set("sz", "900")
                remove(style, ".//a:tint")
                first([style], ".//a:schemeClr").set("val", "tx2")
        (title,) = find(master.element, "//p:titleStyle/a:lvl1pPr")
        title.set("algn", "l")
        first([title], "a:defRPr").attrib.update({"sz": "2600", "b": "1"})
        for level, style in enumerate(find(master.element, "//p:bodyStyle/*/a:defRPr")):
            style.set("sz", "1400" if level else "1600")

    def _empty(self) -> None:
        slides = {slide.part for slide in self.deck.slides}
        remove(self.deck.element, "p:sldIdLst/* | p:custShowLst | p:extLst/*[*[local-name() = 'sectionLst']]")
        package.drop_relations(self.deck.part, "commentAuthors", "authors", "changesInfo", "revisionInfo")
        package.drop_relations(self.deck.part, "viewProps")  # It may list the slides.
        # A link from a layout to a slide would keep that slide in the file.
        for part in list(self.deck.part.package.iter_parts()):
            for key, relation in list(part.rels.items()):
                if not relation.is_external and relation.target_part in slides:
                    part.rels.pop(key)
                    if hasattr(part, "_element"):
                        remove(part._element, f"//*[@r:id = '{key}']")

    def _read(self) -> None:
        deck = self.deck
        self.unit: float = min(deck.slide_height / 540, deck.slide_width / 720)  # EMUs in one of our points.
        self.slide = Rect(0, 0, deck.slide_width / self.unit, deck.slide_height / self.unit)
        layouts = [layout for master in deck.slide_masters for layout in master.slide_layouts]
        self.layout = min(layouts, key=self._drawbacks)
        self._master = self.layout.slide_master
        self.theme = Theme(self._master.part)
        self.passes_on_styles = _guide(self.layout) is self.layout
        title = self._placeholder(_guide(self.layout), *TITLES)
        usual = Rect(40, 28, self.slide.width - 80, 62)
        self.title = self._rect(title) or usual
        # A cover's title stands in the middle, where the content has to go.
        is_at_top = self._is_at_top(self.title)
        self.title = self.title if is_at_top else usual
        self.moves_title = not (is_at_top and title is not None and self.passes_on_styles)
        self.title_lettering = self._lettering(title, "title", "titleStyle")
        body = self._placeholder(_guide(self._content_layout), *_BODIES)
        self.lettering = self._lettering(body, "body", "bodyStyle")
        self.body = self._body(self._rect(body) or self._rect(self._placeholder(self._master, *_BODIES)))

    def _drawbacks(self, layout: Any) -> tuple[object, ...]:
        """Layouts have any names, so they go by what they hold. The best has a title and little else."""
        title = self._rect(self._placeholder(_guide(layout), *TITLES))
        others = [one for one in layout.placeholders if one.placeholder_format.type not in TITLES + FURNITURE]
        kind = layout.element.get("type")
        is_cover = kind in ("title", "secHead") or bool(find(layout.element, "//p:ph[@type = 'ctrTitle']"))
        is_usable = title is not None and self._is_at_top(title)
        pictures = len(find(layout.element, "//p:pic"))
        body = self._rect(self._placeholder(layout.slide_master, *_BODIES))
        is_cramped = body is not None and body.height < _LEAST_BODY[1]
        return not is_usable, title is None, is_cover, is_cramped, kind != "titleOnly", len(others), pictures

    def _is_at_top(self, title: Rect) -> bool:
        return title.bottom < 0.36 * self.slide.height and title.width > 0.45 * self.slide.width

    @cached_property
    def _content_layout(self) -> Any:
        """The layout that shows where this master wants its content."""
        usual = (one for one in self._master.slide_layouts if one.element.get("type") == "obj")
        return (
            self.layout if self._placeholder(self.layout, *_BODIES) is not None else next(usual, self.layout)
        )

    def _body(self, given: Rect | None) -> Rect:
        feet = (self._rect(self._placeholder(self.layout, kind)) for kind in FURNITURE)
        low = [foot.top - 3 for foot in feet if foot and foot.top > 0.8 * self.slide.height]
        top, bottom = self.title.bottom + 4, min([self.slide.height - 16, *low])
        if given:
            side = self.lettering.insets[0]
            left, right = max(given.left + side, 10), min(given.right - side, self.slide.width - 10)
            own = Rect(left, 0, right - left, 0).between(max(given.top, top), min(given.bottom, bottom))
            if own.width >= _LEAST_BODY[0] and own.height >= _LEAST_BODY[1]:
                return own
        side = min(self.title.left + self.title_lettering.insets[0], 60)
        return Rect(side, 0, self.slide.width - 2 * side, 0).between(top, min(bottom, self.slide.height - 36))

    @staticmethod
    def _placeholder(owner: Any, *kinds: PP_PLACEHOLDER) -> Any:
        found = [one for one in owner.placeholders if one.placeholder_format.type in kinds]
        return max(found, key=lambda one: (one.width or 0) * (one.height or 0), default=None)

    def _rect(self, shape: Any) -> Rect | None:
        if shape is None or None in (place := (shape.left, shape.top, shape.width, shape.height)):
            return None
        return Rect(*(length / self.unit for length in place))

    def _lettering(self, shape: Any, kind: str, style: str) -> Lettering:
        master = self._master.element
        own = [] if shape is None else [shape.element]
        own += find(master, f"//p:sp[.//p:ph/@type = '{kind}']")
        levels = [level for one in own for level in find(one, "p:txBody/a:lstStyle/a:lvl1pPr/a:defRPr")]
        levels += find(master, f"p:txStyles/p:{style}/a:lvl1pPr/a:defRPr")
        if not self.passes_on_styles:
            levels += (run for one in own for run in find(one, "p:txBody/a:p[1]/a:r[1]/a:rPr"))
        family = first(levels, "a:latin/@typeface") or ("+mj-lt" if kind == "title" else "+mn-lt")
        capitals = 1.25 if first(levels, "@cap") == "all" else 1
        side, above = (
            float(first(own, f"p:txBody/a:bodyPr/@{name}") or usual) / self.unit
            for name, usual in (("lIns", 91440), ("tIns", 45720))
        )
        size = float(first(levels, "@sz") or 2800) / 100 * EMU / self.unit
        stretch = stretch_of(self.theme.font(family)) * capitals
        return Lettering(size, family, stretch, first(levels, "a:solidFill/*"), (side, above))

    def footer_width(self) -> float:
        """Zero where the layout has no footer."""
        footer = self._rect(self._placeholder(self.layout, PP_PLACEHOLDER.FOOTER))
        return footer.width if footer else 0

    @cached_property
    def is_dark(self) -> bool:
        """Going by its text, since a background may be a picture."""
        name = "tx1" if self.lettering.colour is None else self.lettering.colour.get("val", "")
        mapped = first(
            [self.layout.element, self._master.element],
            f"(//a:overrideClrMapping | p:clrMap)/@*[name() = '{name if name.isalnum() else ''}']",
        )
        is_code = len(name) == 6 and set(name.lower()) <= set("0123456789abcdef")
        colour = f"#{name}" if is_code else name.isalnum() and self.theme.colour(mapped or name)
        return theme.contrast(colour) < 2.5 if colour else name == "white"
