"""How a model has done over time, as one story, and which rows describe today."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from reportgen.advice.data_checks import dated, in_latest_scores, spoiling
from reportgen.advice.finding import Finding, Severity
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.statistics import STRICT_ALPHA

_STORIES: dict[str, tuple[Severity, int]] = {
    "period_drop": ("warning", 9),
    "decline": ("warning", 9),
    "mix_change": ("note", 9),
    "recovered": ("note", 8),
    "steady": ("good", 2),
    "no_trend": ("note", 1),
}
# For each figure of `shifts`, the code of a period in which it stands out.
_SHIFTS = {
    "base_rate": "base_rate_shift",
    "recall": "recall_shift",
    "false_positive_rate": "false_positive_rate_shift",
    "psi": "score_shift",
}


def story(results: Results, model: str) -> Finding | None:
    """None without periods, and where a fault spoils them all."""
    told = rows(results.episodes, code=tuple(_STORIES), model=model)
    if not told or any(not fault.period for fault in spoiling(results, model)):
        return None
    row, (severity, interest) = told[0], _STORIES[told[0]["code"]]
    latest = pick(results.activity, model=model)["period"][-1]
    is_current = row["latest_to"] is not None and row["latest_to"] >= latest
    if severity == "good" and (not is_current or in_latest_scores(results, model)):
        severity = "note"
    return dated(results, Row(row, is_current=is_current), severity, interest)


def since(results: Results, model: str) -> date | None:
    """The first day of the rows that describe today, if earlier ones don't. They are enough to judge."""
    return max(pick(results.episodes, model=model)["since"].drop_nulls(), default=None)


def notes(results: Results, model: str) -> Iterator[Finding]:
    """What else moved over time, in the periods that no fault casts doubt on."""
    lasting = rows(results.episodes, code=tuple(_SHIFTS.values()), model=model)
    yield from (dated(results, row, "note", 5) for row in lasting)
    told = story(results, model)
    if told and told.code == "steady" and not told.period and not lasting:  # Or they would retell it.
        yield from _odd_periods(results, model)
    for row in rows(results.figures, Scope(period=EACH), pl.col("incomplete"), model=model):
        yield Finding("incomplete_period", "note", model, period=row["period"])


def _odd_periods(results: Results, model: str) -> Iterator[Finding]:
    """Each is tested against all the earlier ones, so none after a fault or a gap in the outcomes counts."""
    activity = pick(results.activity, model=model)
    doubted = activity.filter((pl.col("fault") != "scores_missing") | pl.col("pending"))["period"]
    is_sound = pl.col("period") < min(doubted, default=date.max)
    alarms = pick(results.shifts, Scope(period=EACH), is_sound, model=model, alarm=True)
    for metric, code in _SHIFTS.items():
        if found := rows(alarms, pl.col("p_adjusted") < STRICT_ALPHA, metric=metric):
            row = min(found, key=lambda row: row["p_value"])
            facts = Row(metric=metric, before=row["reference"], during=row["value"])
            yield Finding(code, "note", model, facts, period=row["period"], interest=2)
