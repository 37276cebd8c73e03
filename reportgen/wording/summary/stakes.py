"""The executive's two questions: what is it worth, and how sure are we?"""

from reportgen.wording import goals
from reportgen.wording.summary.standpoint import Standpoint


def worth(at: Standpoint) -> str:
    w, advice, decision = at.w, at.advice, at.advised or at.today
    if at.is_stopped or at.action == "settle_goals":
        return w.say("That can’t be said yet.")
    if at.cause and at.cause.code == "no_signal":
        return w.say("As it stands, nothing that the data can show: guessing at random would do as well.")
    row, size = at.figures(decision), w.cases(at.today.cases)
    if advice.saving and advice.saving > 0:
        amount = w.rough_money(advice.saving)
        text = w.say("About {amount} more than today’s decisions, on {size}.", amount=amount, size=size)
        if yearly := advice.saving_per_year:
            text += " " + w.say("That is about {amount} a year.", amount=w.rough_money(yearly))
        return text
    if decision.cost is not None:
        baseline = at.results.baseline(row["model"], at.results.scenario)
        if not decision.model:
            return w.say("The model adds nothing that the data can show.")
        cost = advice.facts.get("expected_cost", decision.cost)
        return w.say(
            "On {size} it comes to {ours}, against {theirs} for {baseline}.",
            size=w.cases(decision.cases),
            ours=goals.outcome(w, cost, is_estimate=bool(at.advised)),
            theirs=goals.outcome(w, baseline["cost"]),
            baseline=w.baseline(baseline["policy"]),
        )
    if not at.results.is_binary:
        ours, naive = w.shares(row["accuracy"], row["naive_accuracy"])
        text = w.say(
            "{ours} of {cases} get the right class, against {theirs} by {naive}.",
            ours=ours,
            theirs=naive,
            naive=w.naive(at.lead),
        )
    elif decision.flagged is None:
        return w.say("That depends on a cut-off, and none has been set.")
    elif not decision.flagged:
        return w.say("Nothing yet, since it flags nobody.")
    else:
        text = w.say(
            "Flagging {size} finds {found}, against about {chance} by picking at random.",
            size=w.cases(decision.flagged),
            found=w.positives(decision.tp or 0),
            chance=w.rough(decision.flagged * row["base_rate"]),
        )
    return " ".join([text, w.say("No costs were given, so this report puts no price on that.")])


def certainty(at: Standpoint) -> str:
    w, row = at.w, at.row
    if at.is_stopped and not at.advice.doubts_data:
        return w.say("Not sure at all: there are too few {cases} of one kind or another to judge.")
    if at.is_stopped:
        return w.say("Until this is cleared up, the figures for {model} can’t be relied on.", model=at.model)
    parts = [w.say("This rests on {size}.", size=w.sample(at.lead))]
    with_interval = (
        key for key in ("top_recall", "auc", "recall", "accuracy") if row[f"{key}_low"] is not None
    )
    if (least := at.advice.facts.get("least_saving", 0)) > 0:
        amount = w.rough_money(least)
        parts.append(w.say("With 95% confidence, the gain is at least about {amount}.", amount=amount))
    elif metric := next(with_interval, None):
        fields = {"model": at.model, "metric": w.metric(metric).name, "span": w.interval(metric, row)}
        parts.append(w.say("With 95% confidence, {model}’s {metric} is {span}.", **fields))
    return " ".join([*parts, w.say("It all assumes that future {cases} resemble these.")])
