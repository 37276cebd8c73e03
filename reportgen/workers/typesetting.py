"""HTML to a tagged PDF with nothing fetched, in the PDF writer's process.

The pages are laid out while their charts are still being drawn, so a PDF takes two calls.
"""

import gc
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from reportgen.workers import weasyprint_internals as internals
from reportgen.workers import weasyprint_shortcuts as shortcuts

# The element that must end on the first page, and the ever firmer ways to get it there.
END_OF_PAGE_ONE = "end-of-page-one"
_SQUEEZES = (
    ".page-one { font-size: 96% }",
    ".page-one { font-size: 96% } .page-one svg.chart { max-height: 170px }",
    ".page-one { font-size: 90% } .page-one svg.chart { max-height: 170px }",
    ".page-one { font-size: 82% } .page-one svg.chart { max-height: 170px }",
    ".page-one { font-size: 75% } .page-one .charts { display: none }",
    ".page-one { font-size: 50% } .page-one .charts { display: none }",
)
_laid_out: list[Any] = []


def prepare() -> None:
    with suppress(OSError):
        internals.adapt()
        shortcuts.take()


def has_pango() -> bool:
    return "weasyprint" in sys.modules


def lay_out(html: str, font_faces: str = "") -> None:
    """`font_faces` has the rules for the report's fonts, which stay loaded for the next report."""
    _laid_out.clear()
    gc.collect()
    internals.missing_glyphs.clear()
    # A template's own fonts must not stay.
    fonts = (_loaded.__wrapped__ if "@font-face" in html.lower() else _loaded)(font_faces)
    document = _pages(html, fonts)
    if not _fits(document):
        page_one = "".join(html.partition(f'id="{END_OF_PAGE_ONE}">')[:2])
        enough = (squeeze for squeeze in _SQUEEZES if _fits(_pages(page_one, fonts, squeeze)))
        document = _pages(html, fonts, next(enough, _SQUEEZES[-1]))
    _laid_out.append(document)


def paint(charts: Mapping[str, str]) -> tuple[bytes, bool]:
    """The PDF, and whether some character is in no font. `charts` has the SVG for each `data-chart`."""
    internals.charts.clear()
    internals.charts.update(charts)
    return _laid_out.pop().write_pdf(pdf_tags=True), bool(internals.missing_glyphs)


@lru_cache(2)
def _loaded(font_faces: str) -> Any:
    import weasyprint
    from weasyprint.text.fonts import FontConfiguration

    weasyprint.CSS(string=font_faces, url_fetcher=_fetcher(), font_config=(fonts := FontConfiguration()))
    return fonts


def _fetcher() -> Any:
    import weasyprint

    return weasyprint.URLFetcher(allowed_protocols={"data"})


def _pages(html: str, fonts: Any, squeeze: str = "") -> Any:
    import weasyprint

    html = html.replace("</head>", f"<style>{squeeze}</style></head>", 1)
    return weasyprint.HTML(string=html, url_fetcher=_fetcher()).render(fonts, pdf_tags=True)


def _fits(document: Any) -> bool:
    return not any(END_OF_PAGE_ONE in page.anchors for page in document.pages[1:])
