"""What weighing the models against each other showed, and what stands in the way of comparing them."""

from collections.abc import Iterator

from reportgen.advice.duels import coverage, scores_fewer
from reportgen.advice.finding import Finding, rule
from reportgen.evaluation.results import Results
from reportgen.statistics import ALPHA


@rule
def from_the_advice(results: Results) -> tuple[Finding, ...]:
    return results.advice.findings


@rule
def comparability(results: Results) -> Iterator[Finding]:
    if len(results.models) < 2:
        return
    if not results.description.paired:
        yield Finding("unpaired", "note")
        if not results.settings.randomised:
            yield Finding("different_cases", "warning")
    shares = coverage(results)
    busiest = max(shares, key=shares.__getitem__)
    for model in results.models:
        if scores_fewer(shares, model, busiest):
            yield Finding("partial_coverage", "warning", model, {"share": shares[model], "other": busiest})


@rule
def winners(results: Results) -> Iterator[Finding]:
    """The cheapest model in each scenario. Only one that is clearly cheapest is named."""
    scenarios, models = [cost.name for cost in results.settings.cost], results.models
    if not (scenarios[1:] and models[1:] and results.description.paired) or results.goal in ("top", "limit"):
        return
    are_tuned = len(results.savings) == len(models) * len(scenarios)
    policy, metric = ("best", "best_cost") if are_tuned else ("current", "cost")
    won: dict[str, list[str]] = {}
    for scenario in scenarios:
        costs = {model: results.cost(model, scenario, policy)["cost"] for model in models}
        if None in costs.values():
            return
        first, second, *_ = sorted(models, key=costs.__getitem__)
        p_value = results.pair(first, second, metric, scenario)["p_adjusted"]
        if p_value is not None and p_value < ALPHA:
            won.setdefault(first, []).append(scenario)
    if len(won) > 1:
        yield Finding("winner_changes", "warning", facts={"winners": won})
    elif list(won.values()) == [scenarios]:
        yield Finding("same_winner", "good", next(iter(won)))
