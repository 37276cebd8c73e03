"""Whether one model is really better, and whether to switch."""

from collections.abc import Iterator

from reportgen.findings.finding import Finding
from reportgen.findings.lead import Standing
from reportgen.findings.reading import Reading
from reportgen.wording import join

_TITLES = {
    "auc": "the best model",
    "accuracy": "the most accurate model",
    "cost": "the cheapest model",
    "best_cost": "the cheapest model",
}
_BETTER = {
    "auc": "ranks better",
    "accuracy": "is more accurate",
    "cost": "costs less",
    "best_cost": "costs less",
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
            f"The models’ {reading.nouns.cases} could not be matched one to one, so the "
            "comparisons are unpaired: a gap may come from the cases and not the model."
        )
        text += " Costs are compared per 1,000." if reading.settings.cost else ""
        yield Finding("unpaired", "note", text)


def _best(reading: Reading, standing: Standing) -> Finding:
    first, second = standing.order[:2]
    rest = ", the runner-up" if len(reading.models) > 2 else ""
    return Finding(
        "best_model",
        "good",
        f"{_gap(reading, standing, first, second)}{rest}, and the gap is more than noise.",
        first,
        headline=f"{reading.subject(first)} is {_TITLES[standing.metric]}",
    )


def _no_clear_best(reading: Reading, standing: Standing) -> Finding:
    first, *others = standing.order
    level = [other for other in others if not standing.beats(first, other)]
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
        return Finding(
            "switch_model",
            "warning",
            f"{_gap(reading, standing, lead, champion)}, and the gap is more than noise.",
            lead,
            headline=f"Switch from {name} to {reading.name(lead)}: it {_BETTER[standing.metric]}",
            action=_replacement(reading, champion, lead),
            stress=tuple(map(reading.words.money, switch_costs(reading, lead) or ())),
        )
    level = [model for model in challengers if not standing.beats(champion, model)]
    if not level:
        rivals = "every challenger" if len(challengers) > 1 else reading.name(challengers[0])
        return Finding(
            "keep_model",
            "good",
            f"{_gap(reading, standing, champion, challengers[0])}, and the gap is more than noise.",
            champion,
            headline=f"Keep {name}: it {_BETTER[standing.metric]} than {rivals}",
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
    now, after = map(reading.words.money, costs)
    return f"{action}, at a cut-off of {cut_off}. That would cut the cost from {now} to about {after}."


def _gap(reading: Reading, standing: Standing, model: str, other: str) -> str:
    """`Boosting has an AUC of 0.975 against 0.933 for logistic`."""
    w, metric = reading.words, standing.metric
    values = [standing.value(name, metric) for name in (model, other)]
    if metric == "auc":
        digits = next((d for d in (3, 4, 5) if len({w.figure(metric, v, d) for v in values}) > 1), 3)
        ours, theirs = (w.figure(metric, value, digits) for value in values)
        has = f"has an AUC of {ours}"
    elif metric == "accuracy":
        ours, theirs = w.shares(values[0] or 0, values[1] or 0, 1)
        has = f"is right {ours} of the time"
    else:
        ours, theirs = map(w.money, values)
        has = f"costs {ours}" + ("" if reading.results.description.paired else f" per {w.cases(1000)}")
        has += " at its best cut-off" if metric == "best_cost" else ""
    return f"{reading.subject(model)} {has} against {theirs} for {reading.name(other)}"


def _open_gap(reading: Reading, standing: Standing, model: str, other: str) -> str:
    w, pair = reading.words, standing.pair(model, other)
    if None in (standing.value(name, standing.metric) for name in (model, other)):
        return (
            f"{reading.subject(model)} and {reading.name(other)} have no figure in common to compare them on."
        )
    gap = _gap(reading, standing, model, other)
    if any(reading.whole[name]["too_few"] for name in (model, other)):
        return f"{gap}, on too few {reading.nouns.cases} to tell them apart."
    if pair["difference"] == 0:
        return f"{gap}: there is nothing between them."
    if pair["p_adjusted"] is None:
        return f"{gap}, a gap that can’t be tested on this data."
    text = f"{gap}, a gap that could be noise."
    if pair["more_cases"]:
        text += (
            f" If it is real, roughly {w.about(pair['more_cases'])} more {reading.nouns.cases} would show it."
        )
    return text
