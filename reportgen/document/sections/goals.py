"""Goals other than cost: the top of a ranked list, and a limit."""

from collections.abc import Iterator

from reportgen.document import tables
from reportgen.document.blocks import Block, Heading, Paragraph, charts_of, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.messages import N_
from reportgen.wording import goals


@section(N_("Top of the list"), lambda report: report.lead_figures["top_lift"] is not None)
def top(report: Report) -> Iterator[Block]:
    """What the top of a ranked list holds."""
    say, codes = report.words.say, ("top_of_list", "top_as_random", "top_is_all")
    yield Heading(report.heading(*codes) or say("What the top of the list holds"), "headline")
    stops = report.advice.uses_cut_off and say("The advice uses a cut-off, and doesn’t fill the list.")
    found, row = [finding.text for finding in report.found(*codes)], report.current.whole(report.lead)
    yield Paragraph(sentences(*found, stops, report.since or report.caveat))
    yield charts_of("gains", "lift", is_recent=bool(report.advice.since), height=report.chart_height(230))
    yield tables.explained(report, "top_precision", "top_recall", "top_lift", row=row)
    yield tables.deciles(report)


@section(N_("The limit"), lambda report: report.settings.has_limit and report.ranks)
def limit(report: Report) -> Iterator[Block]:
    """Each model's best cut-off within the limit."""
    say, codes = report.words.say, ("within_limit", "limit_broken", "limit_out_of_reach", "limit_costs_more")
    found = report.found(*codes)
    yield Heading(found[0].headline if found else say("The best cut-off within the limit"), "headline")
    yield Paragraph(
        found[0].text if found else say("The limit is {limit}.", limit=goals.limits(report.words))
    )
    yield Paragraph(report.since or report.caveat)
    yield charts_of("trade_off", height=220, is_recent=bool(report.advice.since))
    yield tables.limits(report)
