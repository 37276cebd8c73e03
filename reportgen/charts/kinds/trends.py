"""Figures by period."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import polars as pl

from reportgen.charts.kinds import ChartKind
from reportgen.charts.layout import axes
from reportgen.charts.layout.plot import XY, Band, Entry, Plot, Rule, Stop
from reportgen.charts.theme import ALARM, DASHED, INK, MUTED, Look
from reportgen.charts.view import FULL, HALF, View, fields
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_

HEIGHT = 200
MOST_DOTS = 40
_OF_DATA = ("base_rate", "n", "positives")  # They are no model's own, so one line serves for all.
_DRIFTS = ("score_shift", "scores_stuck", "scores_rescaled")
_STORIES = {
    "period_drop": (N_("{Measure} fell from {before} to {during}"), ALARM),
    "decline": (N_("{Measure} has slid from {before} to {during}"), ALARM),
    "recovered": (N_("{Measure} fell to {during}, and has recovered"), INK),
    "mix_change": (N_("{Measure} fell as the mix of {cases} changed"), INK),
    "inverted_score": (N_("{Measure} fell from {before} to {during}"), ALARM),
    "base_rate_shift": (N_("{Measure} moved from {before} to {during}"), INK),
}


@ChartKind("trend", N_("Each period, with its interval"), ("metric",))
def trend(view: View) -> Plot | None:
    """One metric by period, with its interval, and any step, slide or recovery."""
    metric = view.metric("auc", "balanced_accuracy", "accuracy")
    is_of_data = metric in _OF_DATA
    series = {model: _periods(view, model) for model in ([view.model] if is_of_data else _models(view))}
    own, every = series[view.model], [row for found in series.values() for row in found]
    if len(own) < 2 or all(row[metric] is None for row in own):
        return None
    told = rows(view.results.episodes, pl.col("code").is_in(_STORIES), model=view.model, metric=metric)
    story = max((row for row in told if row["first_day"]), key=lambda row: row["first_day"], default=Row())
    judged = [Row(period=row["period"]) if row["too_few"] else row for row in own]
    ends = f"{metric}_low", f"{metric}_high"
    values = [story["before"], story["during"], *(row[metric] for row in every)]
    values += [row[end] for row in judged for end in ends]
    plot = view.plot(time_axis(view, every, FULL), view.metric_axis(metric, values, steps=4), FULL, HEIGHT)
    draw_band(view, plot, judged, *ends)
    _draw_models(view, plot, series, is_named=not is_of_data)
    _mark_periods(view, plot, [row for row in own if row[metric] is not None])
    finding = view.extent(metric, own, N_("{Measure} runs from {low} to {high} over time"))
    finding = _tell(view, plot, story, own) if story else finding
    plot.finding = finding if is_of_data else view.whose(finding)
    return plot


@ChartKind("stability", N_("How far the scores have drifted"))
def stability(view: View) -> Plot | None:
    """The population stability index of the scores."""
    found = rows(view.results.shifts, pl.col("value").is_finite(), metric="psi", by=None)
    psi = {(row["model"], row["period"]): row["value"] for row in found}
    dated = [Row(row, psi=psi.get((m, row["period"]))) for m in _models(view) for row in _periods(view, m)]
    series = {m: [r for r in dated if r["model"] == m and r["psi"] is not None] for m in _models(view)}
    if not (own := series[view.model]):
        return None
    titles = map(view.say, (N_("Shift from the first period (PSI)"), N_("Shift in scores (PSI)"), N_("PSI")))
    y = axes.spanning([0, 0.3, *psi.values()], axes.plain(view.words), *titles, steps=4)
    plot = view.plot(time_axis(view, found, HALF), y.of("psi"), HALF, HEIGHT)
    _draw_models(view, plot, series)
    _mark_periods(view, plot, own)
    for level, name in ((0.25, N_("large from {level}")), (0.1, N_("moderate from {level}"))):
        plot.level(level, view.say(name, level=view.words.trimmed(level)))
    if rows(view.results.episodes, pl.col("code").is_in(_DRIFTS), model=view.model):
        finding = view.say("The scores have drifted")
    else:
        finding = view.extent("psi", own, N_("{Measure} runs from {low} to {high} over time"))
    plot.finding = view.whose(finding)
    return plot


def time_axis(view: View, periods: Sequence[Row], default_width: int) -> axes.Axis:
    """In days. The last period always has a label, and so do earlier ones as far as there is room."""
    days = sorted({row["period"] for row in periods})
    first, last = days[0].toordinal(), days[-1].toordinal()
    pad = max((last - first) * 0.03, 0.2)
    labels = {day.toordinal(): view.words.period(day, short=True) for day in days}
    days_per_pixel = (last - first + 2 * pad) / (view.width(default_width) - 90)
    need = (view.measure.widest(labels.values()) + 14) * days_per_pixel
    ticks = [last]
    for day in reversed(labels):
        if ticks[-1] - day >= need:
            ticks.append(day)
    return axes.Axis(first - pad, last + pad, {day: labels[day] for day in ticks[::-1]}, (), False, "period")


def draw_line(
    plot: Plot, periods: Sequence[Row], column: str, look: Look, width: float, tip: Callable[[Row], str]
) -> list[XY]:
    """A line that breaks where a period has no figure. Gives its longest stretch."""
    drawn: list[XY] = []
    for _, run in groupby(periods, lambda row: row[column] is None):
        known = [row for row in run if row[column] is not None]
        stops = [Stop((float(row["period"].toordinal()), row[column]), partial(tip, row)) for row in known]
        points = [stop.at for stop in stops]
        plot.line(points, look, width if len(periods) < 120 else width / 2, stops=stops)
        if len(points) == 1:
            plot.dot(points[0], look, stops[0].tip(), size=6)
        drawn = max(drawn, points, key=len)
    return drawn


def draw_band(view: View, plot: Plot, periods: Sequence[Row], low: str, high: str) -> None:
    colour, about = view.look.colour, view.look.about
    for is_known, run in groupby(periods, lambda row: row[low] is not None):
        days, lows, highs = zip(*((r["period"].toordinal(), r[low], r[high]) for r in run), strict=True)
        if is_known and len(days) > 1:
            plot.add(Band(days, lows, highs, colour, about))
        elif is_known:
            plot.add(Rule(days[0], lows[0], days[0], highs[0], colour, about=about))


def _models(view: View) -> list[str]:
    """More than a few lines would hide the one that matters."""
    return view.back_to_front if len(view.models) <= 5 else [view.model]


def _periods(view: View, model: str) -> list[Row]:
    return rows(view.results.figures, Scope(period=EACH), model=model)


def _draw_models(view: View, plot: Plot, series: dict[str, list[Row]], is_named: bool = True) -> None:
    lines, tip = {}, partial(_tip, view, plot)
    for model, periods in series.items():
        lines[model] = draw_line(plot, periods, plot.y.column, view.looks[model], view.stroke(model), tip)
    view.name_models(plot, lines if is_named else {})


def _tip(view: View, plot: Plot, row: Row) -> str:
    is_own = view.results.models[1:] and plot.y.column not in _OF_DATA
    name = f"{view.words.model(row['model'])}, " if is_own else ""
    return view.words.captioned(name + view.words.period(row["period"]), view.estimate(plot.y.column, row))


def _mark_periods(view: View, plot: Plot, periods: Sequence[Row]) -> None:
    faulty = {row["period"] for row in rows(view.results.activity, model=view.model) if row["fault"]}
    has_dots, grey = len(periods) <= MOST_DOTS, replace(view.look, colour=MUTED)
    for row in periods:
        notes = [Entry(view.say("incomplete period"), view.look, "ring")] * row["incomplete"]
        if row["period"] in faulty:
            notes.append(Entry(view.say("faulty data"), replace(view.look, colour=ALARM)))
        elif row["too_few"] and has_dots:
            notes.append(Entry(view.say("too few to judge"), grey))
        plot.key += [note for note in notes if note not in plot.key]
        if notes or has_dots:
            look = (notes[-1].look if notes else view.look).of(**fields(row, plot.y.column))
            tip = ", ".join([_tip(view, plot, row), *(note.text for note in notes)])
            at = row["period"].toordinal(), row[plot.y.column]
            plot.dot(at, look, tip, ring=row["incomplete"], size=10 if row["incomplete"] else 7)


def _tell(view: View, plot: Plot, story: Row, periods: Sequence[Row]) -> str:
    """Draw the levels before and during the story, from the period in which it began, and word it."""
    w, metric, (message, colour) = view.words, plot.y.column, _STORIES[story["code"]]
    days = [row["period"] for row in periods]
    began = max((day for day in days if day <= story["first_day"]), default=days[0])
    ended = max((day for day in days if day <= (story["last_day"] or day)), default=began)
    first, start, end = (day.toordinal() for day in (days[0], began, ended))
    earlier = max((day.toordinal() for day in days if day < began), default=first)
    before, during, about = story["before"], story["during"], view.look.about
    plot.add(Rule(first, before, earlier, before, INK, 1.3, DASHED, about))
    top = before if story["code"] == "decline" else during
    plot.add(Rule(start, top, end, during, colour, 1.8, DASHED, about))
    plot.upright(start, w.say("from {period}", period=w.period(began, short=True)))
    figures = {"before": w.figure(metric, before), "during": w.figure(metric, during)}
    return w.say(message, measure=w.metric(metric).name, **figures)
