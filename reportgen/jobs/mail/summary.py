"""An audience's results to its mail: the verdict as the subject, and page one as the body."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reportgen import charts
from reportgen.document import page_one
from reportgen.document.report import Report
from reportgen.document.writers.templating import environment
from reportgen.jobs.audiences import JobAudience
from reportgen.jobs.job import PLACEHOLDERS
from reportgen.jobs.log import one_line
from reportgen.jobs.mail.mime import CHART_ID, MailContent, compose
from reportgen.wording import shorten

CHART_WIDTH = 340  # A phone's width, so that the labels are drawn at their true size there.
MOST_FAILED_GATES = 5
MOST_CHANGES = 2
DOCUMENTS = (".pdf", ".docx", ".pptx")  # Beside a PDF, no other file is attached.


def summary_mail(
    report: Report, audience: JobAudience, subject: str | None, files: Mapping[Path, bytes], is_wanted: bool
) -> MailContent:
    summary, w, subject = report.summary, report.words, _subject(report, audience, subject)
    if not (audience.recipients and is_wanted):
        return MailContent(one_line(subject), b"")
    has_pdf = any(path.suffix.lower() == ".pdf" for path in files)
    attachments = {
        path.name: files[path] for path in files if not has_pdf or path.suffix.lower() in DOCUMENTS
    }
    failures = list(summary.failed_gates[1:])  # The first one is the verdict.
    if unlisted := len(failures[MOST_FAILED_GATES:]):
        more = w.say_n("{n} more check failed.", "{n} more checks failed.", unlisted)
        failures[MOST_FAILED_GATES:] = [more]
    chart, png = _chart(report) or (None, None)
    context = {
        "w": w,
        "summary": summary,
        "advice": page_one.advice(report),
        "failures": failures,
        "doubts": [line.text for line in summary.checks if line.status == "failed"],
        "changes": summary.changes[:MOST_CHANGES],
        "scales": summary.scales,
        "chart": chart,
        "attachments": attachments,
        "settings": report.settings,
        "brand": report.brand,
    }
    text, html = (environment().get_template(f"mail/summary.{kind}") for kind in ("txt", "html"))
    return compose(subject, text.render(context), html.render(context), png, attachments)


def _subject(report: Report, audience: JobAudience, pattern: str | None) -> str:
    """The verdict comes first, as a phone shows little more. A failed gate does, whatever the pattern."""
    summary = report.summary
    if not pattern:
        pattern = "{verdict} | {title}" + (" ({audience})" if audience.settings.where else "") + ", {date}"
    elif summary.failed_gates and not pattern.startswith("{verdict}"):
        pattern = "{verdict} | " + re.sub(r"[\s:|,–—-]*\{verdict\}", "", pattern)
    values = {
        "verdict": summary.headline,
        "title": shorten(summary.title, 80),
        "audience": shorten(audience.title, 80),
        "date": report.settings.report_date.isoformat(),
    }
    # In one pass, so that braces in a title or a segment's name stay text.
    return re.sub(rf"\{{({'|'.join(PLACEHOLDERS)})\}}", lambda found: values[found[1]], pattern)


def _chart(report: Report) -> tuple[dict[str, object], bytes] | None:
    """The chart that goes with the headline: what the template says of it, and its PNG."""
    for choice in report.summary.charts:
        batch = charts.Batch(report.current if choice.is_recent else report.results)
        options: dict[str, Any] = {
            "model": choice.model,
            "by": choice.by,
            "focus": True,
            "width": CHART_WIDTH,
        }
        if svg := batch.fill(batch.add(choice.name, **options)):
            heading, alt = batch.caption(choice.name, **options)
            about = {"heading": heading, "alt": alt, "id": CHART_ID, "width": CHART_WIDTH}
            return about, charts.rasterised(svg, report.settings, scale=2)
    return None
