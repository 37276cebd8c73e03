"""Scores and outcomes by period: the evidence of a fault, and estimates where outcomes are pending."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import polars as pl

from reportgen.advice.data_checks import faults
from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.trends import HEIGHT, MOST_DOTS, draw_band, draw_line, time_axis
from reportgen.charts.layout import axes
from reportgen.charts.layout.plot import Entry, Plot
from reportgen.charts.theme import BAND_OPACITY, DASHED, MUTED, WARNING, WHITE, Look, mix
from reportgen.charts.view import FULL, View, spread
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.messages import N_

_SCORE_FAULTS = {
    "scores_missing": N_("Scores go missing from {period}"),
    "scores_stuck": N_("The scores stick from {period}"),
    "scores_rescaled": N_("The scores change scale from {period}"),
}
_SEGMENT_FAULTS = {
    "stuck_segment": N_("The scores for {segment} stick from {period}"),
    "rescaled_segment": N_("The scores for {segment} change scale from {period}"),
}
# A period's mean and range may hide a fault that comes and goes.
_SOME_DAYS = N_("The scores fail on some days from {period}")
_SOME_DAYS_IN_A_SEGMENT = N_("The scores for {segment} fail on some days from {period}")


@ChartKind("score_history", N_("The scores in each period"))
def scores(view: View) -> Plot | None:
    """By period: the scores' mean and range or, where they went missing, the share scored."""
    w, periods = view.words, rows(view.results.activity, model=view.model)
    if len(periods) < 2:
        return None
    faulty = _latest_fault(periods, _SCORE_FAULTS)
    is_missing = bool(faulty) and faulty[0]["fault"] == "scores_missing"
    if is_missing or all(row["mean_score"] is None for row in periods):
        y = view.share_axis("scored_share", w.say("{Cases} scored"), w.say("Scored"))
        plot = _history(view, periods, faulty, y)
    else:
        plot = _score_range(view, periods, faulty)
    if faulty:
        code = faulty[0]["fault"]
        latest = pick(view.results.episodes, model=view.model, code=code).sort("first_day")["faulty_days"][-1]
        finding = w.say(_SOME_DAYS if latest else _SCORE_FAULTS[code], period=w.period(faulty[0]["period"]))
        plot.finding = view.whose(finding)
    return plot


@ChartKind("segment_scores", N_("A faulty segment’s scores in each period"), ("by",))
def segment_scores(view: View) -> Plot | None:
    """The same for the segment with the gravest fault, of those whose scores stuck or changed scale."""
    w, own = view.words, (f for f in faults(view.results) if (f.model, f.by) == (view.model, view.by))
    fault = next((f for f in own if f.period and f.code in _SEGMENT_FAULTS), None)
    if not (fault and fault.by and fault.period):
        return None
    periods = rows(view.results.segment_activity, model=view.model, by=fault.by, segment=fault.segment)
    faulty = _latest_fault(periods, [fault.code])
    plot = _score_range(view, periods, faulty)
    fields = {"segment": w.segment(fault.by, fault.segment or ""), "period": w.period(fault.period)}
    message = _SOME_DAYS_IN_A_SEGMENT if fault.facts["faulty_days"] else _SEGMENT_FAULTS[fault.code]
    plot.finding = view.whose(w.say(message, **fields))
    return plot


@ChartKind(
    "outcome_history", N_("{Positives} recorded in each period, against those that the scores foretold")
)
def outcomes(view: View) -> Plot | None:
    """By period: the positives recorded, against those that the scores foretold."""
    w, periods = view.words, rows(view.results.activity, model=view.model)
    if len(periods) < 2 or all(row["foretold"] is None for row in periods):
        return None
    faulty = _latest_fault(periods, ["outcomes_incomplete"])
    reach = [0, *(row[key] for row in periods for key in ("positives", "foretold"))]
    y = axes.spanning(reach, axes.amount(w, currency=False), w.say("{Positives}"), steps=4).of("positives")
    plot = _history(view, periods, faulty, y, w.say("recorded"))
    expected = Look(MUTED, DASHED).of(model=view.model)
    name = w.say("expected")
    line = draw_line(plot, periods, "foretold", expected, 1.5, partial(_tip, view, name, "foretold", w.count))
    plot.name(line, expected, name)
    if faulty:
        recorded, foretold = (sum(row[key] or 0 for row in faulty) for key in ("positives", "foretold"))
        message = N_("From {period}: {recorded} recorded, about {foretold} expected")
        fields = {"recorded": w.count(recorded), "foretold": w.rough(foretold)}
        plot.finding = w.say(message, period=w.period(faulty[0]["period"], short=True), **fields)
    return plot


@ChartKind("estimates", N_("Known figures, and estimates with their 95% ranges"), ("metric",))
def estimates(view: View) -> Plot | None:
    """One metric's estimates for the pending periods, after the known figures and their own estimates."""
    w, results, metric = view.words, view.results, view.metric("auc")
    ahead, tried = (
        rows(table, pl.col("value").is_not_null(), model=view.model, metric=metric)
        for table in (results.estimates, results.backtests)
    )
    if not ahead:
        return None
    figures = rows(results.figures, Scope(period=EACH), ~pl.col("too_few"), model=view.model)
    seen = {row["period"]: row["observed"] for row in tried} | {row["period"]: row[metric] for row in figures}
    known = [Row(period=day, value=value) for day, value in sorted(seen.items())[-MOST_DOTS:]]
    drawn = [*known, *tried, *ahead]
    y = view.metric_axis(metric, [row[key] for row in drawn for key in ("value", "low", "high")], steps=4)
    plot = view.plot(time_axis(view, drawn, FULL), y, FULL, HEIGHT)
    dashed = replace(view.look, dash=DASHED)
    for periods in (tried, ahead):
        draw_band(view, plot, periods, "low", "high")
    for periods, look, name in ((known, view.look, w.say("known")), (ahead, dashed, w.say("estimated"))):
        tip = partial(_tip, view, name, "value", partial(w.figure, metric))
        draw_line(plot, periods, "value", look, 2, tip)
        for row in spread(periods, MOST_DOTS):
            at = row["period"].toordinal(), row["value"]
            plot.dot(at, look.of(period=row["period"]), tip(row), ring=periods is ahead, size=8)
        plot.key.append(Entry(name, look, "ring" if periods is ahead else "dot"))
    plot.key.append(_band_entry(view, w.say("range of the estimate")))
    plot.upright(ahead[0]["period"].toordinal(), w.say("pending"))
    latest = {"value": w.figure(metric, ahead[-1]["value"]), "period": w.period(ahead[-1]["period"])}
    finding = w.say("{Measure} is estimated at {value} for {period}", measure=w.metric(metric).name, **latest)
    plot.finding = view.whose(finding)
    return plot


def _tip(view: View, name: str, column: str, written: Callable[[float], str], row: Row) -> str:
    return view.words.captioned(f"{view.words.period(row['period'])}, {name}", written(row[column]))


def _band_entry(view: View, text: str) -> Entry:
    return Entry(text, Look(mix(WHITE, view.look.colour, BAND_OPACITY)), "box")


def _latest_fault(periods: Sequence[Row], codes: Collection[str]) -> list[Row]:
    """The last run of periods that one of these faults touches."""
    runs = [list(run) for code, run in groupby(periods, lambda row: row["fault"]) if code in codes]
    return runs[-1] if runs else []


def _score_range(view: View, periods: Sequence[Row], faulty: Sequence[Row]) -> Plot:
    w, reach = view.words, [row[key] for row in periods for key in ("min_score", "max_score")]
    y = axes.spanning(reach, axes.plain(w), w.say("Mean score"), steps=4).of("mean_score")
    plot = _history(view, periods, faulty, y)
    draw_band(view, plot, periods, "min_score", "max_score")
    plot.key.append(_band_entry(view, w.say("lowest to highest")))
    return plot


def _history(view: View, periods: Sequence[Row], faulty: Sequence[Row], y: axes.Axis, name: str = "") -> Plot:
    w, column = view.words, y.column
    plot = view.plot(time_axis(view, periods, FULL), y, FULL, HEIGHT)
    written = {"scored_share": w.share, "mean_score": w.cutoff, "positives": w.count}[column]
    tip = partial(_tip, view, name or y.titles[0], column, written)
    line = draw_line(plot, periods, column, view.look, 2.2, tip)
    plot.name(line if name else [], view.look, name)
    for row in periods:
        if row[column] is not None and (row in faulty or len(periods) <= MOST_DOTS):
            look, size = (WARNING, 10) if row in faulty else (view.look, 7)
            plot.dot((row["period"].toordinal(), row[column]), look.of(**row), tip(row), size=size)
    if faulty:
        start = faulty[0]["period"]
        plot.upright(start.toordinal(), w.say("from {period}", period=w.period(start, short=True)))
    return plot
