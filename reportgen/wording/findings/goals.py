"""The top of a ranked list, and a limit that the cut-off must respect."""

import math

from reportgen.advice.finding import Finding
from reportgen.evaluation.tables import rate
from reportgen.messages import N_
from reportgen.wording import goals
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording


@words("top_of_list", "top_as_random", "top_is_all")
def _top(w: Wording, f: Finding) -> Sentences:
    row, listed = f.facts, goals.top_list(w)
    if f.code == "top_is_all":
        text = w.say(
            "The list has room for all {size}, so it finds every {positive} without a model.",
            size=w.cases(row["n"]),
        )
        return Sentences(text, w.say("{List} takes in every {case}", list=listed))
    text = w.say(
        "Of the {size} that {model} puts on the list, {found} are {positives}. "
        "A random list as long would hold about {chance}.",
        size=w.cases(row["top_size"]),
        found=w.count(row["top_positives"]),
        chance=w.rough(row["top_size"] * row["base_rate"]),
    )
    if f.code == "top_as_random":
        return Sentences(
            text,
            w.say("{List} is not clearly better than a random list", list=listed),
            w.say("Don’t count on this list yet: it may find no more than picking at random."),
        )
    lift = w.number(row["top_lift"], 1 if row["top_lift"] >= 1.05 else 2)
    headline = w.say(
        "{List} holds {share} of {positives}, {lift} times as many as a random list",
        list=listed,
        share=w.share(row["top_recall"]),
        lift=lift,
    )
    return Sentences(text, headline)


def _breach(w: Wording, f: Finding) -> str:
    rates = goals.broken(w, f.facts["breaches"])
    return rates and w.say("As it decides now, {model} breaks it, with {rates}.", rates=rates)


@words("within_limit", "limit_broken")
def _limit(w: Wording, f: Finding) -> Sentences:
    best, breaches = f.facts["best"], f.facts["breaches"]
    parts = [w.say("The limit is {limits}.", limits=goals.limits(w)), _breach(w, f)]
    fields = {"share": w.share(rate(best, "tp", "fn")), "alarms": w.false_alarms(best["fp"])}
    headline = w.say("Within the limit, {model} can catch {share} of {positives}", **fields)
    if breaches:
        headline = w.say("As it decides now, {model} breaks the limit")
    if missed := f.facts["missed_in_testing"]:
        headline = w.say("{Model}’s tuned cut-off misses the limit on the test rows")
        tuned = N_(
            "The cut-off that met it on the validation rows catches {share} of {positives} on the test "
            "rows, and misses it there, with {rates}."
        )
        parts.append(w.say(tuned, rates=goals.broken(w, missed), **fields))
    elif best["tp"]:
        tuned = N_(
            "At its best cut-off within the limit, {model} catches {share} of {positives} with {alarms}."
        )
        parts.append(w.say(tuned, **fields))
        if best["tp"] + best["fp"] > (w.results.current.whole(str(f.model))["top_size"] or math.inf):
            parts.append(w.say("This ignores the size of the list."))
    elif not breaches:
        headline = w.say("{Model} meets the limit")
        parts.append(w.sentence(headline))
    return Sentences(sentences(*parts), headline)


@words("limit_costs_more")
def _limit_costs_more(w: Wording, f: Finding) -> Sentences:
    text = w.say(
        "The limit is {limits}. Within it, no cut-off for {model} beats flagging nobody.",
        limits=goals.limits(w),
    )
    return Sentences(sentences(text, _breach(w, f)), w.say("Within the limit, flagging nobody costs least"))


@words("limit_out_of_reach")
def _limit_out_of_reach(w: Wording, f: Finding) -> Sentences:
    asked = [goals.limits(w)] if w.settings.has_limit else []
    asked += [w.say("no more than {list}", list=goals.top_list(w))] if w.settings.top else []
    row = w.results.current.whole(str(f.model))
    needed = round((w.settings.min_recall or 0) * (row["positives"] or 0), 6)  # 0.55 × 100 is over 55.
    if row["top_size"] and needed > row["top_size"]:
        message = N_(
            "The limits are {limits}. No model could meet them all: it would have to find {needed} with "
            "{size} flags."
        )
    elif row["auc"] is None:
        message = N_(
            "The limits are {limits}. The decisions of {model} don’t meet them, "
            "and it has no cut-off to move."
        )
    elif w.settings.min_recall:
        message = N_("The limits are {limits}. No cut-off lets {model} meet them all.")
    else:
        message = N_(
            "The limits are {limits}. No cut-off lets {model} meet them and still catch {positives}."
        )
    counts = {"needed": w.positives(math.ceil(needed)), "size": w.count(row["top_size"])}
    text = w.say(message, limits=w.listed(asked), **counts)
    return Sentences(text, w.say("{Model} can’t meet the limits"), w.say("Decide which limit can give way."))
