"""What each model costs under each scenario, on all the rows. These are facts: the advice weighs them."""

from collections.abc import Iterator

from reportgen.advice.data_checks import is_in_doubt
from reportgen.advice.finding import Finding, for_each_model, for_the_lead
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import rows

_FEW_CASES = 5  # With fewer effective ones, and amounts of one sign, one case has over a fifth of the total.


@for_each_model
def costs(results: Results, model: str) -> Iterator[Finding]:
    if results.whole(model)["too_few"] or is_in_doubt(results, model):
        return
    for scenario in (cost.name for cost in results.settings.cost):
        saving, baseline = results.saving(model, scenario), results.baseline(model, scenario)
        now = results.cost(model, scenario, "current")["cost"]
        if saving["validated"] is None:  # With labels alone, or many classes, there is no cut-off to move.
            code = "beats_baseline" if now < baseline["cost"] else "above_baseline"
        elif not saving["beats_baseline"] or saving["threshold"] is None:
            code = "baseline_as_good"
        elif saving["saves"]:
            code = "saving"
        else:
            code = "set_cut_off" if now is None or now >= baseline["cost"] else "keep_cut_off"
        facts = {**saving, "now": now, "baseline": baseline["policy"], "baseline_cost": baseline["cost"]}
        is_good = code in ("beats_baseline", "keep_cut_off")
        yield Finding(code, "good" if is_good else "note", model, facts, scenario=scenario)
        is_priced_alone = results.goal not in ("top", "limit")
        if code == "saving" and is_priced_alone and (saving["holds_from"] or saving["holds_to"]):
            is_advised = results.advice.action == "set_cut_off" and not results.advice.since
            yield Finding("advice_holds", "note", model, saving, scenario=scenario, interest=int(is_advised))


@for_the_lead
def few_large_amounts(results: Results, model: str) -> Iterator[Finding]:
    if results.whole(model)["too_few"]:
        return
    for row in rows(results.savings, model=model):
        if row["effective_cases"] is not None and row["effective_cases"] < _FEW_CASES:
            yield Finding("few_large_amounts", "warning", model, row, scenario=row["scenario"], interest=9)
