"""Tables that go down the scores."""

from reportgen.document.report import Report
from reportgen.document.tables.table import Cell, Table, build, count, noun_title
from reportgen.evaluation.tables import Row, rows


def deciles(report: Report) -> Table:
    w, n = report.words, report.nouns
    return build(
        rows(report.results.deciles, model=report.lead),
        {
            "Tenth": lambda row: Cell(str(row["decile"]), "highest scores" * (row["decile"] == 1)),
            "Lowest score": lambda row: w.cutoff(row["threshold"]),
            noun_title(n.cases, "Cases"): count(report, "n"),
            noun_title(n.positives, "Positives") + " ": count(report, "positives"),
            "Hit rate": lambda row: w.share(row["precision"], 1),
            "Lift": lambda row: w.figure("top_lift", row["lift"]),
            "Found so far": lambda row: w.share(row["cumulative_recall"]),
            "Lift so far": lambda row: w.figure("top_lift", row["cumulative_lift"]),
        },
        "All the data, as one list in ten equal parts. Tied scores are shared between parts.",
    )


def calibration(report: Report) -> Table:
    w = report.words

    def interval(row: Row) -> Cell:
        if row["too_few"]:
            return Cell("too few", style="faint")
        return Cell(f"{w.share(row['low'])} to {w.share(row['high'])}", style="faint")

    return build(
        rows(report.results.calibration, model=report.lead),
        {
            "Score": lambda row: w.share(row["predicted"]),
            noun_title(report.nouns.cases, "Cases"): count(report, "n"),
            "Came true": lambda row: Cell(w.share(row["observed"]), style="bad" * row["off"]),
            "95% interval": interval,
            "Score is": lambda row: (
                "" if not row["off"] else "too high" if row["predicted"] > row["observed"] else "too low"
            ),
        },
    )
