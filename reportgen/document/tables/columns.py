"""Building a table from rows, and the kinds of column that several tables share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any

from reportgen.document.blocks import Cell, Table, sentences
from reportgen.document.report import Report
from reportgen.evaluation.tables import Row
from reportgen.messages import N_
from reportgen.metrics import REGISTRY
from reportgen.wording import DASH, capital, short_names

Column = Callable[[Row], Cell | str]
MOST_ON_SCREEN = 10_000  # Rows of one table. A browser takes seconds over more.


def build(rows: Sequence[Row], columns: Mapping[str, Column], *notes: object, **more: Any) -> Table:
    """Columns with nothing to show are dropped, and so are notes that are false."""
    cells = {
        title: [cell if isinstance(cell, Cell) else Cell(cell) for cell in map(column, rows)]
        for title, column in columns.items()
    }
    kept = {title: column for title, column in cells.items() if any(c.text not in (DASH, "") for c in column)}
    titles = [Cell(capital(title)) for title in kept]
    return Table(titles, list(zip(*kept.values(), strict=True)), sentences(*notes), **more)


def cut_for_paper(table: Table, size: int, with_most: Callable[[int], Table]) -> Table:
    """A table that may have only some of its `size` rows. `with_most` makes it with more, for a screen."""
    if not table or len(table.rows) >= min(size, MOST_ON_SCREEN):
        return table
    return replace(table, in_full=lambda: [replace(with_most(min(size, MOST_ON_SCREEN)), in_full=None)])


def sort_value(report: Report, row: Row, key: str) -> float | None:
    """For a row's name that is a date, a band or a number, which wouldn't sort as its text does."""
    if key == "period" and row[key]:
        return float(row[key].toordinal())
    if key == "segment" and row["by"]:
        (first, bands), *_ = report.results.description.bands_in(row["by"], row[key])
        if first in bands:
            return list(bands).index(first)
    try:
        value = float(str(row[key]))
    except ValueError:
        return None
    return value if isfinite(value) else None


def more_models(report: Report, shown: int) -> str:
    """For a table's note."""
    if shown == len(report.models):
        return ""
    return report.words.say_n(
        "The validation document and the Excel export have the other model.",
        "The validation document and the Excel export have the other {n} models.",
        len(report.models) - shown,
    )


def model_name(report: Report, key: str = "model") -> Column:
    return lambda row: Cell(report.words.model(row[key]), model=row[key])


def figure(
    report: Report, metric: str, digits: int | None = None, note: Callable[[Row], str] | None = None
) -> Column:
    def cell(row: Row) -> Cell:
        value = row[metric]
        aside = note(row) if note and value is not None else ""
        style = "faint" if row["too_few"] else ""
        return Cell(report.words.figure(metric, value, digits), aside, value, style=style)

    return cell


def with_interval(report: Report, metric: str, digits: int | None = None) -> Column:
    def span(row: Row) -> str:
        low, high = (report.words.figure(metric, row[metric + end], digits) for end in ("_low", "_high"))
        return "" if row["too_few"] or DASH in (low, high) else f"({low}–{high})"

    return figure(report, metric, digits, span)


def count(report: Report, key: str) -> Column:
    return lambda row: Cell(report.words.count(row[key]), value=row[key])


def money(report: Report, key: str) -> Column:
    """Costs, or profits where the row's scenario, or else the first, speaks of profit."""

    def cell(row: Row) -> Cell:
        value = row[key]
        if value and report.is_profit(row["scenario"] or report.scenario):
            value = -value
        if value is None or not row[f"{key}_is_estimate"]:
            return Cell(report.words.money(value), value=value)
        amount = report.words.rough_money(value, like=report.advice.saving)
        return Cell(report.words.say("about {amount}", amount=amount), value=value)

    return cell


def priced(report: Report, key: str, cost: str = N_("Cost"), profit: str = N_("Profit")) -> dict[str, Column]:
    """The same, under the title that suits the first scenario."""
    return {report.words.say(profit if report.is_profit(report.scenario) else cost): money(report, key)}


def custom(report: Report, most: int) -> dict[str, Column]:
    """The user's own metrics."""
    labels = {key: REGISTRY[key].label for key in report.custom_metrics[:most]}
    titles = short_names(labels.values(), 24)
    return {titles[label]: figure(report, key) for key, label in labels.items()}


def sizes(report: Report, cases: str = "n", positives: str = "positives") -> dict[str, Column]:
    """The counts of cases and of positives, under the reader's nouns where those can head a column."""
    w, n = report.words, report.words.nouns
    whole = n.cases if len(n.cases) <= 18 else w.say("Cases")
    part = n.positives if len(n.positives) <= 18 and n.positives != whole else w.say("Positives")
    return {whole: count(report, cases), part: count(report, positives)}
