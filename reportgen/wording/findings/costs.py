"""What each model costs under each scenario."""

from reportgen.advice.finding import Finding
from reportgen.messages import N_
from reportgen.settings.costs import Cost
from reportgen.wording import goals
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording


def _scenario(w: Wording, f: Finding) -> Cost:
    return next(cost for cost in w.settings.cost if cost.name == f.scenario)


@words("saving", "keep_cut_off", "set_cut_off", "baseline_as_good", "beats_baseline", "above_baseline")
def _costs(w: Wording, f: Finding) -> Sentences:
    row, model = f.facts, str(f.model)
    fields = {
        "baseline": w.baseline(row["baseline"]),
        "theirs": goals.outcome(w, row["baseline_cost"], name=f.scenario),
        "cut_off": w.advised(model, row.get("threshold")),
    }
    if f.code in ("saving", "set_cut_off"):
        headline = w.say("{Model} does best at a cut-off near {cut_off}", **fields)
        text = w.say(
            "At a cut-off near {cut_off}, {model} comes to {ours}, against {theirs} for {baseline}.",
            ours=goals.outcome(w, row["validated"], is_estimate=True, name=f.scenario),
            **fields,
        )
    elif f.code == "baseline_as_good":
        headline = w.say("At these costs, {model} is not clearly better than {baseline}", **fields)
        text = w.say("No cut-off lets {model} clearly beat {baseline}, which comes to {theirs}.", **fields)
    else:
        text = w.say(
            "As it decides now, {model} comes to {ours}, against {theirs} for {baseline}.",
            ours=goals.outcome(w, row["now"], name=f.scenario),
            **fields,
        )
        headline = w.say("{Model} does better than {baseline} on these {cases}", **fields)
        if f.code == "above_baseline":
            headline = w.say("{Model} does no better than {baseline} on these {cases}", **fields)
        elif f.code == "keep_cut_off":
            headline = w.say("No other cut-off is clearly better for {model}", **fields)
    ignores = {"top": w.say("This ignores the size of the list."), "limit": w.say("This ignores the limit.")}
    prices = goals.named_prices(w, _scenario(w, f))
    return Sentences(sentences(prices, text, ignores.get(w.results.goal)), headline)


@words("advice_holds")
def _advice_holds(w: Wording, f: Finding) -> Sentences:
    low, high = f.facts["holds_from"], f.facts["holds_to"]
    span = w.span(w.about(low), w.about(high))
    if not (low and high):
        span = w.say("over {low}", low=w.about(low)) if low else w.say("under {high}", high=w.about(high))
    cost = _scenario(w, f)
    message = N_(
        "The amounts needn’t be exact. The best cut-off still pays if one miss is worth {span} "
        "{false_alarms}, and this report takes it to be {ratio}."
    )
    if cost.has_value:
        message = N_(
            "The amounts needn’t be exact. The best cut-off still pays if reaching one {positive} earns "
            "{span} times what acting costs, and this report takes it to be {ratio}."
        )
    return Sentences(w.say(message, span=span, ratio=w.trimmed(cost.ratio)))


@words("few_large_amounts")
def _few_large_amounts(w: Wording, f: Finding) -> Sentences:
    text = w.say("A few {cases} have amounts so large that they sway the totals, and with them the advice.")
    return Sentences(sentences(text, w.say("Check that those amounts are right.")))


@words("scenarios_disagree")
def _scenarios_disagree(w: Wording, f: Finding) -> Sentences:
    first, other = (goals.scenario(w, name) for name in (w.settings.cost[0].name, f.facts["scenario"]))
    names = {"first": first, "other": other}
    return Sentences(
        w.say(
            "The decision that is best for {first} gains about {gain} on today’s if those costs apply, "
            "but loses about {loss} if those of {other} do.",
            gain=w.rough_money(max(f.facts["first_saving"], 0)),
            loss=w.rough_money(-f.facts["saving"]),
            **names,
        ),
        w.say("Settle which costs apply: the scenarios call for different decisions"),
        w.say(
            "Decide whether {first} or {other} describes the business, and change nothing until then.",
            **names,
        ),
    )
