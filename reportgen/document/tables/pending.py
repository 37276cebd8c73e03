"""What to expect of the pending periods, and how such estimates did before."""

import polars as pl

from reportgen.document.blocks import Cell, Table
from reportgen.document.report import Report
from reportgen.document.tables.columns import Column, build, count, cut_for_paper, figure, with_interval
from reportgen.document.tables.groups import MOST_PERIODS, PERIODS
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.messages import N_
from reportgen.metrics import unit_of

_ESTIMATED = {
    "base_rate": N_("Estimated share of {positives}"),
    "auc": N_("Estimated AUC"),
    "recall": N_("Estimated share caught"),
    "precision": N_("Estimated share of flags right"),
}


def pending_periods(report: Report, most: int = MOST_PERIODS) -> Table:
    w, results, pending = report.words, report.results, report.results.description.pending
    assert pending
    activity = pick(results.activity, model=report.lead)
    days = pick(results.description.activity, pl.col("day") >= pending.first_day, model=report.lead)
    # The first period may hold ripe cases too, which are no part of its estimate.
    waiting = days.join_asof(activity.select("period", "fault"), left_on="day", right_on="period")
    mean = pl.sum("score_sum") / pl.col("scored").filter(pl.col("score_min").is_not_null()).sum()
    periods = waiting.group_by("period", "fault", maintain_order=True).agg(
        pl.sum("rows"), mean_score=mean.fill_nan(None)
    )
    found = {row["period"]: row for row in rows(periods)}
    for row in rows(results.estimates, model=report.lead):
        for end, key in (("", "value"), ("_low", "low"), ("_high", "high")):
            found[row["period"]][row["metric"] + end] = row[key]

    def name(row: Row) -> Cell:
        note = w.say("failed a check") if row["fault"] else ""
        return Cell(w.period(row["period"], short=True), note, style="bad" if note else "")

    # Decisions at a cut-off that nobody uses would only confuse.
    shown = list(_ESTIMATED)[: None if report.lead == report.advice.today.model else 2]
    columns: dict[str, Column] = {
        w.say(PERIODS[pending.every]): name,
        w.say("Pending"): count(report, "rows"),
        w.say("Average score"): figure(report, "mean_score"),
        **{w.say(_ESTIMATED[key]): with_interval(report, key, None if key == "auc" else 0) for key in shown},
    }
    has = {key for key in shown for row in found.values() if row[key] is not None}
    table = build(
        list(found.values())[-most:],
        columns,
        has and w.say("Each estimate has its 95% range."),
        "recall" in has and w.say("Flags are those of {decision}.", decision=report.in_force(report.lead)),
        len(found) > most
        and w.say(
            "Of {n} periods this shows the latest; the Excel export has them all.", n=w.count(len(found))
        ),
    )
    return cut_for_paper(table, len(found), lambda most: pending_periods(report, most))


def backtests(report: Report) -> Table:
    w, observed = report.words, pl.col("observed")
    miss = (observed - pl.col("value")).abs()
    record = (
        pick(report.results.backtests, miss.is_not_null(), model=report.lead)
        .group_by("metric", maintain_order=True)
        .agg(tried=pl.len(), mean=miss.mean(), most=miss.max(), held=observed.is_between("low", "high").sum())
    )

    def gap(key: str) -> Column:
        return lambda row: (
            w.say("{gap} points", gap=w.number(100 * row[key], 1))
            if unit_of(row["metric"]) == "share"
            else w.number(row[key], 3)
        )

    return build(
        rows(record),
        {
            w.say("Estimate"): lambda row: w.metric(row["metric"]).label,
            w.say("Average miss"): gap("mean"),
            w.say("Largest miss"): gap("most"),
            w.say("Range held"): lambda row: w.say(
                "{held} of {tried}", held=w.count(row["held"]), tried=w.count(row["tried"])
            ),
        },
    )
