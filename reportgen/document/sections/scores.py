"""The scores, whatever the cut-off: how they rank, and whether they are chances."""

from collections.abc import Iterator

from reportgen.document import tables
from reportgen.document.blocks import Block, Callout, Heading, Pair, Paragraph, charts_of, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.messages import N_

_CALIBRATION = "calibrated", "miscalibrated", "slightly_miscalibrated"


@section(N_("Ranking"), lambda report: report.ranks)
def ranking(report: Report) -> Iterator[Block]:
    """How well the scores order the cases, whatever the cut-off."""
    w, has_decisions = report.words, report.results.whole(report.decider)["accuracy"] is not None
    (model,) = (model for model in report.results.description.models if model.name == report.lead)
    row, since = report.current.whole(report.lead), report.advice.since
    heading = report.heading("inverted_score", "auc_band") or w.say("How well the scores rank")
    if since:
        heading = w.say("Since {day}, the AUC is {auc}", day=w.day(since), auc=w.figure("auc", row["auc"]))
    yield Heading(heading, "headline")
    yield Paragraph(
        sentences(
            w.say("Ranking asks only whether {positives} score higher, whatever the cut-off."),
            report.models[1:] and w.say("The figures are those of {model}.", model=w.name(report.lead)),
            report.since or report.caveat,
            not model.is_probability
            and w.say("The scores are not probabilities, so the report can’t check them as such."),
        )
    )
    names = "roc", "precision_recall", "scores", "trade_off"
    yield charts_of(*names, odd="drop", is_recent=bool(since), height=report.chart_height(215))
    yield tables.explained(
        report, "auc", "average_precision", "ks", own="decisions" not in report.sections, row=row
    )
    yield from (Callout([f.text], f.headline) for f in report.found("which_metric") if not has_decisions)


@section(N_("Probabilities"), lambda report: report.found(*_CALIBRATION))
def calibration(report: Report) -> Iterator[Block]:
    """Whether the scores can be read as chances."""
    w, row = report.words, report.current.whole(report.lead)
    yield Heading(report.heading(*_CALIBRATION), "headline")
    ours, base = row["brier"], row["base_brier"]
    digits = next((d for d in range(3, 8) if w.number(ours, d) != w.number(base, d)), 3)
    brier = w.say(
        "The Brier score, the mean squared error of the probabilities, is {ours}, against {base} for saying "
        "{share} every time. Lower is better.",
        ours=w.number(ours, digits),
        base=w.number(base, digits),
        share=w.share(row["base_rate"], 1),
    )
    caution = w.say("Recalibrate the scores before reading them as chances; that won’t change their ranking.")
    is_far_off = any(not finding.facts["range"] for finding in report.found("miscalibrated"))
    ideal = w.say("A score of 30% should come true 30 times in 100.")
    yield Paragraph(
        sentences(ideal, ours is not None and brier, is_far_off and caution, report.since or report.caveat)
    )
    chart = charts_of("calibration", odd="keep", is_recent=bool(report.advice.since), height=215)
    yield Pair([chart], [tables.calibration(report)])
