"""Whether one model is really better, and whether to switch."""

from collections.abc import Iterator

from reportgen.findings.costs import stakes
from reportgen.findings.finding import Finding
from reportgen.findings.lead import Standing
from reportgen.findings.reading import Reading
from reportgen.wording import join

_TITLES = {
    "auc": "the best model",
    "accuracy": "the most accurate model",
    "cost": "the cheapest model",
    "best_cost": "the cheapest model",
    "top_recall": "the best model for this list",
    "limited_recall": "the best model within the limit",
    "limited_specificity": "the best model within the limit",
}
_BETTER = {
    "auc": "ranks better",
    "accuracy": "is more accurate",
    "cost": "costs less",
    "best_cost": "costs less",
    "top_recall": "finds more on the list",
    "limited_recall": "catches more within the limit",
    "limited_specificity": "flags fewer by mistake within the limit",
}


def models(reading: Reading, standing: Standing) -> Iterator[Finding]:
    if len(reading.models) < 2:
        return
    champion = reading.settings.champion
    if champion is not None and champion in reading.models:
        yield _champion(reading, standing, champion)
    yield _best(reading, standing) if standing.has_clear_best else _no_clear_best(reading, standing)
    if not reading.results.description.paired:
        text = (
            f"The models’ {reading.nouns.cases} could not be matched one to one, "
            "so the comparisons are unpaired: a gap may come from the cases and not the model."
        )
        text += " Costs are compared per 1,000." if reading.settings.cost else ""
        yield Finding("unpaired", "note", text)


def winner_changes(reading: Reading, standing: Standing) -> Iterator[Finding]:
    scenarios = reading.settings.cost
    if len(scenarios) < 2 or len(reading.models) < 2 or any(row["too_few"] for row in reading.whole.values()):
        return
    metric = "best_cost" if all(reading.saving(m, reading.scenario) for m in reading.models) else "cost"
    winners: dict[str, list[str]] = {}
    clear, tuned = True, metric == "best_cost"
    for scenario in scenarios:
        first, second = standing.ranked(metric, scenario.name)[:2]
        if standing.value(first, metric, scenario.name) != standing.value(second, metric, scenario.name):
            winners.setdefault(first, []).append(reading.scenario_name(scenario))
            clear &= reading.results.description.paired and standing.beats(
                first, second, metric, scenario.name
            )
    if len(winners) > 1:
        parts = [f"{reading.name(model)} under {join(names, most=2)}" for model, names in winners.items()]
        text = f"The cheapest model{', each at its best cut-off,' * tuned} depends on the costs: "
        text += f"{'; '.join(parts)}."
        text += "" if clear else " At least one of these leads could be noise."
        yield Finding(
            "winner_changes",
            "warning" if clear else "note",
            text,
            headline="The cheapest model changes between scenarios",
            action="Settle which costs apply before choosing a model. "
            f"This page assumes {reading.scenario_name(scenarios[0])}.",
        )
    elif [len(names) for names in winners.values()] == [len(scenarios)]:
        (model,) = winners
        headline = f"{reading.subject(model)} is the cheapest model in every scenario{' once tuned' * tuned}"
        text = f"{headline}, on these {reading.nouns.cases}."
        yield Finding("same_winner", "good", text, model, headline=headline)


def _under(reading: Reading, standing: Standing) -> str:
    """A lead on cost holds for one scenario, which must be named if there are others."""
    scenarios = reading.settings.cost
    return (
        f" under {reading.scenario_name(scenarios[0])}" if "cost" in standing.metric and scenarios[1:] else ""
    )


def _best(reading: Reading, standing: Standing) -> Finding:
    first, second = standing.order[:2]
    rest = ", the runner-up" if len(reading.models) > 2 else ""
    return Finding(
        "best_model",
        "good",
        f"{_gap(reading, standing, first, second)}{rest}, and the gap is more than noise.",
        first,
        headline=f"{reading.subject(first)} is {_TITLES[standing.metric]}{_under(reading, standing)}",
    )


def _no_clear_best(reading: Reading, standing: Standing) -> Finding:
    first, *others = standing.order
    level = [other for other in others if not standing.outranks(first, other)]
    names = join([reading.name(model) for model in (first, *level)], most=3)
    return Finding(
        "no_clear_best",
        "note",
        _open_gap(reading, standing, first, level[0]),
        first,
        headline=f"The data can’t separate {names}" if len(level) < 3 else "No model is clearly the best",
    )


def _champion(reading: Reading, standing: Standing, champion: str) -> Finding:
    challengers = [model for model in standing.order if model != champion]
    name, lead = reading.name(champion), standing.lead
    if lead != champion:
        better = _BETTER[standing.metric] + _under(reading, standing)
        prices = f" {stakes(reading, reading.settings.cost[0])}." if switch_costs(reading, lead) else ""
        return Finding(
            "switch_model",
            "warning",
            f"{_gap(reading, standing, lead, champion)}, and the gap is more than noise.{prices}",
            lead,
            headline=f"Switch from {name} to {reading.name(lead)}: it {better}",
            action=_replacement(reading, champion, lead),
            stress=tuple(reading.words.money(abs(cost)) for cost in switch_costs(reading, lead) or ()),
        )
    level = [model for model in challengers if not standing.outranks(champion, model)]
    if not level:
        rivals = "every challenger" if len(challengers) > 1 else reading.name(challengers[0])
        return Finding(
            "keep_model",
            "good",
            f"{_gap(reading, standing, champion, challengers[0])}, and the gap is more than noise.",
            champion,
            headline=f"Keep {name}: it {_BETTER[standing.metric]} than {rivals}{_under(reading, standing)}",
            action=f"Keep {name} in use.",
        )
    return Finding(
        "cannot_tell_yet",
        "note",
        _open_gap(reading, standing, level[0], champion),
        champion,
        headline=f"Can’t tell yet whether {reading.name(level[0])} is better than {name}",
        action=f"Keep {name} for now.",
    )


def switch_costs(reading: Reading, winner: str) -> tuple[float, float] | None:
    """What the champion costs now and its successor at a validated cut-off, where that is a sound saving."""
    champion, saving = reading.settings.champion, reading.saving(winner, reading.scenario)
    if champion in (None, winner) or reading.goal != "cost" or not reading.results.description.paired:
        return None
    now = reading.cost(str(champion), reading.scenario, "current")["cost"]
    is_sound = saving["saves"] and saving["beats_baseline"] and now is not None and saving["validated"] < now
    return (now, saving["validated"]) if is_sound else None


def _replacement(reading: Reading, champion: str, winner: str) -> str:
    """With costs, the new model should also start on the right cut-off."""
    action = f"Replace {reading.name(champion)} with {reading.name(winner)}"
    if not (costs := switch_costs(reading, winner)):
        return f"{action}."
    cut_off = reading.words.advised(winner, reading.saving(winner, reading.scenario)["threshold"])
    action += f", at a cut-off of {cut_off}. That would {reading.words.cheaper('the cost', *costs)}."
    # Much of the saving may need no new model, which the reader should know before paying for one.
    if (own := reading.saving(champion, reading.scenario))["saves"]:
        tuned = reading.words.costs(own["validated"]).replace("s ", " about ", 1)
        action += f" With only its cut-off moved, {reading.name(champion)} would {tuned}."
    return action


def _gap(reading: Reading, standing: Standing, model: str, other: str) -> str:
    """`Boosting has an AUC of 0.975 against 0.933 for logistic`."""
    w, metric = reading.words, standing.metric
    values = [standing.value(name, metric) for name in (model, other)]
    if metric == "auc":
        digits = next((d for d in (3, 4, 5) if len({w.figure(metric, v, d) for v in values}) > 1), 3)
        ours, theirs = (w.figure(metric, value, digits) for value in values)
        has = f"has an AUC of {ours}"
    elif "cost" in metric:
        ours, theirs = map(w.money, values)
        has = f"costs {ours}" + ("" if reading.results.description.paired else f" per {w.cases(1000)}")
        has += " at its best cut-off" if metric == "best_cost" else ""
    else:
        ours, theirs = w.shares(values[0] or 0, values[1] or 0, int(metric == "accuracy"))
        has = {
            "accuracy": f"is right {ours} of the time",
            "top_recall": f"puts {ours} of {reading.nouns.positives} on the list,",
            "limited_recall": f"can catch {ours} of {reading.nouns.positives} within the limit,",
            "limited_specificity": f"can leave {ours} of {reading.nouns.negatives} alone within the limit,",
        }[metric]
    return f"{reading.subject(model)} {has} against {theirs} for {reading.name(other)}"


def _doubt(reading: Reading, standing: Standing, ahead: str, behind: str) -> str:
    """Why a gap that is more than noise doesn't settle it."""
    n, name = reading.nouns, reading.name(behind)
    return {
        "cases": f"their {n.cases} hold different shares of {n.positives}, which alone moves that figure",
        "kappa": f"{name} is further ahead of guessing (kappa), and no costs were given to choose by",
        "goal": f"{name} {_BETTER[standing.goal_metric]}",
    }[standing.doubt(ahead, behind) or "kappa"]


def _open_gap(reading: Reading, standing: Standing, model: str, other: str) -> str:
    w, pair = reading.words, standing.pair(model, other)
    if None in (standing.value(name, standing.metric) for name in (model, other)):
        return f"{reading.subject(model)} and {reading.name(other)} have no figure in common to compare."
    gap = _gap(reading, standing, model, other)
    if any(reading.whole[name]["too_few"] for name in (model, other)):
        return f"{gap}, on too few {reading.nouns.cases} to tell them apart."
    if pair["difference"] == 0:
        return f"{gap}: there is nothing between them."
    if pair["p_adjusted"] is None:
        return f"{gap}, a gap that can’t be tested on this data."
    for ahead, behind in ((model, other), (other, model)):
        if standing.beats(ahead, behind):
            return f"{gap}, but {_doubt(reading, standing, ahead, behind)}."
    text = f"{gap}, a gap that could be noise."
    if pair["more_cases"]:
        more = w.about(pair["more_cases"])
        text += f" If it is real, roughly {more} more {reading.nouns.cases} would show it."
    return text
