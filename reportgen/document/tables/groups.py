"""Tables with a row for each segment, period or class."""

import polars as pl

from reportgen.document.budget import MOST_BREAKDOWNS, MOST_SEGMENTS
from reportgen.document.report import Report
from reportgen.document.tables.table import (
    Cell,
    Column,
    Table,
    accuracy,
    build,
    count,
    custom,
    figure,
    money,
    noun_title,
    with_interval,
)
from reportgen.evaluation.tables import Row, rows
from reportgen.findings.classes import class_rows
from reportgen.wording import DASH, shorten

MOST_PERIODS, MOST_CLASSES = 14, 40
_IN_FULL = "The validation document and the Excel export list them all."


def _shared(report: Report) -> dict[str, Column]:
    columns = {
        noun_title(report.nouns.cases, "Cases"): count(report, "n"),
        noun_title(report.nouns.positives, "Positives") + " ": count(report, "positives"),
        "AUC": with_interval(report, "auc"),
        "Kappa": figure(report, "kappa"),
        "Accuracy": accuracy(report),
    }
    if report.goal == "top":
        return columns | {"On the list": figure(report, "top_recall", 0)} | custom(report, 2)
    return (
        columns
        | {"Caught": figure(report, "recall", 0), "Macro F1": figure(report, "macro_f1")}
        | custom(report, 2)
    )


def _named(name: str, row: Row, alarm: str, *remarks: str) -> Cell:
    note = ", ".join(filter(None, (alarm, "too few" * bool(row["too_few"]), *remarks)))
    return Cell(shorten(name, 90), note, style="bad" if alarm else "")


def segments(report: Report, by: str) -> Table:
    """Up to 20: the weak ones, then the costliest, or else the lowest that can be judged."""
    results, lead = report.results, report.lead
    weak = [finding.segment for finding in report.found("weak_segment", by=by)]
    frame = results.figures.filter(pl.col("class").is_null(), model=lead, by=by)
    skill = "auc" if report.whole[lead]["auc"] is not None else "kappa"
    order, how = [pl.col("too_few"), pl.col(skill)], "the lowest that can be judged"
    if report.scenario:
        costs = results.costs.filter(model=lead, by=by, scenario=report.scenario)
        for policy in ("current", "best"):
            priced = costs.filter(policy=policy).select("segment", pl.col("cost").alias(policy))
            frame = frame.join(priced, on="segment", how="left", maintain_order="left")
        order, how = [-pl.coalesce("current", "best")], "the costliest"
    total, note = len(frame), ""
    if report.scenario or total > MOST_SEGMENTS:
        frame = frame.sort(order, nulls_last=True, maintain_order=True)
    if total > MOST_SEGMENTS:
        frame = frame.sort(~pl.col("segment").is_in(weak), maintain_order=True).head(MOST_SEGMENTS)
        note = (
            f"Of {report.words.count(total)} segments this shows {MOST_SEGMENTS}: "
            f"{'the weak ones, then ' * bool(weak)}{how}. {_IN_FULL}"
        )
    names: dict[str, Column] = {
        "Segment": lambda row: _named(row["segment"], row, "weak" * (row["segment"] in weak))
    }
    return build(rows(frame), names | _shared(report) | {"Cost now": money(report, "current")}, note)


def other_breakdowns(report: Report) -> Table:
    """A line for each breakdown that there is no room to list."""
    w, rest = report.words, [by for by in report.breakdowns if by not in report.budget.listed]
    skill, title = ("auc", "AUC") if report.whole[report.lead]["auc"] is not None else ("kappa", "kappa")

    def line(by: str) -> Row:
        found = rows(report.results.figures, model=report.lead, by=by, **{"class": None})
        judged = [row[skill] for row in found if not row["too_few"] and row[skill] is not None]
        return Row(by=by, size=len(found), low=min(judged, default=None), high=max(judged, default=None))

    def weak(row: Row) -> Cell:
        size = len(report.found("weak_segment", by=row["by"]))
        return Cell(w.count(size), style="bad" * bool(size))

    more = f", or to show {w.count(len(rest) - MOST_BREAKDOWNS)} more" * (len(rest) > MOST_BREAKDOWNS)
    return build(
        [line(by) for by in rest[:MOST_BREAKDOWNS]],
        {
            "By": lambda row: w.breakdown(row["by"]),
            "Segments": count(report, "size"),
            "Weak ones": weak,
            f"Lowest {title}": lambda row: w.figure(skill, row["low"]),
            f"Highest {title}": lambda row: w.figure(skill, row["high"]),
        },
        f"There is no room to list the segments of these breakdowns{more}. {_IN_FULL}",
    )


def periods(report: Report) -> Table:
    """The latest periods, and the first falls before them."""
    found = rows(report.results.figures, pl.col("period").is_not_null(), model=report.lead, **{"class": None})
    drops = sorted(finding.period for finding in report.found("period_drop") if finding.period)
    recent = {row["period"] for row in found[-MOST_PERIODS:]} | set(drops[:3])
    drift = {
        row["period"]: row["value"] for row in rows(report.results.shifts, model=report.lead, metric="psi")
    }

    def name(row: Row) -> Cell:
        text = report.words.period(row["period"], short=True)
        return _named(text, row, "fell" * (row["period"] in drops), "incomplete" * row["incomplete"])

    note = (
        f"Of {report.words.count(len(found))} periods this shows the latest and the first falls. {_IN_FULL}"
    )
    return build(
        [row for row in found if row["period"] in recent],
        {"Week of" if report.results.every == "week" else str(report.results.every): name}
        | _shared(report)
        | {"Drift": lambda row: report.words.figure("psi", drift.get(row["period"]))},
        note * (len(recent) < len(found)),
    )


def classes(report: Report) -> Table:
    found, note = class_rows(report, report.lead), ""
    if len(found) > MOST_CLASSES:
        note = f"Of {len(found)} classes this shows the {MOST_CLASSES} that are missed most often. {_IN_FULL}"
        found = sorted(found, key=lambda row: -row["fn"])[:MOST_CLASSES]
    return build(
        found,
        {
            "Class": lambda row: _named(row["class"], row, ""),
            noun_title(report.nouns.cases, "Cases"): count(report, "positives"),
            "Found (recall)": with_interval(report, "recall", 0),
            "Right when said (precision)": with_interval(report, "precision", 0),
            "F1": figure(report, "f1"),
            "AUC": with_interval(report, "auc"),
        },
        note,
    )


def hardest_classes(report: Report, most: int) -> Table:
    found = [row for row in class_rows(report, report.lead) if row["recall"] is not None]
    return build(
        sorted(found, key=lambda row: (row["too_few"], row["recall"]))[:most],
        {
            "Class": lambda row: _named(shorten(row["class"], 22), row, ""),
            "Cases": count(report, "positives"),
            "Found": figure(report, "recall", 0),
        },
    )


def gaps(report: Report, by: str) -> Table:
    w = report.words
    names = {"flag_rate": "Flagged", "recall": "Caught", "false_positive_rate": "Wrongly flagged"}

    def end(key: str) -> Column:
        return lambda row: Cell(w.share(row[f"{key}_value"], 1), shorten(row[key], 18))

    def gap(row: Row) -> Cell:
        span = (
            DASH
            if row["low"] is None
            else " to ".join(w.number(row[key] * 100, 1) for key in ("low", "high"))
        )
        return Cell(w.number(row["gap"] * 100, 1), f"({span})")

    return build(
        rows(report.results.gaps, model=report.lead, by=by),
        {
            "Widest gap in": lambda row: names[row["metric"]],
            "Highest": end("highest"),
            "Lowest": end("lowest"),
            "Gap, in points": gap,
            "It is": lambda row: (
                Cell("more than noise", style="strong")
                if row["clear"]
                else Cell("within noise", style="faint")
            ),
        },
        words=["It is"],
    )
