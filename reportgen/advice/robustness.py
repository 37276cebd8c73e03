"""The advice's checks: against the goals, each segment, each scenario and the latest periods."""

import math
from collections.abc import Iterator

import polars as pl

from reportgen.advice import time_story
from reportgen.advice.contenders import Contenders
from reportgen.advice.sizes import matters
from reportgen.advice.weak_segments import weak_rows
from reportgen.evaluation.advice import Advice, Check, Status
from reportgen.evaluation.costs.limits import breaches, margins
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.decision.trials import Lead, Loss
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import pick
from reportgen.statistics import ENOUGH


def of_a_saving(field: Contenders, old: Policy, new: Policy) -> list[Check]:
    return [_segments(field, old, new), *_scenarios(field, old, new), latest_periods(field, old, new, 0)]


def of_the_goals(field: Contenders, policy: Policy) -> Iterator[Check]:
    """For a policy that was chosen to fit the list and to meet the limits."""
    if field.settings.top:
        yield Check("list", "passed")
    if field.settings.has_limit:
        # A cut-off from validation rows needn't meet them on the test rows.
        broken = breaches(field.settings, vars(field.trials.decisions(policy)[0]))
        yield Check("limits", "failed", {"breaches": broken}) if broken else Check("limits", "passed")
        yield _limits_of_late(field, policy)


def of_no_change(field: Contenders, model: str) -> Iterator[Check]:
    yield from (check for check in of_the_goals(field, Policy(model)) if check.status != "not_checked")
    if not field.has_cut_off(model):
        return
    yield Check("other_cut_offs", "passed")
    for cost in field.settings.cost[1:] if field.is_priced_alone else ():
        row = field.results.saving(model, cost.name)
        could_save = row["saves"] and matters(row["saving"], row["validated"] + row["saving"])
        yield Check("kept_scenario", "failed" if could_save else "passed", {"scenario": cost.name})


def of_the_model(whole: Results, advice: Advice) -> Iterator[Check]:
    """What holds of the model to use, on all the rows, where the decision's own checks don't say."""
    codes, model = {check.code for check in advice.checks}, advice.model
    status: Status
    if advice.action == "switch":
        yield Check("same_cases", "passed")
    if "segments" not in codes:
        tested = pick(whole.shifts, Scope(EACH, EACH), pl.col("p_value").is_not_null(), model=model)
        kinds = {row["kind"] for row in weak_rows(whole) if row["model"] == model}
        status = "not_checked" if tested.is_empty() else "failed" if kinds - {"harder"} else "passed"
        yield Check("weak_segments", status, {"has_harder": "harder" in kinds})
    if not codes & {"latest_periods", "limits_of_late"} and advice.action != "retrain":
        story, status = time_story.story(whole, model), "not_checked"
        if story and story.code != "no_trend" and story.facts["is_current"]:
            status = "failed" if story.is_bad else "passed"
        yield Check("over_time", status, {"story": story})


def _latest(field: Contenders, model: str) -> list[int]:
    """How many periods count as the latest: the last one and the last quarter, or enough to judge."""
    periods = pick(field.results.figures, Scope(period=EACH), model=model)
    positives = pl.col("positives") if field.results.is_binary else pl.col("n") / 2
    size = pl.min_horizontal(
        (cases * pl.col("effective_n") / pl.col("n")).reverse().cum_sum()
        for cases in (positives, pl.col("n") - positives)
    )
    least = periods.select((size < ENOUGH).sum()).item() + 1
    return sorted({least, max(least, math.ceil(len(periods) / 4))}) if least < len(periods) else []


def latest_periods(field: Contenders, old: Policy, new: Policy, loss: Loss) -> Check:
    """It fails where the lead is gone of late, by more than noise."""
    if not (spans := _latest(field, old.model)):
        return Check("latest_periods", "not_checked")
    overall = field.trials.lead(old, new, loss)
    for span in spans:
        lead = field.trials.lead(old, new, loss, latest=span)
        shortfall = lead.reversed().moved(max(overall.amount, 0) * lead.cases / overall.cases)
        if field.trials.is_clear("lead_fades", shortfall, 2 * len(spans), new.model) and lead.amount <= 0:
            return Check("latest_periods", "failed", {"periods": span})
    return Check("latest_periods", "passed" if lead.amount > 0 else "not_checked", {"periods": span})


def _limits_of_late(field: Contenders, policy: Policy) -> Check:
    """It fails where the latest periods are outside a limit by more than noise."""
    if not (spans := _latest(field, policy.model)):
        return Check("latest_periods", "not_checked")
    cells, whole = vars(field.trials.latest(policy, spans[-1])), field.results.whole(policy.model)
    facts = {"periods": spans[-1], "breaches": breaches(field.settings, cells)}
    limits = margins(field.settings, cells, field.trials.scales(policy, whole, spans[-1]))
    leads = {name: Lead(-margin, error, 0, 0) for name, margin, error in limits}
    are_clear = [
        field.trials.is_clear("outside_limit", lead, 2 * len(leads), policy.model, metric=name)
        for name, lead in leads.items()
    ]
    return Check("limits_of_late", "failed" if any(are_clear) else "passed", facts)


def _segments(field: Contenders, old: Policy, new: Policy) -> Check:
    """It fails where the new decision is clearly dearer in a segment."""
    judged = pick(field.results.figures, Scope(EACH, EACH), model=old.model, too_few=False)
    large = set(judged.select("by", "segment").rows())
    leads = {
        (grouping.by, segment): lead
        for grouping in field.reducer.plan.segmentations
        for segment, lead in field.trials.leads(old, new, 0, grouping).items()
        if (grouping.by, segment) in large
    }
    if len(leads) < 2:
        return Check("segments", "not_checked")
    dearer = []
    for (by, segment), lead in sorted(leads.items(), key=lambda item: item[1].amount):
        test = "dearer_in_segment", lead.reversed(), 2 * len(leads), new.model
        is_clear = lead.amount < 0 and field.trials.is_clear(*test, by=by, segment=segment)
        if is_clear and matters(-lead.amount, lead.stake):
            dearer.append((by, segment))
    facts = {"dearer": dearer, "saves_in_all": all(lead.amount > 0 for lead in leads.values())}
    return Check("segments", "failed" if dearer else "passed", facts)


def _scenarios(field: Contenders, old: Policy, new: Policy) -> Iterator[Check]:
    """One for each scenario after the first. It fails where the new decision saves nothing that shows."""
    others = field.settings.cost[1:]
    for number, cost in enumerate(others, 1):
        lead, scope = field.trials.lead(old, new, number), {"scenario": cost.name}
        saves = field.is_real("saves", lead, 1, new.model, **scope)
        is_dearer = field.is_real("dearer_in_scenario", lead.reversed(), 2 * len(others), new.model, **scope)
        facts = scope | {"number": number, "is_dearer": is_dearer, "saving": lead.amount, "today": lead.stake}
        yield Check("scenario", "passed" if saves else "failed", facts)
