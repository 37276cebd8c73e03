"""The user's goals in words: costs, limits and the size of the list."""

from collections.abc import Iterable, Mapping

from reportgen.messages import N_
from reportgen.settings.costs import Cost
from reportgen.wording.voice import Wording

_PRICES = {
    "fn": (N_("{amount} for each miss"), N_("a gain of {amount} for each miss")),
    "fp": (N_("{amount} for each {false_alarm}"), N_("a gain of {amount} for each {false_alarm}")),
    "tp": (N_("{amount} for each correct flag"), N_("a gain of {amount} for each correct flag")),
    "tn": (N_("{amount} for each correct pass"), N_("a gain of {amount} for each correct pass")),
}
# Each limit as a demand, and as a rate that breaks it.
_LIMITS = {
    "max_false_positive_rate": (
        N_("at most {share} of {negatives} flagged"),
        N_("{share} of {negatives} flagged"),
    ),
    "min_recall": (N_("at least {share} of {positives} caught"), N_("only {share} of {positives} caught")),
    "min_precision": (N_("at least {share} of flags right"), N_("only {share} of flags right")),
}
_LISTS = {
    None: N_("the top {size}"),
    "day": N_("the top {size} each day"),
    "week": N_("the top {size} each week"),
    "month": N_("the top {size} each month"),
    "quarter": N_("the top {size} each quarter"),
}


def prices(w: Wording, cost: Cost) -> str:
    """What a scenario says, as sentences."""

    def amount(cell: float | str | None) -> str:
        if isinstance(cell, str):
            return w.say("the amount in {column}", column=w.label(cell))
        return w.money(abs(cell or 0))

    if cost.matrix:
        return w.say("Each kind of mistake has its own cost.")
    if cost.has_value:
        terms = {"action": amount(cost.action), "value": amount(cost.value)}
        if isinstance(cost.success, str):
            message = N_(
                "Acting on one {case} costs {action}. With {positives} it works as often as {column} says, "
                "and is then worth {value}."
            )
            return w.say(message, column=w.label(cost.success), **terms)
        message = N_(
            "Acting on one {case} costs {action}. It works on {share} {positives}, and is then worth {value}."
        )
        if cost.success == 1:
            message = N_("Acting on one {case} costs {action}, and each {positive} reached is worth {value}.")
        return w.say(message, share=w.in_100(cost.success), **terms)
    stated = [
        w.say(messages[not isinstance(cell, str) and cell < 0], amount=amount(cell))
        for key, messages in _PRICES.items()
        if (cell := getattr(cost, key))
    ]
    return (
        w.say("The costs are {prices}.", prices=w.listed(stated)) if stated else w.say("Nothing has a cost.")
    )


def named_prices(w: Wording, cost: Cost) -> str:
    """The same, under the scenario's name where there are others and the name isn't the prices again."""
    if w.settings.cost[1:] and w.is_named(cost.name):
        return w.say("{Scenario}: {prices}", scenario=scenario(w, cost.name), prices=prices(w, cost))
    return prices(w, cost)


def limits(w: Wording, names: Iterable[str] = _LIMITS) -> str:
    """`at most 1% of payers flagged and at least 90% of defaulters caught`."""
    given = {name: bound for name in names if (bound := getattr(w.settings, name)) is not None}
    return w.listed(w.say(_LIMITS[name][0], share=w.percent(bound * 100)) for name, bound in given.items())


def broken(w: Wording, breaches: Mapping[str, float]) -> str:
    """`3.1% of payers flagged`, with the digits that show it to be over the limit."""
    return w.listed(
        w.say(_LIMITS[name][1], share=w.apart("recall", value, getattr(w.settings, name))[0])
        for name, value in breaches.items()
    )


def top_list(w: Wording) -> str:
    """`the top 5,000`, `the top 10% each month`."""
    top = w.settings.top
    size = w.percent(float(top[:-1])) if isinstance(top, str) else w.count(top)
    return w.say(_LISTS[w.results.every], size=size)


def scenario(w: Wording, name: str) -> str:
    return w.say("“{name}”", name=w.scenario(name))


def outcome(w: Wording, cost: float, is_estimate: bool = False, name: str | None = None) -> str:
    """`a cost of $900`, `a profit of about $400`: never a negative cost. `name` is the scenario's."""
    amount = w.say("about {amount}", amount=w.rough_money(abs(cost))) if is_estimate else w.money(abs(cost))
    if cost < 0:
        return w.say("a profit of {amount}", amount=amount)
    if not w.results.is_profit(name or w.results.scenario):
        return w.say("a cost of {amount}", amount=amount)
    return w.say("a loss of {amount}", amount=amount) if cost else w.say("no profit")
