"""A template and results to one HTML source, which serves both screen and print."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

from jinja2 import Template
from markupsafe import Markup

from reportgen.document import page_one, tables
from reportgen.document.branding import font_faces
from reportgen.document.report import Report
from reportgen.document.writers import interactive, table_layout, templating
from reportgen.document.writers.figures import Figures
from reportgen.document.writers.rulers import RulerDrawing
from reportgen.document.writers.table_rows import table_rows
from reportgen.evaluation.results import Results
from reportgen.frozen import frozen

# Filled once the text is known. Users' text is escaped, so it can't hold one.
_SLOTS = {
    name: Markup(f"<!--reportgen:{name}-->") for name in ("fonts", "style", "contents", "what_if", "script")
}


class _ByMedium:
    """Parts of a template that are written only once it is known whether they are for a screen."""

    def __init__(self) -> None:
        self._parts: list[Callable[[bool], str]] = []

    def __call__(self, caller: Callable[[bool], str]) -> Markup:
        self._parts.append(caller)
        return Markup(f"<!--reportgen:part {len(self._parts) - 1}-->")

    def fill(self, html: str, is_screen: bool) -> str:
        def written(marker: re.Match[str]) -> str:
            return self.fill(str(self._parts[int(marker[1])](is_screen)), is_screen)

        return re.sub(r"<!--reportgen:part (\d+)-->", written, html)


@frozen
class Draft:
    report: Report
    html: str  # With a marker for each chart, which is still being drawn.
    figures: Figures
    by_medium: _ByMedium

    def for_print(self) -> str:
        """Without the fonts."""
        return _filled(self.figures.fill_with_blanks(self.by_medium.fill(self.html, False)), {})

    def font_faces(self, html: str) -> str:
        """Those that this form of the draft needs, if its template asks for any."""
        return font_faces(self.report.settings, html) if _SLOTS["fonts"] in self.html else ""

    def for_screen(self) -> str:
        """The charts are waited for last."""
        html, parts = self.by_medium.fill(self.html, True), {}
        if _SLOTS["script"] in html:
            parts = interactive.parts(self.report, self.figures)
            parts["contents"] = interactive.contents(
                self.report, html.replace(_SLOTS["what_if"], parts["what_if"])
            )
            html = self.figures.for_screen(html) if _SLOTS["style"] in html else html
        html = self.figures.fill(_filled(html, parts | {"fonts": _SLOTS["fonts"]}))
        return html.replace(_SLOTS["fonts"], f"<style>{self.font_faces(html)}</style>")


def _filled(html: str, parts: dict[str, str]) -> str:
    for name, slot in _SLOTS.items():
        html = html.replace(slot, parts.get(name, ""))
    return html


def compose(report: Report, template: Template | None = None) -> Draft:
    template = template or templating.load(report.settings)
    figures, by_medium = Figures(report), _ByMedium()
    with templating.explained(report.settings):
        html = template.render(_context(report, figures), by_medium=by_medium)
    return Draft(report, html, figures, by_medium)


def for_notebook(results: Results) -> str:
    """In a frame, so that the notebook's styles and ours leave each other alone."""
    draft = compose(Report(results), templating.environment().get_template("notebook.html"))
    return (
        f'<iframe title="{escape(draft.report.summary.headline)}" srcdoc="{escape(draft.for_screen())}" '
        'sandbox style="width:100%;max-width:760px;height:1120px;border:0"></iframe>'
    )


def _context(report: Report, figures: Figures) -> dict[str, Any]:
    """What every template receives; docs/documents.md describes each."""
    return {
        "summary": report.summary,
        "results": report.results,
        "settings": report.settings,
        "report": report,
        "lead": report.lead_figures,
        "w": report.words,
        "nouns": report.words.nouns,
        "brand": report.brand,
        "tables": tables,
        "figures": figures,
        "chart": figures.svg,
        "slots": _SLOTS,
        # For the built-in macros alone.
        **{
            "page_one": page_one,
            "layout": table_layout,
            "table_rows": table_rows,
            "RulerDrawing": RulerDrawing,
        },
    }
