"""How a model has done over time."""

from reportgen.advice.finding import Finding
from reportgen.messages import N_
from reportgen.wording.dates import beginning, duration, periods, stretch
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording

# The story, its headline, and what to do.
_FALLS = {
    "period_drop": (
        N_(
            "{Model}’s {metric} averaged {before} before {since} and {during} from then on, "
            "a fall that is more than noise."
        ),
        N_("{Model} has done worse since {since}"),
        N_(
            "Find out what changed in its inputs or in the {cases} around {since}. "
            "If nothing is broken, retrain it on recent {cases}."
        ),
    ),
    "decline": (
        N_(
            "{Model}’s {metric} has slid from about {before} to about {during} since {since}, "
            "a trend that is more than noise."
        ),
        N_("{Model} has been getting worse since {since}"),
        N_("Retrain it on recent {cases}, and plan to do so regularly."),
    ),
    "recovered": (
        N_("{Model}’s {metric} fell from {before} to {during} during {dates}, and then recovered."),
        N_("{Model} dipped during {dates}, and has recovered"),
        N_("Find out what happened during {dates}, so that it doesn’t happen again."),
    ),
}


def _fields(w: Wording, f: Finding) -> dict[str, str]:
    facts = f.facts
    fields = {key: w.figure(facts["metric"], facts[key]) for key in ("before", "during", "latest")}
    fields["metric"] = w.metric(facts["metric"]).name
    return fields | ({"since": beginning(w, f)} if facts["first_day"] else {})


def _told(w: Wording, f: Finding, *story: str) -> str:
    """The story, then the latest figure and what wasn't tested."""
    facts, fields = f.facts, _fields(w, f)
    lately = stretch(w, facts["latest_from"], facts["latest_to"])
    latest = N_("The latest figure, for {lately}, is {latest}.")
    if not facts["is_current"]:
        latest = N_("It was {latest} for {lately}, the last that could be tested.")
    elif f.code == "period_drop" and facts["latest_from"] == facts["first_day"]:
        latest = ""
    untested = facts["untested"] and w.say_n(
        "{n} of the {total} could not be tested.",
        "{n} of the {total} could not be tested.",
        facts["untested"],
        total=periods(w, facts["tested"] + facts["untested"]),
    )
    return sentences(*story, w.say(latest, lately=lately, **fields), untested)


@words("steady")
def _steady(w: Wording, f: Finding) -> Sentences:
    facts, fields = f.facts, _fields(w, f)
    if facts["first_day"]:
        text = w.say("{Model}’s {metric} rose from {before} to {during}, starting with {since}.", **fields)
        headline = w.say("{Model} has done better since {since}", **fields)
    else:
        tested = periods(w, facts["tested"])
        text = w.say("{Model}’s {metric} shows no clear fall over {tested}.", tested=tested, **fields)
        headline = w.say("{Model} shows no clear decline", **fields)
    if not facts["is_current"]:
        last = w.day(facts["latest_to"])
        headline = w.say(
            "{Model} showed no clear decline up to {last}, and is untested since", last=last, **fields
        )
    return Sentences(_told(w, f, text), headline)


@words("no_trend")
def _no_trend(w: Wording, f: Finding) -> Sentences:
    text = w.say(
        "Whether {model} has changed over time was not tested. "
        "That takes enough sound {cases} to judge it on an earlier and on a later stretch of time."
    )
    return Sentences(text, w.say("There is too little data to show a trend"))


@words(*_FALLS)
def _fall(w: Wording, f: Finding) -> Sentences:
    fields = _fields(w, f) | ({"dates": duration(w, f)} if f.code == "recovered" else {})
    text, headline, action = (w.say(message, **fields) for message in _FALLS[f.code])
    return Sentences(_told(w, f, text), headline, action)


@words("mix_change")
def _mix_change(w: Wording, f: Finding) -> Sentences:
    facts, fields = f.facts, _fields(w, f)
    fields["was"], fields["now"] = w.shares(facts["share_before"], facts["share_during"])
    fall = w.say("{Model}’s {metric} averaged {before} before {since} and {during} from then on.", **fields)
    if f.by is None:
        cause = N_(
            "That comes from the share of {positives}, which went from {was} to {now}: "
            "the model shows no clear loss in telling them from {negatives}."
        )
        action = N_("This calls for no retraining. Check that the cut-off still suits the new share.")
    else:
        fields |= {"by": w.breakdown(f.by), "segment": w.segment(f.by, f.segment or "")}
        cause = N_(
            "Within the {by} segments there is on average little or no fall, "
            "but {segment} grew from {was} to {now} of the {cases}."
        )
        action = N_(
            "Plan on the later figures. Retraining alone is unlikely to bring back the earlier ones; "
            "better inputs for {segment} might."
        )
    headline = N_("{Model}’s figures are lower since {since} because the mix of {cases} has changed")
    text = _told(w, f, fall, w.say(cause, **fields))
    return Sentences(text, w.say(headline, **fields), w.say(action, **fields))


@words("base_rate_shift")
def _base_rate_shift(w: Wording, f: Finding) -> Sentences:
    during, before = w.shares(f.facts["during"], f.facts["before"], 1)
    if f.facts["first_day"]:
        message = N_("The share of {positives} has been {during} since {when}, against {before} before.")
    else:
        message = N_("The share of {positives} was {during} during {when}, against {before} before.")
    text = w.say(message, during=during, before=before, when=_period(w, f))
    effect = w.say("That alone moves accuracy, precision and cost.")
    return Sentences(f"{text} {effect}", w.say("The share of {positives} has changed"))


@words("score_shift")
def _score_shift(w: Wording, f: Finding) -> Sentences:
    facts = f.facts
    if not facts["first_day"]:
        message = N_("{Model}’s scores during {when} were spread differently from those at the start.")
    elif facts["during"] > facts["before"]:
        message = N_("{Model}’s scores have run higher since {when}, so the same cut-off flags more {cases}.")
    else:
        message = N_("{Model}’s scores have run lower since {when}, so the same cut-off flags fewer {cases}.")
    return Sentences(w.say(message, when=_period(w, f)))


@words("recall_shift", "false_positive_rate_shift")
def _rate_shift(w: Wording, f: Finding) -> Sentences:
    during, before = w.shares(f.facts["during"], f.facts["before"])
    if f.code == "recall_shift":
        message = N_("{Model} caught {during} of {positives} during {when}, against {before} before.")
    else:
        message = N_("{Model} flagged {during} of {negatives} during {when}, against {before} before.")
    return Sentences(w.say(message, during=during, before=before, when=_period(w, f)))


@words("incomplete_period")
def _incomplete_period(w: Wording, f: Finding) -> Sentences:
    message = N_(
        "The data covers only part of {when}: its rates can be compared with the others’, but not its counts."
    )
    return Sentences(w.say(message, when=_period(w, f)))


def _period(w: Wording, f: Finding) -> str:
    assert f.period
    return w.period(f.period)
