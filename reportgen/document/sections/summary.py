"""Page one and what follows it: the author's remarks, the job's checks and any changes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reportgen.document import page_one, tables
from reportgen.document.blocks import Block, Callout, Heading, Pair, Paragraph, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.document.tables.columns import cut_for_paper
from reportgen.messages import N_
from reportgen.wording.statement import Statement

_MOST_CHECKS = 12


@section(N_("Summary"))
def summary(report: Report) -> Iterator[Block]:
    """Page one."""
    say, summary = report.words.say, report.summary
    above = [
        page_one.headline(report),
        *page_one.advice(report),
        page_one.key_figures(report),
        *page_one.scales(report),
    ]
    checks, asides, models = page_one.checks(report), page_one.worth_knowing(report), _models(report)
    dots = any(scale.before is not None for scale in summary.scales) and say(
        "A hollow dot is today, and a solid one the advice."
    )
    rule = summary.scales and say("A line through a dot is its 95% interval. The bands are rules of thumb.")
    fine = Paragraph(sentences(page_one.terms(report), dots, rule), "fine")
    # The first that leaves room for the charts. The models are compared inside as well.
    options: list[list[Block]] = [[checks, *models, asides], [checks, asides]]
    if models and report.advice.advised and report.ranks:
        options.insert(1, [checks, Pair(models, [asides])])
    rooms = [(page_one.chart_room(report, [*above, *below, fine]), below) for below in options]
    room, below = next((one for one in rooms if one[0] >= page_one.LEAST_CHART), rooms[-1])
    room = min(max(room, page_one.LEAST_CHART), 260)
    charts = page_one.leading_charts(report, room)
    yield from above
    if [chart.name for chart in charts.charts] == ["rates"]:
        yield Pair([replace(charts, odd="keep")], [tables.hardest_classes(report, room // 32)])
    else:
        yield charts
    yield from (*below, fine)


def _models(report: Report) -> list[Block]:
    """Figures at a cut-off that the advice leaves would only confuse, as would any that can't be trusted."""
    are_comparable = report.results.description.paired or report.settings.randomised
    if report.doubts_data or report.lead_figures["too_few"] or not (report.models[1:] and are_comparable):
        return []
    board = tables.scoreboard(report, most=4, untuned=not (report.advice.advised and report.ranks))
    # Page one's charts colour the models by their part in the advice, so the usual markers would mislead.
    rows = [(replace(name, model=None), *cells) for name, *cells in board.rows]
    return [Heading(report.words.say("The models side by side"), "minor"), replace(board, rows=rows)]


@section(N_("Commentary"), lambda report: report.settings.commentary)
def commentary(report: Report) -> Iterator[Block]:
    """The author's own remarks."""
    yield Heading(report.words.say("In the author’s words"), "headline")
    parts = re.split(r"\n\s*\n", report.settings.commentary or "")
    yield Callout([part.strip() for part in parts if part.strip()])


def _warnings(report: Report) -> list[Statement]:
    """Those that page one had no room for and that no other section would show."""
    shown = {(f.code, f.model) for f in (report.summary.verdict, *report.summary.worth_knowing)}
    grave = [f for f in report.summary.findings if f.severity == "critical" and f.code != "gate_failed"]
    return [f for f in grave if (f.code, f.model) not in shown]


@section(N_("Checks and changes"), lambda r: r.gates or r.found("change", model=None) or _warnings(r))
def findings(report: Report) -> Iterator[Block]:
    """The job's own checks, what changed since the last run, and grave news about any model."""
    w, gates, failed = report.words, report.gates, len(report.summary.failed_gates)
    changes = report.found("change") + report.of_others("change")
    if failed:
        heading = w.say_n("{n} of the job’s checks failed", "{n} of the job’s checks failed", failed)
    elif gates:
        heading = w.say("None of the job’s checks failed")
    elif changes:
        heading = w.say("What has changed since the last run")
    else:
        heading = w.say("More that needs attention")
    yield Heading(heading, "headline")
    rest = len(gates[_MOST_CHECKS:])
    more = w.say("And {n} more, which the validation document lists.", n=w.count(rest)) if rest else ""
    checks = replace(tables.verdicts(report, gates[:_MOST_CHECKS]), note=more)
    yield cut_for_paper(checks, len(gates), lambda most: tables.verdicts(report, gates[:most]))
    yield report.points(changes, 8, w.say("Since the last run") if gates else "")
    yield report.points(_warnings(report))
