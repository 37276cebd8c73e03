"""The rows whose outcomes are not in yet, and what their scores alone show."""

from collections.abc import Iterator

import polars as pl

from reportgen.advice import data_checks
from reportgen.advice.finding import Finding, for_the_lead
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.statistics import ENOUGH

_DAYS_OF_GRACE = 7  # Beyond the longest gap between the days that have predictions.


@for_the_lead
def pending_rows(results: Results, model: str) -> Iterator[Finding]:
    if not (pending := results.description.pending):
        return
    activity = pick(results.description.activity, model=model)
    waiting = activity.filter(pl.col("day") >= pending.first_day)
    cases, scored = waiting.select(pl.sum("rows", "scored")).row(0)
    days = activity.filter(pl.col("scored") > 0)["day"]
    longest_gap = max(days.to_physical().diff().drop_nulls(), default=0)
    # Without a delay, the report's date may have nothing to do with the data's.
    idle_days = (results.settings.report_date - days[-1]).days
    is_late = pending.is_stated and idle_days > longest_gap + _DAYS_OF_GRACE
    faults = [fault for fault in data_checks.faults(results) if fault.model == model]
    of_scores = [fault for fault in faults if fault.code in data_checks.OF_SCORES]
    if any(fault.is_bad for fault in of_scores):
        state = "failing"
    elif any((fault.facts["last_day"] or pending.ripe[0]) >= pending.first_day for fault in of_scores):
        state = "mended"
    else:
        state = "sound" if scored >= ENOUGH else "too_few" if cases else "idle"
    ripe = results.current if model in results.current.models else results
    is_believed = not (data_checks.spoiled(ripe, model) or ripe.whole(model)["too_few"])
    estimates = [] if state == "failing" else rows(results.estimates, model=model, metric="auc")
    facts = Row(
        state=state,
        cases=cases,
        last_day=days[-1],
        is_stale=(is_late or (not cases and "pending" in results.description.excluded))
        and state != "failing",
        ripe=ripe.whole(model) if is_believed else None,
        since=None if ripe is results else results.advice.since,
        estimate=estimates[-1] if estimates else None,
    )
    yield Finding("pending", "note", model, facts)
