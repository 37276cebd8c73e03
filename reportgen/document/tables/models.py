"""Tables on the whole data: the models side by side, their gaps, and the checks on them."""

from collections.abc import Iterable
from typing import Any

from reportgen.document.blocks import Cell, Table
from reportgen.document.report import MOST_MODELS, Report
from reportgen.document.tables.columns import (
    Column,
    build,
    custom,
    cut_for_paper,
    figure,
    model_name,
    more_models,
    priced,
)
from reportgen.evaluation.tables import Row, rate, rows, turned
from reportgen.messages import N_
from reportgen.statistics import ALPHA
from reportgen.wording import DASH, capital, short_names

_MEASURES = {
    "auc": N_("AUC"),
    "accuracy": N_("Accuracy"),
    "cost": N_("Cost, untuned"),
    "best_cost": N_("Cost at best cut-off"),
}
_IN_FORCE = N_("Kappa, accuracy and the share caught are at the cut-offs in force, not the advised one.")
_AS_PROFIT = _MEASURES | {"cost": N_("Profit, untuned"), "best_cost": N_("Profit at best cut-off")}


def scoreboard(
    report: Report, most: int = MOST_MODELS, intervals: bool = False, untuned: bool = True
) -> Table:
    """The models in order of merit. Without `untuned`, no figure depends on a cut-off in force."""
    w, results = report.words, report.current
    found = [_standing(report, model) for model in report.leaders(most) if model in results.models]
    decides = untuned and any(row["accuracy"] is not None for row in found)

    def name(row: Row) -> Cell:
        if not row["model"]:
            return Cell(w.say("naive model"), style="faint")
        note = w.say("in use") if row["model"] == report.settings.champion else ""
        return Cell(w.model(row["model"]), note, model=row["model"])

    def noted(metric: str) -> Column:
        return figure(report, metric, note=lambda row: (w.interval if intervals else w.band)(metric, row))

    columns: dict[str, Column] = {w.say("Model"): name, w.say("AUC"): noted("auc")}
    if decides:
        is_ordered = report.settings.ordered and not results.is_binary
        title, kappa = (N_("Weighted kappa"), "quadratic_kappa") if is_ordered else (N_("Kappa"), "kappa")
        columns[w.say(title)] = noted(kappa)
        columns |= {
            w.say("Accuracy"): figure(report, "accuracy"),
            w.say("Caught"): figure(report, "recall", 0),
        }
    note = more_models(report, shown := len(report.leaders(most)))
    if note and len(report.models) <= MOST_MODELS:
        rest = len(report.models) - shown
        note = w.say_n("The other one is compared inside.", "The other {n} are compared inside.", rest)
    is_priced = report.goal in ("cost", "accuracy")
    return build(
        [*found, _naive(report)] if decides else found,
        columns | _by_goal(report, decides),
        note,
        decides and report.ranks and report.advice.advised and w.say(_IN_FORCE),
        is_priced and (decides or not report.results.description.paired) and report.priced_as,
        report.since,
        role="models",
    )


def _by_goal(report: Report, decides: bool) -> dict[str, Column]:
    w = report.words
    if report.goal == "top":
        return {
            w.say("On the list"): figure(report, "top_recall", 0),
            w.say("Lift"): figure(report, "top_lift"),
        }
    if report.goal == "limit":
        return {w.say("Caught within limit"): lambda row: w.share(row["within_limit"])}
    if report.scenario:
        titles = (_MEASURES["cost"], _AS_PROFIT["cost"]) if report.ranks else ()
        untuned = priced(report, "current", *titles) if decides else {}
        return untuned | priced(report, "validated", _MEASURES["best_cost"], _AS_PROFIT["best_cost"])
    if decides:
        return {w.say("Flags right"): figure(report, "precision", 0)} | custom(report, 1)
    return {w.say("Average precision"): figure(report, "average_precision")} | custom(report, 1)


def _cost(report: Report, model: str, policy: str) -> float | None:
    row = report.current.cost(model, report.scenario, policy) if report.scenario else Row()
    found: float | None = row["cost" if report.results.description.paired else "cost_per_1000"]
    return found


def _standing(report: Report, model: str) -> Row:
    costs = {policy: _cost(report, model, policy) for policy in ("current", "validated")}
    caught = rate(report.current.within_limit(model), "tp", "fn")
    return Row(report.current.whole(model) | costs, within_limit=caught, validated_is_estimate=True)


def _naive(report: Report) -> Row:
    lead = report.current.whole(report.lead)
    row = Row(accuracy=lead["naive_accuracy"], too_few=True)
    if report.is_binary:
        everybody = lead["naive_class"] == report.classes[1]
        row["recall"] = float(everybody) if lead["positives"] else None
        row["current"] = _cost(report, report.lead, "flag_all" if everybody else "flag_none")
    return row


def matrix(report: Report, model: str | None = None) -> Table:
    """A model's confusion matrix: a row for each actual class."""
    w, names = report.words, short_names(report.classes, 16)
    found = rows(report.results.confusion, model=model or report.lead)
    counts = {(row["actual"], row["predicted"]): row["count"] for row in found}

    def row(actual: str) -> list[Cell]:
        cells = [Cell(w.count(counts.get((actual, c), 0)), style="strong" * (actual == c)) for c in names]
        return [Cell(names[actual]), *cells]

    titles = [w.say("Actual class"), *(w.say("Said “{label}”", label=name) for name in names.values())]
    return Table([*map(Cell, titles)], [*map(row, names)])


def comparisons(report: Report, most: int = 14, models: int = MOST_MODELS) -> Table:
    """The lead model against each of the others: on every measure if they fit, else on the deciding one."""
    w, lead, scenario = report.words, report.lead, report.scenario
    pairs = (
        Row(report.current.pair(lead, other, metric, scenario if "cost" in metric else None), metric=metric)
        for metric in _MEASURES
        for other in report.leaders(models)
    )
    found = [pair for pair in pairs if pair["difference"] is not None]
    size = len(found) + len(_MEASURES) * len(report.models[models:])
    if len(found) > most:
        order = ("best_cost", "cost", "auc", "accuracy") if report.goal == "cost" else _MEASURES
        deciding = next(metric for metric in order if any(row["metric"] == metric for row in found))
        found = [row for row in found if row["metric"] == deciding]
    if report.is_profit(scenario):
        found = [Row(turned(row), other=row["other"]) if "cost" in row["metric"] else row for row in found]
    titles = _AS_PROFIT if report.is_profit(scenario) else _MEASURES
    short = short_names(report.models, 16)

    def gap(row: Row, value: float) -> str:
        if row["metric"] == "auc":
            return w.signed(value, 3 if abs(row["difference"]) >= 0.001 else 4)
        return w.signed(value * 100, 1) if row["metric"] == "accuracy" else "+" * (value > 0) + w.money(value)

    def interval(row: Row) -> str:
        return DASH if row["low"] is None else w.span(gap(row, row["low"]), gap(row, row["high"]))

    def verdict(row: Row) -> Cell:
        if row["p_adjusted"] is None or row["p_adjusted"] >= ALPHA:
            text = w.say("can’t be tested") if row["p_adjusted"] is None else w.say("could be noise")
            return Cell(text, style="faint", is_prose=True)
        wins = (row["difference"] < 0) == ("cost" in row["metric"] and not report.is_profit(scenario))
        return Cell(short[lead if wins else row["other"]], style="strong" if wins else "bad", is_prose=True)

    measures = {row["metric"] for row in found}
    is_priced = bool(measures & {"cost", "best_cost"})
    table = build(
        found,
        {
            w.say("Against"): model_name(report, "other"),
            w.say("On"): lambda row: Cell(w.say(titles[row["metric"]]), is_prose=True),
            w.say("Gap"): lambda row: gap(row, row["difference"]),
            w.say("95% interval"): interval,
            w.say("Adjusted p"): lambda row: w.p_value(row["p_adjusted"]),
            w.say("Ahead"): verdict,
        },
        w.say("Each gap is {model} minus the other model.", model=w.name(lead)),
        "accuracy" in measures and w.say("Accuracy is in percentage points."),
        is_priced and report.priced_as,
        report.since,
        w.say("The p-values allow for the number of comparisons; the intervals don’t."),
    )
    return cut_for_paper(table, size, lambda most: comparisons(report, most, len(report.models)))


def verdicts(report: Report, checks: Iterable[Any], subject: str = "") -> Table:
    """Each check has a `status`, a `demand` and its evidence as `text`."""
    say = report.words.say
    results = {"passed": Cell(say("Passed"), style="good"), "failed": Cell(say("Failed"), style="bad")}
    other = Cell(say("Not applicable"), style="faint")
    titles = [Cell(subject or say("Check")), Cell(say("Result")), Cell(say("Evidence"))]
    lines = [
        [Cell(capital(c.demand)), results.get(c.status, other), Cell(c.text, is_prose=True)] for c in checks
    ]
    return Table(titles, lines, role="verdicts")
