"""What a reader must know about the data, the gates and the goal before trusting any figure."""

from collections.abc import Iterator

from reportgen.advice import data_checks, time_story
from reportgen.advice.finding import Finding, Severity, for_each_model, for_the_lead, rule
from reportgen.advice.gates import check_gates
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, rows
from reportgen.metrics import REGISTRY
from reportgen.settings.bands import SLACK

# With more rows than this left out, the rest may not be typical.
_MANY_EXCLUDED = 0.1
# This many answers that are no class move a figure by a whole point.
_MANY_STRAYS = 0.01

rule(data_checks.faults)
for_the_lead(data_checks.volume_drops)


@rule
def changes(results: Results) -> list[Finding]:
    """Since the last run, those that matter most first."""
    found = []
    for row in rows(results.tests, test="changed"):
        moved = row["value"] - row["reference"]
        worse = None if abs(moved) <= SLACK else (moved < 0) == REGISTRY[row["metric"]].higher_is_better
        severity: Severity = "warning" if worse and row["clear"] else "note"
        found.append(Finding("change", severity, row["model"], Row(row, worse=worse)))
    return sorted(found, key=lambda change: (not change.is_bad, not change.facts["clear"]))


@for_each_model
def over_time(results: Results, model: str) -> Iterator[Finding]:
    if story := time_story.story(results, model):
        yield story


for_the_lead(time_story.notes)


@rule
def failed_gates(results: Results) -> Iterator[Finding]:
    for check in check_gates(results):
        if not check.passed:
            yield Finding("gate_failed", "critical", check.model, {"check": check}, check.by, check.segment)


@rule
def absent_models(results: Results) -> Iterator[Finding]:
    for model in results.description.absent:
        severity: Severity = "critical" if model == results.settings.champion else "warning"
        yield Finding("model_absent", severity, facts={"name": model})


@rule
def exclusions(results: Results) -> Iterator[Finding]:
    description = results.description
    if reasons := {reason: n for reason, n in description.excluded.items() if n and reason != "pending"}:
        total, of_cases = sum(reasons.values()), description.excluded_share
        ripe = description.rows_read - description.excluded.get("pending", 0)
        share = total / max(ripe, total)
        is_many = (share if of_cases is None else of_cases) > _MANY_EXCLUDED
        facts = {"reasons": reasons, "rows": total, "ripe": ripe, "share": share, "of_cases": of_cases}
        if description.thinned_class and description.thinned_class[1] > _MANY_EXCLUDED:
            facts["thinned"] = description.thinned_class
        is_bad = is_many or description.lost_segments or "thinned" in facts
        yield Finding("rows_excluded", "warning" if is_bad else "note", facts=facts, interest=6)


@rule
def one_sided_outcomes(results: Results) -> Iterator[Finding]:
    """Of the decisions in use, which settled who got an outcome."""
    if found := data_checks.one_sided(results, results.advice.today.model):
        yield found


@for_each_model
def coded_scores(results: Results, model: str) -> Iterator[Finding]:
    if found := data_checks.coded(results, model):
        yield found


@for_each_model
def stray_predictions(results: Results, model: str) -> Iterator[Finding]:
    answers = results.strays.filter(model=model).sort("count", "answer", descending=[True, False])
    if len(answers):
        cases = answers["count"].sum()
        share = cases / results.whole(model)["n"]
        facts = {"cases": cases, "share": share, "answers": answers["answer"].drop_nulls().to_list()}
        severity: Severity = "warning" if share >= _MANY_STRAYS else "note"
        yield Finding("stray_predictions", severity, model, facts, interest=7)


@rule
def which_metric(results: Results) -> Iterator[Finding]:
    goal, settings = results.goal, results.settings
    if goal == "top" and results.advice.uses_cut_off:  # Another goal stops short of the list's end.
        goal = "limit" if settings.has_limit else "cost" if settings.cost else goal
    yield Finding("which_metric", "note", facts={"goal": goal})
