"""Faults in the data."""

import polars as pl

from reportgen.advice.finding import Finding
from reportgen.evaluation.tables import rows
from reportgen.messages import N_
from reportgen.wording.dates import beginning, duration
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording

# For each fault of the scores: its headline while it lasts, once it has ended, and where it has no date.
_HEADLINES = {
    "scores_missing": (
        N_("{Model} has left {cases} without a prediction since {since}"),
        N_("{Model} left {cases} without a prediction during {dates}"),
    ),
    "scores_stuck": (
        N_("{Model} has given one answer to all {cases} since {since}"),
        N_("{Model} gave one answer to all {cases} during {dates}"),
        N_("{Model} gives one answer to all {cases}"),
    ),
    "stuck_segment": (
        N_("{Model}’s scores for {segment} have been stuck since {since}"),
        N_("{Model}’s scores for {segment} were stuck during {dates}"),
        N_("{Model}’s scores for {segment} are stuck on one value"),
    ),
    "scores_rescaled": (
        N_("{Model}’s scores have been on another scale since {since}"),
        N_("{Model}’s scores were on another scale during {dates}"),
    ),
    "rescaled_segment": (
        N_("{Model}’s scores for {segment} have been on another scale since {since}"),
        N_("{Model}’s scores for {segment} were on another scale during {dates}"),
    ),
    "hard_labels": (
        N_("{Model}’s scores have been only 0 or 1 since {since}"),
        N_("{Model}’s scores were only 0 or 1 during {dates}"),
        N_("{Model}’s scores are only 0 or 1, so no cut-off can be chosen"),
    ),
    "inverted_score": (
        N_("{Model}’s predictions have pointed the wrong way since {since}"),
        N_("{Model}’s predictions pointed the wrong way during {dates}"),
        N_("{Model}’s predictions point the wrong way"),
    ),
    "inverted_segment": (
        N_("{Model}’s predictions for {segment} have pointed the wrong way since {since}"),
        N_("{Model}’s predictions for {segment} pointed the wrong way during {dates}"),
        N_("{Model}’s predictions point the wrong way for {segment}"),
    ),
}
# For those that come and go, while they last.
_ON_AND_OFF = {
    "scores_stuck": N_("{Model}’s scores have been stuck on and off since {since}"),
    "stuck_segment": N_("{Model}’s scores for {segment} have been stuck on and off since {since}"),
    "scores_rescaled": N_("{Model}’s scores have been on another scale on some days since {since}"),
    "hard_labels": N_("{Model}’s scores have been only 0 or 1 on some days since {since}"),
}


def _told(w: Wording, f: Finding, evidence: list[str], action: str, **fields: str) -> Sentences:
    """The messages of the evidence and the action may name `{segment}` and `{dates}`."""
    if f.by and f.segment is not None:
        fields["segment"] = w.segment(f.by, f.segment)
    if f.period:
        fields |= {"since": beginning(w, f), "dates": duration(w, f)}
    if not f.is_bad:
        evidence = [*evidence, N_("That has ended.")]
        action = N_("Check the decisions that were made during {dates}.")
    headline = _HEADLINES[f.code][2 if not f.period else 0 if f.is_bad else 1]
    if f.is_bad and f.facts["faulty_days"]:
        headline = _ON_AND_OFF[f.code]
    text = " ".join(w.say(sentence, **fields) for sentence in evidence)
    return Sentences(text, w.say(headline, **fields), w.say(action, **fields))


def likewise(w: Wording, f: Finding) -> str:
    """Names a column's other segments with the same lasting fault, since page one tells of one alone."""
    alike = rows(w.results.episodes, pl.col("last_day").is_null(), model=f.model, code=f.code, by=f.by)
    names = dict.fromkeys(row["segment"] for row in alike if row["segment"] != f.segment)
    if not (f.by and names):
        return ""
    listed = w.listed((w.segment(f.by, name) for name in names), most=3)
    return w.say("Also affected: {segments}.", segments=listed)


@words("scores_missing")
def _scores_missing(w: Wording, f: Finding) -> Sentences:
    lost, usual = w.shares(1 - f.facts["during"], 1 - f.facts["before"])
    evidence = N_("During {dates}, none of the {cases} got a prediction from {model}.")
    if f.facts["during"]:
        evidence = N_(
            "During {dates}, {lost} of the {cases} got no prediction from {model}, "
            "against {usual} on other days."
        )
    action = N_(
        "Find out why the scoring has failed, and score the {cases} that were missed. "
        "Until then, the figures say nothing about them."
    )
    return _told(w, f, [evidence], action, lost=lost, usual=usual)


@words("scores_stuck")
def _scores_stuck(w: Wording, f: Finding) -> Sentences:
    stuck_at = f.facts["during"]
    value = w.cutoff(stuck_at, 4)
    if f.facts["metric"] == "class":
        value = w.label(w.results.description.classes[int(stuck_at)])
        evidence = N_("During {dates}, every prediction from {model} was {value}.")
    elif f.period:
        evidence = N_("During {dates}, every score from {model} was {value}, which tells no {cases} apart.")
    else:
        evidence = N_("Every score from {model} is {value}, which tells no {cases} apart.")
    action = N_(
        "Don’t act on these predictions. Have the scoring and its inputs checked, "
        "since a failed step often leaves one default value, and then score these {cases} again."
    )
    return _told(w, f, [evidence], action, value=value)


@words("stuck_segment")
def _stuck_segment(w: Wording, f: Finding) -> Sentences:
    evidence = N_("Every score from {model} for {segment} is {value}, while its other scores vary.")
    if f.period:
        evidence = N_("During {dates}, every score from {model} for {segment} was {value}.")
    action = N_(
        "Don’t act on its predictions for {segment}. Have the scoring and its inputs checked there, "
        "and then score those {cases} again."
    )
    return _told(w, f, [evidence], action, value=w.cutoff(f.facts["during"], 4))


_TURNED_HARD = N_("During {dates}, {model}’s scores were all 0 or 1. On other days they lie in between.")
_JUMPS = {
    "mean_score": N_("During {dates}, {model}’s scores averaged {during}, against {before} on other days."),
    "score_spread": N_(
        "During {dates}, {model}’s scores lay about {during} from their average, "
        "against {before} on other days."
    ),
    "hard": _TURNED_HARD,
}
_JUMPS_IN_A_SEGMENT = {
    "mean_score": N_(
        "During {dates}, {model}’s scores for {segment} averaged {during}, against {before} on other days."
    ),
    "score_spread": N_(
        "During {dates}, {model}’s scores for {segment} lay about {during} from their average, "
        "against {before} on other days."
    ),
}


@words("scores_rescaled", "rescaled_segment")
def _scores_rescaled(w: Wording, f: Finding) -> Sentences:
    facts = f.facts
    during, before = (
        w.about(facts[key]) if abs(facts[key]) < 10 else w.number(facts[key], 0)
        for key in ("during", "before")
    )
    evidence = [
        (_JUMPS_IN_A_SEGMENT if f.by else _JUMPS)[facts["metric"]],
        N_("The same cut-off then flags quite different {cases}."),
    ]
    action = N_(
        "Find out what changed in the scoring or its inputs, and put it back. "
        "If the change was meant, report on the new scores alone and choose their cut-off afresh."
    )
    return _told(w, f, evidence, action, during=during, before=before)


@words("hard_labels")
def _hard_labels(w: Wording, f: Finding) -> Sentences:
    evidence = [
        _TURNED_HARD if f.period else N_("Every score from {model} is 0 or 1."),
        N_(
            "Such scores are decisions that have already been made, "
            "so they can’t rank the {cases} or show what another cut-off would do."
        ),
    ]
    return _told(w, f, evidence, N_("Ask for the probabilities behind them, and report on those."))


@words("mixed_scales")
def _mixed_scales(w: Wording, f: Finding) -> Sentences:
    segment = w.segment(str(f.by), str(f.segment))
    text = w.say(
        "Many scores for {segment} lie outside 0 to 1, unlike others, though the outcomes are much alike. "
        "No one cut-off can serve both scales.",
        segment=segment,
    )
    headline = w.say("{Model}’s scores for {segment} are on another scale", segment=segment)
    return Sentences(text, headline, w.say("Have all the scores put on one scale, and run the report again."))


_STAND_INS = {
    "code": N_(
        "{Model} gives {share} of the {cases} the score {value}, where the usual range is 0 to 1. "
        "That looks like a code for a missing score, and the figures take it as a real one."
    ),
    "default": N_(
        "{Model} gives {share} of the {cases} the score {value}, and their outcomes don’t fit it. "
        "That looks like a default for a missing score, and the figures take it as a real one."
    ),
}


@words("coded_scores")
def _coded_scores(w: Wording, f: Finding) -> Sentences:
    share, value = w.share(f.facts["share_during"]), w.cutoff(f.facts["during"], 4)
    text = w.say(_STAND_INS[f.facts["metric"]], share=share, value=value)
    action = w.say(
        "Find out why {cases} get the score {value}. "
        "If it stands in for a real one, have them scored, or report without them.",
        value=value,
    )
    return Sentences(text, w.say("{Model} has scores that look like stand-ins"), action)


@words("inverted_score")
def _inverted_score(w: Wording, f: Finding) -> Sentences:
    metric, classes = f.facts["metric"], w.results.description.class_count
    evidence = [
        N_("During {dates}, {model}’s {metric} was {value}, where guessing gets {chance}.")
        if f.period
        else N_("{Model}’s {metric} is {value}, where guessing gets {chance}.")
    ]
    if metric == "auc" and classes == 2:
        evidence.append(N_("That means that {positives} tend to score lower than {negatives}."))
    elif metric == "auc":
        evidence.append(N_("That means that {cases} tend to score low for their own class."))
    action = N_(
        "Don’t act on them as they stand. Check whether they are for another class or the labels were "
        "swapped; the report has not flipped them."
    )
    chance = w.number(0.5, 1) if metric == "auc" else w.share(1 / classes)
    value = w.figure(metric, f.facts["during"])
    return _told(w, f, evidence, action, metric=w.metric(metric).name, value=value, chance=chance)


@words("inverted_segment")
def _inverted_segment(w: Wording, f: Finding) -> Sentences:
    metric = f.facts["metric"]
    evidence = [
        N_("During {dates}, {model} did worse than guessing for {segment}.")
        if f.period
        else N_("{Model} does worse than guessing for {segment}."),
        N_("Its {metric} there is {value}, against {usual} in the segments where it works."),
    ]
    action = N_(
        "Don’t act on its predictions for {segment}. Check whether they, or the outcomes, "
        "are recorded the other way round there."
    )
    value, usual = (w.figure(metric, f.facts[key]) for key in ("during", "before"))
    return _told(w, f, evidence, action, metric=w.metric(metric).name, value=value, usual=usual)


@words("outcomes_incomplete")
def _outcomes_incomplete(w: Wording, f: Finding) -> Sentences:
    facts, since = f.facts, beginning(w, f)
    text = w.say(
        "Since {since} the data records {recorded}, where {model}’s predictions and the earlier outcomes "
        "point to about {expected}. "
        "Outcomes that are still to come make a sound model look worse than it is.",
        since=since,
        recorded=w.positives(facts["during"]),
        expected=w.rough(facts["before"]),
    )
    action = w.say(
        "Check how long outcomes take to arrive, and whether they still do. Until they are in, "
        "judge the model only on the {cases} from before {since}.",
        since=since,
    )
    return Sentences(text, w.say("Outcomes since {since} look incomplete", since=since), action)


@words("volume_drop")
def _volume_drop(w: Wording, f: Finding) -> Sentences:
    evidence = N_("During {dates}, the data has only {size} for {model}, where about {usual} would be usual.")
    if f.by and f.facts["during"]:
        evidence = N_(
            "During {dates}, {model} assessed only {size} for {segment}, where about {usual} would be usual."
        )
    elif f.by:
        evidence = N_(
            "During {dates}, {model} assessed no {cases} for {segment}, where about {usual} would be usual."
        )
    fields = {
        "dates": duration(w, f),
        "size": w.cases(f.facts["during"]),
        "usual": w.rough(f.facts["before"]),
    }
    fields |= {"segment": w.segment(f.by, f.segment or "")} if f.by else {}
    check = w.say("Unless that was expected, check whether a feed has broken.")
    return Sentences(sentences(w.say(evidence, **fields), likewise(w, f), check))


@words("outcomes_one_sided")
def _outcomes_one_sided(w: Wording, f: Finding) -> Sentences:
    headline = N_("Hardly any of the flagged {cases} have an outcome")
    evidence = N_(
        "Outcomes are known for {share} of the {cases} that {model} flags, and {usual} of the others."
    )
    if f.facts["metric"] == "passed":
        headline = N_("Hardly any but the flagged {cases} have an outcome")
        evidence = N_(
            "Outcomes are known for {usual} of the {cases} that {model} flags, and {share} of the others."
        )
    share, usual = w.shares(f.facts["during"], f.facts["before"])
    limit = w.say("The figures leave out the rest, so they can’t show what another decision would do.")
    action = w.say(
        "Don’t change the decisions on these figures. Get outcomes for a random sample of the {cases} that "
        "lack one, and weight it to stand for them all."
    )
    return Sentences(f"{w.say(evidence, share=share, usual=usual)} {limit}", w.say(headline), action)


@words("possible_leak")
def _possible_leak(w: Wording, f: Finding) -> Sentences:
    text = w.say(
        "{Model} ranks the {cases} almost perfectly, with an AUC of {auc}. That is rare, and often "
        "means that an input gives the outcome away, or that it was tested on the {cases} it learned from.",
        auc=w.figure("auc", f.facts["during"]),
    )
    action = w.say(
        "Before relying on it, have someone confirm that every input is known at the time of the decision, "
        "and that these {cases} were kept out of its training."
    )
    return Sentences(text, w.say("{Model} looks too good to be true"), action)
