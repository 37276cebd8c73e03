"""Tables with a row for each segment, period or class."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from reportgen.document.blocks import Cell, Table
from reportgen.document.report import Report
from reportgen.document.tables.columns import (
    Column,
    build,
    count,
    custom,
    cut_for_paper,
    figure,
    priced,
    sizes,
    sort_value,
    with_interval,
)
from reportgen.evaluation.figures.held_out import main_figure
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.messages import N_
from reportgen.wording import DASH, shorten

MOST_SEGMENTS, MOST_BREAKDOWNS, MOST_PERIODS, MOST_CLASSES = 20, 15, 14, 40
PERIODS = {"day": N_("Day"), "week": N_("Week of"), "month": N_("Month"), "quarter": N_("Quarter")}
_IN_FULL = N_("The validation document and the Excel export list them all.")


def _shared(report: Report) -> dict[str, Column]:
    w = report.words

    def naive(row: Row) -> str:
        return w.say("(naive {share})", share=w.share(row["naive_accuracy"], 1))

    columns = sizes(report) | {
        w.say("AUC"): with_interval(report, "auc"),
        w.say("Kappa"): figure(report, "kappa"),
        w.say("Accuracy"): figure(report, "accuracy", note=naive),
    }
    if report.goal == "top":
        return columns | {w.say("On the list"): figure(report, "top_recall", 0)} | custom(report, 2)
    caught = {w.say("Caught"): figure(report, "recall", 0), w.say("Macro F1"): figure(report, "macro_f1")}
    return columns | caught | custom(report, 2)


def _figures(report: Report, scope: Scope) -> pl.DataFrame:
    """The lead model's ranking, beside the decisions that `report.basis` names."""
    lead, decider = (pick(report.results.figures, scope, model=one) for one in (report.lead, report.decider))
    if report.lead == report.decider:
        return lead
    keys, ranking = ["segment", "period"], ["auc", "auc_low", "auc_high", "top_recall"]
    return decider.drop(ranking).join(
        lead.select(*keys, *ranking), keys, "left", nulls_equal=True, maintain_order="left"
    )


def _named(report: Report, name: str, row: Row, alarm: str = "") -> Cell:
    say = report.words.say
    remarks = alarm, row["too_few"] and say("too few"), row["incomplete"] and say("incomplete")
    note = ", ".join(filter(None, remarks))
    value = sort_value(report, row, "period" if row["period"] else "segment" if row["by"] else "class")
    return Cell(shorten(name, 90), note, value, style="bad" if alarm else "", full_text=name)


def segments(report: Report, by: str, most: int = MOST_SEGMENTS) -> Table:
    """Where they don't all fit: the weak ones, then the costliest, or else the lowest that can be judged."""
    w, results = report.words, report.results
    weak = {finding.segment: finding for finding in report.found("weak_segment", by=by)}
    frame = _figures(report, Scope(by, EACH))
    order = [pl.col("too_few"), pl.col(main_figure(report.lead_figures))]
    note = N_("Of {n} segments this shows {most}: any weak ones, then the lowest that can be judged.")
    if report.scenario:
        costs = results.costs.filter(model=report.decider, by=by, scenario=report.scenario)
        for policy in ("current", "best"):
            own = costs.filter(policy=policy).select("segment", pl.col("cost").alias(policy))
            frame = frame.join(own, on="segment", how="left", maintain_order="left")
        order = [-pl.coalesce("current", "best")]
        note = N_("Of {n} segments this shows {most}: any weak ones, then the costliest.")
    notes, size = [], len(frame)
    if (report.scenario and not results.description.is_banded(by)) or size > MOST_SEGMENTS:
        frame = frame.sort(order, nulls_last=True, maintain_order=True)
    if size > most:
        notes = [w.say(note, n=w.count(size), most=w.count(most)), w.say(_IN_FULL)]
    if size > MOST_SEGMENTS:
        frame = frame.sort(~pl.col("segment").is_in(list(weak)), maintain_order=True).head(most)

    def name(row: Row) -> Cell:
        finding, text = weak.get(row["segment"]), w.segment_name(by, row["segment"])
        if finding and not finding.is_bad:
            return replace(_named(report, text, row, w.say("harder")), style="")
        return _named(report, text, row, w.say("weak") if finding else "")

    columns = {w.say("Segment"): name, **_shared(report), **priced(report, "current")}
    table = build(rows(frame), columns, *notes, role="list")
    return cut_for_paper(table, size, partial(segments, report, by))


def other_breakdowns(report: Report, breakdowns: Sequence[str] = (), most: int = MOST_BREAKDOWNS) -> Table:
    """A line for each breakdown that there is no room to list."""
    w, skill = report.words, main_figure(report.lead_figures)
    name = w.metric(skill).name

    def line(by: str) -> Row:
        found = rows(report.results.figures, Scope(by, EACH), model=report.lead)
        judged = [row[skill] for row in found if not row["too_few"] and row[skill] is not None]
        return Row(by=by, size=len(found), low=min(judged, default=None), high=max(judged, default=None))

    def weak(row: Row) -> Cell:
        found = report.found("weak_segment", by=row["by"])
        return Cell(w.count(len(found)), style="bad" if any(finding.is_bad for finding in found) else "")

    return build(
        [line(by) for by in breakdowns[:most]],
        {
            w.say("By"): lambda row: w.breakdown(row["by"]),
            w.say("Segments"): count(report, "size"),
            w.say("Weak ones"): weak,
            w.say("Lowest {figure}", figure=name): lambda row: w.figure(skill, row["low"]),
            w.say("Highest {figure}", figure=name): lambda row: w.figure(skill, row["high"]),
        },
        w.say("There is no room to list the segments of these breakdowns."),
        breakdowns[most:] and w.say("Nor is there room for {n} more.", n=w.count(len(breakdowns) - most)),
        w.say(_IN_FULL),
    )


def periods(report: Report, most: int = MOST_PERIODS) -> Table:
    """The latest periods, and the first falls before them."""
    w, found = report.words, rows(_figures(report, Scope(period=EACH)))
    drops = sorted(finding.period for finding in report.found("period_drop") if finding.period)
    shown = {row["period"] for row in found[-most:]} | set(drops[:3])
    drift = {r["period"]: r["value"] for r in rows(report.results.shifts, model=report.lead, metric="psi")}

    def name(row: Row) -> Cell:
        alarm = w.say("fell") if row["period"] in drops else ""
        return _named(report, w.period(row["period"], short=True), row, alarm)

    note = w.say("Of {n} periods this shows the latest and the first falls.", n=w.count(len(found)))
    table = build(
        [row for row in found if row["period"] in shown],
        {
            w.say(PERIODS[report.results.every or "day"]): name,
            **_shared(report),
            w.say("Drift"): lambda row: w.figure("psi", drift.get(row["period"])),
        },
        report.basis,
        *([note, w.say(_IN_FULL)] if len(shown) < len(found) else []),
        role="list",
    )
    return cut_for_paper(table, len(found), partial(periods, report))


def _class_rows(report: Report) -> list[Row]:
    return rows(report.results.figures, Scope(class_=EACH), model=report.lead)


def classes(report: Report, most: int = MOST_CLASSES) -> Table:
    w, found, notes = report.words, _class_rows(report), []
    if (size := len(found)) > most:
        note = N_("Of {n} classes this shows the {most} that are missed most often.")
        notes = [w.say(note, n=w.count(size), most=w.count(most)), w.say(_IN_FULL)]
        found = sorted(found, key=lambda row: -row["fn"])[:most]
    columns: dict[str, Column] = {
        w.say("Class"): lambda row: _named(report, row["class"], row),
        **sizes(report, "positives", ""),
        w.say("Found (recall)"): with_interval(report, "recall", 0),
        w.say("Right when said (precision)"): with_interval(report, "precision", 0),
        w.say("F1"): figure(report, "f1"),
        w.say("AUC"): with_interval(report, "auc"),
    }
    return cut_for_paper(build(found, columns, *notes, role="list"), size, partial(classes, report))


def hardest_classes(report: Report, most: int) -> Table:
    say, found = report.words.say, [row for row in _class_rows(report) if row["recall"] is not None]
    return build(
        sorted(found, key=lambda row: (row["too_few"], row["recall"]))[:most],
        {
            say("Class"): lambda row: _named(report, shorten(row["class"], 22), row),
            say("Cases"): count(report, "positives"),
            say("Found"): figure(report, "recall", 0),
        },
        caption=say("The classes that are found least often"),
    )


def gaps(report: Report, by: str) -> Table:
    w = report.words
    names = {"flag_rate": N_("Flagged"), "recall": N_("Caught"), "false_positive_rate": N_("Wrongly flagged")}
    most = 32 if report.results.description.is_banded(by) else 18

    def end(key: str) -> Column:
        return lambda row: Cell(w.share(row[f"{key}_value"], 1), shorten(w.segment_name(by, row[key]), most))

    def gap(row: Row) -> Cell:
        ends = [w.number(row[key] * 100, 1) for key in ("low", "high") if row[key] is not None]
        return Cell(w.number(row["gap"] * 100, 1), f"({w.span(*ends) if ends else DASH})")

    def verdict(row: Row) -> Cell:
        text = w.say("more than noise") if row["clear"] else w.say("within noise")
        return Cell(text, style="strong" if row["clear"] else "faint", is_prose=True)

    return build(
        rows(report.results.gaps, model=report.decider, by=by),
        {
            w.say("Widest gap in"): lambda row: w.say(names[row["metric"]]),
            w.say("Highest"): end("highest"),
            w.say("Lowest"): end("lowest"),
            w.say("Gap, in points"): gap,
            w.say("Verdict"): verdict,
        },
    )
