"""What happens as the cut-off moves: ROC, precision against recall, gains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.roc_panels import RocPanel, on_roc, roc_panels
from reportgen.charts.layout.axes import Axis
from reportgen.charts.layout.plot import XY, Entry, Plot, Stop
from reportgen.charts.theme import INK, LANDMARK, MUTED, SOLID, Look, look
from reportgen.charts.view import View
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import Row, rate, rows
from reportgen.messages import N_

Curve = list[tuple[float | None, float]]  # A figure at each cut-off, from the highest down.
_WHOLE = Scope()


def rates_at(row: Row) -> Row:
    """The four counts at one cut-off, as the shares that the axes show. Empty without both classes."""
    tp, fp, fn, tn = row["tp"], row["fp"], row["fn"], row["tn"]
    if tp is None or not (tp + fn and fp + tn):
        return Row()
    shares = Row(recall=tp / (tp + fn), false_positive_rate=fp / (fp + tn), precision=rate(row, "tp", "fp"))
    return Row(shares, threshold=row["threshold"], flag_rate=(tp + fp) / (tp + fp + fn + tn))


def curve(view: View, model: str, scope: Scope = _WHOLE) -> list[Row]:
    return [point for row in rows(view.results.curves, scope, model=model) if (point := rates_at(row))]


def stops_of(view: View, name: str, points: Curve, axis: Axis, written: Callable[[float], str]) -> list[Stop]:
    def tip(cut_off: float, value: float) -> str:
        fields = {"name": name, "cut_off": view.words.cutoff(cut_off), "amount": written(value)}
        return view.say("{name}, cut-off {cut_off}: {amount}", **fields)

    return [Stop((axis.clamp(x), y), partial(tip, x, y)) for x, y in points if x is not None]


def steps(points: Curve, axis: Axis) -> list[XY]:
    """Each figure holds until the next lower score."""
    edges = [axis.high if x is None else axis.clamp(x) for x, _ in points] + [axis.low]
    corners = []
    for (_, y), right, left in zip(points, edges, edges[1:], strict=False):
        # Narrow steps would only fur the line.
        wide = axis.share(right) - axis.share(left) > 0.02
        corners += [(right, y), (left, y)] if wide else [(right, y)] if right > left else []
    return corners


@ChartKind("roc", N_("Catches against false alarms at every cut-off"), shows_every_model=True)
def roc(view: View) -> Plot | None:
    """Each model's ROC curve and chance, with today's and the advised decision."""
    if not view.results.is_binary:
        return class_roc.build(view)
    w, row = view.words, view.whole
    plot = view.plot(view.share_axis("false_positive_rate"), view.share_axis("recall"))
    plot.guide((0, 0), (1, 1), w.say("chance"))
    if advised := rates_at(view.advised):
        plot.finding = _change(view, rates_at(view.today), advised)
    elif not view.request.focus and (winner := view.winner("auc")):
        plot.finding = w.say("{Model} ranks best", model=w.name(winner))
    elif row["recall"] and row["false_positive_rate"] is not None and _has_dot(view):
        message = N_("{Model} catches {recall}, and flags {false_positive_rate} of {negatives}")
        plot.finding = w.say(message, model=w.name(view.model), **_shares(view, row))
    elif row["auc"] is not None:
        plot.finding = view.whose(w.say("The area under the curve is {auc}", auc=w.figure("auc", row["auc"])))
    return _draw_models(view, plot, "auc", N_("figures: AUC"))


@ChartKind("precision_recall", N_("Precision against recall"), shows_every_model=True)
def precision_recall(view: View) -> Plot | None:
    """Precision against recall, and the base rate."""
    if not view.results.is_binary:
        return None
    w, row = view.words, view.whole
    plot = view.plot(view.share_axis("recall"), view.share_axis("precision"))
    if row["base_rate"] is not None:
        plot.level(row["base_rate"], w.say("at random {share}", share=w.share(row["base_rate"])))
    if (advised := rates_at(view.advised))["precision"]:
        message = N_("As advised, {recall} are caught and {precision} of flags are right")
        plot.finding = w.say(message, **_shares(view, advised))
    elif row["tp"] and _has_dot(view):
        message = N_("At {recall} caught, {precision} of flags are right")
        plot.finding = view.whose(w.say(message, **_shares(view, row)))
    elif row["average_precision"] is not None and not view.advised:
        average = w.figure("average_precision", row["average_precision"])
        plot.finding = view.whose(w.say("Average precision is {value}", value=average))
    return _draw_models(view, plot, "average_precision", N_("figures: average precision"))


@ChartKind("gains", N_("The share found, going down the list"), shows_every_model=True)
def gains(view: View) -> Plot | None:
    """The share of the positives that the top of the list holds."""
    if not view.results.is_binary or not curve(view, view.model):
        return None
    w, row = view.words, view.whole
    x = view.share_axis("flag_rate", w.say("{Cases} taken, highest scores first"), w.say("Share of the list"))
    plot = view.plot(x, view.share_axis("recall"))
    plot.guide((0, 0), (1, 1), w.say("a random list"))
    has_list = row["top_size"] and row["top_recall"] is not None
    if advised := rates_at(view.advised):
        plot.finding = w.say("As advised, flagging {flag_rate} catches {recall}", **_shares(view, advised))
    elif has_list:
        share = w.share(row["top_recall"])
        plot.finding = view.whose(w.say("The list holds {share} of {positives}", share=share))
    elif tenth := rows(view.results.deciles, model=view.model, decile=1):
        share = w.share(tenth[0]["cumulative_recall"])
        plot.finding = view.whose(w.say("The top tenth holds {share} of {positives}", share=share))
    if has_list:
        at, size = (row["top_size"] / row["n"], row["top_recall"]), w.count(row["top_size"])
        plot.guide((at[0], 0), at)
        if advised:
            plot.upright(at[0], w.say("top {n}", n=size))
        else:
            text = w.say("top {n}: {share} caught", n=size, share=w.share(at[1]))
            plot.call_out(at, LANDMARK.of(model=view.model), text)
    return _draw_models(view, plot)


@ChartKind("trade_off", N_("What moving the cut-off does"))
def trade_off(view: View) -> Plot | None:
    """Recall, precision and the false positive rate against the cut-off, and any limit."""
    points = curve(view, view.model) if view.results.is_binary else []
    if not points:
        return None
    w, settings = view.words, view.results.settings
    x = view.score_axis([view.results.thresholds[view.model], *(point["threshold"] for point in points)])
    plot = view.plot(x, replace(view.share_axis("value"), titles=()))
    series = {
        "recall": (view.look.colour, SOLID, settings.min_recall, N_("floor {share}")),
        "precision": (INK, (5, 2), settings.min_precision, N_("floor {share}")),
        "false_positive_rate": (MUTED, (2, 2), settings.max_false_positive_rate, N_("cap {share}")),
    }
    for metric, (colour, dash, limit, message) in series.items():
        # Precision among a handful of flags is mostly noise.
        least = min(10 / view.whole["effective_n"], 0.1) if metric == "precision" else 0
        values = [(p["threshold"], p[metric]) for p in points if p["flag_rate"] >= least]
        style = Look(colour, dash).of(model=view.model, metric=metric)
        stops = stops_of(view, view.titles(metric)[1], values, x, w.share)
        plot.line(line := steps(values, x), style, 2 if metric == "recall" else 1.5, stops=stops)
        plot.name(line, style, view.measure.choose(plot.width * 0.42, *view.titles(metric)[1:]))
        if limit is not None:
            plot.level(limit, w.say(message, share=w.percent(limit * 100, 4)))
    plot.finding = _mark_cut_offs(view, plot) or w.say("A lower cut-off catches more, and flags more")
    return plot


def _mark_cut_offs(view: View, plot: Plot) -> str:
    """The one in force, and the advised or else the best within the limit. Gives what that one catches."""
    w, model = view.words, view.model
    for decision in view.mark_cut_offs(plot):
        if point := rates_at(decision):
            at, look = (plot.x.clamp(point["threshold"]), point["recall"]), view.look.of(**point)
            plot.dot(at, look, _tip(view, model, point), ring=decision is not view.advised, size=10)
            if decision is view.advised:
                return w.say(
                    "As advised, {model} catches {recall}", model=w.name(model), **_shares(view, point)
                )
    row = view.results.cost(model, view.results.scenario, "limited")
    if row["threshold"] is not None and not view.marks_advice:
        cut_off, share = w.to_type(row), w.share(rate(row, "tp", "fn"))
        plot.upright(plot.x.clamp(row["threshold"]), w.say("within the limit {cut_off}", cut_off=cut_off))
        return w.say("Within the limit {model} catches {share}", model=w.name(model), share=share)
    return ""


@ChartKind("class_roc", N_("Each class’s ROC curve against the rest"))
def class_roc(view: View) -> Plot | None:
    """With more than two classes: each one's ROC curve against the rest."""
    figures = {row["class"]: row for row in rows(view.results.figures, Scope(class_=EACH), model=view.model)}
    curves = {name: curve(view, view.model, Scope(class_=name)) for name in figures}
    if view.results.is_binary or not any(curves.values()):
        return None
    w = view.words
    across = (N_("Other classes flagged (false positive rate)"), N_("Other classes flagged"))
    up = (N_("Share of the class caught (recall)"), N_("Share of the class caught"), N_("Recall"))
    x = view.share_axis("false_positive_rate", *map(w.say, across))
    y = view.share_axis("recall", *map(w.say, up))
    aucs = {name: w.figure("auc", row["auc"]) for name, row in figures.items()}
    tips = {name: view.words.captioned(name, view.estimate("auc", row)) for name, row in figures.items()}
    styles = {name: view.look.of(**{"class": name}) for name in figures}
    if len(curves) > 6 or len(view.models) > 1:  # Colours then stand for models.
        captions = {name: w.say("AUC {auc}", auc=auc) for name, auc in aucs.items()}
        panels = [RocPanel(n, captions[n], styles[n], curves[n], tip=tips[n]) for n in curves]
        plot = roc_panels(view, panels, x, y)
    else:
        plot = view.plot(x, y)
        plot.guide((0, 0), (1, 1), w.say("chance"))
        for place, (name, short) in enumerate(view.series_names(curves).items()):
            style = look(view.results.settings, place).of(**styles[name].about)
            line = list(map(on_roc, curves[name]))
            plot.line(line, style, 1.8, curves[name], tip=tips[name])
            plot.name(line, style, f"{short} {aucs[name]}")
        plot.note(w.say("figures: AUC of each class against the rest"))
    message = N_("{Measure} runs from {low} to {high} by class")
    plot.finding = view.whose(view.extent("auc", list(figures.values()), message))
    return plot


def _has_dot(view: View) -> bool:
    """The chosen model's decisions in force are marked."""
    return not view.marks_advice or view.model == view.today["model"]


def _change(view: View, today: Row, advised: Row) -> str:
    caught, wrong = (advised[key] - (today[key] or 0) for key in ("recall", "false_positive_rate"))
    if today and caught > 0:
        more = N_("More are caught, for more {false_alarms}")
        return view.say(more if wrong > 0 else N_("More are caught, with no more {false_alarms}"))
    if today and wrong < 0:
        fewer = N_("Fewer {false_alarms}, but fewer are caught")
        return view.say(fewer if caught < 0 else N_("As many are caught, with fewer {false_alarms}"))
    message = N_("The advice catches {recall}, and flags {false_positive_rate} of {negatives}")
    return view.say(message, **_shares(view, advised))


def _shares(view: View, point: Row) -> dict[str, str]:
    keys = ("recall", "false_positive_rate", "precision", "flag_rate")
    return {key: view.words.share(point[key]) for key in keys}


def _place(plot: Plot, point: Row) -> XY | None:
    x, y = point[plot.x.column], point[plot.y.column]
    return None if y is None or (plot.y.column == "precision" and not y) else (x, y)


def _draw_models(view: View, plot: Plot, metric: str = "", note: str = "") -> Plot | None:
    """A curve for each model and, where a metric sums it up, a dot at each decision."""
    names, alone = view.series_names(view.models), len(view.models) == 1
    lines, marked = {}, []
    for model in view.back_to_front:
        style, whole, found = view.looks[model], view.results.whole(model), curve(view, model)
        points = [(at, p) for p in _through_ties(found, whole["base_rate"]) if (at := _place(plot, p))]
        lines[model] = [at for at, _ in points]
        stops = [Stop(at, partial(_tip, view, model, p)) for at, p in points if p["threshold"] is not None]
        plot.line(lines[model], style, view.stroke(model), [point for _, point in points], stops=stops)
        now = rates_at(Row(whole, threshold=view.results.thresholds[model]))
        if metric and not view.marks_advice and (at := _place(plot, now)):
            plot.dot(at, style.of(**now), _tip(view, model, now))
            lines[model] = lines[model] or [at]
            marked.append(model)
    for row, name in ((view.today, N_("today")), (view.advised, N_("advised"))) if view.marks_advice else ():
        if at := _place(plot, point := rates_at(row)):
            model, tip = row["model"] or view.model, _tip(view, row["model"], point)
            plot.call_out(at, view.look_of(row).of(**point), view.say(name), ring=row is view.today, tip=tip)
            lines[model] = lines[model] or [at]
    metric, note = ("", "") if view.request.focus and view.advised else (metric, note)
    for model, name in names.items():
        if (value := view.results.whole(model)[metric]) is not None:
            name = f"{view.titles(metric)[-1] if alone else name} {view.words.figure(metric, value)}"
        if value is not None or not alone:
            plot.name(lines[model], view.looks[model], name)
    if marked:
        plot.key.append(Entry(_in_force(view, marked), view.look if alone else Look(MUTED)))
    if note and plot.lines and not alone:
        plot.note(view.say(note))
    return plot if any(lines.values()) else None


def _through_ties(points: Sequence[Row], base_rate: float) -> Iterator[Row]:
    """Tied scores are flagged pro rata, so precision bends between cut-offs (Davis and Goadrich, 2006)."""
    yield from points[:1]
    for last, point in pairwise(points):
        parts = int((point["recall"] - last["recall"]) / 0.04) + 1
        for part in range(1, parts):
            keys = ("recall", "false_positive_rate", "flag_rate")
            between = Row({key: last[key] + (point[key] - last[key]) * part / parts for key in keys})
            yield Row(between, precision=between["recall"] * base_rate / between["flag_rate"])
        yield point


def _in_force(view: View, models: Sequence[str]) -> str:
    kinds = {(view.is_today(model), view.results.thresholds[model]) for model in models}
    is_today, threshold = next(iter(kinds))
    if len(kinds) > 1 or threshold is None:
        are_all_today = all(today for today, _ in kinds)
        return view.say(N_("today’s decisions") if are_all_today else N_("cut-off in force"))
    message = N_("today’s cut-off {cut_off}") if is_today else N_("default cut-off {cut_off}")
    return view.say(message, cut_off=view.words.cutoff(threshold))


def _tip(view: View, model: str | None, point: Row) -> str:
    w, shares = view.words, _shares(view, point)
    who = [w.model(model)] if model and view.results.models[1:] else []
    if point["threshold"] is not None:
        who.append(w.say("cut-off {cut_off}", cut_off=w.cutoff(point["threshold"])))
    facts = [w.say("flags {recall} of {positives} and {false_positive_rate} of {negatives}", **shares)]
    facts += [] if point["precision"] is None else [w.say("{precision} of flags are right", **shares)]
    text = w.parted(facts)
    return w.captioned(", ".join(who), text) if who else text
