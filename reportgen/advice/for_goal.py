"""The best decision for the costs, the list and the limits together, and whether it is worth a change."""

from dataclasses import replace
from typing import Any

from reportgen.advice import alternatives, robustness
from reportgen.advice.finding import Finding
from reportgen.advice.model_choice import ModelChoice
from reportgen.advice.sizes import matters
from reportgen.evaluation.advice import Action, Advice, Check, Status
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.decision.tuning import Option


def for_goal(choice: ModelChoice, advice: Advice, worn_out: Finding | None) -> Advice:
    """`advice` so far is to keep today's decisions. `worn_out` is why their model needs retraining."""
    field = choice.field
    model = choice.switch.model if choice.switch else choice.incumbent
    unchanged = field.unchanged(choice.incumbent)
    if not (best := field.best(model) or unchanged):
        cause = Finding("limit_out_of_reach", "critical", model)
        options, limits = alternatives.each_limit(field, model)
        advice = replace(advice, action="settle_goals", cause=cause)
        return replace(advice, alternatives=options, facts={"limits": limits})
    step, chosen = _step(choice, best, unchanged)
    if baselines := field.baselines(model):
        is_baseline = step in ("flag_all", "flag_none")
        # A cut-off from validation rows may do worse than the one in force.
        ways = filter(None, (best, None if chosen else unchanged))
        status: Status = "passed" if is_baseline or any(map(field.beats_baseline, ways)) else "failed"
        facts = {"costs": {option.policy.always: option.loss for option in baselines}}
        advice = advice.with_checks(Check("no_better_model" if is_baseline else "baselines", status, facts))
    if worn_out and step not in ("flag_all", "flag_none", "switch"):
        advice = replace(advice, action="retrain", cause=worn_out)
    else:
        advice = replace(advice, action=step, model=model if step == "switch" else advice.model)
    if not chosen:
        return advice.with_checks(*robustness.of_no_change(field, choice.incumbent))
    return _unless_disputed(choice, _changed(choice, advice, chosen, step), chosen.policy.model)


def _step(choice: ModelChoice, best: Option, unchanged: Option | None) -> tuple[Action, Option | None]:
    """What to do about the decisions, and the option to move to if there is one."""
    field = choice.field
    if not field.beats_baseline(best):
        baseline = field.baselines(choice.incumbent)[0]
        if unchanged and matters(baseline.loss - unchanged.loss, unchanged.loss):
            return "keep", None  # Today's decisions have cost less, if not clearly.
        is_nobody = field.results.is_binary and not baseline.policy.always
        return "flag_none" if is_nobody else "flag_all", baseline
    if choice.switch:
        return "switch", best
    if best.fills_list and not (unchanged and unchanged.loss < best.expected):
        return "work_list", best
    if best.policy.threshold is None:
        return "keep", None
    if unchanged and not field.is_real("saves", field.lead(unchanged, best), 1, best.policy.model):
        return "keep", None
    return "set_cut_off", best


def _changed(choice: ModelChoice, advice: Advice, chosen: Option, step: Action) -> Advice:
    field, settings, today = choice.field, choice.field.settings, Policy(choice.incumbent)
    assert field.loss is not None
    policy = field.tuner.rounded(chosen, field.loss, settings)
    can_stay = field.unchanged(today.model) is not None
    facts: dict[str, Any] = {
        "step": step,
        "fills_list": chosen.fills_list,
        "always": policy.always,
        "can_stay": can_stay,
    }
    if settings.cost:
        facts["expected_cost"] = chosen.expected
    checks = list(advice.checks)
    if advice.today.cost is not None:
        lead = field.lead(Option(today, advice.today.cost), chosen)
        yearly = settings.cases_per_year and lead.amount * settings.cases_per_year / advice.today.cases
        advice = replace(advice, saving=lead.amount, saving_per_year=yearly)
        facts["least_saving"] = lead.at_least
        if can_stay:
            if step == "switch" and (own := field.best(today.model)):
                facts["without_switch"] = lead.stake - own.expected
            if chosen.optimism or (policy.threshold is not None and not chosen.fills_list):
                checks.insert(0, Check("held_out", "passed"))
            checks += robustness.of_a_saving(field, today, policy)
    checks += [check for check in robustness.of_the_goals(field, policy) if check not in checks]
    checks.sort(key=lambda check: check.code not in ("list", "limits"))
    (advised,) = field.trials.decisions(policy)
    return replace(advice, advised=advised, policy=policy, checks=tuple(checks), facts=facts)


def _unless_disputed(choice: ModelChoice, advice: Advice, model: str) -> Advice:
    """No decision is advised that is clearly dearer than today's under another scenario."""
    dispute = next((check.facts for check in advice.checks if check.facts.get("is_dearer")), None)
    if not dispute or not advice.advised:
        return advice
    saving = advice.today.loss(0) - advice.advised.loss(0)
    cause = Finding("scenarios_disagree", "warning", model, {**dispute, "first_saving": saving})
    other = alternatives.for_scenario(choice.field, dispute["number"], choice.incumbent)
    return Advice(
        "settle_goals",
        choice.incumbent,
        advice.today,
        checks=tuple(check for check in advice.checks if check.code == "scenario"),
        ranking=advice.ranking,
        cause=cause,
        findings=(*advice.findings, cause),
        alternatives=(advice.advised, other),
        facts={"numbers": (0, dispute["number"])},
    )
