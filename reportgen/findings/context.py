"""What a reader must know about the data and the goal before trusting any figure."""

from collections.abc import Iterator

from reportgen.findings.changes import changes
from reportgen.findings.finding import Finding
from reportgen.findings.gates import check_gates
from reportgen.findings.reading import Reading
from reportgen.wording import capital, clean, join, shorten

# With more rows than this left out, the rest may not be typical.
_MANY_EXCLUDED = 0.1
_TRUST = {
    "top": (
        "Trust the top of the list, and AUC",
        "Only the top of a ranked list is acted on, so what counts is how many it finds there, "
        "with AUC to compare models. Accuracy and kappa describe a cut-off that plays no part.",
    ),
    "limit": (
        "Trust the best cut-off within the limit",
        "A limit must be respected, so what counts is how the model does at the best cut-off within it. "
        "Accuracy ignores the limit, and AUC averages over cut-offs that break it.",
    ),
    "cost": (
        "Trust the cost",
        "Mistakes differ in cost, so what counts is the expected cost, "
        "with AUC to compare models that give scores. "
        "Accuracy and kappa treat all mistakes alike, and may fall as the decisions get cheaper.",
    ),
    "accuracy": (
        "Trust accuracy and kappa",
        "Both kinds of mistake cost the same, so accuracy, set against the naive model, is what counts. "
        "Kappa shows how much of it is more than luck.",
    ),
    "unstated": (
        "Which figure to trust depends on a goal that wasn’t stated",
        "No costs, list size or limit were given. If all mistakes cost the same, trust accuracy and kappa. "
        "If they differ, trust the expected cost, with AUC to compare models. "
        "To work down a ranked list, trust AUC and the top of the list. "
        "If false alarms must be very rare, trust the best cut-off under a cap on them.",
    ),
}
_IN_ONE_LINE = {
    "top": "Trust the top of the list, as only that is acted on, and AUC to compare models.",
    "limit": "Trust the figures within the limit, as accuracy and AUC ignore it.",
    "cost": "Trust the cost: mistakes differ in price, while accuracy and kappa count them alike.",
    "accuracy": "Trust accuracy and kappa, as both kinds of mistake cost the same.",
    "unstated": "No goal was stated. "
    "Trust accuracy and kappa only if all mistakes cost the same; if not, give their costs.",
}


def failed_gates(reading: Reading) -> Iterator[Finding]:
    for check in check_gates(reading.results):
        if not check.passed:
            yield Finding(
                "gate_failed",
                "critical",
                check.text,
                check.model,
                check.by,
                check.segment,
                headline=check.brief,
                action="Find the cause before relying on these predictions.",
            )


def since_last_run(reading: Reading) -> Iterator[Finding]:
    for change in changes(reading.results):
        if not (change.worse and change.beyond_noise):
            yield Finding("change", "note", change.text, change.model)
            continue
        yield Finding(
            "change",
            "warning",
            change.text,
            change.model,
            clause="it has slipped since the last run",
            action="Find out what has changed in its inputs or its cases since then.",
        )


def absent_models(reading: Reading) -> Iterator[Finding]:
    description, cases = reading.results.description, reading.nouns.cases
    is_private = reading.results.hides_absent_models
    for model in description.absent:
        is_champion = model == reading.settings.champion
        if is_private and not is_champion:
            continue
        name = "the model in use" if is_private else f"the model “{shorten(clean(model), 40)}”"
        headline = f"{capital(name)} made no predictions for these {cases}"
        others = join(map(reading.name, reading.models), most=3)
        yield Finding(
            "model_absent",
            "critical" if is_champion else "warning",
            f"With no predictions from {name}, the figures are those of {others}.",
            headline=headline,
            action=f"Find out why {name} has no predictions here.",
        )


def exclusions(reading: Reading) -> Iterator[Finding]:
    w, description = reading.words, reading.results.description
    reasons = {reason: count for reason, count in description.excluded.items() if count}
    if not reasons:
        return
    total = sum(reasons.values())
    share = total / max(description.rows_read, total)
    why = join(f"{clean(reason)} ({w.count(count)})" for reason, count in reasons.items())
    text = f"{w.count(total)} of the {w.count(description.rows_read)} rows ({w.share(share)}) "
    text += (
        f"{'was' if total == 1 else 'were'} left out: "
        f"{why if len(reasons) > 1 else clean(next(iter(reasons)))}."
    )
    if description.excluded_share is not None:
        share = description.excluded_share
        text += f" That is {w.share(share)} of the {reading.nouns.cases}."
    if share > _MANY_EXCLUDED:
        text += " If they differ from the rest, so will the true figures."
    yield Finding("rows_excluded", "warning" if share > _MANY_EXCLUDED else "note", text)


def which_metric(reading: Reading) -> Iterator[Finding]:
    headline, text = _TRUST[reading.goal]
    if reading.goal == "unstated" and not reading.is_binary:
        text = (
            "No costs were given. If all mistakes cost the same, trust accuracy and kappa. "
            "If small classes matter as much as large ones, trust macro recall and macro F1. "
            "If mistakes differ in cost, give a cost matrix and trust the expected cost."
        )
    line = _IN_ONE_LINE[reading.goal]
    if reading.goal == "unstated" and all(row["accuracy"] is None for row in reading.whole.values()):
        line = "No goal or cut-off was stated, so trust AUC, which needs neither."
    yield Finding("which_metric", "note", text, headline=headline, action=line)
