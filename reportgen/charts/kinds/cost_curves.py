"""Cost against the cut-off."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.curves import Curve, steps, stops_of
from reportgen.charts.kinds.prices import AGAINST_TODAY, BASELINES, Prices
from reportgen.charts.layout.plot import XY, Entry, Plot, Stop
from reportgen.charts.theme import FAINT, INK, LANDMARK, Look
from reportgen.charts.view import View
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_

_NEAR = 0.01  # A cost within this share of the lowest is as good.


@ChartKind("cost", N_("Cost at every cut-off"), ("scenario",), shows_every_model=True)
def cost(view: View) -> Plot | None:
    """Cost or profit against the cut-off, with today's and the advised decision."""
    if view.scenario is None or not _curve(view, prices := Prices(view, view.scenario), view.model):
        return None
    # Scores that aren't probabilities have no scale in common.
    alike = all(model.is_probability for model in view.models.values() if model.has_score)
    curves = {model: _curve(view, prices, model) for model in (view.back_to_front if alike else [view.model])}
    advised, best, without = prices.advised(), prices.policy(view.model, "best"), prices.baseline()
    today = prices.policy(view.today["model"] if view.marks_advice and view.today else view.model, "current")
    marked = [row["amount"] for row in (today, advised, best, without) if row]
    plot, lines = _frame(view, prices, list(curves.values()), marked), {}
    for model, curve in curves.items():
        look, stops = view.looks[model], stops_of(view, view.words.model(model), curve, plot.x, prices.text)
        lines[model] = _draw(plot, curve, look.of(scenario=view.scenario), view.stroke(model), stops)
    view.name_models(plot, lines)
    if without and not (view.request.focus and advised["model"]):
        name = view.say(BASELINES[without["policy"]])
        plot.level(without["amount"], f"{name} {prices.text(without['amount'])}")
    _mark_decisions(view, prices, plot, today, advised, {model for model, curve in curves.items() if curve})
    lowest = min(prices.sign * amount for curve in curves.values() for _, amount in curve)
    is_kept = view.results.advice.action == "keep" and view.model == view.today["model"]
    is_kept = is_kept and view.scenario == view.results.scenario and view.results.recent is None
    chosen = Row(today, threshold=view.today["threshold"]) if is_kept and today else advised
    is_lowest = bool(chosen) and prices.sign * chosen["amount"] - lowest <= _NEAR * abs(lowest)
    if best and not is_lowest and not (view.request.focus and chosen):
        label = _price(view, prices, best), prices.best_name
        plot.call_out(_at(plot, best), LANDMARK.of(**best), *label, tip=view.whose(", ".join(label)))
    if is_kept and view.results.goal in ("cost", "accuracy"):  # No list or limit holds the cut-off back.
        plot.finding = prices.naming(view.say("No other cut-off is clearly worth the change"))
    elif chosen["model"]:
        plot.finding = prices.naming(_of_advice(view, prices, today, chosen, is_lowest))
    elif best:
        plot.finding = prices.naming(_cheapest(view, best, without))
    plot.subject = N_("Profit at every cut-off") if prices.is_profit else ""
    return plot


def _mark_decisions(
    view: View, prices: Prices, plot: Plot, today: Row, advised: Row, drawn: set[str]
) -> None:
    """Each is a dot on its model's curve or, with no cut-off or no curve, a level."""
    w = view.words
    if today:
        cut_off, amount = view.results.thresholds[today["model"]], prices.text(today["amount"])
        name = w.say("today {figure}", figure=amount) if view.marks_advice else view.now(view.model, amount)
        if cut_off is None or today["model"] not in drawn:
            plot.level(today["amount"], name)
        else:
            label = w.say("today") if view.request.focus else name
            at = _at(plot, Row(today, threshold=cut_off))
            plot.call_out(at, view.look_of(today), label, ring=True, tip=view.whose(name, today["model"]))
    if advised and advised["model"] is None:
        at = plot.x.low if advised["flagged"] else plot.x.high, advised["amount"]
        plot.call_out(at, view.look_of(advised), w.say("advised"))
    elif advised["threshold"] is not None and advised["model"] in drawn:
        name = w.say("advised {figure}", figure=w.exact(advised["threshold"]))
        label = w.say("advised") if view.request.focus else name
        plot.call_out(
            _at(plot, advised), view.look_of(advised), label, tip=view.whose(name, advised["model"])
        )
    elif advised:
        plot.level(advised["amount"], w.say("advised"))


def _of_advice(view: View, prices: Prices, today: Row, advised: Row, is_lowest: bool) -> str:
    if is_lowest and advised["threshold"] is not None:
        peak, trough = N_("Profit peaks near {cut_off}"), N_("The cost is lowest near {cut_off}")
        return view.say(peak if prices.is_profit else trough, cut_off=view.words.exact(advised["threshold"]))
    if not today or today["amount"] == advised["amount"]:
        return ""
    is_higher = advised["amount"] > today["amount"]
    return view.say(AGAINST_TODAY[prices.is_profit, is_higher])


@ChartKind("what_if", N_("Cost at every cut-off, for three what-if ratios"))
def what_if(view: View) -> Plot | None:
    """Cost against the cut-off at three ratios, when no cost is set."""
    ratios = [] if view.priced else [Prices(view, name, across_models=False) for name in view.scenarios]
    curves = [_curve(view, prices, view.model) for prices in ratios]
    if not curves or not all(curves):
        return None
    cheapest = [prices.policy(view.model, "best") for prices in ratios]
    plot = _frame(view, ratios[0], curves, [best["amount"] * 1.5 for best in cheapest], is_named=False)
    styles = (Look(FAINT), Look(view.look.colour), Look(INK, (5, 2)))
    for prices, curve, best, style in zip(ratios, curves, cheapest, styles, strict=True):
        name, look = prices.scenario, style.of(model=view.model, scenario=prices.scenario)
        plot.name(_draw(plot, curve, look, 1.8, stops_of(view, name, curve, plot.x, prices.text)), look, name)
        plot.dot(_at(plot, best), look.of(**best), view.words.captioned(name, _price(view, prices, best)))
    view.mark_cut_offs(plot)
    plot.key.append(Entry(ratios[0].best_name, Look(INK)))
    plot.note(view.measure.fit(view.say("ratios: miss to {false_alarm}"), plot.width - 10))
    if len({best["flagged"] for best in cheapest}) > 1:
        plot.finding = view.say("The dearer a miss, the more it pays to flag")
    return plot


def _cheapest(view: View, best: Row, without: Row) -> str:
    w, fields = view.words, {"model": view.words.name(view.model)}
    if not best["flagged"] or not best["tn"] + best["fn"]:
        baseline = w.baseline("flag_all" if best["flagged"] else "flag_none")
        return w.say("{Model} does best by {baseline}", baseline=baseline, **fields)
    if view.results.saving(view.model, view.scenario)["beats_baseline"] is False:
        baseline = w.baseline(without["policy"])
        return w.say("{Model} can’t clearly beat {baseline}", baseline=baseline, **fields)
    fields["cut_off"] = w.advised(view.model, best["threshold"])
    if best["cost"] < 0:
        return w.say("{Model} earns most at a cut-off of {cut_off}", **fields)
    return w.say("{Model} costs least at a cut-off of {cut_off}", **fields)


def _curve(view: View, prices: Prices, model: str) -> Curve:
    found = rows(view.results.cost_curves, model=model, scenario=prices.scenario)
    curve: Curve = [(row["threshold"], prices.of(model, row["cost"])) for row in found]
    if curve and curve[0][0] is not None:
        curve.insert(0, (None, prices.policy(model, "flag_none")["amount"]))
    return curve


def _frame(
    view: View, prices: Prices, curves: Sequence[Curve], marked: Sequence[float], is_named: bool = True
) -> Plot:
    """Axes that leave out costs far above any marked one, which would flatten the part that matters."""
    costs = [prices.sign * amount for curve in curves for _, amount in curve]
    lows = [min(prices.sign * amount for _, amount in curve) for curve in curves if curve]
    floor, needed = min(0, *costs), max([*(prices.sign * amount for amount in marked), *lows])
    reach = 1.4 if prices.is_profit else 2.2
    top = min(max(*costs, needed), floor + reach * (needed - floor)) if needed > floor else max(costs)
    low = min(*costs, *(prices.sign * amount for amount in marked))
    cutoffs = [view.results.thresholds[model] for model in (view.model, *view.at_issue * (len(curves) > 1))]
    cutoffs += [x for curve in curves for x, _ in curve]
    # Lines need no zero, but the label of the best point needs room beyond it.
    base = 0.15 * (top - low) - low if prices.is_profit else max(low - 0.35 * (top - low), 0)
    y = prices.axis([prices.sign * low, prices.sign * top], 7, is_named, base)
    return view.plot(view.score_axis(cutoffs), y)


def _draw(plot: Plot, curve: Curve, look: Look, width: float, stops: Sequence[Stop]) -> list[XY]:
    """Draw the stretches that are within the axes, and give the longest."""
    y, stretches = plot.y, []
    edges = pairwise(steps(curve, plot.x))
    for shown, pieces in groupby(edges, lambda ends: any(v == y.clamp(v) for _, v in ends)):
        if shown:
            ends = list(pieces)
            stretches.append([(x, y.clamp(amount)) for x, amount in (ends[0][0], *(end for _, end in ends))])
            right, left = stretches[-1][0][0], stretches[-1][-1][0]
            own = [stop for stop in stops if left <= stop.at[0] <= right and y.low <= stop.at[1] <= y.high]
            plot.line(stretches[-1], look, width, stops=own)
    return max(stretches, key=lambda stretch: stretch[0][0] - stretch[-1][0], default=[])


def _at(plot: Plot, policy: Row) -> XY:
    return plot.x.high if policy["threshold"] is None else plot.x.clamp(policy["threshold"]), policy["amount"]


def _price(view: View, prices: Prices, policy: Row) -> str:
    message = N_("{amount} flagging nobody") if policy["threshold"] is None else N_("{amount} at {cut_off}")
    cut_off = view.words.advised(policy["model"], policy["threshold"])
    return view.say(message, amount=prices.text(policy["amount"]), cut_off=cut_off)
