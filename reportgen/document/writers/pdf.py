"""A draft to a PDF, which a second process sets."""

import logging
from collections.abc import Callable
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError
from reportgen.workers import PDF, Task
from reportgen.workers.process import Call

if TYPE_CHECKING:
    from reportgen.document.writers.html import Draft

NO_PANGO = """A PDF needs the Pango library, which wasn't found. HTML works without it. To install it:
  Debian or Ubuntu: sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  macOS: brew install pango
  Windows: install MSYS2, then run pacman -S mingw-w64-x86_64-pango in its shell"""


@cache
def check_pango() -> None:
    if not Task(PDF, lambda call: call("has_pango")).result():
        raise ReportgenError(NO_PANGO)


@cache
def rehearse(font: str, font_faces: str) -> None:
    """A tenth of a first PDF is WeasyPrint's start. It can do that while the figures are worked out."""
    page = f'<html lang="en"><body style="font: 13px \'{escape(font)}\'">A few <b>words</b></body></html>'
    Task(PDF, lambda call: (call("lay_out", page, font_faces), call("paint", {})))


def start_pdf(draft: "Draft") -> Callable[[], bytes]:
    """Return at once, with a function that waits for the PDF."""

    def work(call: Call) -> tuple[bytes, bool]:
        call("lay_out", html, font_faces)
        painted: tuple[bytes, bool] = call("paint", draft.figures.drawings(html))
        return painted

    def finish() -> bytes:
        pdf, has_missing_glyphs = task.result()
        if has_missing_glyphs:
            logging.getLogger("reportgen").warning(
                "No installed font has some of this report's characters, so the PDF shows boxes for them. "
                "Install one that does, such as Noto (Debian: fonts-noto-core, fonts-noto-cjk)."
            )
        return pdf

    check_pango()
    font_faces = draft.font_faces(html := draft.for_print())
    task = Task(PDF, work)
    return finish
