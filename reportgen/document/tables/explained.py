"""One model's figures, each with its interval and what it means for this data."""

import polars as pl

from reportgen.document.blocks import Cell, Table
from reportgen.document.report import Report
from reportgen.document.tables.columns import Column, build
from reportgen.evaluation.tables import Row
from reportgen.messages import N_
from reportgen.metrics import REGISTRY

_LABELS = {"recall": N_("Recall (sensitivity)"), "misclassification_rate": N_("Error rate")}
# With two classes: the cells that a rate counts, the others among which it counts them, and what that says.
_FRACTIONS = {
    "misclassification_rate": ("fp fn", "tp tn", N_("{part} of the {all_cases} got the wrong prediction.")),
    "recall": ("tp", "fn", N_("{part} of the {all_positives} got flagged.")),
    "false_negative_rate": ("fn", "tp", N_("{part} of the {all_positives} got missed.")),
    "specificity": ("tn", "fp", N_("{part} of the {all_negatives} got left alone.")),
    "false_positive_rate": ("fp", "tn", N_("{part} of the {all_negatives} got flagged by mistake.")),
    "precision": ("tp", "fp", N_("{part} of the {whole} flagged turned out to be {positives}.")),
    "npv": ("tn", "fn", N_("{part} of the {whole} left alone turned out to be {negatives}.")),
}
_MEANINGS = {
    "f1": N_("High only when most {positives} are caught and most flags are right."),
    "balanced_accuracy": N_("Accuracy as if {positives} were half of all {cases}."),
    "average_precision": N_("Precision over all cut-offs. A random score gets {chance}."),
}


def explained(
    report: Report, *metrics: str, own: bool = False, row: Row | None = None, advised: Row | None = None
) -> Table:
    """`own` adds the user's own metrics. With `advised`, the figures of `row` are today's."""
    w, row = report.words, row or report.lead_figures
    listed = set(report.results.metrics.filter(pl.col("class").is_null())["metric"].unique())
    keys = [key for key in (*metrics, *(report.custom_metrics if own else ())) if key in listed]

    def value(figures: Row) -> Column:
        return lambda one: Cell(w.figure(one["key"], figures[one["key"]]), style="strong")

    def meaning(one: Row) -> Cell:
        return Cell(_meaning(report, row, one["key"]), is_prose=True)

    return build(
        [Row(key=key) for key in keys if row[key] is not None or key == "precision"],
        {
            w.say("Figure"): lambda one: w.say(_LABELS.get(one["key"], "")) or w.metric(one["key"]).label,
            w.say("Advised"): value(advised or Row()),
            w.say("Today") if advised else w.say("Value"): value(row),
            w.say("95% interval"): lambda one: Cell(w.interval(one["key"], row), style="faint"),
            w.say("What it means today") if advised else w.say("What it means here"): meaning,
        },
    )


def _meaning(report: Report, row: Row, metric: str) -> str:
    w = report.words
    if row[metric] is None:
        return w.say(REGISTRY[metric].undefined)
    if metric == "accuracy":
        naive, share = w.naive(row["model"], row), w.figure(metric, row["naive_accuracy"])
        return w.say("Predictions that are right. {Naive} scores {share}.", naive=naive, share=share)
    if report.is_binary and metric in _MEANINGS:
        return w.say(_MEANINGS[metric], chance=w.number(row["base_rate"], 3))
    if not report.is_binary or metric not in _FRACTIONS:
        return w.metric(metric).meaning
    counted, others, sentence = _FRACTIONS[metric]
    part, rest = (sum(row[cell] for cell in cells.split()) for cells in (counted, others))
    whole = part + rest
    wholes = {
        "all_cases": w.cases,
        "all_positives": w.positives,
        "all_negatives": w.negatives,
        "whole": w.count,
    }
    return w.say(sentence, part=w.count(part), **{field: write(whole) for field, write in wholes.items()})
