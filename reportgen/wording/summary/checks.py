"""What the advice was tried against, a line for each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, get_args

from reportgen.evaluation.advice import Check, Status
from reportgen.messages import N_
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.wording import gates, goals
from reportgen.wording.summary.standpoint import Standpoint


class CheckLine(NamedTuple):
    status: Status
    text: str


_PLAIN = {
    "held_out": N_("The gain held on {cases} not used to choose the cut-off."),
    "other_cut_offs": N_("No other cut-off was clearly better on {cases} not used to choose it."),
    "list": N_("It flags no more {cases} than the list has room for."),
    "plain": N_(
        "Not checked: whether it holds over time and in every group, "
        "since the data has no dates and no groups."
    ),
    "decision": N_(
        "Not checked: which model or cut-off is best, which has to wait for sound and sufficient data."
    ),
}
_LATEST = {
    "day": (N_("the latest day"), N_("the latest {n} days")),
    "week": (N_("the latest week"), N_("the latest {n} weeks")),
    "month": (N_("the latest month"), N_("the latest {n} months")),
    "quarter": (N_("the latest quarter"), N_("the latest {n} quarters")),
}


def check_lines(at: Standpoint) -> Iterator[CheckLine]:
    checks = sorted(at.advice.checks, key=lambda check: get_args(Status).index(check.status))
    if at.settings.explore:  # The search says how the model does for each kind of case.
        checks = [check for check in checks if (check.code, check.status) != ("weak_segments", "not_checked")]
    elif not (at.settings.by or at.settings.protected or at.results.every or at.is_stopped):
        # One line will do for both.
        checks = [check for check in checks if check.status != "not_checked"]
        checks.append(Check("plain", "not_checked"))
    for check in checks:
        write = _WRITERS.get(check.code)
        if text := write(at, check) if write else at.w.say(_PLAIN.get(check.code, "")):
            yield CheckLine(check.status, text)


def _latest(at: Standpoint, check: Check) -> str:
    return at.w.say_n(*_LATEST[str(at.results.every)], check.facts["periods"])


def _baselines(at: Standpoint, check: Check) -> str:
    w, costs = at.w, check.facts["costs"]

    def baseline(always: int) -> str:
        name = w.baseline("naive" if not at.results.is_binary else "flag_all" if always else "flag_none")
        return w.say("{baseline} ({outcome})", baseline=name, outcome=goals.outcome(w, costs[always]))

    if check.code == "baselines" and check.status == "passed":
        return w.say("It beats {baselines}.", baselines=w.listed(map(baseline, costs)))
    cheapest = baseline(next(iter(costs)))
    return w.say("At its best, {model} doesn’t clearly beat {baseline}.", model=at.model, baseline=cheapest)


def _limits(at: Standpoint, check: Check) -> str:
    if check.status == "passed":
        return at.w.say("It meets the limit on these {cases}.")
    return at.w.say(
        "It met the limit on the validation rows, but misses it on the test rows, with {rates}.",
        rates=goals.broken(at.w, check.facts["breaches"]),
    )


def _same_cases(at: Standpoint, check: Check) -> str:
    w, model = at.w, at.model
    if at.duel and (at.duel.facts["theirs"] is None or at.duel.facts["measure"] == "baseline"):
        return ""
    if at.results.description.paired:
        return w.say(
            "Both models scored the same {cases}, and {model}’s lead is more than noise.", model=model
        )
    return w.say("The {cases} were shared out at random, and {model}’s lead is more than noise.", model=model)


def _unsegmented(at: Standpoint) -> str:
    if at.settings.by:
        return at.w.say("Not checked: whether it holds in each group, since too few groups are large enough.")
    if at.settings.explore or at.settings.protected:
        return at.w.say("Not checked: whether it holds in each group, since the report has no segments.")
    return at.w.say(
        "Not checked: whether it holds for every kind of {case}, since the data is not split into groups."
    )


def _segments(at: Standpoint, check: Check) -> str:
    w, columns = at.w, at.w.listed(map(at.w.breakdown, at.results.description.breakdowns), most=3)
    if check.status == "not_checked":
        return _unsegmented(at)
    if dearer := check.facts["dearer"]:
        segments = w.listed((w.segment(*key) for key in dearer), most=2)
        return w.say("It does worse than today for {segments}.", segments=segments)
    if check.facts["saves_in_all"]:
        return w.say("It gains in every {columns} group that is large enough to judge.", columns=columns)
    return w.say("No {columns} group that is large enough to judge is clearly worse off.", columns=columns)


def _weak_segments(at: Standpoint, check: Check) -> str:
    if check.status == "passed" and check.facts["has_harder"]:
        return at.w.say(
            "Where it is weaker, the {cases} are simply harder to tell apart, as its scores admit."
        )
    if check.status == "passed":
        columns = at.w.listed(map(at.w.breakdown, at.results.description.breakdowns), most=3)
        return at.w.say(
            "It is not clearly weaker in any {columns} group that is large enough to judge.", columns=columns
        )
    return _unsegmented(at) if check.status == "not_checked" else ""  # A weak one is worth knowing.


def _blind_spots(at: Standpoint, check: Check) -> str:
    w, columns = at.w, len(at.whole.description.explored)
    if check.status == "passed" and not at.whole.models[1:]:
        return w.say_n(
            "A search of {n} column found no blind spot.",
            "A search of {n} columns found no blind spot.",
            columns,
        )
    if check.status == "passed":
        text = w.say_n(
            "A search of {n} column found no blind spot in {model}.",
            "A search of {n} columns found no blind spot in {model}.",
            columns,
            model=at.model,
        )
        spots = [f for f in at.findings if (f.code, f.model) == ("blind_spot", at.today.model)]
        if any(not spot.facts["may_leak"] for spot in spots):
            text += " " + w.say("{Model} has at least one.", model=w.name(at.today.model))
        return text
    if check.status == "failed":
        return ""  # It is worth knowing.
    return at.w.say("Not checked: whether it has blind spots, since the data doesn’t allow the search.")


def _fairness(at: Standpoint, check: Check) -> str:
    w = at.w
    if check.facts.get("is_uniform"):
        return w.say("The advice would treat all {cases} alike.")
    if check.status == "failed":
        return ""  # It is worth knowing.
    if check.status == "passed":
        columns = dict.fromkeys(w.breakdown(row["by"]) for row in check.facts["judged"])
        message = N_(
            "No {columns} group that is large enough to judge has an impact ratio under four-fifths."
        )
        if at.advised:
            message = N_(
                "Under the advice, no {columns} group that is large enough to judge has an impact ratio "
                "under four-fifths."
            )
        return w.say(message, columns=w.listed(columns, most=3))
    if not check.facts["has_decision"]:
        return w.say("Not checked: whether groups are treated alike, since there is no cut-off yet.")
    if not check.facts["low"]:
        return w.say("Not checked: whether groups are treated alike, since there is too little to compare.")
    row = check.facts["low"][0]
    message = N_(
        "Not settled: the impact ratio for {segment} is {ratio}, under four-fifths, but that could be noise."
    )
    if row["segment"] == MISSING_SEGMENT:
        message = N_(
            "Not settled: the impact ratio for {segment} is {ratio}, and the data doesn’t say who is in it."
        )
    elif row["too_few"]:
        message = N_(
            "Not settled: the impact ratio for {segment} is {ratio}, but it rests on too few {cases} "
            "to judge."
        )
    ratio = w.figure("impact_ratio", row["impact_ratio"])
    return w.say(message, segment=w.segment(row["by"], row["segment"]), ratio=ratio)


def _scenario(at: Standpoint, check: Check) -> str:
    w, name = at.w, goals.scenario(at.w, check.facts["scenario"])
    if check.facts["is_dearer"]:
        return ""  # It heads the page.
    if check.status == "passed":
        return w.say("It also gains at the costs of {scenario}.", scenario=name)
    text = w.say("At the costs of {scenario} it gains nothing that the data can show.", scenario=name)
    return f"{text} {_there(at, check)}".strip()


def _there(at: Standpoint, check: Check) -> str:
    row = at.results.saving(at.lead, check.facts["scenario"])
    if at.results.goal in ("top", "limit") or not row["beats_baseline"] or row["threshold"] is None:
        return ""
    return at.w.say("There the best cut-off is near {cut_off}.", cut_off=at.w.cutoff(row["threshold"]))


def _kept_scenario(at: Standpoint, check: Check) -> str:
    w, name = at.w, goals.scenario(at.w, check.facts["scenario"])
    if check.status == "passed":
        return w.say("No other cut-off is clearly better at the costs of {scenario} either.", scenario=name)
    text = w.say("At the costs of {scenario}, another decision would do better.", scenario=name)
    return f"{text} {_there(at, check)}".strip()


def _undated(at: Standpoint) -> str:
    if at.results.every:
        return at.w.say(
            "Not checked: whether it holds over time, since the periods are too few or too small."
        )
    return at.w.say("Not checked: whether it holds over time, since the data has no dates.")


def _latest_periods(at: Standpoint, check: Check) -> str:
    if not check.facts:
        return _undated(at)
    message = {
        "passed": N_("It also does better than today in {latest}."),
        "failed": N_("In {latest} it does no better than today."),
        "not_checked": N_(
            "Not checked: whether it holds in {latest}, since there are too few {cases} to tell."
        ),
    }
    return at.w.say(message[check.status], latest=_latest(at, check))


def _limits_of_late(at: Standpoint, check: Check) -> str:
    w, latest = at.w, _latest(at, check)
    if not (breaches := check.facts["breaches"]):
        return w.say("It also meets the limit in {latest}.", latest=latest)
    if check.status == "failed":
        rates = goals.broken(w, breaches)
        return w.say("In {latest} it breaks the limit, with {rates}.", latest=latest, rates=rates)
    return w.say("In {latest} it is outside the limit by no more than noise.", latest=latest)


def _gate(at: Standpoint, check: Check) -> str:
    w, failed = at.w, check.facts["check"]
    value = w.apart(failed.gate.metric, failed.value, failed.facts["reference"])[0]
    message = N_("With {value}, the advice would fail the check “{demand}”.")
    return w.say(message, value=value, demand=gates.demand(w, failed))


def _over_time(at: Standpoint, check: Check) -> str:
    return at.state(story).text if (story := check.facts["story"]) else _undated(at)


_WRITERS: dict[str, Callable[[Standpoint, Check], str]] = {
    "baselines": _baselines,
    "no_better_model": _baselines,
    "limits": _limits,
    "same_cases": _same_cases,
    "segments": _segments,
    "weak_segments": _weak_segments,
    "blind_spots": _blind_spots,
    "fairness": _fairness,
    "scenario": _scenario,
    "kept_scenario": _kept_scenario,
    "latest_periods": _latest_periods,
    "limits_of_late": _limits_of_late,
    "over_time": _over_time,
    "gate": _gate,
}
