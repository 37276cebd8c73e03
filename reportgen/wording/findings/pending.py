"""How a model did on the ripe cases, and whether it is alive on the pending ones."""

from reportgen.advice.finding import Finding
from reportgen.evaluation.tables import rows
from reportgen.messages import N_
from reportgen.wording.statement import Sentences, words
from reportgen.wording.voice import Wording

_STATES = {
    "sound": N_("{Model}’s predictions up to {last} pass the checks that need no outcomes."),
    "mended": N_("Some of {model}’s predictions for them failed a check, but the latest, of {last}, pass."),
    "failing": N_("{Model}’s latest predictions fail a check, so nothing is estimated from them."),
    "too_few": N_("{Model} has made too few predictions for them to check."),
}


@words("pending")
def pending(w: Wording, finding: Finding) -> Sentences:
    facts, model, last = finding.facts, w.name(finding.model), w.day(finding.facts["last_day"])
    parts = [_ripe(w, finding), _waiting(w, finding)]
    # Page one doesn't call the predictions sound while it asks for one of their inputs to be checked.
    moved = rows(w.results.column_changes, model=finding.model)
    is_doubted = facts["state"] == "sound" and any(r["kind"] != "shift" and not r["last_day"] for r in moved)
    if facts["state"] in _STATES and not is_doubted:
        parts.append(w.say(_STATES[facts["state"]], last=last, model=model))
    if row := facts["estimate"]:
        low, value, high = (w.figure("auc", row[key]) for key in ("low", "value", "high"))
        parts.append(
            w.say(
                "For {period} its AUC is estimated at {value} ({range}), if its scores keep their meaning.",
                period=w.period(row["period"]), value=value, range=w.span(low, high),
            )
        )  # fmt: skip
        headline = w.say(
            "An estimate for {period}: AUC {range}", period=w.period(row["period"]), range=w.span(low, high)
        )
    else:
        headline = w.say("The latest {cases} are pending, and have no estimate")
    if facts["is_stale"]:
        parts.append(
            w.say(
                "The data has no prediction from {model} after {last}, so it may no longer be running.",
                last=last,
                model=model,
            )
        )
    return Sentences(" ".join(parts), headline)


def _ripe(w: Wording, finding: Finding) -> str:
    assert w.results.span
    row, fields = finding.facts["ripe"], {"model": w.name(finding.model), "day": w.day(w.results.span[1])}
    metric = next((key for key in ("auc", "accuracy") if row and row[key] is not None), None)
    if metric is None:
        return w.say("The figures for {model} cover the {cases} up to {day}.", **fields)
    return w.say(
        "The figures cover the {cases} up to {day}, on which {model}’s {metric} was {value}.",
        metric=w.metric(metric).name, value=w.figure(metric, row[metric]), **fields,
    )  # fmt: skip


def _waiting(w: Wording, finding: Finding) -> str:
    pending, cases = w.results.description.pending, finding.facts["cases"]
    assert pending
    day = w.day(pending.first_day)
    if not cases:
        return w.say("{Model} has no pending {cases}.", model=w.name(finding.model))
    if pending.is_stated:
        days = (w.settings.report_date - pending.first_day).days
        return w.say_n(
            "The {size} from {day} on is pending, since outcomes take {delay}.",
            "The {size} from {day} on are pending, since outcomes take {delay}.",
            cases, size=w.cases(cases), day=day, delay=w.say_n("{n} day", "{n} days", days),
        )  # fmt: skip
    return w.say(
        "The {size} from {day} on are pending, since too many of their outcomes are still to come.",
        size=w.cases(cases), day=day,
    )  # fmt: skip
