"""The rules as a validator reads them: each passed, failed or not applicable, with its evidence."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from reportgen.advice import data_checks
from reportgen.document import tables
from reportgen.document.blocks import Block, Facts, Heading, Paragraph, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.evaluation.tables import rows
from reportgen.messages import N_
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.wording import goals
from reportgen.wording.statement import Statement


@section(N_("Checks"))
def checks(report: Report) -> Iterator[Block]:
    w, verdicts = report.words, list(_checks(report, report.lead))
    own = Counter(check.status for check in verdicts)
    counts = {"model": w.name(report.lead), "passed": own["passed"], "failed": own["failed"]}
    heading = N_("Standard checks on {model}: {passed} passed, {failed} failed")
    if report.summary.failed_gates:
        heading = N_(
            "Standard checks on {model}: {passed} passed, {failed} failed. Of the job’s own, {gates} failed"
        )
    yield Heading(w.say(heading, gates=len(report.summary.failed_gates), **counts), "headline")
    yield Paragraph(
        w.say(
            "A pass means that the data shows no such fault, not that there can be none. A check that "
            "doesn’t apply has not passed."
        )
    )
    yield tables.verdicts(report, verdicts)
    yield Heading(report.summary.checks_title)
    statuses = {"passed": w.say("Passed"), "failed": w.say("Failed"), "not_checked": w.say("Not checked")}
    yield Facts([(statuses[status], text) for status, text in report.summary.checks])
    if report.gates:
        yield Heading(w.say("The job’s own checks"))
        yield tables.verdicts(report, report.gates)
    for model in report.leaders(len(report.models)):
        if model != report.lead:
            yield Heading(w.say("Standard checks on {model}", model=w.name(model)))
            yield tables.verdicts(report, _checks(report, model))


class Verdict(NamedTuple):
    demand: str
    status: str
    text: str  # The evidence, or why the check doesn't apply.


def _fails(finding: Statement) -> bool:
    if finding.code == "limit_costs_more":
        return bool(finding.facts["breaches"])
    return finding.code != "weak_segment" or finding.facts["kind"] == "overrated"


def _checks(report: Report, model: str) -> Iterator[Verdict]:
    w, row = report.words, report.results.whole(model)
    # The rules pass no judgement on such a model, so that their silence is no pass.
    unjudged = data_checks.is_in_doubt(report.results, model) and N_("Not judged while the fault stands.")

    def check(demand: str, failures: str, evidence: str, obstacle: object = None) -> Verdict:
        found = report.found(*failures.split(), model=model)
        if failed := [*filter(_fails, found)]:
            more = failed[1:] and w.say("There are {n} such findings.", n=w.count(len(failed)))
            return Verdict(w.say(demand), "failed", sentences(failed[0].text, more))
        if obstacle := N_("Too few {cases} to judge.") if row["too_few"] else unjudged or obstacle:
            return Verdict(w.say(demand), "not applicable", w.say(str(obstacle)))
        if found:  # Such as a weak segment that is simply harder, or of which nobody can tell.
            return Verdict(w.say(demand), "not applicable" if found[0].is_bad else "passed", found[0].text)
        return Verdict(w.say(demand), "passed", evidence)

    def figure(metric: str) -> str:
        span = w.interval(metric, row)
        sentence = N_("{Figure} {value} (95% interval {span}).") if span else N_("{Figure} {value}.")
        return w.say(sentence, figure=w.metric(metric).label, value=w.figure(metric, row[metric]), span=span)

    no_scores = row["auc"] is None and N_("The input has no scores.")
    no_cut_off = row["accuracy"] is None and N_("There is no cut-off.")
    few = sentences(*(finding.text for finding in report.found("too_few", model=model)))
    yield Verdict(w.say("Enough cases to judge"), "failed" if few else "passed", few or w.cases(row["n"]))
    if faults := [fault.text for fault in report.found(*data_checks.CODES, model=model) if fault.is_bad]:
        yield Verdict(w.say("No fault in the data"), "failed", sentences(*faults))
    yield check(N_("Score points the right way"), "inverted_score", figure("auc"), no_scores)
    skill = "kappa" if row["auc_low"] is None and row["kappa"] is not None else "auc"
    yield check(N_("Better than guessing"), "no_signal inverted_score", figure(skill))
    flagged = w.say("{share} are flagged.", share=w.share(row["flag_rate"], 1))
    obstacle = no_cut_off or (not report.is_binary and N_("There are more than two classes."))
    yield check(N_("Flags some cases, not all"), "flags_nobody flags_everybody", flagged, obstacle)
    other_goal = report.goal not in ("unstated", "accuracy") and N_("The stated goal is not accuracy.")
    rates = w.say(
        "{ours} against {naive}.", ours=w.share(row["accuracy"], 1), naive=w.share(row["naive_accuracy"], 1)
    )
    failure = "" if other_goal else "below_naive"
    yield check(N_("As accurate as the naive model"), failure, rates, no_cut_off or other_goal)
    priced = _priced(report, model)
    obstacle = not priced and N_("No costs were given.")
    if priced and report.advice.since:
        obstacle = N_("The earlier rows no longer describe today. See the advice’s checks.")
    yield check(N_("Can do better than no model"), "baseline_as_good above_baseline", priced, obstacle)
    obstacle = no_cut_off if report.settings.has_limit and report.is_binary else N_("No limit was set.")
    if model not in report.current.models or report.current.whole(model)["too_few"]:
        obstacle = obstacle or N_("Too few {cases} to judge.")  # The limit is judged on the latest rows.
    limit = w.say("The limit is {limit}.", limit=goals.limits(w))
    yield check(N_("Respects the limit"), "limit_broken limit_out_of_reach limit_costs_more", limit, obstacle)
    calibrated = sentences(
        *(f.text for f in report.found("calibrated", "slightly_miscalibrated", model=model))
    )
    obstacle = not calibrated and N_("No probabilities could be tested.")
    yield check(N_("Probabilities can be believed"), "miscalibrated", calibrated, obstacle)
    tested = report.results.shifts.filter(pl.col("metric").is_in(["auc", "balanced_accuracy"]), model=model)
    for scope, demand, failures, obstacle in (
        ("segment", N_("Overrates itself in no segment"), "weak_segment", N_("No segment could be tested.")),
        ("period", N_("No fall over time"), "period_drop decline", N_("No period could be tested.")),
    ):
        size = tested.drop_nulls("p_value")[scope].count()
        yield check(demand, failures, w.say("{n} tested.", n=w.count(size)), not size and obstacle)
    if report.settings.explore:
        groups = report.results.test("blind_spots", model)["value"]
        obstacle = not groups and N_("No group could be tested.")
        yield check(N_("No blind spot"), "blind_spot", w.say("{n} tested.", n=w.count(groups)), obstacle)
    if report.settings.protected:
        yield from _fairness(report, model)


def _fairness(report: Report, model: str) -> Iterator[Verdict]:
    """Of the model's own decisions in force, and of the advice where it is for this model."""
    w, is_tested = report.words, pl.col("p_value").is_not_null() & (pl.col("segment") != MISSING_SEGMENT)
    demands = {
        N_("No clear impact ratio under four-fifths"): ("parity", "adverse"),
        N_("No clear impact ratio under four-fifths with the advice"): ("advised_parity", "adverse"),
        N_("A score means the same in each group"): ("group_calibration", "kind"),
    }
    for demand, (table, fault) in demands.items():
        # Earlier rows can hide a gap that has opened since.
        tested, recent = (
            rows(getattr(results, table), is_tested, model=model)
            for results in (report.results, report.current)
        )
        recent += rows(report.results.pending_parity, is_tested, model=model) if table == "parity" else []
        if failed := dict.fromkeys(w.segment(r["by"], r["segment"]) for r in (*recent, *tested) if r[fault]):
            yield Verdict(
                w.say(demand), "failed", w.say("Not so for {groups}.", groups=w.listed(failed, most=5))
            )
        elif tested:
            yield Verdict(w.say(demand), "passed", w.say("{n} tested.", n=w.count(len(tested))))
        elif table != "advised_parity":
            yield Verdict(w.say(demand), "not applicable", w.say("No group could be tested."))


def _priced(report: Report, model: str) -> str:
    w, baseline = report.words, report.results.baseline(model, report.scenario)
    tuned, current = (
        report.results.cost(model, report.scenario, key)["cost"] for key in ("validated", "current")
    )
    if not report.scenario or (own := current if tuned is None else tuned) is None:
        return ""
    fields = {
        "own": goals.outcome(w, own, is_estimate=tuned is not None),
        "baseline": w.baseline(baseline["policy"]),
        "other": goals.outcome(w, baseline["cost"]),
    }
    return w.say("At best it comes to {own}, against {other} for {baseline}.", **fields)
