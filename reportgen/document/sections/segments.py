"""The lead model in each segment."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.advice.data_checks import OF_A_SEGMENT
from reportgen.document import tables
from reportgen.document.blocks import Block, Chart, Charts, Heading, Paragraph, sentences
from reportgen.document.lengths import height
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.document.tables.groups import MOST_SEGMENTS
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import pick, rows
from reportgen.messages import N_
from reportgen.wording.statement import Statement

_MOST_CHARTED = 2  # Breakdowns.
_OVERVIEW = 600  # The height to keep for the breakdowns that get only a line each.


def _breakdowns(report: Report, room: float) -> Iterator[Block]:
    """Tables get room before charts, and earlier breakdowns before later ones."""
    listed: dict[str, list[Block]] = {}
    for by in report.breakdowns:
        own = list(_figures(report, by))
        needed = height(own, report.settings)
        if listed and needed > room - _OVERVIEW * (by != report.breakdowns[-1]):
            room -= _OVERVIEW
            break
        listed[by], room = own, room - needed
    for place, (by, own) in enumerate(listed.items()):
        charts = list(_charts(report, by, is_first=not place)) if place < _MOST_CHARTED else []
        if (needed := height(charts, report.settings)) > room:
            charts, needed = [], 0
        room -= needed
        yield from (*own[:-1], *charts, own[-1])
    if rest := report.breakdowns[len(listed) :]:
        yield Heading(report.words.say("The other breakdowns"))
        yield replace(tables.other_breakdowns(report, rest), in_full=lambda: list(_in_full(report, rest)))
    yield report.points(report.of_others("weak_segment"), 3, report.words.say("In the other models"))


def _in_full(report: Report, breakdowns: list[str]) -> Iterator[Block]:
    yield replace(tables.other_breakdowns(report, breakdowns, len(breakdowns)), note="")
    for by in breakdowns:
        yield from _figures(report, by)


def _figures(report: Report, by: str) -> Iterator[Block]:
    yield Heading(report.words.say("By {column}", column=report.words.breakdown(by, 90)))
    yield report.points(report.found(*OF_A_SEGMENT, "weak_segment", by=by), 3)
    yield report.points(_costliest(report, by) + report.found("small_segments", by=by))
    yield tables.segments(report, by)
    yield tables.gaps(report, by)


def _charts(report: Report, by: str, is_first: bool) -> Iterator[Charts]:
    if not _is_tested(report, by):
        return
    size = len(pick(report.results.figures, Scope(by, EACH), model=report.lead))
    lines = min(size, MOST_SEGMENTS) * (len(report.models) if len(report.models) <= 3 else 1)
    names = ["segment_auc", "segment_costs"] if _costliest(report, by) else ["segment_auc"]
    yield Charts([Chart(name, {"by": by}, lines) for name in names])
    if size > MOST_SEGMENTS:
        return
    if is_first or report.found("weak_segment", by=by):
        yield Charts([Chart("segment_roc", {"by": by}, 2 * size)])
    if is_first and rows(report.results.gaps, model=report.decider, by=by, clear=True):
        yield Charts([Chart("segment_rates", {"by": by, "model": report.decider}, size)])


def _costliest(report: Report, by: str) -> list[Statement]:
    return report.found("costliest_segment", by=by) if report.decider == report.lead else []


def _is_tested(report: Report, by: str) -> bool:
    return bool(report.results.shifts.filter(model=report.lead, by=by)["p_value"].count())


@section(N_("Segments"), lambda report: report.settings.by, _breakdowns)
def segments(report: Report) -> Iterator[Block]:
    w, weak = report.words, report.found("weak_segment")
    if weak[1:] and not any(finding.is_bad for finding in weak):
        heading = w.say("{n} segments are simply harder than the rest", n=w.count(len(weak)))
    elif weak[1:]:
        heading = w.say("{Model} is weaker in {n} segments", model=w.name(report.lead), n=w.count(len(weak)))
    elif any(_is_tested(report, by) for by in report.breakdowns):
        heading = w.say("For {model}, no segment is clearly weaker than the rest", model=w.name(report.lead))
    else:
        heading = w.say("The segments are too small or too few to compare")
    heading = weak[0].headline if len(weak) == 1 else heading
    yield Heading(report.heading(*OF_A_SEGMENT) or heading, "headline")
    method = w.say(
        "A segment is called weak only when it trails the others by more than noise, allowing for how many "
        "were looked at. Brackets hold 95% intervals."
    )
    kinds = weak and w.say(
        "A weak segment is a fault only where the model overrates itself. Where its scores admit that they "
        "can tell less apart, the segment is simply harder."
    )
    yield Paragraph(sentences(report.basis, report.caveat, method, kinds))
