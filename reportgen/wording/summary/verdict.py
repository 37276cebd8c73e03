"""The headline, what to do and why, for each action."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from reportgen.advice import time_story
from reportgen.advice.contenders import matters
from reportgen.evaluation.costs.limits import breaches
from reportgen.messages import N_
from reportgen.wording import goals
from reportgen.wording.dates import beginning
from reportgen.wording.findings.explored import column_name
from reportgen.wording.findings.models import gap
from reportgen.wording.findings.quality import tally
from reportgen.wording.numbers import roughly
from reportgen.wording.statement import Statement
from reportgen.wording.summary.standpoint import Standpoint, share

# Flaws that leave the decision as it is, but call for something of their own.
_FLAWS = ("reversal", "change", "top_as_random", "blind_spot", "weak_segment", "weak_class")
_ALIKE = 0.1  # Two cut-offs, or two numbers of flags, within this share of each other need no remark.

_WORN_OUT = {
    "period_drop": N_("it has done worse since {since}"),
    "decline": N_("it has been getting worse since {since}"),
    "no_signal": N_("it is not clearly better than guessing"),
}
_UNSETTLED = {
    "flags_nobody": N_("today nobody is flagged"),
    "flags_everybody": N_("today everybody is flagged"),
    "many_missed": N_("today {missed} {positives} are missed"),
    "many_let_through": N_("today {let_through} {negatives} get through"),
    "false_alarms": N_("today {wrong} flags are wrong"),
    "no_cut_off": N_("the scores have no cut-off yet"),
    "weak_class": N_("most {label} {cases} are missed"),
}


class Verdict(NamedTuple):
    headline: str
    why: list[str]
    todo: list[str]


def verdict(at: Standpoint) -> Verdict:
    found = _VERDICTS.get(at.action, _change)(at)
    if at.advice.since and at.action != "retrain":
        found.why.insert(0, _since(at, at.advice.since))
    if moved := at.moved_with_cause:
        found.why.insert(1, moved.text)
    if doubted := at.doubtful_input:
        found.todo.insert(0, doubted.action)
    if at.is_stopped:
        return found
    if at.holds_back_switch and at.duel:
        found.why.append(at.duel.text)
        found.todo.insert(
            0, at.w.say("Don’t switch to {model} yet.", model=at.w.name(at.duel.facts["model"]))
        )
        remedy = next((f.action for f in at.findings if f.code == at.duel.facts["obstacle"]), None)
        found.todo[1:1] = [remedy] if remedy else []
    if at.step not in ("flag_all", "flag_none"):  # The flaws of a model that is set aside call for nothing.
        found.todo.extend(flaw.action for flaw in _flaws(at)[:1])
    return found


def _since(at: Standpoint, day: date) -> str:
    w, changed = at.w, [m for m in at.whole.models if time_story.since(at.whole, m) == day]
    if changed and at.lead not in changed:
        message = N_("This rests on the {cases} since {day}, because {model} has changed from then on.")
        return w.say(message, day=w.day(day), model=w.name(changed[0]))
    return w.say(
        "This rests on the {cases} since {day}, as earlier ones no longer describe today.", day=w.day(day)
    )


def _flaws(at: Standpoint) -> list[Statement]:
    """Those of a few cases that do little harm come last."""
    found = [f for f in map(at.own, _FLAWS) if f and f.is_bad and f.facts != (at.cause and at.cause.facts)]
    return sorted(found, key=lambda flaw: bool(flaw.facts.get("is_minor")))


def _because(at: Standpoint, advice: str, reason: str) -> str:
    """Both are whole clauses, which any language can set on either side of a colon."""
    return at.w.say("{advice}: {reason}", advice=advice, reason=reason)


def _stopped(at: Standpoint) -> Verdict:
    assert at.cause
    todo = [at.cause.action]
    if at.settings.champion and at.cause.model not in (at.settings.champion, None):
        todo.append(at.w.say("Keep {model} in use until then.", model=at.w.name(at.settings.champion)))
    return Verdict(at.cause.headline, [at.cause.text], todo)


def _settle_goals(at: Standpoint) -> Verdict:
    assert at.cause
    found = Verdict(at.cause.headline, [at.cause.text], [at.cause.action])
    if at.cause.code == "limit_out_of_reach":
        if at.advice.alternatives:
            found.todo.append(at.w.say("The table shows the best that can be done under each limit alone."))
        return found._replace(
            headline=_because(at, at.w.say("Settle the goals"), at.w.say("the limits can’t all be met"))
        )
    numbers = at.advice.facts["numbers"]
    return found._replace(why=[*(goals.named_prices(at.w, at.settings.cost[n]) for n in numbers), *found.why])


def _retrain(at: Standpoint) -> Verdict:
    assert at.cause
    w, todo, advice = at.w, [at.cause.action], at.w.say("Retrain {model}", model=at.w.name(at.lead))
    if (moved := at.moved_with_cause) and moved.is_bad:
        column = column_name(moved.facts["column"])
        advice = w.say("Check {column} before retraining {model}", column=column, model=w.name(at.lead))
        todo = [w.say("If nothing is broken, retrain {model} on recent {cases}.", model=w.name(at.lead))]
    if at.advised:
        if (saving := at.advice.saving) and saving > 0:
            todo.append(
                w.say(
                    "Meanwhile, deciding differently would gain about {amount}.", amount=w.rough_money(saving)
                )
            )
        else:
            todo.append(w.say("Meanwhile, decide as follows."))
        todo += _instructions(at)
    why = [at.cause.text, *(goals.prices(w, cost) for cost in at.settings.cost[:1])]
    if at.advice.since:
        why.append(w.say("The table covers only the {cases} since {day}.", day=w.day(at.advice.since)))
    since = w.period(at.cause.period) if at.cause.period else ""
    reason = w.say(_WORN_OUT[at.cause.code], since=since)
    return Verdict(_because(at, advice, reason), why, todo)


def _state_goal(at: Standpoint) -> Verdict:
    assert at.cause
    w, row = at.w, at.results.whole(at.lead)
    cause = at.cause
    why = [tally(w, at.lead, row) if at.results.is_binary and at.today.flagged is not None else cause.text]
    if (naive := at.own("below_naive")) and not at.advice.since:
        why.append(naive.text)
    if not at.results.is_binary:
        why.append(w.say("Whether that matters depends on what each mistake costs, which nobody has stated."))
        todo = [
            w.say("State what each kind of mistake costs, so that the model can be judged on that."),
            cause.action,
        ]
    elif at.advice.alternatives:
        why.append(w.say("The right cut-off depends on a goal, and none was given."))
        question = w.say(
            "Decide what one miss costs next to one {false_alarm}, or how many {cases} can be acted on."
        )
        if row["base_rate"] > 0.5:
            question = w.say(
                "Decide what it costs to let one {negative} through, next to holding back one {positive}."
            )
        todo = [question, w.say("That settles the cut-off; the table shows what is on offer.")]
    else:
        why.append(w.say("Whether that is good enough depends on a goal, and none was given."))
        todo = [
            w.say(
                "Decide what one miss costs next to one {false_alarm}. That settles whether the model pays."
            )
        ]
    shortcomings = {
        "missed": w.in_100(row["false_negative_rate"]),
        "let_through": w.in_100(row["false_positive_rate"]),
        "wrong": w.in_100(None if row["precision"] is None else 1 - row["precision"]),
        "label": w.label(cause.facts.get("class") or ""),
    }
    advice = w.say("Decide what matters most")
    if at.settings.champion and at.duel:
        advice = w.say("Keep {model}, and decide what matters most", model=w.name(at.lead))
    return Verdict(_because(at, advice, w.say(_UNSETTLED[cause.code], **shortcomings)), why, todo)


def _keep(at: Standpoint) -> Verdict:
    w, row, model = at.w, at.results.whole(at.lead), at.w.name(at.lead)
    is_choice = len(at.results.models) > 1 and not at.settings.champion
    advice = (
        w.say("Use {model} as it is", model=model)
        if is_choice
        else w.say("Keep {model} as it is", model=model)
    )
    baselines = next((check for check in at.advice.checks if check.code == "baselines"), None)
    if at.holds_back_switch and at.duel:
        rival = w.name(at.duel.facts["model"])
        advice = w.say("Keep {model} for now", model=model)
        reason = w.say("the data doesn’t show that {rival} would do better", rival=rival)
        if at.duel.facts["obstacle"] == "different_cases":
            reason = w.say("{rival} looks better, but needs a test on the same {cases}", rival=rival)
    elif at.duel and at.duel.code in ("keep_model", "best_model") and not at.duel.facts["obstacle"]:
        rival = w.name(at.duel.facts["other"])
        reason = w.say("it is clearly better than {rival}", rival=rival)
        if at.advice.since:
            reason = w.say(
                "since {day} it is clearly better than {rival}", day=w.day(at.advice.since), rival=rival
            )
    elif baselines and baselines.status == "failed":
        reason = w.say("nothing else is clearly better")
    elif at.settings.cost and at.results.saving(at.lead, at.results.scenario):
        reason = w.say("no other cut-off is clearly better")
    elif baselines:
        reason = w.say("it does better than having no model")
    elif at.settings.has_limit:
        reason = w.say("it meets the limit, and catches {share} of {positives}", share=w.share(row["recall"]))
    elif at.results.is_binary:
        fields = {"caught": w.share(row["recall"]), "right": w.share(row["precision"])}
        reason = w.say("it catches {caught} of {positives}, and {right} of its flags are right", **fields)
    else:
        reason = w.say("it picks the right class for {share} of {cases}", share=w.share(row["accuracy"]))
    headline = _because(at, advice, reason)
    flaws = [flaw for flaw in _flaws(at) if not flaw.facts.get("is_minor")]
    if doubted := at.doubtful_input:
        headline = w.say(
            "Keep {model} for now, but check {column}, which has been different since {since}",
            model=model, column=column_name(doubted.facts["column"]), since=beginning(w, doubted),
        )  # fmt: skip
    elif flaws and flaws[0].code == "blind_spot":
        reason = w.say("it has a blind spot to mend")
        if flaws[0].facts["may_leak"]:
            reason = w.say("it may have a blind spot")
        headline = _because(at, w.say("Keep {model} for now", model=model), reason)
    elif flaws:
        headline = w.say("{finding}, but its decisions can stay as they are", finding=flaws[0].headline)
    todo = [w.say("Go on using {model}’s decisions.", model=model)]
    if at.today.threshold is not None:
        todo = [w.say("Use {model} at {cut_off}.", model=model, cut_off=w.in_force(at.lead))]
    if not _flaws(at) and (off := at.own("miscalibrated")) and off.facts["is_current"]:
        todo.append(off.action)
    why = [goals.prices(w, cost) for cost in at.settings.cost[:1]]
    if at.results.is_binary:
        why.append(tally(w, at.lead, row))
    else:
        ours, naive = w.shares(row["accuracy"], row["naive_accuracy"])
        fields = {"model": model, "ours": ours, "theirs": naive, "naive": w.naive(at.lead)}
        why.append(w.say("{Model} is right {ours} of the time, against {theirs} for {naive}.", **fields))
    return Verdict(headline, why, todo)


def _change(at: Standpoint) -> Verdict:
    """A switch, a new cut-off, a list, or doing without the model."""
    return Verdict(_because(at, _step(at), _benefit(at)), list(_reasons(at)), list(_instructions(at)))


def _direction(at: Standpoint) -> int:
    """Whether the cut-off goes down or up, where both are on one scale."""
    old, new = at.today.threshold, at.advised.threshold if at.advised else None
    if old is None or new is None or at.advice.facts.get("fills_list"):
        return 0
    if at.step == "switch":
        scales = {
            m.is_probability for m in at.results.description.models if m.name in (at.lead, at.today.model)
        }
        if scales != {True} or not at.settings.cost or abs(new - old) <= _ALIKE * abs(old):
            return 0
    return (new > old) - (new < old)


def _step(at: Standpoint) -> str:
    assert at.advised
    w, direction = at.w, _direction(at)
    fields = {"model": w.name(at.lead), "cut_off": w.exact(at.advised.threshold)}
    is_choice = len(at.results.models) > 1 and not at.settings.champion
    if at.step == "switch" and direction:
        lower = w.say("Switch to {model} and lower the cut-off", **fields)
        return lower if direction < 0 else w.say("Switch to {model} and raise the cut-off", **fields)
    if at.step == "switch":
        return w.say("Switch to {model}", **fields)
    if at.step == "flag_none":
        return w.say("Flag nobody")
    if at.step == "flag_all":
        return (
            w.say("Flag everybody")
            if at.results.is_binary
            else w.say("Always say {label}", label=_safest(at))
        )
    if at.step == "work_list":
        return w.say("Work down {list}", list=goals.top_list(w))
    if is_choice:
        return w.say("Use {model} at a cut-off of {cut_off}", **fields)
    if at.results.models[1:] and direction < 0:
        return w.say("Keep {model} and lower its cut-off to {cut_off}", **fields)
    if at.results.models[1:] and direction > 0:
        return w.say("Keep {model} and raise its cut-off to {cut_off}", **fields)
    if direction < 0:
        return w.say("Lower the cut-off to {cut_off}", **fields)
    return (
        w.say("Raise the cut-off to {cut_off}", **fields)
        if direction
        else w.say("Set the cut-off to {cut_off}", **fields)
    )


def _safest(at: Standpoint) -> str:
    return at.w.label(at.results.description.classes[at.advice.facts["always"]])


def _breaches(at: Standpoint) -> dict[str, float]:
    return breaches(at.settings, vars(at.today)) if at.today.flagged is not None else {}


def _benefit(at: Standpoint) -> str:
    assert at.advised
    w, saving = at.w, at.advice.saving
    if at.step in ("flag_all", "flag_none") and not (saving and matters(saving, at.today.cost or 0)):
        if at.holds_back_switch or not at.results.models[1:]:
            return w.say("at these costs, {model} doesn’t clearly do better", model=w.name(at.lead))
        return w.say("at these costs, no model clearly does better")
    if _breaches(at) and at.step != "switch":
        return (
            w.say("today’s cut-off breaks the limit")
            if _direction(at)
            else w.say("today’s decisions break the limit")
        )
    if saving and saving > 0 and at.advice.facts.get("can_stay"):
        amount = w.rough_money(saving)
        if at.is_profit and at.advised.cost == 0:
            return w.say("it ends a loss of about {amount}", amount=amount)
        return (
            w.say("it adds about {amount} of profit", amount=amount)
            if at.is_profit
            else w.say("it saves about {amount}", amount=amount)
        )
    if at.results.goal in ("top", "limit"):
        caught = w.share(share(at.advised, "tp", "fn"))
        if at.advice.facts.get("fills_list"):
            return w.say("the list holds {share} of {positives}", share=caught)
        if breaches(at.settings, vars(at.advised)):  # It was chosen on validation rows.
            return w.say("it catches {share} of {positives}, but misses the limit in testing", share=caught)
        if at.settings.min_recall:
            flagged = w.share(share(at.advised, "fp", "tn"))
            return w.say("it meets the limit by flagging {share} of {negatives}", share=flagged)
        return w.say("within the limit, it catches {share} of {positives}", share=caught)
    if at.settings.cost:
        return w.say(
            "expect {outcome}", outcome=goals.outcome(w, at.advice.facts["expected_cost"], is_estimate=True)
        )
    if at.duel and at.duel.facts["measure"] == "accuracy":
        return w.say("it is right more often")
    if (share(at.advised, "tp", "fn") or 0) > (share(at.today, "tp", "fn") or 0):
        return w.say("it catches more {positives} for as many flags")
    return w.say("it ranks {cases} better")


def _instructions(at: Standpoint) -> Iterator[str]:
    assert at.advised
    w, advised = at.w, at.advised
    fields = {"model": w.name(at.lead), "cut_off": w.exact(advised.threshold)}
    if at.step == "switch":
        yield w.say("Replace {old} with {model}.", old=w.name(at.today.model), **fields)
    if at.step == "flag_none":
        yield w.say("Stop acting on {model}’s flags, and leave every {case} alone.", **fields)
    elif at.step == "flag_all" and at.results.is_binary:
        yield w.say("Act on every {case}, whatever {model} says.", **fields)
    elif at.step == "flag_all":
        yield w.say("Treat every {case} as {label}, whatever {model} says.", label=_safest(at), **fields)
    elif at.advice.facts.get("fills_list"):
        yield w.say(
            "Rank the {cases} by {model}’s score, and act on {list}.", list=goals.top_list(w), **fields
        )
        if advised.threshold is not None and at.results.every:
            yield w.say("Stop early where the score falls below {cut_off}.", **fields)
        elif advised.threshold is not None:
            yield w.say("Here that reaches down to a score of {cut_off}.", **fields)
    elif advised.threshold is not None:
        if at.results.models[1:] and at.step != "switch":
            yield w.say("Flag each {case} with a score of {cut_off} or more from {model}.", **fields)
        else:
            yield w.say("Flag each {case} with a score of {cut_off} or more.", **fields)
        if at.settings.top:
            yield w.say("Stop there, although the list has room for more.")
    yield from _workload(at)
    if at.settings.has_limit and advised.threshold is not None:
        yield w.say("Keep watch on the limit, as new {cases} may fall just outside it.")


def _workload(at: Standpoint) -> Iterator[str]:
    w, today, advised = at.w, at.today, at.advised
    if not advised or not advised.flagged or today.flagged is None:
        return
    if not today.flagged:
        yield w.say("Nobody is flagged today, so plan for the extra work.")
    elif (ratio := advised.flagged / advised.cases / (today.flagged / today.cases)) >= 2:
        yield w.say(
            "That is about {times} times as many flags as today, so plan for the extra work.",
            times=w.about(ratio),
        )
    elif ratio > 1 + _ALIKE:
        yield w.say(
            "That is {share} more flags than today, so plan for the extra work.", share=w.share(ratio - 1)
        )
    elif ratio < 1 - _ALIKE:
        now, then = w.in_100s(*(share(one, "tp", "fn") or 0 for one in (advised, today)))
        yield w.say(
            "That is {share} fewer flags, and catches {now} {positives} against today’s {then}.",
            share=w.share(1 - ratio),
            now=now,
            then=then,
        )


def _reasons(at: Standpoint) -> Iterator[str]:
    assert at.advised
    w, today, advised, saving = at.w, at.today, at.advised, at.advice.saving
    yield from (goals.prices(w, cost) for cost in at.settings.cost[:1])
    if at.settings.has_limit:
        yield w.say("The limit is {limits}.", limits=goals.limits(w))
    if broken := _breaches(at):
        yield w.say("Today’s decisions break it, with {rates}.", rates=goals.broken(w, broken))
    elif at.settings.top and today.flagged is not None and not at.advice.facts.get("can_stay"):
        yield w.say("Today’s decisions flag more {cases} than the list has room for.")
    elif at.step in ("flag_all", "flag_none"):
        if (stakes := at.settings.cost[0].stakes) and stakes[1] <= 0:
            yield w.say("At those amounts acting doesn’t pay, even on {positives}.")
        yield w.say("Even at its best, {model} doesn’t clearly beat doing without it.", model=w.name(at.lead))
    elif at.settings.cost and today.flagged is not None and advised.flagged is not None:
        if not today.tp:
            yield w.say("Today every {positive} is missed.")
        elif advised.flagged / advised.cases > today.flagged / today.cases:
            yield w.say("Today {share} {positives} are missed.", share=w.in_100(share(today, "fn", "tp")))
        elif today.flagged:
            yield w.say("Today {share} flags are wrong.", share=w.in_100(share(today, "fp", "tp")))
    if at.advice.facts.get("fills_list") and advised.flagged:
        found, chance = w.in_100s(share(advised, "tp", "fp") or 0, at.figures(advised)["base_rate"])
        yield w.say(
            "On the list, {found} are {positives}, against {chance} on a random one.",
            found=found,
            chance=chance,
        )
    if at.step == "switch" and at.duel:
        own = at.advice.facts.get("without_switch")
        if saving and own and _ALIKE * saving < own < (1 - _ALIKE) * saving:
            part = roughly(own, like=saving)  # So that the two add up to the headline's figure.
            cut, better = w.money(part), w.money(roughly(saving) - part)
            yield w.say(
                "A new cut-off alone would bring about {cut} of the gain, "
                "and the better model adds {better}.",
                cut=cut,
                better=better,
            )
        else:
            yield gap(w, at.duel.facts)
    if (yearly := at.advice.saving_per_year) and yearly > 0:
        size = w.cases(at.settings.cases_per_year or 0)
        yield w.say(
            "Over a year of {size}, the gain is about {amount}.", size=size, amount=w.rough_money(yearly)
        )


_VERDICTS: dict[str, Callable[[Standpoint], Verdict]] = {
    **dict.fromkeys(("fix_scores", "check_outcomes", "collect_more", "check_leak"), _stopped),
    "settle_goals": _settle_goals,
    "retrain": _retrain,
    "state_goal": _state_goal,
    "keep": _keep,
}
