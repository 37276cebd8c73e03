"""Costs beside each other: by policy, by scenario, and over every ratio of a miss to a false alarm."""

from collections.abc import Collection
from dataclasses import replace
from math import isclose, log10

from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.prices import AGAINST_TODAY, BASELINES, Prices
from reportgen.charts.kinds.row_chart import RowMark, RowPanel, reach, row_chart
from reportgen.charts.layout.axes import Axis
from reportgen.charts.layout.plot import Box, Entry, Plot
from reportgen.charts.theme import FAINT, MUTED, PALE, WHITE, Look, mix
from reportgen.charts.view import FULL, HALF, View, is_clear
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_, NC_
from reportgen.wording import capital

MOST_SCENARIOS = 4


@ChartKind("policies", N_("The cost of each way to decide"), ("scenario",), has_few_rows=True)
def policies(view: View) -> Plot | None:
    """The cost or profit of each way to decide."""
    if view.scenario is None:
        return None
    w, is_at_issue = view.words, view.model in view.at_issue
    prices = Prices(view, view.scenario, across_models=is_at_issue and len(set(view.at_issue)) > 1)
    advised = _expected(view, prices) if is_at_issue and view.results.recent is None else Row()
    today = prices.policy(view.today["model"] if advised and view.today else view.model, "current")
    by_class = NC_("choosing the class that scores highest", "Highest score")
    default = N_("Default cut-off") if view.results.is_binary else by_class
    now = N_("Today") if advised or view.is_today(view.model) else default
    ways = {w.say(now): today, w.say("Advised"): advised}
    if not advised and not view.request.focus:
        ways[capital(prices.best_name)] = prices.policy(view.model, "best")
        ways[w.say("Checked on other data")] = prices.policy(view.model, "validated")
        ways[w.say("Within the limit")] = prices.policy(view.model, "limited")
    ways |= {capital(w.say(name)): prices.policy(view.model, policy) for policy, name in BASELINES.items()}
    bars = {name: [_bar(view, prices, name, row, is_led=bool(advised))] for name, row in ways.items() if row}
    cells, without = list(bars.values()), prices.baseline()
    if not (plot := row_chart(view, list(bars), [RowPanel(prices.axis(reach(cells)), cells)], HALF)):
        return None
    if today and advised and today["amount"] != advised["amount"]:
        is_higher = advised["amount"] > today["amount"]
        plot.finding = prices.naming(w.say(AGAINST_TODAY[prices.is_profit, is_higher]))
    elif today and without and today["amount"] != without["amount"]:
        is_better = prices.sign * today["amount"] < prices.sign * without["amount"]
        better, worse = N_("{Model} now beats {baseline}"), N_("{Model} now does worse than {baseline}")
        fields = {"model": w.name(today["model"]), "baseline": w.baseline(without["policy"])}
        plot.finding = prices.naming(w.say(better if is_better else worse, **fields))
    plot.subject = N_("The profit of each way to decide") if prices.is_profit else ""
    return plot


def _expected(view: View, prices: Prices) -> Row:
    """The advised decision, priced by the advice's saving, so that a report has only one."""
    advice, row = view.results.advice, prices.advised()
    is_advised_on = row and prices.scenario == view.results.scenario
    if not is_advised_on or advice.saving is None or advice.today.cost is None:
        return row
    amount = prices.of(view.model, advice.today.cost - advice.saving, advice.today.cases)
    rough = view.words.rough_money(amount, prices.of(view.model, advice.saving))
    about = view.say("about {amount}", amount=rough)
    return row if isclose(amount, row["amount"]) else Row(row, amount=amount, about=about)


def _bar(view: View, prices: Prices, name: str, row: Row, is_led: bool) -> RowMark:
    """The advised bar is in full colour or, with none, today's."""
    look, text = view.look_of(row), row["about"] or prices.text(row["amount"])
    if row["policy"] in BASELINES:
        look = replace(look, colour=PALE)
    elif row["policy"] != ("advised" if is_led else "current"):
        look = replace(look, colour=mix(look.colour, WHITE, 0.45))
    return RowMark(row["amount"], look, text, view.words.captioned(name, text), bar=True)


@ChartKind("scenarios", N_("Each model in each scenario"), shows_every_model=True)
def scenarios(view: View) -> Plot | None:
    """Up to four scenarios side by side."""
    if view.scenario is None:
        return None
    w, names = view.words, view.scenarios
    # Long names leave each panel less room.
    is_narrow = view.width(FULL) < 600 and not view.request.for_phone
    most = 2 if is_narrow or view.measure.widest(view.models) > 110 else MOST_SCENARIOS
    listed = names if view.scenario in names[:most] else [view.scenario, *names]
    shown = [Prices(view, name) for name in listed[:most]]
    panels = [_scenario(view, prices) for prices in shown]
    if not (plot := row_chart(view, [*view.models, w.say("No model")], panels, FULL)):
        return None
    if any(mark.other is not None for panel in panels for (mark,) in panel.cells):
        now = N_("today") if all(map(view.is_today, view.models)) else N_("at the cut-off in force")
        plot.key += [Entry(w.say("best on this data"), Look(MUTED)), Entry(w.say(now), Look(MUTED), "ring")]
    if not view.priced or shown[0].per_1000:
        plot.note(view.measure.choose(plot.width - 10, *shown[0].titles(is_named=False)))
    if len(names) > most:
        plot.note(w.say("{n} of {total} scenarios", n=most, total=len(names)))
    plot.finding = _winners(view, [prices.scenario for prices in shown])
    return plot


def _winners(view: View, shown: list[str]) -> str:
    metric = "best_cost" if any(view.results.cost(m, shown[0], "best") for m in view.models) else "cost"
    winners = {view.winner(metric, scenario) for scenario in shown}
    if not (pairs := [pair for scenario in shown for pair in view.pairs(metric, scenario)]):
        return ""
    if not any(map(is_clear, pairs)):
        return view.say("These scenarios don’t tell the models apart")
    if len(winners - {None}) > 1:
        return view.say("The best model changes between scenarios")
    if None in winners:
        return view.say("No model is clearly best in every scenario")
    return view.say("{Model} does best in every scenario shown", model=view.words.name(str(winners.pop())))


def _scenario(view: View, prices: Prices) -> RowPanel:
    cells, any_tuned = [], any(prices.policy(model, "best") for model in view.models)
    for model, look in view.looks.items():
        now, best = prices.policy(model, "current"), prices.policy(model, "best")
        facts = [view.now(model, prices.text(now["amount"]))] * bool(now)
        facts += [f"{prices.best_name} {prices.text(best['amount'])}"] * bool(best)
        row, tip = best or now, view.words.captioned(view.words.model(model), ", ".join(facts))
        amount = row["amount"]
        mark = RowMark(amount, look.of(**row), prices.text(amount), tip, ring=any_tuned and not best)
        cells.append([mark._replace(other=now["amount"]) if best else mark])
    row = prices.baseline()
    name, text = capital(view.say(BASELINES.get(row["policy"], ""))), prices.text(row["amount"])
    cells.append([RowMark(row["amount"], Look(FAINT), text, view.words.captioned(name, text))])
    name = view.words.scenario(prices.scenario)
    heading = view.say("Profit: {scenario}", scenario=name) if prices.is_profit else name
    return RowPanel(prices.axis(reach(cells), is_named=False), cells, [heading])


@ChartKind("ratio_ranges", N_("What is cheapest at each ratio of costs"), shows_every_model=True)
def ratio_ranges(view: View) -> Plot | None:
    """What is cheapest at each ratio of a miss to a false alarm, and where a scenario's best cut-off pays."""
    w, ranges, spans = view.words, dict[str, list[Row]](), _spans(view)
    if not spans:
        return None
    names = view.measure.names(view.models, view.width(FULL) * 0.38 - 70)
    for row in spans:
        who = names[row["model"]] if row["model"] else capital(row["who"])
        ranges.setdefault(w.say("{who} is cheapest", who=who), []).append(row)
    priced = {cost.name: cost.ratio for cost in view.results.settings.cost[:MOST_SCENARIOS] if cost.ratio}
    ranges |= _paying(view, priced)

    def ratio(value: float) -> str:
        return f"{w.about(value)}:1" if value >= 1 else f"1:{w.about(1 / value)}"

    title = w.say("What a miss costs, against one {false_alarm} (on this data)")
    titles = title, w.say("Miss : {false_alarm}")
    axis = Axis(-2, 3, {power: ratio(10.0**power) for power in range(-2, 4)}, titles)  # In powers of ten.
    room = view.width(FULL) * 0.5 / max(len(priced), 2 if view.request.for_phone else 3)
    names, guides = view.measure.names(priced, room), {}
    for name, value in priced.items():
        if 0.01 <= value <= 1000:
            message = N_("{name} ({ratio})") if w.is_named(name) else N_("your costs, {ratio}")
            guides[log10(value)] = w.say(message, name=names[name], ratio=ratio(value))
    cells = [[RowMark(0, Look(WHITE), bar=True)] for _ in ranges]
    if plot := row_chart(view, list(ranges), [RowPanel(axis, cells, guides=guides)], FULL, wrap=True):
        plot.boxes = []
        for place, (name, found) in enumerate(ranges.items()):
            for row in found:
                corners = log10(row["low"]), place + 0.2, log10(row["high"]), place + 0.8
                tip = w.captioned(name, w.span(ratio(row["low"]), ratio(row["high"])))
                plot.add(Box(*corners, row["colour"], tip, row))
        plot.finding = _widest(view, spans, next(iter(priced.values()), 0))
    return plot


def _spans(view: View) -> list[Row]:
    """A model is named only if a test puts it ahead of the others. The rest share their ranges."""
    ahead = {view.winner("auc") or view.winner("accuracy")}
    ahead |= {view.winner("best_cost", name) or view.winner("cost", name) for name in view.scenarios}
    spans = list[Row]()
    for row in rows(view.results.ratio_ranges):
        if row["model"] is None:
            row.update(who=view.words.baseline(row["policy"]), colour=PALE, is_baseline=True)
        elif row["model"] in ahead or len(view.results.models) == 1:
            row.update(who=view.words.name(row["model"]), colour=view.looks[row["model"]].colour)
        else:
            row.update(who=view.say("one of the models"), colour=MUTED, model=None)
        if spans and spans[-1]["who"] == row["who"]:
            row["low"] = spans.pop()["low"]
        spans.append(row)
    return spans


def _widest(view: View, spans: list[Row], ratio: float) -> str:
    """A model's range: the one that holds the user's ratio, or else the widest."""
    w, own = view.words, [span for span in spans if not span["is_baseline"]]
    if not own:
        return w.say("At no ratio of costs does a model beat flagging nobody or everybody")
    row = max(own, key=lambda span: (span["low"] <= ratio <= span["high"], span["high"] / span["low"]))
    if len(spans) == 1:
        return w.say("On these {cases}, {who} is cheapest at every ratio of costs shown", who=row["who"])
    message = N_(
        "On these {cases}, {who} is cheapest while a miss costs {span} times as much as one {false_alarm}"
    )
    return w.say(message, who=row["who"], span=w.span(w.about(row["low"]), w.about(row["high"])))


def _paying(view: View, scenarios: Collection[str]) -> dict[str, list[Row]]:
    """The ratios over which each cheapest cut-off beats the current one, and flagging nobody or everybody."""
    ranges, colour = {}, mix(view.look.colour, WHITE, 0.55)
    for row in rows(view.results.savings, model=view.model, saves=True, beats_baseline=True):
        low, high = max(row["holds_from"] or 0, 0.01), min(row["holds_to"] or 1000, 1000)
        if row["scenario"] in scenarios and row["threshold"] is not None and low < high:
            cut_off = view.words.advised(view.model, row["threshold"])
            span = Row(model=view.model, low=low, high=high, colour=colour)
            ranges[view.say("A cut-off of {cut_off} pays", cut_off=cut_off)] = [span]
    return ranges
