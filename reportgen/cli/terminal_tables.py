"""An evaluation as tables for a terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from reportgen.api import Evaluation
from reportgen.evaluation.grouping import Scope
from reportgen.evaluation.tables import pick
from reportgen.messages import ENGLISH
from reportgen.metrics import REGISTRY
from reportgen.wording import DASH, Wording, clean
from reportgen.wording.summary import Summary, summarise

KEY_FIGURES = ("n", "auc", "kappa", "accuracy", "naive_accuracy", "recall", "precision")
CLASS_FIGURES = ("positives", "auc", "recall", "precision", "f1")
MOST_ROWS = 60


def _print(title: str, labels: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = [Column(Text(label), overflow="fold") for label in labels]
    columns += [Column(Text(name), justify="right", overflow="fold") for name in figures]
    table = Table(*columns, title=Text(clean(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(clean(cell)) for cell in row))
    console = Console()
    # A file or a pipe has no width to fit, and a figure must never be cut short.
    (console if console.is_terminal else Console(width=200)).print(table)


def _figure(words: Wording, metric: str, value: float | None) -> str:
    return DASH if value is None else words.figure(metric, value)


def _models(evaluation: Evaluation, words: Wording) -> None:
    for (model,), rows in pick(evaluation.metrics, Scope()).group_by("model", maintain_order=True):
        whole = evaluation.whole(str(model))
        lines = [
            (
                REGISTRY[row["metric"]].label,
                _figure(words, row["metric"], row["value"]),
                "" if row["low"] is None else words.interval(row["metric"], whole),
                row["note"] or row["band"] or "",
            )
            for row in rows.iter_rows(named=True)
        ]
        _print(str(model), ["Metric", "Value", "95% interval", "Reading"], [], lines)


def _groups(words: Wording, title: str, key: str, rows: pl.DataFrame, metrics: Sequence[str]) -> None:
    shown = [metric for metric in metrics if rows[metric].is_not_null().any()]
    shown += [name for name, metric in REGISTRY.items() if metric.custom and name in rows.columns]

    def line(row: dict[str, Any]) -> list[str]:
        label = f"{row[key]}{' (too few to judge)' if row['too_few'] else ''}"
        return [words.model(row["model"]), label, *(_figure(words, metric, row[metric]) for metric in shown)]

    if len(rows) > MOST_ROWS:
        title += f": the first {MOST_ROWS} of {len(rows):,} rows; --format csv has them all"
    lines = map(line, rows.head(MOST_ROWS).iter_rows(named=True))
    _print(title, ["Model", key.capitalize()], [REGISTRY[metric].label for metric in shown], lines)


def _parity(table: pl.DataFrame, title: str, words: Wording) -> None:
    def line(row: dict[str, Any]) -> list[str]:
        group = f"{row['by']}: {row['segment']}{' (too few to judge)' if row['too_few'] else ''}"
        ratio, low, high = (words.figure("impact_ratio", row[key]) for key in ("impact_ratio", "low", "high"))
        interval = "reference" if row["segment"] == row["reference"] else words.span(low, high)
        rates = (
            words.share(row[key], 1)
            for key in ("favourable_rate", "false_positive_rate", "false_negative_rate")
        )
        return [words.model(row["model"]), group, f"{ratio} ({interval})", *rates]

    if len(table) > MOST_ROWS:
        title += f": the first {MOST_ROWS} of {len(table):,} rows; --format json has them all"
    if len(table):
        figures = ["Impact ratio", "Favourable", "Wrongly flagged", "Missed"]
        _print(title, ["Model", "Group"], figures, map(line, table.head(MOST_ROWS).iter_rows(named=True)))


def _estimates(evaluation: Evaluation, words: Wording) -> None:
    lines: dict[tuple[str, str], dict[str, str]] = {}
    for row in evaluation.estimates.iter_rows(named=True):
        value, low, high = (_figure(words, row["metric"], row[key]) for key in ("value", "low", "high"))
        line = lines.setdefault((words.model(row["model"]), str(row["period"])), {})
        line[row["metric"]] = f"{value} ({words.span(low, high)})"
    if lines:
        shown = ["auc", "base_rate", "recall", "precision"]
        cells = [(*key, *(line.get(metric, DASH) for metric in shown)) for key, line in lines.items()]
        title = "Estimates for the latest pending periods, with 95% ranges"
        labels = [words.metric(metric).label for metric in shown]
        _print(title, ["Model", "Period"], labels, sorted(cells, key=lambda row: row[1])[-MOST_ROWS:])


def _costs(evaluation: Evaluation, words: Wording) -> None:
    lines = [
        (
            words.model(row["model"]),
            row["scenario"] or "",
            row["policy"],
            "" if row["threshold"] is None else words.to_type(row),
            DASH if row["flagged"] is None else words.count(row["flagged"]),
            DASH if row["cost"] is None else words.money(row["cost"]),
        )
        for row in evaluation.costs.filter(pl.col("by").is_null()).iter_rows(named=True)
    ]
    if lines:
        _print("Costs", ["Model", "Scenario", "Policy"], ["Cut-off", "Flagged", "Cost"], lines)


def show(evaluation: Evaluation) -> None:
    evaluation = evaluation.in_language(ENGLISH)  # These are the author's, and full of codes.
    words, figures = Wording.of(evaluation), evaluation.figures
    overall = figures.filter(pl.col("class").is_null())
    _models(evaluation, words)
    if len(
        classes := figures.drop_nulls("class").filter(pl.all_horizontal(pl.col("by", "period").is_null()))
    ):
        _groups(words, "By class", "class", classes, CLASS_FIGURES)
    for by in evaluation.description.breakdowns:
        _groups(words, f"By {by}", "segment", overall.filter(by=by), KEY_FIGURES)
    if evaluation.every:
        _groups(words, f"By {evaluation.every}", "period", overall.drop_nulls("period"), KEY_FIGURES)
    _parity(evaluation.parity, "Fairness", words)
    _parity(evaluation.advised_parity, "Fairness under the advice", words)
    _parity(evaluation.pending_parity, "Fairness among the pending rows", words)
    _estimates(evaluation, words)
    _costs(evaluation, words)
    if len(evaluation.findings):
        _print("Findings", ["Severity", "Finding"], [], evaluation.findings.select("severity", "text").rows())
    _advice(summarise(evaluation))


def _advice(summary: Summary) -> None:
    """Last, where it stays on the screen."""
    why, todo = summary.advice
    lines = [
        ("What to do", todo),
        ("Why", why),
        *((check.status.replace("_", " ").capitalize(), check.text) for check in summary.checks),
    ]
    _print("Advice", ["", summary.headline], [], lines)
    if table := summary.table:
        titles = ["\n".join(filter(None, column[:2])) for column in table.columns]
        _print(table.note, [""], titles, [(label, *cells) for label, cells in table.rows])
