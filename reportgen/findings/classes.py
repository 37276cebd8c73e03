"""With more than two classes: which are missed, and what they are taken for."""

from collections.abc import Iterator

import polars as pl

from reportgen.evaluation.tables import Row, rows
from reportgen.findings.finding import Finding
from reportgen.findings.reading import Reading

_MOST_CONFUSIONS = 3


def class_rows(reading: Reading, model: str) -> list[Row]:
    return rows(reading.results.figures, pl.col("class").is_not_null(), model=model, by=None, period=None)


def hardest_class(reading: Reading, model: str) -> Row | None:
    judged = [row for row in class_rows(reading, model) if row["recall"] is not None and not row["too_few"]]
    return min(judged, key=lambda row: row["recall"], default=None)


def classes(reading: Reading, model: str) -> Iterator[Finding]:
    if reading.is_binary:
        return
    w, n = reading.words, reading.nouns
    hardest = hardest_class(reading, model)
    if hardest and hardest["recall"] < 0.5:
        label = w.label(hardest["class"])
        clause = (
            f"it finds {'only ' + w.share(hardest['recall']) if hardest['recall'] else 'none'} "
            f"of the {label} {n.cases}"
        )
        yield Finding(
            "weak_class",
            "warning",
            f"{reading.subject(model)}{clause.removeprefix('it')}, "
            "the lowest share of any class large enough to judge.",
            model,
            headline=reading.subject(model) + clause.removeprefix("it"),
            clause=clause,
            action=f"Don’t rely on it to find {label}.",
        )
    yield from _confusions(reading, model)


def _confusions(reading: Reading, model: str) -> Iterator[Finding]:
    w, cells = reading.words, reading.results.confusion.filter(model=model)
    sizes = dict(cells.group_by("actual").agg(pl.col("count").sum()).iter_rows())
    wrong = cells.filter(pl.col("actual") != pl.col("predicted"), pl.col("count") > 0)
    for row in rows(wrong.sort("count", descending=True, maintain_order=True).head(_MOST_CONFUSIONS)):
        actual, predicted = w.label(row["actual"]), w.label(row["predicted"])
        yield Finding(
            "common_confusion",
            "note",
            f"{reading.subject(model)} takes {actual} for {predicted} in {w.cases(row['count'])}: "
            f"{w.share(row['count'] / sizes[row['actual']])} of all {actual}, "
            f"and {w.share(row['count'] / float(wrong['count'].sum()))} of its mistakes.",
            model,
            headline=f"The most common mistake is taking {actual} for {predicted}",
        )
