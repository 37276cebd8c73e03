"""How today's decision and the advised one treat each protected group."""

from collections.abc import Iterator

from reportgen.advice.rules.fairness import unsettled
from reportgen.document.blocks import Block, Chart, Charts, Facts, Heading, Paragraph, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.document.tables import fairness as tables
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_

_MOST_COLUMNS, _MOST_ROWS = 3, 40  # Outside the validation pack.
_CODES = "adverse_impact", "group_miscalibrated", "unequal_errors"
_FAVOURABLE = {
    "flagged": N_("Here the favourable decision, the one that a person would want, is to be flagged."),
    "passed": N_(
        "Here the favourable decision, the one that a person would want, is to be passed: not flagged."
    ),
}
_MEASURES = {
    N_("Impact ratio"): N_(
        "How often a group gets the favourable decision, divided by how often the reference group does. "
        "It ignores the outcomes. Under 0.8, or four-fifths, is a common sign that a closer look is needed."
    ),
    N_("Error rates"): N_(
        "How many of a group’s {negatives} are wrongly flagged, and how many of its {positives} are "
        "missed. A gap means that people with the same outcome fare differently."
    ),
    N_("Calibration"): N_(
        "Whether a score, or a flag, means the same in every group. What is expected from a group’s "
        "scores is the share of {positives} that the same scores bring over all {cases}."
    ),
}
_CAUTIONS = (
    N_(
        "Where groups differ in their share of {positives}, no imperfect model can make all these "
        "measures equal at once: closing one gap opens another. Which matters most is for people to "
        "decide. Error rates and calibration also take the recorded outcomes to be fair themselves."
    ),
    N_(
        "These figures show differences, and not their causes. They are no legal verdict, whether a "
        "ratio is under four-fifths or over it."
    ),
)


@section(N_("Fairness"), lambda report: report.settings.protected)
def fairness(report: Report) -> Iterator[Block]:
    w, protected = report.words, report.results.description.protected
    yield Heading(_headline(report), "headline")
    favourable = w.say(_FAVOURABLE[str(report.settings.favourable)])
    key = w.say(
        "Beside each error rate is its gap from the reference group, in points; bold is more than "
        "noise. Brackets hold 95% intervals."
    )
    yield Paragraph(sentences(favourable, key, report.since or report.caveat))
    room, is_cut = _MOST_ROWS, report.settings.template != "validation"
    columns = sorted(protected, key=lambda by: not report.found("adverse_impact", model=None, by=by))
    for place, by in enumerate(columns):
        if is_cut and place and (place >= _MOST_COLUMNS or room <= 0):
            yield from _without_tables(report, columns[place:])
            break
        yield from (own := list(_column(report, by)))
        room -= sum(len(getattr(block, "rows", ())) for block in own)
    yield Heading(w.say("What these measures mean"))
    yield Facts([(w.say(name), w.say(meaning)) for name, meaning in _MEASURES.items()])
    yield from (Paragraph(w.say(caution)) for caution in _CAUTIONS)


def _headline(report: Report) -> str:
    w, results = report.words, report.current
    if found := report.found("adverse_impact", model=None):
        return found[0].headline
    today = rows(results.parity, model=report.advice.today.model)
    if not (groups := [*today, *rows(results.advised_parity)]):
        return w.say("There is no decision yet whose fairness could be reviewed")
    if low := unsettled(groups):
        segment = w.segment(low[0]["by"], low[0]["segment"])
        return w.say("The gap for {segment} needs a closer look", segment=segment)
    if all(row["low"] is None or row["too_few"] for row in groups):
        return w.say("The groups are too small or too few to compare")
    return w.say("No large gap was found in who gets the favourable decision")


def _without_tables(report: Report, columns: list[str]) -> Iterator[Block]:
    w = report.words
    yield report.points([f for by in columns for f in report.found(*_CODES, model=None, by=by)])
    yield Paragraph(
        w.say(
            "There is no room for the tables by {columns}. The validation document and the Excel export "
            "have them.",
            columns=w.listed(map(w.breakdown, columns), most=5),
        )
    )


def _column(report: Report, by: str) -> Iterator[Block]:
    w, results, model = report.words, report.current, report.advice.today.model
    today, advised = rows(results.parity, model=model, by=by), rows(results.advised_parity, by=by)
    yield Heading(w.say("By {column}", column=w.breakdown(by, 90)))
    yield report.points(report.found(*_CODES, model=None, by=by), 5)
    if groups := today or advised:
        yield Paragraph(_reference(report, groups[0]))
    # The chart has no pending rows, and its caption would deny a gap that only they show.
    is_pending = any(f.facts["is_pending"] for f in report.found("adverse_impact", model=None, by=by))
    if groups[1:] and not is_pending:
        lines = min(len(groups), tables.MOST_GROUPS) * (bool(today) + bool(advised))
        options = {"by": by} | ({"model": model} if today else {})
        yield Charts([Chart("parity", options, lines, is_recent=bool(report.advice.since))])
    yield tables.ratios(report, today, advised)
    if waiting := rows(report.results.pending_parity, model=model, by=by):
        yield tables.ratios(report, waiting, [], w.say("Protected groups, among the pending rows"))
    if today and model:
        yield tables.errors(report, today, w.say("Errors today: {decision}", decision=report.in_force(model)))
    if advised:
        yield tables.errors(report, advised, w.say("Errors under the advice"))
    elif report.advice.advised:
        yield Paragraph(w.say("The advice would treat all {cases} alike."))
    yield tables.calibration(report, rows(results.group_calibration, model=report.lead, by=by))


def _reference(report: Report, row: Row) -> str:
    w, wanted = report.words, report.results.description.references.get(row["by"])
    if row["is_named"]:
        return w.say("The reference group is {group}, as set.", group=w.segment(row["by"], row["reference"]))
    absent = N_("None of these {cases} is in {group}, which was set as the reference.")
    chosen = w.say("The reference is the best treated of the groups that are too large to be on top by luck.")
    return sentences(wanted and w.say(absent, group=w.label(wanted)), chosen)
