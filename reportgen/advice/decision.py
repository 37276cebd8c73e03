"""The one action. Can the data be believed? Is the model still as good? What is the best decision?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from typing import get_args

from reportgen.advice import alternatives, data_checks, robustness, time_story
from reportgen.advice.contenders import Contenders
from reportgen.advice.finding import Finding
from reportgen.advice.for_goal import for_goal
from reportgen.advice.gates import failed_by_advice, validate_gates
from reportgen.advice.model_choice import ModelChoice
from reportgen.advice.rules import fairness
from reportgen.advice.rules.classes import weak_class
from reportgen.advice.rules.quality import has_no_signal, shortcomings
from reportgen.evaluation.advice import Action, Advice, Check, Decision
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.evaluation.scores.strangers import LEAST_DEFAULTS
from reportgen.evaluation.tables import pick

Stop = tuple[Action, Finding]  # What must happen before any decision can be weighed, and why.

# While its interval reaches this high, a model that isn't shown to beat chance may only lack cases.
_USEFUL = {"auc": 0.7, "kappa": 0.3}
_GROWN = 1.25  # The recent share of stand-in scores, as a multiple of the share in all the rows.
_FAULTS: dict[str, Action] = {"outcomes_incomplete": "check_outcomes", "possible_leak": "check_leak"}


def advise(
    results: Results, reducer: Reducer, evaluate_since: Callable[[date], tuple[Results, Reducer]]
) -> Results:
    """The results with their advice. `evaluate_since` is called where earlier rows don't describe today."""
    faults = [fault for fault in data_checks.faults(results) if fault.severity == "critical"]

    def weigh(field: Contenders) -> tuple[ModelChoice, Stop | None]:
        choice = ModelChoice(field, {fault.model for fault in faults})
        stops = _stops(results, choice, faults)
        return choice, min(stops, key=lambda stop: get_args(Action).index(stop[0]), default=None)

    (choice, stop), recent = weigh(Contenders(results, reducer)), None
    starts = [] if stop else [time_story.since(results, model) for model in choice.at_issue]
    if since := max(filter(None, starts), default=None):
        recent, narrowed = evaluate_since(since)
        if set(choice.at_issue) <= {model for model in recent.models if not recent.whole(model)["too_few"]}:
            choice, stop = weigh(Contenders(recent, narrowed))
        else:
            recent = since = None
    results = replace(results, recent=recent)
    advice = replace(_advice(results, choice, stop), since=since)
    results = results.with_tests(choice.field.trials.tests.values()).with_advice(advice)
    if results.settings.gate:
        validate_gates(results.settings)
        checks = (Check("gate", "failed", {"check": check}) for check in failed_by_advice(results))
        results = results.with_advice(advice.with_checks(*checks))
    return _with_fairness(results, choice.field.reducer) if results.settings.protected else results


def _with_fairness(results: Results, reducer: Reducer) -> Results:
    """It changes no advice: only people can weigh it against the goals. `reducer` has the advice's rows."""
    from reportgen.evaluation.fairness.review import of_the_advice

    if (advice := results.advice).policy:
        today = pick(results.current.parity, model=advice.today.model)
        results = results.with_advice(advice, advised_parity=of_the_advice(reducer, advice.policy, today))
    return results if advice.is_stopped else results.with_advice(advice.with_checks(fairness.check(results)))


def _stops(whole: Results, choice: ModelChoice, faults: list[Finding]) -> Iterator[Stop]:
    field, model = choice.field, choice.incumbent
    champion, absent = field.settings.champion, whole.description.absent
    for fault in faults:
        is_sole_rival = fault.model in absent and len(whole.models) == 1 and champion
        if fault.model in (*choice.at_issue, champion, None) or is_sole_rival:
            yield _FAULTS.get(fault.code, "fix_scores"), fault
    if champion in absent:
        yield "fix_scores", Finding("model_absent", "critical", facts={"name": champion})
    row, metric = field.results.whole(model), "auc" if field.has_cut_off(model) else "kappa"
    is_open = has_no_signal(field.results, model) and (row[f"{metric}_high"] or 0) >= _USEFUL[metric]
    if row["too_few"] or (is_open and not choice.switch):
        yield "collect_more", Finding("too_few", "note", model, row)
    if (blind := data_checks.one_sided(whole, model)) and not _fall(whole, model):
        yield "collect_more", blind


def _advice(whole: Results, choice: ModelChoice, stop: Stop | None) -> Advice:
    """`whole` is all the rows' results. The choice was made on those that describe today."""
    field, champion = choice.field, whole.settings.champion
    today = field.in_force(choice.incumbent)
    if champion in whole.description.absent:
        today = Decision(champion, None)
    is_blind = bool(data_checks.one_sided(whole, choice.incumbent))
    findings = tuple(choice.findings(is_stopped=bool(stop) or is_blind))
    advice = Advice("keep", today.model or "", today, ranking=field.ranking, findings=findings)
    if stop:
        action, cause = stop
        checks = (Check(action, "failed", {"cause": cause}), Check("decision", "not_checked"))
        return replace(advice, action=action, cause=cause, checks=checks)
    if is_blind:  # A fall shows among the cases that have outcomes, but not what to do meanwhile.
        advice = replace(advice, action="retrain", cause=_fall(whole, choice.incumbent))
    else:
        decide = _without_goal if field.loss is None else for_goal
        advice = decide(choice, advice, _worn_out(whole, choice.incumbent))
        if coded := _coded_instead(whole, choice.incumbent, advice.action):
            return _advice(whole, choice, ("fix_scores", coded))
    return advice.with_checks(*robustness.of_the_model(whole, advice))


def _coded_instead(whole: Results, model: str, action: Action) -> Finding | None:
    """No model is given up for what may be stand-ins. They excuse only a fall that they came with."""
    now = data_checks.coded(whole.current, model) if action in ("flag_all", "flag_none", "retrain") else None
    if not now or now.facts["share_during"] < LEAST_DEFAULTS:
        return None
    overall = _fall(whole, model) and data_checks.coded(whole, model)
    return None if overall and now.facts["share_during"] < _GROWN * overall.facts["share_during"] else now


def _fall(whole: Results, model: str) -> Finding | None:
    story = time_story.story(whole, model)
    return story if story and story.code in ("period_drop", "decline") else None


def _worn_out(whole: Results, model: str) -> Finding | None:
    """Why a model needs retraining, if it does."""
    if fall := _fall(whole, model):
        return fall
    if has_no_signal(whole.current, model):
        return Finding("no_signal", "critical", model, whole.current.whole(model))
    return None


def _without_goal(choice: ModelChoice, advice: Advice, worn_out: Finding | None) -> Advice:
    field, results, model = choice.field, choice.field.results, choice.incumbent
    if choice.switch and choice.switch.option:
        policy = field.tuner.rounded(choice.switch.option, "fn", field.settings, strictly=True)
        check = robustness.latest_periods(field, Policy(model), policy, choice.switch.loss)
        (advised,) = field.trials.decisions(policy)
        advice = replace(advice, action="switch", model=policy.model, advised=advised, policy=policy)
        return advice.with_checks(check)
    if worn_out:
        return replace(advice, action="retrain", cause=worn_out)
    cause, row = None, results.whole(model)
    if not results.is_binary:
        cause = next(iter(weak_class(results, model)), None)
    elif row["accuracy"] is None:
        cause = Finding("no_cut_off", "note", model, row)
    elif codes := shortcomings(results, model):
        cause = Finding(codes[0], "warning", model, row)
    if not cause:
        return advice
    return replace(advice, action="state_goal", cause=cause, alternatives=alternatives.cut_offs(field, model))
