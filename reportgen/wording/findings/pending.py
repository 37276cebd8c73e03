"""How a model did on the ripe cases, and whether it is alive on the pending ones."""

from reportgen.advice.finding import Finding
from reportgen.evaluation.tables import rows
from reportgen.messages import N_
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording

_STATES = {
    "sound": N_("{Model}’s predictions up to {last} pass the checks that need no outcomes."),
    "mended": N_("Some of {model}’s predictions for them failed a check, but the latest, of {last}, pass."),
    "failing": N_("{Model}’s latest predictions fail a check, so nothing is estimated from them."),
    "too_few": N_("{Model} has made too few predictions for them to check."),
}


@words("pending")
def _outcomes_pending(w: Wording, f: Finding) -> Sentences:
    facts, last = f.facts, w.day(f.facts["last_day"])
    parts = [_ripe(w, f), _waiting(w, f)]
    # Page one doesn't call the predictions sound while it asks for an input or a feed to be checked.
    moved = rows(w.results.column_changes, model=f.model)
    is_doubted = any(row["kind"] != "shift" and not row["last_day"] for row in moved)
    is_doubted |= bool(rows(w.results.episodes, code="volume_drop", model=f.model))
    if facts["state"] in _STATES and not (is_doubted and facts["state"] == "sound"):
        parts.append(w.say(_STATES[facts["state"]], last=last))
    headline = w.say("The latest {cases} are pending, and have no estimate")
    if row := facts["estimate"]:
        low, value, high = (w.figure("auc", row[key]) for key in ("low", "value", "high"))
        fields = {"period": w.period(row["period"]), "value": value, "range": w.span(low, high)}
        estimate = N_(
            "For {period} its AUC is estimated at {value} ({range}), if its scores keep their meaning."
        )
        parts.append(w.say(estimate, **fields))
        headline = w.say("An estimate for {period}: AUC {range}", **fields)
    if facts["is_stale"]:
        stale = N_("The data has no prediction from {model} after {last}, so it may no longer be running.")
        parts.append(w.say(stale, last=last))
    return Sentences(sentences(*parts), headline)


def _ripe(w: Wording, f: Finding) -> str:
    assert w.results.span
    row, day = f.facts["ripe"], w.day(w.results.span[1])
    metric = next((key for key in ("auc", "accuracy") if row and row[key] is not None), None)
    if metric is None:
        return w.say("The figures for {model} cover the {cases} up to {day}.", day=day)
    fields = {"metric": w.metric(metric).name, "value": w.figure(metric, row[metric]), "day": day}
    if since := f.facts["since"]:
        message = N_("On the {cases} from {first} to {day}, {model}’s {metric} was {value}.")
        return w.say(message, first=w.day(since), **fields)
    return w.say(
        "The figures cover the {cases} up to {day}, on which {model}’s {metric} was {value}.", **fields
    )


def _waiting(w: Wording, f: Finding) -> str:
    pending, cases = w.results.description.pending, f.facts["cases"]
    assert pending
    day = w.day(pending.first_day)
    if not cases:
        return w.say("{Model} has no pending {cases}.")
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
