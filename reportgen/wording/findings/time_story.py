"""How a model has done over time."""

from reportgen.advice.finding import Finding
from reportgen.messages import N_
from reportgen.wording.dates import beginning, duration, periods, stretch
from reportgen.wording.statement import Sentences, words
from reportgen.wording.voice import Wording


def _fields(w: Wording, finding: Finding) -> dict[str, str]:
    facts = finding.facts
    fields = {key: w.figure(facts["metric"], facts[key]) for key in ("before", "during", "latest")}
    fields |= {"model": w.name(finding.model or ""), "metric": w.metric(facts["metric"]).name}
    return fields | ({"since": beginning(w, finding)} if facts["first_day"] else {})


def _told(w: Wording, finding: Finding, *sentences: str) -> str:
    """The sentences, then the latest figure and what wasn't tested."""
    facts, fields = finding.facts, _fields(w, finding)
    lately = stretch(w, facts["latest_from"], facts["latest_to"])
    if not facts["is_current"]:
        latest = w.say(
            "It was {latest} for {lately}, the last that could be tested.", lately=lately, **fields
        )
    elif finding.code == "period_drop" and facts["latest_from"] == facts["first_day"]:
        latest = ""
    else:
        latest = w.say("The latest figure, for {lately}, is {latest}.", lately=lately, **fields)
    untested = ""
    if facts["untested"]:
        total = periods(w, facts["tested"] + facts["untested"])
        untested = w.say_n(
            "{n} of the {total} could not be tested.", "{n} of the {total} could not be tested.",
            facts["untested"], total=total,
        )  # fmt: skip
    return " ".join(filter(None, (*sentences, latest, untested)))


@words("steady")
def steady(w: Wording, finding: Finding) -> Sentences:
    facts, fields = finding.facts, _fields(w, finding)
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
    return Sentences(_told(w, finding, text), headline)


@words("no_trend")
def no_trend(w: Wording, finding: Finding) -> Sentences:
    text = w.say(
        "Whether {model} has changed over time was not tested. "
        "That takes enough sound {cases} to judge it on an earlier and on a later stretch of time.",
        model=w.name(finding.model or ""),
    )
    return Sentences(text, w.say("There is too little data to show a trend"))


@words("period_drop")
def period_drop(w: Wording, finding: Finding) -> Sentences:
    fields = _fields(w, finding)
    text = w.say(
        "{Model}’s {metric} averaged {before} before {since} and {during} from then on, "
        "a fall that is more than noise.",
        **fields,
    )
    action = w.say(
        "Find out what changed in its inputs or in the {cases} around {since}. "
        "If nothing is broken, retrain it on recent {cases}.",
        **fields,
    )
    return Sentences(_told(w, finding, text), w.say("{Model} has done worse since {since}", **fields), action)


@words("decline")
def decline(w: Wording, finding: Finding) -> Sentences:
    fields = _fields(w, finding)
    text = w.say(
        "{Model}’s {metric} has slid from about {before} to about {during} since {since}, "
        "a trend that is more than noise.",
        **fields,
    )
    action = w.say("Retrain it on recent {cases}, and plan to do so regularly.")
    return Sentences(
        _told(w, finding, text), w.say("{Model} has been getting worse since {since}", **fields), action
    )


@words("recovered")
def recovered(w: Wording, finding: Finding) -> Sentences:
    fields = _fields(w, finding) | {"dates": duration(w, finding)}
    text = w.say(
        "{Model}’s {metric} fell from {before} to {during} during {dates}, and then recovered.", **fields
    )
    headline = w.say("{Model} dipped during {dates}, and has recovered", **fields)
    action = w.say("Find out what happened during {dates}, so that it doesn’t happen again.", **fields)
    return Sentences(_told(w, finding, text), headline, action)


@words("mix_change")
def mix_change(w: Wording, finding: Finding) -> Sentences:
    facts, fields = finding.facts, _fields(w, finding)
    was, now = w.shares(facts["share_before"], facts["share_during"])
    fall = w.say("{Model}’s {metric} averaged {before} before {since} and {during} from then on.", **fields)
    if finding.by is None:
        cause = w.say(
            "That comes from the share of {positives}, which went from {was} to {now}: "
            "the model shows no clear loss in telling them from {negatives}.",
            was=was, now=now,
        )  # fmt: skip
        action = w.say("This calls for no retraining. Check that the cut-off still suits the new share.")
    else:
        segment = w.segment(finding.by, finding.segment or "")
        cause = w.say(
            "Within the {by} segments there is on average little or no fall, "
            "but {segment} grew from {was} to {now} of the {cases}.",
            by=w.breakdown(finding.by), segment=segment, was=was, now=now,
        )  # fmt: skip
        action = w.say(
            "Plan on the later figures. Retraining alone is unlikely to bring back the earlier ones; "
            "better inputs for {segment} might.",
            segment=segment,
        )
    headline = w.say(
        "{Model}’s figures are lower since {since} because the mix of {cases} has changed", **fields
    )
    return Sentences(_told(w, finding, fall, cause), headline, action)


@words("base_rate_shift")
def base_rate_shift(w: Wording, finding: Finding) -> Sentences:
    during, before = w.shares(finding.facts["during"], finding.facts["before"], 1)
    if finding.facts["first_day"]:
        message = N_("The share of {positives} has been {during} since {when}, against {before} before.")
    else:
        message = N_("The share of {positives} was {during} during {when}, against {before} before.")
    text = w.say(message, during=during, before=before, when=_period(w, finding))
    effect = w.say("That alone moves accuracy, precision and cost.")
    return Sentences(f"{text} {effect}", w.say("The share of {positives} has changed"))


@words("score_shift")
def score_shift(w: Wording, finding: Finding) -> Sentences:
    facts = finding.facts
    if not facts["first_day"]:
        message = N_("{Model}’s scores during {when} were spread differently from those at the start.")
    elif facts["during"] > facts["before"]:
        message = N_("{Model}’s scores have run higher since {when}, so the same cut-off flags more {cases}.")
    else:
        message = N_("{Model}’s scores have run lower since {when}, so the same cut-off flags fewer {cases}.")
    return Sentences(w.say(message, model=w.name(finding.model or ""), when=_period(w, finding)))


@words("recall_shift", "false_positive_rate_shift")
def rate_shift(w: Wording, finding: Finding) -> Sentences:
    during, before = w.shares(finding.facts["during"], finding.facts["before"])
    if finding.code == "recall_shift":
        message = N_("{Model} caught {during} of {positives} during {when}, against {before} before.")
    else:
        message = N_("{Model} flagged {during} of {negatives} during {when}, against {before} before.")
    model = w.name(finding.model or "")
    return Sentences(w.say(message, model=model, during=during, before=before, when=_period(w, finding)))


@words("incomplete_period")
def incomplete_period(w: Wording, finding: Finding) -> Sentences:
    message = N_(
        "The data covers only part of {when}: its rates can be compared with the others’, but not its counts."
    )
    return Sentences(w.say(message, when=_period(w, finding)))


def _period(w: Wording, finding: Finding) -> str:
    assert finding.period
    return w.period(finding.period)
