"""Whether one model is really better than another."""

from collections.abc import Mapping
from typing import Any

from reportgen.advice.finding import Finding
from reportgen.evaluation.tables import Row, rate
from reportgen.messages import N_
from reportgen.wording import goals
from reportgen.wording.statement import Sentences, headed, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording

_GAPS = {
    "auc": N_("{Model} has an AUC of {ours}, against {theirs} for {other}."),
    "accuracy": N_("{Model} is right {ours} of the time, against {theirs} for {other}."),
    "cost": N_("At its best, {model} comes to {ours}, against {theirs} for {other}."),
    "fn": N_("At its best, {model} catches {ours} of {positives}, against {theirs} for {other}."),
    "fp": N_("At its best, {model} flags {ours} of {negatives}, against {theirs} for {other}."),
}
_OBSTACLES = {
    None: N_("The gap is more than noise."),
    "too_few": N_("There is too little to tell them apart by."),
    "noise": N_("The gap could be noise."),
    "slight": N_("The gap is too small to be worth a change."),
    "baseline": N_("But {model} doesn’t clearly beat doing without a model."),
    "different_cases": N_(
        "But they are not known to have met the same {cases}, and one may have had easier ones."
    ),
    "partial_coverage": N_("But {model} gives no score for many {cases} that {other} scores."),
    "latest_periods": N_("But that lead is gone in the latest periods."),
    "catches_fewer": N_("But it catches fewer {positives} when it flags as many as {other} does."),
    "no_cut_off": N_("But with no goal, and no working cut-off today, it can’t be given one."),
    "kappa": N_("But the two figures of agreement, accuracy and kappa, favour different models."),
    "faulty": N_("But its figures can’t be trusted until the fault in the data is cleared up."),
}


def gap(w: Wording, duel: Mapping[str, Any]) -> str:
    """How the two models of a duel stand."""
    names = {key: w.name(duel[key]) for key in ("model", "other")}
    measure, values = duel["measure"], (duel["ours"], duel["theirs"])
    if measure in ("cost", "fn", "fp") and values[1] is None:
        return w.say("{Model} can meet the limits, and {other} can’t.", **names)
    if measure == "baseline":
        return w.say("{Model} clearly beats doing without a model, and {other} doesn’t.", **names)
    if None in values:
        return w.say("{Model} and {other} have no figure in common to compare.", **names)
    row, advised = w.results.current.whole(duel["other"]), w.results.advice.advised
    if measure in ("fn", "fp") and advised and advised.model in (duel["model"], duel["other"]):
        # As page one has it: at the rounded cut-off.
        rest, size = ("tp", row["positives"]) if measure == "fn" else ("tn", row["n"] - row["positives"])
        loss = size * (rate(Row(vars(advised)), measure, rest) or 0)
        values = (loss, values[1]) if advised.model == duel["model"] else (values[0], loss)
    if measure == "cost":
        ours, theirs = (goals.outcome(w, value, is_estimate=True) for value in values)
    elif measure == "auc":
        ours, theirs = w.apart(measure, *values)
    elif measure == "fn":
        ours, theirs = w.shares(*(1 - value / row["positives"] for value in values))
    else:
        whole = row["n"] - row["positives"] if measure == "fp" else 1
        ours, theirs = w.shares(values[0] / whole, values[1] / whole, int(measure == "accuracy"))
    message = _GAPS[measure]
    has_cut_offs = w.results.is_binary and all(w.results.whole(duel[key])["auc"] is not None for key in names)
    if measure == "cost" and not w.results.description.paired:
        message = N_(
            "For as many {cases}, {model} at its best comes to {ours}, against {theirs} for {other}."
        )
    elif measure == "cost" and has_cut_offs:  # Not "at its best": today's cut-off may happen to do better.
        message = N_("With both cut-offs tuned, {model} would come to {ours}, against {theirs} for {other}.")
    return w.say(message, ours=ours, theirs=theirs, **names)


@words("switch_model", "keep_model", "cannot_tell_yet", "best_model", "no_clear_best")
def _duel(w: Wording, f: Finding) -> Sentences:
    duel, obstacle = f.facts, f.facts["obstacle"]
    names = {key: w.name(duel[key]) for key in ("model", "other")}
    is_tested = obstacle or (duel["measure"] != "baseline" and duel["theirs"] is not None)
    parts = [gap(w, duel), is_tested and w.say(_OBSTACLES[obstacle], **names)]
    more = obstacle == "noise" and duel["more_cases"]
    if more and more < 100 * w.results.whole(duel["model"])["n"]:
        parts.append(w.say("If it is real, roughly {n} more {cases} would show it.", n=w.about(more)))
    if f.code == "best_model":
        headline = w.say("{Model} is the best model", **names)
    elif not obstacle:
        headline = w.say("{Model} is clearly better than {other}", **names)
    elif obstacle == "slight":
        headline = w.say("There is little to choose between {model} and {other}", **names)
    else:
        headline = w.say("The data doesn’t show that {model} is better than {other}", **names)
    return Sentences(sentences(*parts), headline)


@words("unpaired")
def _unpaired(w: Wording, f: Finding) -> Sentences:
    text = w.say("The models’ {cases} could not be matched one to one, so the comparisons are unpaired.")
    scale = w.settings.cost and w.say("Costs are compared per {n}.", n=w.count(1000))
    return Sentences(sentences(text, scale))


@words("different_cases")
def _different_cases(w: Wording, f: Finding) -> Sentences:
    return Sentences(
        w.say(
            "The models are not known to have scored the same {cases}, or to have been given theirs at "
            "random. A gap between them may come from the {cases} alone."
        ),
        w.say("The models met different {cases}"),
        w.say("To compare the models, have them score the same {cases}."),
    )


@words("partial_coverage")
def _partial_coverage(w: Wording, f: Finding) -> Sentences:
    other, share = w.name(f.facts["other"]), w.share(f.facts["share"])
    return headed(
        w,
        w.say("{Model} scores only {share} as many {cases} as {other}", share=share, other=other),
        w.results.description.paired and w.say("The figures cover only the {cases} that every model scored."),
        action=w.say("Find out why {model} leaves so many {cases} unscored."),
    )


@words("reversal")
def _reversal(w: Wording, f: Finding) -> Sentences:
    fields = {"other": w.name(f.facts["other"]), "by": w.breakdown(str(f.by))}
    fields["ours"], fields["theirs"] = w.apart("auc", f.facts["ours"], f.facts["theirs"])
    text = w.say(
        "Within the {by} groups, {model} ranks worse than {other}: AUC {ours} against {theirs}. Its lead "
        "overall comes from telling the groups apart.",
        **fields,
    )
    headline = w.say("{Model} is better overall, but worse within the {by} groups", **fields)
    action = N_("First try {other} with a cut-off of its own for each {by}, which may do better still.")
    return Sentences(text, headline, w.say(action, **fields))


@words("winner_changes")
def _winner_changes(w: Wording, f: Finding) -> Sentences:
    winners = [
        w.say(
            "{model} under {scenarios}",
            model=w.name(model),
            scenarios=w.listed((goals.scenario(w, s) for s in won), 2),
        )
        for model, won in f.facts["winners"].items()
    ]
    text = w.say("The best model depends on the costs: {winners}.", winners=w.listed(winners))
    return Sentences(text, w.say("The best model changes between scenarios"))


@words("same_winner")
def _same_winner(w: Wording, f: Finding) -> Sentences:
    return headed(w, w.say("{Model} is the best model in every scenario"))
