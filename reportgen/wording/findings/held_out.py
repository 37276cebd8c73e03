"""Training rows against held-out ones, and the spread over folds."""

from reportgen.advice.finding import Finding
from reportgen.messages import N_
from reportgen.wording import notes
from reportgen.wording.statement import Sentences, headed, words
from reportgen.wording.voice import Wording


def _gap(w: Wording, f: Finding) -> dict[str, str]:
    metric = f.facts["metric"]
    seen, unseen = w.apart(metric, f.facts["value"], f.facts["reference"])
    return {"metric": w.metric(metric).name, "seen": seen, "unseen": unseen}


@words("overfit")
def _overfit(w: Wording, f: Finding) -> Sentences:
    text = w.say(
        "{Model} does much better on the {cases} that it learnt from than on new ones: {metric} {seen} "
        "against {unseen}. Expect the lower figure, which is the one that this report uses.",
        **_gap(w, f),
    )
    return Sentences(text, w.say("{Model} does much better in training than on new {cases}"))


@words("training_gap")
def _training_gap(w: Wording, f: Finding) -> Sentences:
    text = w.say(
        "{Model}’s {metric} is {seen} on the {cases} that it learnt from, and {unseen} on new ones.",
        **_gap(w, f),
    )
    return Sentences(text, w.say("{Model} shows no clear, large fall from training to new {cases}"))


@words("training_rows", "cluster_gaps", "validation_rebalanced", "validation_unlike_test")
def _doubtful_rows(w: Wording, f: Finding) -> Sentences:
    return Sentences(*notes.sentences(w, [f.facts["note"]]))


@words("fold_spread")
def _fold_spread(w: Wording, f: Finding) -> Sentences:
    metric, has_folds = f.facts["metric"], f.facts["has_folds"]
    low, high = w.apart(metric, f.facts["low"], f.facts["high"])
    headline = w.say(
        N_("Across {n} folds, {model}’s {metric} runs from {low} to {high}")
        if has_folds
        else N_("Across {n} repeats, {model}’s {metric} runs from {low} to {high}"),
        n=w.count(f.facts["n"]),
        metric=w.metric(metric).name,
        low=low,
        high=high,
    )
    why = has_folds and w.say("Each fold holds only some of the {cases}, so it varies more than the whole.")
    if has_folds and f.facts["is_pooled_lower"]:
        why = w.say(
            "The figure for all the {cases} is lower than any of these, since the folds’ scores are on "
            "different scales. The cut-off may not carry over to a newly trained model."
        )
    return headed(w, headline, why)
