"""The two processes that draw charts and set PDFs, which start up and work while this one computes.

Their modules import nothing else of ours, so that they are ready as early as they can be.
"""

import os
from collections.abc import Iterable

from reportgen.workers.process import Task, Worker

__all__ = ["CHARTS", "PAGES", "PDF", "PDF_WRITERS", "Task", "warm_up", "warm_up_for"]

PAGES = (".pdf", ".html", ".htm")  # The formats that a template lays out.
# Charts are needed last, so with few cores the other processes go first.
CHARTS = Worker("reportgen.workers.vega", "The chart renderer", "vl_convert", niceness=3)
PDF_WRITERS = min(os.cpu_count() or 1, 3)  # Charts and text come no faster than three can set them.
PDF = Worker("reportgen.workers.typesetting", "The PDF writer", "weasyprint", PDF_WRITERS, has_files=True)


def warm_up() -> None:
    """Start the chart renderer ahead of the first chart, and return at once."""
    CHARTS.start()


def warm_up_for(outputs: Iterable[str]) -> None:
    """Start what files of these names will need, and return at once."""
    for name in map(str.lower, outputs):
        if name.endswith((*PAGES, ".docx")):
            CHARTS.start()
        if name.endswith(".pdf"):
            PDF.start()
