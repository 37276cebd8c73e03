"""Figures by segment."""

from collections.abc import Sequence

from reportgen.advice.data_checks import OF_A_SEGMENT
from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.curves import curve, rates_at
from reportgen.charts.kinds.prices import Prices
from reportgen.charts.kinds.roc_panels import RocPanel, roc_panels
from reportgen.charts.kinds.row_chart import RowMark, RowPanel, estimate, reach, row_chart
from reportgen.charts.layout import axes
from reportgen.charts.layout.plot import Entry, Plot
from reportgen.charts.theme import INK, PALE, Look
from reportgen.charts.view import FULL, View
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_
from reportgen.metrics import REGISTRY

MOST = 20
_LARGE_ENOUGH = N_("the {n} large enough to judge, of {total} segments")


@ChartKind("segment_auc", N_("Each segment, with its interval"), ("by", "metric"))
def auc(view: View) -> Plot | None:
    """One metric by segment, with weak segments marked."""
    w, metric = view.words, view.metric("auc", "balanced_accuracy", "accuracy")
    figures, weak = _figures(view, view.model), _weak(view, view.model, metric)
    sign = -1 if metric in REGISTRY and REGISTRY[metric].higher_is_better is False else 1
    judged = [name for name, row in figures.items() if row[metric] is not None and not row["too_few"]]
    worst_first = sorted(judged, key=lambda name: (name not in weak, sign * figures[name][metric]))
    shown = judged if len(figures) <= MOST else worst_first[:MOST]
    has_room = len(view.models) <= 3 and len(view.models) * len(shown) <= 24
    models, overall = list(view.models) if has_room else [view.model], view.whole[metric]
    cells = list(zip(*(_marks(view, model, metric, shown) for model in models), strict=True))
    axis = view.metric_axis(metric, [overall, *reach(cells)], steps=6 if view.width(FULL) > 450 else 4)
    label = w.say("overall {figure}", figure=w.figure(metric, overall))
    panel = RowPanel(axis, cells, guides={overall: label} if overall and len(models) == 1 else {})
    if plot := row_chart(view, _names(view, shown), [panel], FULL):
        view.key_models(plot, models)
        weakest = N_("the {n} weakest of {total} segments")
        _own_up(view, plot, shown, figures, weakest if len(judged) > MOST else _LARGE_ENOUGH, metric)
    return plot


@ChartKind("segment_roc", N_("Each segment’s ROC curve, over that of all the data"), ("by",))
def roc(view: View) -> Plot | None:
    """An ROC curve for each segment."""
    if not view.results.is_binary or view.by is None:
        return None
    w, figures, weak, panels = view.words, _figures(view, view.model), _weak(view, view.model, "auc"), []
    drawn = view.results.curves.filter(model=view.model, by=view.by)["segment"].unique().to_list()
    judged = [name for name, row in figures.items() if row["auc"] is not None and not row["too_few"]]
    for name in (shown := [name for name in judged if name in drawn][:MOST]):
        row, points = figures[name], curve(view, view.model, Scope(view.by, name))
        message = N_("weak: AUC {auc}") if name in weak else N_("AUC {auc}")
        message = N_("harder: AUC {auc}") if weak.get(name) else message
        caption = w.say(message, auc=w.figure("auc", row["auc"]))
        label = _name(view, name)
        look = view.look.of(by=view.by, segment=name)
        tip = view.words.captioned(label, view.estimate("auc", row))
        panels.append(RocPanel(label, caption, look, points, rates_at(row), tip, weak.get(name) is False))
    if not any(panel.curve for panel in panels):
        return None
    x, y = view.share_axis("false_positive_rate"), view.share_axis("recall")
    plot = roc_panels(view, panels, x, y, curve(view, view.model))
    if len(view.models) > 1:
        plot.key.append(Entry(view.series_names(view.models, FULL)[view.model], view.look, "line"))
    plot.key.append(Entry(w.say("all segments together"), Look(PALE), "stroke"))
    _own_up(view, plot, shown, figures, _LARGE_ENOUGH if shown == judged else N_("{n} of {total} segments"))
    return plot


@ChartKind("segment_rates", N_("How often each segment is flagged, rightly and wrongly"), ("by",))
def rates(view: View) -> Plot | None:
    """Flag rate, recall and false positive rate by segment."""
    figures = _figures(view, view.model) if view.results.is_binary else {}
    gaps = rows(view.results.gaps, model=view.model, by=view.by)
    extremes = {row[end] for row in gaps for end in ("highest", "lowest")}
    kept = set(sorted(figures, key=lambda name: (name not in extremes, -figures[name]["n"]))[:MOST])
    shown, panels = [name for name in figures if name in kept], []
    for metric in ("flag_rate", "recall", "false_positive_rate"):
        cells = [[estimate(view, metric, figures[name], _name(view, name))] for name in shown]
        overall = view.whole[metric]
        axis = axes.spanning([0, overall, *reach(cells)], axes.percent(view.words), steps=4)
        guides = {} if overall is None else {overall: view.say("overall")}
        panels.append(RowPanel(axis, cells, view.titles(metric), guides))
    if plot := row_chart(view, _names(view, shown), panels, FULL):
        note = N_("the {n} largest and most extreme of {total} segments")
        _own_up(view, plot, shown, figures, note, "recall")
    return plot


@ChartKind("segment_costs", N_("Cost by segment"), ("by", "scenario"))
def costs(view: View) -> Plot | None:
    """Segments ranked by cost or profit."""
    if view.by is None or view.scenario is None:
        return None
    w, figures = view.words, _figures(view, view.model)
    prices = Prices(view, view.scenario, across_models=False)
    found = rows(view.cost_table.drop_nulls("cost"), model=view.model, by=view.by, scenario=view.scenario)
    now, best = (
        {r["segment"]: prices.of(view.model, r["cost"]) for r in found if r["policy"] == key}
        for key in ("current", "best")
    )
    shown, cells = sorted(now, key=lambda name: -prices.sign * now[name])[:MOST], []
    for name in shown:
        text = prices.text(now[name])
        look = view.look.of(by=view.by, segment=name, n=figures[name]["n"], **{prices.column: now[name]})
        tuned = w.say("{amount} at its best cut-off", amount=prices.text(best.get(name)))
        tip = w.captioned(_name(view, name), w.parted([text, tuned]) if name in best else text)
        cells.append([RowMark(now[name], look, text, tip, bar=True, other=best.get(name))])
    panel = RowPanel(prices.axis(reach(cells), 6), cells)
    if not (plot := row_chart(view, _names(view, shown), [panel], FULL)):
        return None
    if best:
        in_force = N_("today") if view.is_today(view.model) else N_("default cut-off")
        plot.key.append(Entry(w.say(in_force), view.look, "box"))
        plot.key.append(Entry(w.say("its best cut-off on this data"), Look(INK), "ring"))
    poorest = N_("the {n} least profitable of {total} segments")
    dearest = N_("the {n} costliest of {total} segments")
    _own_up(view, plot, shown, figures, poorest if prices.is_profit else dearest)
    if prices.is_profit:
        plot.subject = N_("Profit by segment")
    elif len(now) > 1 and min(now.values()) >= 0 and (total := sum(now.values())):
        cost, size = w.shares(now[shown[0]] / total, figures[shown[0]]["n"] / view.whole["n"])
        message = N_("{segment} has {cost} of the cost and {size} of the {cases}")
        plot.finding = view.whose(
            w.say(message, segment=w.label(_name(view, shown[0])), cost=cost, size=size)
        )
    return plot


def _name(view: View, segment: str) -> str:
    return view.words.segment_name(view.by, segment)


def _names(view: View, segments: Sequence[str]) -> list[str]:
    return [_name(view, segment) for segment in segments]


def _figures(view: View, model: str) -> dict[str, Row]:
    found = [] if view.by is None else rows(view.results.figures, Scope(view.by, EACH), model=model)
    return {row["segment"]: row for row in found}


def _weak(view: View, model: str, metric: str) -> dict[str, bool]:
    """The weak segments, each with whether it is simply harder."""
    alarms = rows(view.results.shifts, model=model, by=view.by, metric=metric, alarm=True)
    broken = {
        row["segment"]
        for row in rows(view.results.episodes, model=model, by=view.by)
        if row["code"] in OF_A_SEGMENT
    }
    return {row["segment"]: row["kind"] == "harder" and row["segment"] not in broken for row in alarms}


def _marks(view: View, model: str, metric: str, names: Sequence[str]) -> list[RowMark]:
    figures, weak, marks = _figures(view, model), _weak(view, model, metric), []
    for name in names:
        label = f"{view.words.model(model)}, " * (len(view.models) > 1) + _name(view, name)
        mark = estimate(view, metric, figures.get(name, Row(model=model)), label)
        if weak.get(name):
            mark = mark._replace(text=view.say("{figure} harder", figure=mark.text))
        elif name in weak:
            mark = mark._replace(text=view.say("{figure} weak", figure=mark.text), alarm=True)
        elif mark.too_few:
            mark = mark._replace(text=view.say("too few"), value=None)
        marks.append(mark)
    return marks


def _own_up(
    view: View, plot: Plot, shown: Sequence[str], figures: dict[str, Row], note: str, metric: str = ""
) -> None:
    """Say how many segments were left out, and give a metric's range over the rest."""
    message = N_("{Measure} runs from {low} to {high} by {by}")
    if len(shown) < len(figures):
        plot.note(view.say(note, n=len(shown), total=view.words.count(len(figures))))
        message = N_("{Measure} runs from {low} to {high} in the segments shown")
    if metric:
        drawn = [figures[name] for name in shown]
        plot.finding = view.whose(view.extent(metric, drawn, message, by=view.words.breakdown(view.by or "")))
