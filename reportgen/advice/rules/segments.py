"""Where a model fails, where it costs most, and where groups are treated differently."""

from collections.abc import Iterator

import polars as pl

from reportgen.advice.data_checks import faults
from reportgen.advice.finding import Finding, Severity, for_the_lead, rule
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, rows

# With enough cases any gap is beyond noise. One this wide, or this many times over, is worth a sentence.
_WIDE_GAP, _WIDE_RATIO = 0.1, 2
# The largest segment nearly always costs most. It is news only if it costs this many times its share.
_OUTSIZED = 1.25
_FEW_CASES, _LITTLE_HARM = 0.05, 0.02


@rule
def weak_segments(results: Results) -> Iterator[Finding]:
    """Worst first. A harder one is no fault, and one whose scores run backwards has a graver finding."""
    alarms = weak_rows(results)
    broken = {(fault.model, fault.by, fault.segment) for fault in faults(results)} if alarms else set()
    alarms.sort(
        key=lambda row: (row["kind"] != "overrated", row["is_minor"], row["value"] - row["reference"])
    )
    for row in alarms:
        if (keys := (row["model"], row["by"], row["segment"])) not in broken:
            is_harder = row["kind"] == "harder"
            severity: Severity = "note" if is_harder else "warning"
            yield Finding("weak_segment", severity, row["model"], row, *keys[1:], interest=2 * is_harder)


def weak_rows(results: Results) -> list[Row]:
    """Of `shifts`. Earlier rows can hide one that has weakened of late, whose row then has a `since`."""
    found: dict[tuple[str, str, str], Row] = {}
    for own, since in (results, None), (results.recent, results.advice.since):
        for row in rows(own.shifts, Scope(EACH, EACH), alarm=True) if own else ():
            facts = Row(row, since=since, is_minor=_is_minor(own or results, row))
            found.setdefault((row["model"], row["by"], row["segment"]), facts)
    return list(found.values())


def is_minor(of_cases: float, of_harm: float) -> bool:
    """A flaw in a group with these shares is worth knowing, but no verdict on the model as a whole."""
    return of_cases < _FEW_CASES and of_harm < _LITTLE_HARM


def _is_minor(results: Results, weak: Row) -> bool:
    """It can do no more harm than its share of the cases, of the rarer class or of today's cost."""
    model, whole = weak["model"], results.whole(weak["model"])
    (own,) = rows(results.figures, Scope.of(weak), model=model)
    shares = [own["n"] / whole["n"]]
    if results.is_binary:
        negatives = (own["n"] - own["positives"]) / (whole["n"] - whole["positives"])
        shares += [own["positives"] / whole["positives"], negatives]
    if total := results.cost(model, results.scenario, "current")["cost"]:
        costs = rows(results.costs, Scope.of(weak), model=model, scenario=results.scenario, policy="current")
        shares += [abs(row["cost"] / total) for row in costs]
    return is_minor(shares[0], max(shares))


def is_wide(one: float, other: float) -> bool:
    low, high = sorted((one, other))
    return high - low >= _WIDE_GAP or high >= _WIDE_RATIO * low


def _segments(results: Results, model: str, by: str) -> pl.DataFrame:
    return results.figures.filter(pl.col("period", "class").is_null(), model=model, by=by)


@for_the_lead
def small_segments(results: Results, model: str) -> Iterator[Finding]:
    for by in () if results.whole(model)["too_few"] else results.description.breakdowns:
        if len(small := _segments(results, model, by).filter("too_few")):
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
        size = _segments(results, model, by).filter(segment=row["segment"])["n"].item()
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
        interest = 3 * (is_current and row["metric"] != "flag_rate")
        yield Finding(f"{row['metric']}_gap", "note", model, row, row["by"], interest=interest)
