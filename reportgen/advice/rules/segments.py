"""Where a model fails, where it costs most, and where groups are treated differently."""

from collections.abc import Iterator

import polars as pl

from reportgen.advice.data_checks import OF_A_SEGMENT
from reportgen.advice.finding import Finding, Severity, for_the_lead, rule
from reportgen.advice.sizes import is_wide
from reportgen.advice.weak_segments import weak_rows
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import pick, rows

# The largest segment nearly always costs most. It is news only if it costs this many times its share.
_OUTSIZED = 1.25


@rule
def weak_segments(results: Results) -> Iterator[Finding]:
    """Worst first. A harder one is no fault."""
    alarms = weak_rows(results)
    alarms.sort(
        key=lambda row: (row["kind"] != "overrated", row["is_minor"], row["value"] - row["reference"])
    )
    for row in alarms:
        is_harder = row["kind"] == "harder"
        severity: Severity = "note" if is_harder else "warning"
        keys = row["by"], row["segment"]
        yield Finding("weak_segment", severity, row["model"], row, *keys, interest=2 * is_harder)


@for_the_lead
def small_segments(results: Results, model: str) -> Iterator[Finding]:
    for by in () if results.whole(model)["too_few"] else results.description.breakdowns:
        if len(small := pick(results.figures, Scope(by, EACH), model=model, too_few=True)):
            lacks_positives = results.is_binary and (small["positives"] * 2 <= small["n"]).all()
            facts = {"segments": small["segment"].to_list(), "lacks_positives": lacks_positives}
            yield Finding("small_segments", "note", model, facts, by, interest=1)


@for_the_lead
def costliest_segments(results: Results, model: str) -> Iterator[Finding]:
    total = results.cost(model, results.scenario, "current")["cost"]
    for by in results.description.breakdowns if total else ():
        costs = results.costs.filter(model=model, by=by, scenario=results.scenario, policy="current")
        if len(costs) < 2 or (costs["cost"] < 0).any():
            continue
        row = costs.row(costs["cost"].arg_max() or 0, named=True)
        size = pick(results.figures, Scope(by, row["segment"]), model=model)["n"].item()
        share, of_cases = row["cost"] / total, size / results.whole(model)["n"]
        if share >= max(of_cases * _OUTSIZED, of_cases + 0.05):
            facts = {"share": share, "of_cases": of_cases}
            yield Finding("costliest_segment", "note", model, facts, by, row["segment"])


@for_the_lead
def gaps(results: Results, model: str) -> Iterator[Finding]:
    # They describe today's decisions, which are no news once the advice replaces them.
    is_current = results.advice.advised is None
    for row in rows(results.gaps, pl.col("clear"), model=model):
        if not is_wide(row["highest_value"], row["lowest_value"]):
            continue
        is_broken = rows(results.episodes, code=OF_A_SEGMENT, model=model, by=row["by"])  # That is the news.
        interest = 3 * (is_current and row["metric"] != "flag_rate" and not is_broken)
        yield Finding(f"{row['metric']}_gap", "note", model, row, row["by"], interest=interest)
