"""Tables of costs and cut-offs, on the rows that the advice rests on."""

from reportgen.document.blocks import Cell, Table
from reportgen.document.report import MOST_MODELS, Report
from reportgen.document.tables.columns import Column, build, count, cut_for_paper, money, more_models, priced
from reportgen.evaluation.costs.limits import breaches
from reportgen.evaluation.tables import Row, rate
from reportgen.messages import N_
from reportgen.wording import DASH

_WAYS = {
    "today": N_("Today"),
    "advised": N_("Advised"),
    "best": N_("Best on these {cases}, not advised"),
    "flag_none": N_("Flag nobody"),
    "flag_all": N_("Flag everybody"),
    "naive": N_("Always say the safest class"),
}
_EXPECTED = N_(
    "The advised amount is what to expect on new {cases}. Those that chose the cut-off flatter it."
)
_RULED_OUT = N_(
    "Only the advice heeds the list and the limits, so another way may look better and be ruled out."
)
_FLATTERED = N_("The best cut-off is priced on the same {cases} that chose it, which flatters it.")


def _decided(report: Report, way: str, scenario: str | None) -> Row:
    """The `today` or the `advised` decision, as a row of `costs`. The advice is priced as on page one."""
    decision = getattr(report.advice, way)
    if not (decision and decision.costs and scenario):
        return Row()
    place = [cost.name for cost in report.settings.cost].index(scenario)
    row = Row(decision.as_object(), policy=way, scenario=scenario, cost=decision.costs[place])
    if way == "advised" and decision.model and scenario == report.scenario:
        today, saving = report.advice.today.cost, report.advice.saving
        expected = report.advice.facts["expected_cost"] if today is None or saving is None else today - saving
        row |= {"cost": expected, "cost_is_estimate": True}
    return row


def _outcomes(report: Report) -> dict[str, Column]:
    w = report.words
    return {
        w.say("Cut-off"): w.to_type,
        w.say("Flagged"): count(report, "flagged"),
        w.say("Caught"): lambda row: w.share(rate(row, "tp", "fn")),
        w.say("False alarms"): count(report, "fp"),
    }


def policies(report: Report, scenario: str) -> Table:
    """Today's decision, the advised one or else the cheapest, and doing without a model."""
    w, advice = report.words, report.advice
    others = [*(() if advice.advised or report.doubts_data else ["best"]), "flag_none", "flag_all", "naive"]
    found = [_decided(report, way, scenario) for way in ("today", "advised")]
    found += [report.current.cost(report.lead, scenario, way) for way in others]

    def way(row: Row) -> Cell:
        has_model = report.models[1:] and row["model"] and row["policy"] in ("today", "advised", "best")
        style = "strong" if row["policy"] == "advised" else ""
        return Cell(w.say(_WAYS[row["policy"]]), w.model(row["model"]) if has_model else "", style=style)

    title = w.say("Profit") if report.is_profit(scenario) else w.say("Cost")
    is_flattered = not report.current.is_tuned_elsewhere
    is_expected = found[1]["cost_is_estimate"] and found[1]["threshold"] is not None
    return build(
        [row for row in found if row["cost"] is not None],
        {w.say("Way to decide"): way, **_outcomes(report), title: money(report, "cost")},
        is_flattered and is_expected and w.say(_EXPECTED),
        report.goal in ("top", "limit") and w.say(_RULED_OUT),
        is_flattered and "best" in others and report.ranks and w.say(_FLATTERED),
    )


def scenarios(report: Report, most: int = 12) -> Table:
    """The scenarios, or else the what-if ratios, side by side."""
    w, results = report.words, report.current
    model = report.lead if report.scenario else report.decider
    names = [cost.name for cost in report.settings.cost] or [*dict.fromkeys(results.what_if["scenario"])]

    def way(name: str, policy: str) -> Row:
        if policy == "advised" or (policy == "today" and report.scenario):
            return _decided(report, policy, report.scenario and name)
        # Under the first scenario the advice is the tuned decision, and has its own column.
        is_told = report.doubts_data or (report.advice.advised and name == report.scenario)
        if policy in ("best", "validated") and is_told:
            return Row()
        return results.cost(model, name, "current" if policy == "today" else policy)

    def amount(*policies: str) -> Column:
        def cell(row: Row) -> Cell | str:
            found = next(filter(None, (way(row["name"], policy) for policy in policies)), Row())
            return money(report, "cost")(found) if report.scenario else w.count(found["cost"])

        return cell

    def name(row: Row) -> Cell:
        kind = w.say("profit") if report.is_profit(row["name"]) else w.say("cost")
        return Cell(w.scenario(row["name"]), kind if any(map(report.is_profit, names)) else "")

    shown = [Row(way(name, "best"), name=name) for name in names[:most]]
    tuned = w.say(
        "“Tuned” is {model} at the best cut-off for that line, whatever the advice.", model=w.name(model)
    )
    rest = len(names) - most
    table = build(
        shown,
        {
            w.say("Scenario") if report.scenario else w.say("Miss : false alarm"): name,
            w.say("Today"): amount("today"),
            w.say("Advised"): amount("advised"),
            w.say("Tuned"): amount("validated", "best"),
            w.say("Its cut-off"): lambda row: w.advised(model, row["threshold"]),
            w.say("It catches"): lambda row: w.share(rate(row, "tp", "fn")),
            w.say("Flag nobody"): amount("flag_none"),
            w.say("Flag all"): amount("flag_all"),
            w.say("Safest class"): amount("naive"),
        },
        any(row["policy"] for row in shown) and tuned,
        rest > 0
        and w.say_n(
            "The Excel export has one more scenario.", "The Excel export has the other {n} scenarios.", rest
        ),
    )
    return cut_for_paper(table, len(names), lambda most: scenarios(report, most))


def limits(report: Report, most: int = MOST_MODELS) -> Table:
    """Each model at its best cut-off within the limit, and the advised one at the advised cut-off."""
    w, results, advised = report.words, report.current, report.advice.advised

    def best(model: str) -> Row:
        if not advised or advised.model != model:
            return Row(results.cost(model, report.scenario, "limited"), model=model)
        return Row(advised.as_object() | _decided(report, "advised", report.scenario), policy="advised")

    def name(row: Row) -> Cell:
        note = w.say("advised") if row["policy"] == "advised" else ""
        return Cell(w.model(row["model"]), note, model=row["model"])

    def untuned(row: Row) -> Cell | str:
        if (figures := results.whole(row["model"]))["accuracy"] is None:
            return DASH
        return (
            Cell(w.say("breaks it"), style="bad") if breaches(report.settings, figures) else w.say("meets it")
        )

    found = [best(model) for model in report.leaders(most) if model in results.models]
    table = build(
        found,
        {
            w.say("Model"): name,
            **_outcomes(report),
            w.say("Wrongly flagged"): lambda row: w.share(rate(row, "fp", "tn"), 1),
            w.say("Flags right"): lambda row: w.share(rate(row, "tp", "fp")),
            **priced(report, "cost"),
            w.say("Untuned"): untuned,
        },
        w.say("The cut-offs were chosen on the validation rows.")
        if results.is_tuned_elsewhere
        else w.say("The cut-offs were chosen on these same {cases}."),
        any(row["tp"] is None for row in found)
        and w.say("Dashes mean that a model has none that meets the limit."),
        more_models(report, len(report.leaders(most))),
    )
    return cut_for_paper(table, len(report.models), lambda most: limits(report, most))
