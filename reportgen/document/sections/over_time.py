"""The periods with outcomes, and those that still await them."""

from collections.abc import Iterator

from reportgen.advice.data_checks import OF_A_SEGMENT
from reportgen.document import tables
from reportgen.document.blocks import Block, Chart, Charts, Heading, Paragraph, charts_of
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.evaluation.tables import pick
from reportgen.messages import N_
from reportgen.wording.dates import periods

_STORIES = "period_drop", "decline", "recovered", "mix_change", "steady", "no_trend"
_FAULTS = "scores_missing", "scores_stuck", "scores_rescaled", "outcomes_incomplete"
_SHIFTS = "base_rate_shift", "recall_shift", "false_positive_rate_shift", "score_shift", "incomplete_period"


@section(N_("Over time"), lambda report: report.results.every)
def trends(report: Report) -> Iterator[Block]:
    """The lead model over time."""
    say = report.words.say
    yield Heading(report.heading(*_STORIES) or say("The figures by period"), "headline")
    yield report.points(report.found(*_STORIES), 3)
    yield charts_of("trend")
    dated = [fault for fault in report.found(*OF_A_SEGMENT) if fault.period]
    yield report.points(dated + report.found(*_FAULTS, "volume_drop", *_SHIFTS), 8)
    yield report.points(report.found("column_moved"), 6, say("What changed in the explored columns"))
    yield charts_of("column_changes") if report.found("column_moved") else _nothing_moved(report)
    if report.is_binary:
        yield Charts(
            [Chart("trend", {"metric": "base_rate", "height": 180}), Chart("stability", {"height": 180})]
        )
    yield tables.periods(report)
    yield report.points(report.first_of_each_other("period_drop", "decline"), 3, say("In the other models"))


def _nothing_moved(report: Report) -> Paragraph:
    """Said only where there is a change to explain."""
    dated = [f for f in report.found(*_STORIES[:3], *_FAULTS[:3], "score_shift") if f.facts["first_day"]]
    if not (dated and report.results.description.explored):
        return Paragraph("")
    return Paragraph(report.words.say("None of the explored columns clearly changed at the same time."))


@section(
    N_("Pending outcomes"), lambda report: any(found.facts["cases"] for found in report.found("pending"))
)
def pending(report: Report) -> Iterator[Block]:
    """What to expect of the cases whose outcomes are not in yet."""
    say = report.words.say
    (finding,) = report.found("pending")
    yield Heading(finding.headline, "headline")
    yield Paragraph(finding.text)
    if not finding.facts["estimate"]:
        yield from (Paragraph(_why_none(report)), charts_of("score_history"), tables.pending_periods(report))
        return
    yield Paragraph(
        say(
            "These are estimates, not results: each pending {case} counts as the share of {positives} that "
            "its score has stood for. They follow a change in who is scored, but can’t show that the scores "
            "have stopped meaning what they did. Only the outcomes will, so no gate passes on an estimate."
        )
    )
    yield from (charts_of("estimates"), tables.pending_periods(report))
    yield Heading(say("How such estimates did before"))
    yield from (Paragraph(_record(report)), tables.backtests(report))


def _why_none(report: Report) -> str:
    say = report.words.say
    if not report.ranks:
        return say("An estimate needs scores for two classes, and outcomes of both.")
    if report.doubts_data or report.found("pending")[0].facts["state"] in ("failing", "mended"):
        return say("No estimate is given from data that failed a check.")
    return say(
        "An estimate needs scores that have done better than guessing, and enough {positives} and "
        "{negatives} both among the known {cases} and in a pending period."
    )


def _record(report: Report) -> str:
    w = report.words
    if not (tried := len(pick(report.results.backtests, model=report.lead, metric="auc"))):
        return w.say(
            "There are too few earlier periods to try the method on. The ranges allow for luck alone, and "
            "may be too narrow."
        )
    return w.say(
        "The same method was tried on {periods} with known outcomes, each time from earlier outcomes alone. "
        "The ranges above allow for luck, and are widened by how far it missed.",
        periods=periods(w, tried),
    )
