"""Costs as charts show them: in money if it was given, and per 1,000 cases where models' rows differ."""

from collections.abc import Iterable

from reportgen.charts.layout import axes
from reportgen.charts.layout.axes import Axis
from reportgen.charts.view import View
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_

BASELINES = {
    "flag_none": N_("flag nobody"),
    "flag_all": N_("flag everybody"),
    "naive": N_("always the safest class"),
}
# By whether it is a profit, and whether the advised amount is the higher.
AGAINST_TODAY = {
    (False, False): N_("The advice costs less than today"),
    (False, True): N_("The advice costs more than today"),
    (True, False): N_("The advice brings less profit than today"),
    (True, True): N_("The advice brings more profit than today"),
}
_TOTALS = {
    False: (N_("Cost per {n} {cases}"), N_("Cost per {n}"), N_("Cost")),
    True: (N_("Profit per {n} {cases}"), N_("Profit per {n}"), N_("Profit")),
}


class Prices:
    """Of one scenario. An `amount` is what is drawn: a cost or a profit."""

    def __init__(self, view: View, scenario: str, across_models: bool = True) -> None:
        self._view, self.scenario = view, scenario
        self.per_1000 = across_models and len(view.models) > 1 and not view.results.description.paired
        self.is_profit = view.results.is_profit(scenario)
        self.sign = -1 if self.is_profit else 1
        self.column = ("profit" if self.is_profit else "cost") + "_per_1000" * self.per_1000
        self.best_name = view.say(
            N_("most profit on this data") if self.is_profit else N_("cheapest on this data")
        )

    def of(self, model: str, cost: float, cases: float | None = None) -> float:
        scale = 1000 / (cases or self._view.results.whole(model)["n"]) if self.per_1000 else 1
        return self.sign * cost * scale + 0.0  # Never a negative zero.

    def policy(self, model: str, policy: str) -> Row:
        """On the whole data. Empty if it has no price."""
        row = self._view.results.cost(model, self.scenario, policy)
        return self._priced(row, row["cost"])

    def advised(self) -> Row:
        view, row = self._view, self._view.advised
        if row["step"] is not None:
            steps = rows(
                view.results.cost_curves, model=row["model"], scenario=self.scenario, threshold=row["step"]
            )
            return self._priced(row, next((step["cost"] for step in steps), None))
        names, decision = [cost.name for cost in view.results.settings.cost], view.results.advice.advised
        costs = dict(zip(names, decision.costs, strict=False)) if row and decision else {}
        return self._priced(row, costs.get(self.scenario))

    def _priced(self, row: Row, cost: float | None) -> Row:
        if cost is None:
            return Row()
        amount = self.of(row["model"] or self._view.model, cost, row["n"])
        return Row({**row, "cost": cost, self.column: amount}, amount=amount, scenario=self.scenario)

    def baseline(self) -> Row:
        """The cheapest way to do without a model."""
        view = self._view
        return self.policy(view.model, view.results.baseline(view.model, self.scenario)["policy"])

    def text(self, amount: float | None) -> str:
        """What-if ratios count in false alarms, which are not money."""
        return self._view.words.money(amount) if self._view.priced else self._view.words.count(amount)

    def naming(self, finding: str) -> str:
        """A finding, with the scenario's name where there are others."""
        is_needed = finding and self._view.results.settings.cost[1:]
        return f"{finding} ({self._view.words.scenario(self.scenario, 24)})" if is_needed else finding

    def titles(self, is_named: bool) -> list[str]:
        w = self._view.words
        totals = _TOTALS[self.is_profit][:2] if self.per_1000 else _TOTALS[self.is_profit][2:]
        titles = [w.say(total, n=w.count(1000)) for total in totals]
        if self._view.priced:
            several = is_named and len(self._view.scenarios) > 1
            return [w.captioned(titles[-1], w.scenario(self.scenario))] * several + titles
        if is_named:
            titles = [w.say("{total} at {ratio}", total=title, ratio=self.scenario) for title in titles]
        return [*(w.say("{total}, in {false_alarms}", total=title) for title in titles), titles[-1]]

    def axis(
        self, amounts: Iterable[float | None], steps: int = 5, is_named: bool = True, base: float = 0
    ) -> Axis:
        """It always reaches `base`, which for bars must be zero."""
        amounts, label = [base, *amounts], axes.amount(self._view.words, self._view.priced)
        axis = axes.spanning(amounts, label, *self.titles(is_named), steps=steps)
        return axis.trimmed(amounts).of(self.column)
