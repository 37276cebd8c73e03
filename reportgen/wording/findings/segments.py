"""Where a model fails, where it costs most, and where groups are treated differently."""

from reportgen.advice.finding import Finding
from reportgen.messages import N_
from reportgen.wording.findings.explored import columns_in, protected_review
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import clean, sentences, shorten
from reportgen.wording.voice import Wording

_GAPS = {
    "flag_rate": N_("As it decides now, {model} flags {high} of {cases} in {highest} but {low} in {lowest}."),
    "recall": N_(
        "As it decides now, {model} catches {high} of {positives} in {highest} but {low} in {lowest}."
    ),
    "false_positive_rate": N_(
        "As it decides now, {model} wrongly flags {high} of {negatives} in {highest} but {low} in {lowest}."
    ),
}


@words("weak_segment")
def _weak_segment(w: Wording, f: Finding) -> Sentences:
    row, metric = f.facts, f.facts["metric"]
    fields = {"segment": w.segment(row["by"], row["segment"])}
    text = w.say(
        "{Model} is weaker for {segment}: {metric} {value} against {reference} in the other segments, "
        "which is more than noise.",
        metric=w.metric(metric).name,
        value=w.figure(metric, row["value"]),
        reference=w.figure(metric, row["reference"]),
        **fields,
    )
    headline, action = w.say("{Model} is weaker for {segment}", **fields), ""
    if row["kind"] == "harder":
        headline = w.say("{Cases} in {segment} are simply harder to tell apart", **fields)
        why = w.say("That is no fault: these {cases} are simply harder to tell apart, as its scores admit.")
    else:
        action = w.say("Trust {model} less for {segment} until the cause is found.", **fields)
        action = protected_review(w, columns_in(row["by"])) or action
        why = w.say(
            "The data can’t show whether that is the model’s fault, or these {cases} are simply harder."
        )
    if row["kind"] == "overrated":
        headline = w.say("{Model} overrates itself for {segment}", **fields)
        why = w.say("That is a fault: its scores there claim to tell more apart than they do.")
    if row["since"]:
        text += " " + w.say("That is on the {cases} since {day}.", day=w.day(row["since"]))
    return Sentences(f"{text} {why}", headline, action)


@words("small_segments")
def _small_segments(w: Wording, f: Finding) -> Sentences:
    segments = f.facts["segments"]
    which = w.listed(w.quoted(shorten(clean(w.segment_name(f.by, name)), 30)) for name in segments[:3])
    scarce = w.say("{cases} of one kind") if w.results.is_binary else w.nouns.cases
    text = w.say_n(
        "By {by}, {which} has too few {scarce} to judge.",
        "By {by}, {which} have too few {scarce} to judge.",
        len(segments),
        by=w.breakdown(str(f.by)),
        which=w.say("{n} segments", n=w.count(len(segments))) if segments[3:] else which,
        scarce=w.nouns.positives if f.facts["lacks_positives"] else scarce,
    )
    return Sentences(text)


@words("costliest_segment")
def _costliest_segment(w: Wording, f: Finding) -> Sentences:
    text = w.say(
        "As {model} decides now, {share} of its cost comes from {segment}, "
        "which has {of_cases} of the {cases}.",
        share=w.share(f.facts["share"]),
        segment=w.segment(str(f.by), str(f.segment)),
        of_cases=w.share(f.facts["of_cases"]),
    )
    return Sentences(text)


@words(*(f"{metric}_gap" for metric in _GAPS))
def _gap(w: Wording, f: Finding) -> Sentences:
    row = f.facts
    high, low = w.shares(row["highest_value"], row["lowest_value"])
    ends = {end: w.segment(row["by"], row[end]) for end in ("highest", "lowest")}
    text = w.say(_GAPS[row["metric"]], high=high, low=low, **ends)
    return Sentences(sentences(text, w.say("That is more than noise.")))
