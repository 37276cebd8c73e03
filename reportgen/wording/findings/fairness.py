"""Where protected groups are treated differently. These state figures, and pass no legal judgement."""

from reportgen.advice.finding import Finding
from reportgen.evaluation.tables import Row
from reportgen.messages import N_
from reportgen.wording.statement import Sentences, headed, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording

# By the favourable decision, and then by whether it is the advised one.
_RATES = {
    ("flagged", False): N_(
        "Today {rate} of {cases} in {segment} are flagged, against {other} in {reference}."
    ),
    ("passed", False): N_("Today {rate} of {cases} in {segment} are passed, against {other} in {reference}."),
    ("flagged", True): N_(
        "The advice would flag {rate} of {cases} in {segment}, against {other} in {reference}."
    ),
    ("passed", True): N_(
        "The advice would pass {rate} of {cases} in {segment}, against {other} in {reference}."
    ),
}
_EFFECTS = {
    "lowers": N_("The advice would lower it to {ratio}."),
    "raises": N_("The advice would raise it to {ratio}."),
    "keeps": N_("Under the advice it would be {ratio}."),
}
_ERRORS = {
    ("false_positive_rate", False): N_(
        "Today {rate} of {negatives} in {segment} are wrongly flagged, against {other} in {reference}."
    ),
    ("false_negative_rate", False): N_(
        "Today {rate} of {positives} in {segment} are missed, against {other} in {reference}."
    ),
    ("false_positive_rate", True): N_(
        "The advice would wrongly flag {rate} of {negatives} in {segment}, against {other} in {reference}."
    ),
    ("false_negative_rate", True): N_(
        "The advice would miss {rate} of {positives} in {segment}, against {other} in {reference}."
    ),
}
_MEANINGS = {
    "more": N_("At the same score, there are more {positives} in {segment} than elsewhere"),
    "fewer": N_("At the same score, there are fewer {positives} in {segment} than elsewhere"),
    "flatter": N_("The scores tell {cases} apart less well in {segment} than they claim"),
}


def _contrast(w: Wording, message: str, row: Row, rate: str) -> str:
    own, other = w.shares(row[rate], row["against"][rate])
    names = {key: w.segment(row["by"], row[key]) for key in ("segment", "reference")}
    return w.say(message, rate=own, other=other, **names)


@words("adverse_impact")
def _adverse_impact(w: Wording, f: Finding) -> Sentences:
    row, is_advised = f.facts["row"], f.facts["is_advised"]
    segment = w.segment(row["by"], row["segment"])
    ratio, low, high = (w.figure("impact_ratio", row[key]) for key in ("impact_ratio", "low", "high"))
    text = [
        _contrast(w, _RATES[str(w.settings.favourable), is_advised], row, "favourable_rate"),
        w.say(
            "The ratio is {ratio} (95% interval {span}), under four-fifths.",
            ratio=ratio,
            span=w.span(low, high),
        ),
    ]
    if f.facts["is_pending"] and (pending := w.results.description.pending):
        text.append(w.say("That is on the {cases} since {day}.", day=w.day(pending.first_day)))
    elif since := w.results.advice.since:
        dated = w.say("That is on the {cases} since {day}.", day=w.day(since))
        text.append(dated if f.facts["is_recent"] else w.say("That is over all the dates."))
    text += [_under_the_other_decision(w, f), _outcomes(w, row)]
    headline = N_("The favourable decision goes less often to {segment}")
    action = N_("Have the gap for {segment} reviewed; figures can’t say whether it is justified.")
    if is_advised and not f.facts["today"]["adverse"]:
        headline = N_("Under the advice, the favourable decision would go less often to {segment}")
    if f.facts["advised"]["adverse"]:
        action = N_("Before acting on this advice, have its effect on {segment} reviewed.")
    return Sentences(sentences(*text), w.say(headline, segment=segment), w.say(action, segment=segment))


def _outcomes(w: Wording, row: Row) -> str:
    """The first thing that a reviewer asks. It is said whether or not the two differ."""
    if None in (row["base_rate"], row["against"]["base_rate"]):
        return ""
    own, other = w.shares(row["base_rate"], row["against"]["base_rate"])
    return w.say("In the two groups, {own} and {other} are {positives}.", own=own, other=other)


def _under_the_other_decision(w: Wording, f: Finding) -> str:
    today, advised = (f.facts[key]["impact_ratio"] for key in ("today", "advised"))
    if f.facts["is_advised"]:
        return "" if today is None else w.say("Today it is {ratio}.", ratio=w.figure("impact_ratio", today))
    if (decision := w.results.advice.advised) and decision.model is None:
        return w.say("The advice would treat all {cases} alike.")
    if advised is None or f.facts["is_pending"] or (w.results.recent and not f.facts["is_recent"]):
        return ""
    return w.say(_EFFECTS[f.facts["effect"]], ratio=w.figure("impact_ratio", advised))


@words("unequal_errors")
def _unequal_errors(w: Wording, f: Finding) -> Sentences:
    metric = f.facts["metric"]
    text = _contrast(w, _ERRORS[metric, f.facts["is_advised"]], f.facts["row"], metric)
    return Sentences(sentences(text, w.say("That is more than noise.")))


@words("group_miscalibrated")
def _group_miscalibrated(w: Wording, f: Finding) -> Sentences:
    row = f.facts
    headline = w.say(_MEANINGS[row["kind"]], segment=w.segment(row["by"], row["segment"]))
    observed, expected = w.shares(row["observed"], row["expected"])
    figures = w.say(
        "The share is {observed}, against {expected} for the same scores among all {cases}.",
        observed=observed,
        expected=expected,
    )
    return headed(w, headline, row["kind"] != "flatter" and figures)
