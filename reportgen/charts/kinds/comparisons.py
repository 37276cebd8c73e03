"""Models beside each other, with intervals."""

from dataclasses import replace

from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.prices import Prices
from reportgen.charts.kinds.row_chart import RowMark, RowPanel, estimate, reach, row_chart
from reportgen.charts.layout import axes
from reportgen.charts.layout.plot import Entry, Plot
from reportgen.charts.theme import FAINT, INK, WHITE, Look, mix
from reportgen.charts.view import FULL, HALF, View, is_clear
from reportgen.evaluation.tables import Row, turned
from reportgen.messages import N_

_MULTICLASS_RATES = {
    "accuracy": N_("Predictions right"),
    "macro_recall": N_("Found, in the average class"),
    "macro_precision": N_("Right, in the average class"),
}
_RATES = ("accuracy", "recall", "specificity", "precision")
_DIFFERENCES = {
    "auc": N_("Difference in AUC"),
    "accuracy": N_("Difference in accuracy"),
    "cost": N_("Difference in cost"),
    "cost_per_1000": N_("Difference in cost per {n}"),
    "profit": N_("Difference in profit"),
    "profit_per_1000": N_("Difference in profit per {n}"),
    "best_profit": N_("Difference in profit at the best cut-off"),
    "best_profit_per_1000": N_("Difference in profit at the best cut-off per {n}"),
    "best_cost": N_("Difference in cost at the cheapest cut-off"),
    "best_cost_per_1000": N_("Difference in cost at the cheapest cut-off per {n}"),
}


@ChartKind("rates", N_("The main rates, with their intervals"), has_few_rows=True)
def rates(view: View) -> Plot | None:
    """Accuracy beside the naive model's, and the main rates, with intervals."""
    w, shown = view.words, list(view.models) if len(view.models) <= 3 else [view.model]
    named = {metric: w.say(name) for metric, name in _MULTICLASS_RATES.items()}
    named = {metric: view.titles(metric)[1] for metric in _RATES} if view.results.is_binary else named
    cells = [[estimate(view, metric, view.results.whole(m), w.model(m)) for m in shown] for metric in named]
    if all(mark.value is None for mark in cells[0]):
        return None
    names, naive = list(named.values()), view.whole["naive_accuracy"]
    names.insert(1, w.say("Right by the naive model"))
    text = w.figure("accuracy", naive)
    cells.insert(1, [RowMark(naive, Look(FAINT), text, w.captioned(names[1], text))])
    if len(shown) == 1:
        cells = [[_as_bar(mark)] for (mark,) in cells]
    if plot := row_chart(view, names, [RowPanel(axes.shares(w, steps=4), cells)], HALF, wrap=True):
        view.key_models(plot, shown)
        if view.whole["accuracy"] is not None:
            ours, text = w.shares(view.whole["accuracy"], naive)
            fields = {"model": w.name(view.model), "ours": ours, "naive": text}
            plot.finding = w.say("{Model} is {ours} accurate, against the naive model’s {naive}", **fields)
    return plot


def _as_bar(mark: RowMark) -> RowMark:
    """Pale enough for its interval to show on top."""
    pale = replace(mark.look, colour=mix(mark.look.colour, WHITE, 0.4))
    return mark if mark.ring else mark._replace(bar=True, look=pale)


@ChartKind("models", N_("The models, with their intervals"), ("metric",), shows_every_model=True)
def models(view: View) -> Plot | None:
    """One metric for each model, with intervals."""
    metric, found = view.metric("auc", "kappa"), [view.results.whole(model) for model in view.models]
    cells = [[estimate(view, metric, row, view.words.model(row["model"]))] for row in found]
    panel = RowPanel(view.metric_axis(metric, reach(cells), 4), cells)
    if plot := row_chart(view, list(view.models), [panel], HALF):
        plot.finding = view.extent(metric, found, N_("{Measure} runs from {low} to {high} across the models"))
        if (pairs := view.pairs(metric)) and not any(map(is_clear, pairs)):
            name = view.words.metric(metric).name
            plot.finding = view.say("{Measure} doesn’t tell the models apart", measure=name)
    return plot


@ChartKind(
    "differences",
    N_("The gaps between models, with their intervals"),
    ("metric", "scenario"),
    shows_every_model=True,
)
def differences(view: View) -> Plot | None:
    """Gaps between models in `auc`, `accuracy`, `cost` or `best_cost`. Past six, those with `model`."""
    pairs = view.pairs(view.request.metric or ("auc" if view.pairs("auc") else "accuracy"), view.scenario)
    pairs = [row for row in pairs if len(pairs) <= 6 or view.model in (row["model"], row["other"])]
    if not (pairs := [turned(row) if row["other"] == view.model else row for row in pairs]):
        return None
    metric, w, is_money = pairs[0]["metric"], view.words, pairs[0]["scenario"] is not None
    if is_money and Prices(view, pairs[0]["scenario"]).is_profit:  # A profit is a cost turned round.
        metric = metric.replace("cost", "profit")
        pairs = [Row(turned(row), model=row["model"], other=row["other"], metric=metric) for row in pairs]
    names = view.measure.names(view.models, view.width(FULL) * 0.19 - 12)
    labels = [f"{names[pair['model']]} − {names[pair['other']]}" for pair in pairs]
    cells = [[_difference(view, pair, label)] for pair, label in zip(pairs, labels, strict=True)]
    label = axes.amount(w) if is_money else axes.plain(w) if metric == "auc" else axes.percent(w)
    title = w.say(_DIFFERENCES.get(metric, N_("Difference")), n=w.count(1000))
    cheaper, better = N_("left of zero, the first is cheaper"), N_("right of zero, the first is better")
    side = cheaper if "cost" in metric else better
    axis = axes.spanning(
        [0, *reach(cells)], label, w.captioned(title, w.say(side)), title, w.say("Difference")
    )
    panel = RowPanel(axis.of("difference"), cells, guides={0: w.say("no difference")})
    if plot := row_chart(view, labels, [panel], FULL):
        kinds = set(map(is_clear, pairs))
        several = [w.say("could be noise, allowing for the number of comparisons")] * (len(view.models) > 2)
        unsure = view.measure.choose(plot.width - 20, *several, w.say("could be noise"))
        plot.key += [Entry(w.say("more than noise"), Look(INK))] * (True in kinds)
        plot.key += [Entry(unsure, Look(INK), "ring")] * (False in kinds)
        some, none = N_("Only a solid dot is a gap beyond noise"), N_("No gap shown is beyond noise")
        plot.finding = w.say(some if True in kinds else none)
    return plot


def _difference(view: View, pair: Row, label: str) -> RowMark:
    def written(value: float) -> str:
        sign = "+" * (value > 0)
        if pair["scenario"] is not None:
            return sign + view.words.money(value)
        return view.words.signed(value) if pair["metric"] == "auc" else sign + view.words.share(value, 1)

    text, low, high = written(pair["difference"]), pair["low"], pair["high"]
    interval = "" if low is None else f" ({view.words.span(written(low), written(high))})"
    tip = view.words.captioned(label, text + interval)
    return RowMark(pair["difference"], Look(INK).of(**pair), text, tip, low, high, ring=not is_clear(pair))
