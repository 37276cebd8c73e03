"""A switch, a new cut-off, a list or doing without the model: the step, what it brings, and how and why."""

from collections.abc import Iterator

from reportgen.advice.sizes import matters
from reportgen.evaluation.costs.limits import breaches
from reportgen.wording import goals
from reportgen.wording.findings.models import gap
from reportgen.wording.numbers import roughly
from reportgen.wording.summary.standpoint import Standpoint, share

_ALIKE = 0.1  # Two cut-offs, or two numbers of flags, within this share of each other need no remark.


def _direction(at: Standpoint) -> int:
    """Whether the cut-off goes down or up, where both are on one scale."""
    old, new = at.today.threshold, at.advised.threshold if at.advised else None
    if old is None or new is None or at.fills_list:
        return 0
    if at.step == "switch":
        models = at.results.description.models
        scales = {model.is_probability for model in models if model.name in (at.lead, at.today.model)}
        if scales != {True} or not at.settings.cost or abs(new - old) <= _ALIKE * abs(old):
            return 0
    return (new > old) - (new < old)


def step(at: Standpoint) -> str:
    assert at.advised
    w, direction = at.w, _direction(at)
    fields = {"model": at.model, "cut_off": w.exact(at.advised.threshold)}
    if at.step == "switch" and direction:
        lower = w.say("Switch to {model} and lower the cut-off", **fields)
        return lower if direction < 0 else w.say("Switch to {model} and raise the cut-off", **fields)
    if at.step == "switch":
        return w.say("Switch to {model}", **fields)
    if at.step == "flag_none":
        return w.say("Flag nobody")
    if at.step == "flag_all" and at.results.is_binary:
        return w.say("Flag everybody")
    if at.step == "flag_all":
        return w.say("Always say {label}", label=at.safest)
    if at.step == "work_list":
        return w.say("Work down {list}", list=goals.top_list(w))
    if at.is_open_choice:
        return w.say("Use {model} at a cut-off of {cut_off}", **fields)
    if at.results.models[1:] and direction < 0:
        return w.say("Keep {model} and lower its cut-off to {cut_off}", **fields)
    if at.results.models[1:] and direction > 0:
        return w.say("Keep {model} and raise its cut-off to {cut_off}", **fields)
    if direction < 0:
        return w.say("Lower the cut-off to {cut_off}", **fields)
    if direction > 0:
        return w.say("Raise the cut-off to {cut_off}", **fields)
    return w.say("Set the cut-off to {cut_off}", **fields)


def benefit(at: Standpoint) -> str:
    assert at.advised
    w, saving = at.w, at.advice.saving
    is_sure = saving and matters(saving, at.today.cost or 0) and at.advice.facts["least_saving"] > 0
    if at.sets_model_aside and not is_sure:
        if at.holds_back_switch or not at.results.models[1:]:
            return w.say("at these costs, {model} doesn’t clearly do better", model=at.model)
        return w.say("at these costs, no model clearly does better")
    if at.breaches and at.step != "switch":
        if _direction(at):
            return w.say("today’s cut-off breaks the limit")
        return w.say("today’s decisions break the limit")
    if saving and saving > 0 and at.advice.facts.get("can_stay"):
        amount = w.rough_money(saving)
        if at.is_profit and at.advised.cost == 0:
            return w.say("it ends a loss of about {amount}", amount=amount)
        if at.is_profit:
            return w.say("it adds about {amount} of profit", amount=amount)
        return w.say("it saves about {amount}", amount=amount)
    if at.results.goal in ("top", "limit"):
        caught = w.share(share(at.advised, "tp", "fn"))
        if at.fills_list:
            return w.say("the list holds {share} of {positives}", share=caught)
        if breaches(at.settings, vars(at.advised)):  # It was chosen on validation rows.
            return w.say("it catches {share} of {positives}, but misses the limit in testing", share=caught)
        if at.settings.min_recall:
            flagged = w.share(share(at.advised, "fp", "tn"))
            return w.say("it meets the limit by flagging {share} of {negatives}", share=flagged)
        return w.say("within the limit, it catches {share} of {positives}", share=caught)
    if at.settings.cost:
        outcome = goals.outcome(w, at.advice.facts["expected_cost"], is_estimate=True)
        return w.say("expect {outcome}", outcome=outcome)
    if at.duel and at.duel.facts["measure"] == "accuracy":
        return w.say("it is right more often")
    if (share(at.advised, "tp", "fn") or 0) > (share(at.today, "tp", "fn") or 0):
        return w.say("it catches more {positives} for as many flags")
    return w.say("it ranks {cases} better")


def instructions(at: Standpoint) -> Iterator[str]:
    assert at.advised
    w, advised = at.w, at.advised
    fields = {"model": at.model, "cut_off": w.exact(advised.threshold)}
    if at.step == "switch":
        yield w.say("Replace {old} with {model}.", old=w.name(at.today.model), **fields)
    if at.step == "flag_none":
        yield w.say("Stop acting on {model}’s flags, and leave every {case} alone.", **fields)
    elif at.step == "flag_all" and at.results.is_binary:
        yield w.say("Act on every {case}, whatever {model} says.", **fields)
    elif at.step == "flag_all":
        yield w.say("Treat every {case} as {label}, whatever {model} says.", label=at.safest, **fields)
    elif at.fills_list:
        listed = goals.top_list(w)
        yield w.say("Rank the {cases} by {model}’s score, and act on {list}.", list=listed, **fields)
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
        times = w.about(ratio)
        yield w.say(
            "That is about {times} times as many flags as today, so plan for the extra work.", times=times
        )
    elif ratio > 1 + _ALIKE:
        more = w.share(ratio - 1)
        yield w.say("That is {share} more flags than today, so plan for the extra work.", share=more)
    elif ratio < 1 - _ALIKE:
        now, then = w.in_100s(*(share(one, "tp", "fn") or 0 for one in (advised, today)))
        yield w.say(
            "That is {share} fewer flags, and catches {now} {positives} against today’s {then}.",
            share=w.share(1 - ratio),
            now=now,
            then=then,
        )


def reasons(at: Standpoint) -> Iterator[str]:
    assert at.advised
    w, today, advised, saving = at.w, at.today, at.advised, at.advice.saving
    yield from at.prices
    if at.settings.has_limit:
        yield w.say("The limit is {limits}.", limits=goals.limits(w))
    if broken := at.breaches:
        yield w.say("Today’s decisions break it, with {rates}.", rates=goals.broken(w, broken))
    elif at.settings.top and today.flagged is not None and not at.advice.facts.get("can_stay"):
        yield w.say("Today’s decisions flag more {cases} than the list has room for.")
    elif at.sets_model_aside:
        if (stakes := at.settings.cost[0].stakes) and stakes[1] <= 0:
            yield w.say("At those amounts acting doesn’t pay, even on {positives}.")
        yield w.say("Even at its best, {model} doesn’t clearly beat doing without it.", model=at.model)
    elif at.settings.cost and today.flagged is not None and advised.flagged is not None:
        if not today.tp:
            yield w.say("Today every {positive} is missed.")
        elif advised.flagged / advised.cases > today.flagged / today.cases:
            yield w.say("Today {share} {positives} are missed.", share=w.in_100(share(today, "fn", "tp")))
        elif today.flagged:
            yield w.say("Today {share} flags are wrong.", share=w.in_100(share(today, "fp", "tp")))
    if at.fills_list and advised.flagged:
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
        size, amount = w.cases(at.settings.cases_per_year or 0), w.rough_money(yearly)
        yield w.say("Over a year of {size}, the gain is about {amount}.", size=size, amount=amount)
