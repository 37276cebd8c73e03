"""Tables that go down the scores."""

from reportgen.document.blocks import Cell, Table
from reportgen.document.report import Report
from reportgen.document.tables.columns import build, figure, sizes
from reportgen.evaluation.tables import Row, rows


def deciles(report: Report) -> Table:
    w = report.words

    def tenth(row: Row) -> Cell:
        return Cell(str(row["decile"]), w.say("highest scores") if row["decile"] == 1 else "")

    return build(
        rows(report.current.deciles, model=report.lead),
        {
            w.say("Tenth"): tenth,
            w.say("Lowest score"): lambda row: w.cutoff(row["threshold"]),
            **sizes(report),
            w.say("Hit rate"): figure(report, "precision"),
            w.say("Lift"): lambda row: w.figure("top_lift", row["lift"]),
            w.say("Found so far"): lambda row: w.share(row["cumulative_recall"]),
            w.say("Lift so far"): lambda row: w.figure("top_lift", row["cumulative_lift"]),
        },
        w.say("One list in ten equal parts. Tied scores are shared between parts."),
    )


def calibration(report: Report) -> Table:
    w = report.words

    def interval(row: Row) -> Cell:
        span = w.span(w.share(row["low"]), w.share(row["high"]))
        return Cell(w.say("too few") if row["too_few"] else span, style="faint")

    def fault(row: Row) -> str:
        return w.say("too high") if row["predicted"] > row["observed"] else w.say("too low")

    return build(
        rows(report.current.calibration, model=report.lead),
        {
            w.say("Score"): lambda row: w.share(row["predicted"]),
            **sizes(report, positives=""),
            w.say("Came true"): lambda row: Cell(w.share(row["observed"]), style="bad" if row["off"] else ""),
            w.say("95% interval"): interval,
            w.say("Score is"): lambda row: fault(row) if row["off"] else "",
        },
    )
