"""What a reader must know about the data, the last run and the goal."""

from reportgen.advice.finding import Finding
from reportgen.evaluation.grouping import Scope
from reportgen.messages import N_
from reportgen.wording import notes
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import clean, sentences, shorten
from reportgen.wording.voice import Wording

_TRUST = {
    "top": (
        N_("Trust the top of the list, and AUC"),
        N_(
            "Only the top of a ranked list is acted on, so what counts is how many it finds there, with AUC "
            "to compare models. Accuracy and kappa describe a cut-off that plays no part."
        ),
    ),
    "limit": (
        N_("Trust the best cut-off within the limit"),
        N_(
            "A limit must be respected, so what counts is how the model does at the best cut-off within it. "
            "Accuracy ignores the limit, and AUC averages over cut-offs that break it."
        ),
    ),
    "cost": (
        N_("Trust the cost"),
        N_(
            "Mistakes differ in cost, so what counts is the expected cost, with AUC to compare models that "
            "give scores. Accuracy and kappa treat all mistakes alike, and may fall as the decisions get "
            "cheaper."
        ),
    ),
    "accuracy": (
        N_("Trust accuracy and kappa"),
        N_(
            "Both kinds of mistake cost the same, so accuracy, set against the naive model, is what counts. "
            "Kappa shows how much of it is more than luck."
        ),
    ),
    "unstated": (
        N_("Which figure to trust depends on a goal that wasn’t stated"),
        N_(
            "No costs, list size or limit were given. If all mistakes cost the same, trust accuracy and "
            "kappa. If they differ, trust the expected cost, with AUC to compare models. To work down a "
            "ranked list, trust AUC and the top of the list. If false alarms must be very rare, trust the "
            "best cut-off under a cap on them."
        ),
    ),
}
_THINNED_POSITIVES = N_("They include {share} of the {positives}, and the figures say nothing about those.")
_THINNED_CLASS = N_("They include {share} of the {cases} whose outcome is {label}, so the rest are atypical.")
_NOISE = {
    True: N_("That is more than noise."),
    False: N_("That is within the noise of samples this size."),
    None: N_("The data can’t tell that from noise."),
}


@words("which_metric")
def _which_metric(w: Wording, f: Finding) -> Sentences:
    headline, text = map(w.say, _TRUST[f.facts["goal"]])
    if f.facts["goal"] == "unstated" and not w.results.is_binary:
        text = w.say(
            "No costs were given. If all mistakes cost the same, trust accuracy and kappa. If small classes "
            "matter as much as large ones, trust macro recall and macro F1. If mistakes differ in cost, "
            "state what each costs and trust the expected cost."
        )
    return Sentences(text, headline)


@words("model_absent")
def _model_absent(w: Wording, f: Finding) -> Sentences:
    model = w.say("the model “{name}”", name=shorten(clean(f.facts["name"]), 40))
    fields = {"model": model, "others": w.listed(map(w.name, w.results.models), most=3)}
    return Sentences(
        w.say("With no predictions from {model}, the figures are those of {others}.", **fields),
        w.say("{Model} made no predictions for these {cases}", **fields),
        w.say("Find out why {model} has no predictions here.", **fields),
    )


@words("rows_excluded")
def _rows_excluded(w: Wording, f: Finding) -> Sentences:
    reasons, share = f.facts["reasons"], f.facts["of_cases"]
    why = (
        notes.left_out(w, code, n) if len(reasons) > 1 else notes.reason(w, code)
        for code, n in reasons.items()
    )
    text = w.say_n(
        "{n} of the {total} rows ({share}) was left out: {reasons}.",
        "{n} of the {total} rows ({share}) were left out: {reasons}.",
        f.facts["rows"],
        total=w.count(f.facts["ripe"]),
        share=w.share(f.facts["share"]),
        reasons=w.listed(why),
    )
    of_cases = share is not None and w.say("That is {share} of the {cases}.", share=w.share(share))
    bias = f.is_bad and w.say("If they differ from the rest, so will the true figures.")
    description = w.results.description
    if thinned := f.facts.get("thinned"):
        label, message = description.classes[thinned[0]], _THINNED_CLASS
        message = _THINNED_POSITIVES if label == description.positive else message
        bias = w.say(message, share=w.share(thinned[1]), label=w.label(label))
    if lost := description.lost_segments:
        segments = w.listed((w.segment(*keys) for keys in lost), most=3)
        bias = sentences(
            thinned and bias, w.say("No row is left for {segments}. Find out why.", segments=segments)
        )
    return Sentences(sentences(text, of_cases, bias))


@words("stray_predictions")
def _stray_predictions(w: Wording, f: Finding) -> Sentences:
    share = w.share(f.facts["share"])
    text = w.say(
        "{Model} gave an answer that is none of the classes for {share} of the {cases}.", share=share
    )
    wrong = w.say("Such answers count as wrong.")
    if answers := [w.say("“{name}”", name=shorten(clean(answer), 30)) for answer in f.facts["answers"][:2]]:
        wrong = w.say("Such answers, like {answers}, count as wrong.", answers=w.listed(answers))
    where = w.results.is_binary and w.say(
        "They are among the {false_alarms} and the {positives} that it misses."
    )
    return Sentences(
        sentences(text, wrong, where),
        w.say("{Model} gives answers that are none of the classes"),
        w.say("Have those answers put into the classes, and run the report again."),
    )


@words("change")
def _change(w: Wording, f: Finding) -> Sentences:
    row, previous, key = f.facts, w.results.previous, f.facts["metric"]
    figure = w.metric(key).name
    if w.results.models[1:]:
        figure = w.say("{figure} of {model}", figure=figure)
    fields = {"figure": figure, "day": w.day(previous.date_of(f.model, key, Scope())) if previous else ""}
    if row["worse"] is None:
        now = w.figure(key, row["value"])
        return Sentences(w.say("{Figure} is {now}, as in the report of {day}.", now=now, **fields))
    fields["then"], fields["now"] = w.apart(key, row["reference"], row["value"])
    text = w.say("{Figure} fell to {now}, from {then} in the report of {day}.", **fields)
    if row["value"] > row["reference"]:
        text = w.say("{Figure} rose to {now}, from {then} in the report of {day}.", **fields)
    text = sentences(text, w.say(_NOISE[row["clear"]]))
    if not f.is_bad:
        return Sentences(text)
    return Sentences(
        text,
        w.say("{Model} has slipped since the last run"),
        w.say("Find out what has changed in its inputs or its {cases} since the last run."),
    )
