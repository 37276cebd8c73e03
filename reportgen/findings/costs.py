"""Which cut-off to use, and what it is worth. Only a validated saving is ever promised."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.findings.finding import Finding
from reportgen.findings.lead import Standing
from reportgen.findings.reading import Reading, rate
from reportgen.settings.costs import Cost
from reportgen.wording import a, capital, join

BASELINES = {
    "flag_none": "flagging nobody",
    "flag_all": "flagging everybody",
    "naive": "the cheapest single answer",
}


def costs(reading: Reading, model: str) -> Iterator[Finding]:
    if reading.whole[model]["too_few"]:
        return
    several = len(reading.settings.cost) > 1
    for scenario in reading.settings.cost:
        if not (finding := _advice(reading, model, scenario)):
            continue
        name = f"{reading.scenario_name(scenario)}: " if several else ""
        # A scenario that the user didn't name is called after its costs, which the advice gives anyway.
        finding = replace(finding, scenario=scenario.name, text=name * ("=" not in name) + finding.text)
        if other_goal := {"top": "size of the list", "limit": "limit"}.get(reading.goal):
            finding = replace(finding, severity="note", text=f"{finding.text} This ignores the {other_goal}.")
        yield finding
        if finding.code == "saving" and not other_goal:
            asides = filter(None, (_dearer_now(reading, model, scenario), _holds(reading, model, scenario)))
            yield from (replace(aside, scenario=scenario.name, text=name + aside.text) for aside in asides)


def stakes(reading: Reading, scenario: Cost) -> str:
    """`A miss costs $180 and a false alarm costs $10`, whatever the scenario's cells are."""
    if scenario.matrix:
        return "Each kind of mistake has its own cost"

    def price(cell: float | str) -> str:
        if isinstance(cell, str):
            return f"costs the amount in {reading.words.label(cell)}"
        return f"{'earns' if cell < 0 else 'costs'} {reading.words.money(abs(cell))}"

    cells = {"a miss": scenario.fn, a(reading.nouns.false_alarm): scenario.fp}
    cells |= {"a correct flag": scenario.tp, "a correct pass": scenario.tn}
    return (
        capital(join(f"{name} {price(cell)}" for name, cell in cells.items() if cell)) or "Nothing has a cost"
    )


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
            clear &= standing.beats(first, second, metric, scenario.name)
    if len(winners) > 1:
        parts = [f"{reading.name(model)} under {join(names, most=2)}" for model, names in winners.items()]
        text = f"The cheapest model{', each at its best cut-off,' * tuned} depends on the costs: "
        text += f"{'; '.join(parts)}."
        text += "" if clear else " At least one of these leads could be noise."
        headline = "The cheapest model changes between scenarios"
        yield Finding("winner_changes", "warning" if clear else "note", text, headline=headline)
    elif [len(names) for names in winners.values()] == [len(scenarios)]:
        (model,) = winners
        headline = f"{reading.subject(model)} is the cheapest model in every scenario{' once tuned' * tuned}"
        text = f"{headline}, on these {reading.nouns.cases}."
        yield Finding("same_winner", "good", text, model, headline=headline)


def _advice(reading: Reading, model: str, scenario: Cost) -> Finding | None:
    saving = reading.saving(model, scenario.name)
    if saving["validated"] is None:
        return _fixed_decisions(reading, model, scenario)
    if not saving["beats_baseline"] or saving["threshold"] is None:
        return _baseline_as_good(reading, model, scenario)
    return _saving(reading, model, scenario) if saving["saves"] else _keep_cut_off(reading, model, scenario)


def _total(scenario: Cost) -> str:
    return "the total cost" if scenario.tp or scenario.tn else "the cost of mistakes"


def _saving(reading: Reading, model: str, scenario: Cost) -> Finding:
    w, n, row = reading.words, reading.nouns, reading.whole[model]
    saving, now, best = (
        reading.saving(model, scenario.name),
        reading.cost(model, scenario.name, "current"),
        reading.cost(model, scenario.name, "best"),
    )
    old, new = reading.results.thresholds[model], reading.words.advised(model, best["threshold"])
    flags_more = best["flagged"] > now["flagged"]
    fault = f"raises {w.false_alarms(row['fp'])}"
    if flags_more:
        fault = (
            f"misses {w.share(row['false_negative_rate'])} of {n.positives}"
            if row["tp"]
            else f"catches no {n.positives}"
        )
    whose = f"{reading.name(model)}’s" if len(reading.models) > 1 else "the"
    move = f"flagging where {whose} score is {new} or more"
    if old is not None:
        move = f"{'lowering' if flags_more else 'raising'} {whose} cut-off from {w.cutoff(old, 6)} to {new}"
    before, after, saved = w.money(now["cost"]), w.money(saving["validated"]), w.money(saving["saving"])
    clause = f"{reading.cut_off(model, with_value=False)} {fault}"
    return Finding(
        "saving",
        "warning",
        f"{stakes(reading, scenario)}. {capital(move)} would catch {w.share(rate(best, 'tp', 'fn'))} "
        f"of {n.positives} and cut {_total(scenario)} from {before} to about {after}.",
        model,
        headline=f"{capital(clause)}; a {'lower' if flags_more else 'higher'} one would save about {saved}",
        clause=clause,
        action=f"Set the cut-off to {new}: the saving held on {n.cases} not used to choose it.",
        stress=(before, after),
    )


def _keep_cut_off(reading: Reading, model: str, scenario: Cost) -> Finding:
    w, saving = reading.words, reading.saving(model, scenario.name)
    now, rival = reading.cost(model, scenario.name, "current")["cost"], BASELINES[saving["baseline"]]
    theirs, subject = w.money(saving["baseline_cost"]), reading.subject(model)
    if now is None or now >= saving["baseline_cost"]:
        new, ours = reading.words.advised(model, saving["threshold"]), w.money(saving["validated"])
        clause = f"a cut-off of {new} would save about {w.money(saving['gain'])} against {rival}"
        return Finding(
            "set_cut_off",
            "good",
            f"{stakes(reading, scenario)}. At a cut-off of {new}, {reading.name(model)} would cost about "
            f"{ours}, against {theirs} for {rival}.",
            model,
            headline=capital(clause),
            clause=clause,
            action=f"Set the cut-off to {new}: the saving held on {reading.nouns.cases} not used to choose "
            "it.",
            stress=(ours, theirs),
        )
    saves = f"costs {w.money(saving['baseline_cost'] - now)} less than {rival}"
    return Finding(
        "keep_cut_off",
        "good",
        f"{stakes(reading, scenario)}. At {reading.cut_off(model)}, {reading.name(model)} costs "
        f"{w.money(now)}, against {theirs} for {rival}.",
        model,
        headline=f"{subject} {saves}, and no other cut-off is clearly cheaper",
        clause=f"it {saves}",
        action=f"Keep the cut-off: no other was clearly cheaper on {reading.nouns.cases} not used to choose "
        "it.",
        stress=(w.money(now), theirs),
    )


def _baseline_as_good(reading: Reading, model: str, scenario: Cost) -> Finding:
    w, saving = reading.words, reading.saving(model, scenario.name)
    now, rival = reading.cost(model, scenario.name, "current")["cost"], BASELINES[saving["baseline"]]
    theirs, name = w.money(saving["baseline_cost"]), reading.name(model)
    text = f"{stakes(reading, scenario)}. {capital(rival)} costs {theirs}, and {name} about "
    text += f"{w.money(saving['validated'])} with its cut-off tuned"
    text += "." if now is None else f" and {w.money(now)} at {reading.cut_off(model)}."
    claim = f"{rival} does as well as {name}"
    if min(saving["validated"], saving["validated"] if now is None else now) < saving["baseline_cost"]:
        claim = f"{name} is not clearly cheaper than {rival}"
    action = "Don’t count on a saving from the model at these costs."
    if saving["baseline_saves"]:
        action = (
            f"Simply {rival} would save about {w.money(saving['baseline_saving'])} on the current decisions."
        )
    return Finding(
        "baseline_as_good",
        "warning",
        text,
        model,
        headline=f"At these costs, {claim}",
        clause=f"at these costs it is not clearly cheaper than {rival}",
        action=action,
        stress=(theirs,),
    )


def _fixed_decisions(reading: Reading, model: str, scenario: Cost) -> Finding | None:
    """With labels alone, or more than two classes, there is no cut-off to move."""
    w, now = reading.words, reading.cost(model, scenario.name, "current")["cost"]
    baseline = reading.baseline(model, scenario.name)
    if now is None or not baseline:
        return None
    rival, gap = BASELINES[baseline["policy"]], baseline["cost"] - now
    claim = f"costs {w.money(abs(gap))} {'less' if gap > 0 else 'more'} than" if gap else "costs the same as"
    return Finding(
        "beats_baseline" if gap > 0 else "above_baseline",
        "good" if gap > 0 else "warning",
        f"{stakes(reading, scenario)}. On these {reading.nouns.cases} {reading.name(model)} costs "
        f"{w.money(now)}, against {w.money(baseline['cost'])} for {rival}.",
        model,
        headline=f"{reading.subject(model)} {claim} {rival} on these {reading.nouns.cases}",
        clause=f"it {claim} {rival}",
        action="Keep using it while these costs hold." if gap > 0 else f"At these costs, prefer {rival}.",
        stress=(w.money(now), w.money(baseline["cost"])),
    )


def _dearer_now(reading: Reading, model: str, scenario: Cost) -> Finding | None:
    w, saving = reading.words, reading.saving(model, scenario.name)
    if saving["baseline_saving"] <= 0:
        return None
    now = w.money(reading.cost(model, scenario.name, "current")["cost"])
    text = f"At {reading.cut_off(model)}, {reading.name(model)} cost more here than simply "
    text += f"{BASELINES[saving['baseline']]} would have: {now} against {w.money(saving['baseline_cost'])}."
    return Finding("dearer_than_baseline", "note", text, model)


def _holds(reading: Reading, model: str, scenario: Cost) -> Finding | None:
    w, saving = reading.words, reading.saving(model, scenario.name)
    low, high = saving["holds_from"], saving["holds_to"]
    if scenario.ratio is None or not (low or high):
        return None
    span = (
        f"from {w.about(low)} to {w.about(high)}"
        if low and high
        else f"over {w.about(low)}"
        if low
        else f"under {w.about(high)}"
    )
    return Finding(
        "advice_holds",
        "note",
        f"The costs needn’t be exact: a cut-off of {reading.words.advised(model, saving['threshold'])} is "
        "cheaper than the current decisions, and than flagging nobody or everybody, while a miss costs "
        f"{span} times as much as {a(reading.nouns.false_alarm)}. You gave {w.trimmed(scenario.ratio)}.",
        model,
    )
