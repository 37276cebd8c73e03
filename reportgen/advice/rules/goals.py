"""Goals other than cost: the top of a ranked list, and a limit. Both are of the rows that describe today."""

from collections.abc import Iterator

from reportgen.advice.data_checks import is_in_doubt
from reportgen.advice.finding import Finding, for_each_model
from reportgen.evaluation.costs.limits import breaches
from reportgen.evaluation.results import Results


@for_each_model
def top(results: Results, model: str) -> Iterator[Finding]:
    if model not in results.current.models or is_in_doubt(results, model):
        return
    results = results.current
    row = results.whole(model)
    if row["top_lift"] is None or row["too_few"]:
        return
    if row["top_size"] >= row["n"] * (1 - 1e-9):
        yield Finding("top_is_all", "note", model, row, interest=8)
    elif results.test("list_beats_random", model)["clear"]:
        yield Finding("top_of_list", "good", model, row)
    else:
        yield Finding("top_as_random", "warning", model, row)


@for_each_model
def limit(results: Results, model: str) -> Iterator[Finding]:
    if model not in (results := results.current).models:
        return
    row, best = results.whole(model), results.within_limit(model)
    if not results.settings.has_limit or not results.is_binary or row["too_few"]:
        return
    facts = {"best": best, "breaches": breaches(results.settings, row) if row["tp"] is not None else {}}
    facts["missed_in_testing"] = breaches(results.settings, best) if best["tp"] else {}
    cause = results.advice.cause
    if cause and (cause.code, cause.model) == ("limit_out_of_reach", model):
        yield cause
    elif row["auc"] is not None and not best["tp"]:
        is_only_dear = best["tp"] == 0 and results.scenario
        yield Finding("limit_costs_more" if is_only_dear else "limit_out_of_reach", "note", model, facts)
    elif facts["breaches"]:
        yield Finding("limit_broken", "note", model, facts)
    else:
        yield Finding("within_limit", "note" if facts["missed_in_testing"] else "good", model, facts)
