"""The headline, what to do and why, for each action."""

from datetime import date
from typing import NamedTuple

from reportgen.advice import time_story
from reportgen.messages import N_
from reportgen.wording import goals
from reportgen.wording.findings.data_checks import likewise
from reportgen.wording.findings.explored import column_name
from reportgen.wording.findings.quality import tally
from reportgen.wording.statement import Statement
from reportgen.wording.summary import change, keep
from reportgen.wording.summary.standpoint import Standpoint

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
    found = _of_action(at)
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
        wait = at.w.say("Don’t switch to {model} yet.", model=at.w.name(at.duel.facts["model"]))
        remedy = next((f.action for f in at.findings if f.code == at.duel.facts["obstacle"]), None)
        found.todo[:0] = filter(None, (wait, remedy))
    if not at.sets_model_aside:  # The flaws of a model that is set aside call for nothing.
        found.todo.extend(flaw.action for flaw in at.flaws[:1])
    return found


def _of_action(at: Standpoint) -> Verdict:
    if at.cause:
        writers = {"settle_goals": _settle_goals, "retrain": _retrain, "state_goal": _state_goal}
        return (_stopped if at.is_stopped else writers[at.action])(at, at.cause)
    if at.action == "keep":
        return Verdict(keep.headline(at), [*at.prices, keep.record(at)], list(keep.instructions(at)))
    headline = at.because(change.step(at), change.benefit(at))
    return Verdict(headline, list(change.reasons(at)), list(change.instructions(at)))


def _since(at: Standpoint, day: date) -> str:
    w, changed = at.w, [m for m in at.whole.models if time_story.since(at.whole, m) == day]
    if changed and at.lead not in changed:
        message = N_("This rests on the {cases} since {day}, because {model} has changed from then on.")
        return w.say(message, day=w.day(day), model=w.name(changed[0]))
    return w.say(
        "This rests on the {cases} since {day}, as earlier ones no longer describe today.", day=w.day(day)
    )


def _stopped(at: Standpoint, cause: Statement) -> Verdict:
    todo = [cause.action]
    if at.settings.champion and cause.model not in (at.settings.champion, None):
        todo.append(at.w.say("Keep {model} in use until then.", model=at.w.name(at.settings.champion)))
    return Verdict(cause.headline, [*filter(None, (cause.text, likewise(at.w, cause)))], todo)


def _settle_goals(at: Standpoint, cause: Statement) -> Verdict:
    found = Verdict(cause.headline, [cause.text], [cause.action])
    if cause.code == "limit_out_of_reach":
        if at.advice.alternatives:
            found.todo.append(at.w.say("The table shows the best that can be done under each limit alone."))
        headline = at.because(at.w.say("Settle the goals"), at.w.say("the limits can’t all be met"))
        return found._replace(headline=headline)
    numbers = at.advice.facts["numbers"]
    return found._replace(why=[*(goals.named_prices(at.w, at.settings.cost[n]) for n in numbers), *found.why])


def _retrain(at: Standpoint, cause: Statement) -> Verdict:
    w, todo, advice = at.w, [cause.action], at.w.say("Retrain {model}", model=at.model)
    if (moved := at.moved_with_cause) and moved.is_bad:
        column = column_name(moved.facts["column"])
        advice = w.say("Check {column} before retraining {model}", column=column, model=at.model)
        todo = [w.say("If nothing is broken, retrain {model} on recent {cases}.", model=at.model)]
    if at.advised:
        if (saving := at.advice.saving) and saving > 0:
            amount = w.rough_money(saving)
            todo.append(w.say("Meanwhile, deciding differently would gain about {amount}.", amount=amount))
        else:
            todo.append(w.say("Meanwhile, decide as follows."))
        todo += change.instructions(at)
    why = [cause.text, *at.prices]
    if at.advice.since:
        why.append(w.say("The table covers only the {cases} since {day}.", day=w.day(at.advice.since)))
    since = w.period(cause.period) if cause.period else ""
    reason = w.say(_WORN_OUT[cause.code], since=since)
    return Verdict(at.because(advice, reason), why, todo)


def _state_goal(at: Standpoint, cause: Statement) -> Verdict:
    w, row = at.w, at.row
    why = [tally(w, at.lead, row) if at.results.is_binary and at.today.flagged is not None else cause.text]
    if (naive := at.own("below_naive")) and not at.advice.since:
        why.append(naive.text)
    if not at.results.is_binary:
        why.append(w.say("Whether that matters depends on what each mistake costs, which nobody has stated."))
        question = w.say("State what each kind of mistake costs, so that the model can be judged on that.")
        todo = [question, cause.action]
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
        advice = w.say("Keep {model}, and decide what matters most", model=at.model)
    return Verdict(at.because(advice, w.say(_UNSETTLED[cause.code], **shortcomings)), why, todo)
