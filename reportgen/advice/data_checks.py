"""Whether the data can be believed: the faults that stand now, and those that have ended."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from reportgen.advice.finding import Finding, Severity
from reportgen.evaluation.comparisons.shifts import LEAST_GAP, LEAST_RELATIVE_CHANGE
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, pick, rows

# In the order in which they are told: each can bring about those after it.
OF_SCORES = (
    "scores_missing", "scores_stuck", "stuck_segment", "inverted_score", "inverted_segment",
    "scores_rescaled", "rescaled_segment", "mixed_scales", "hard_labels",
)  # fmt: skip
OF_A_SEGMENT = ("stuck_segment", "inverted_segment", "rescaled_segment")
CODES = (*OF_SCORES, "outcomes_incomplete", "possible_leak")
# These leave the figures a true account of the rows that they cover.
_HARMLESS = ("scores_missing", "possible_leak")
_SMALL_SEGMENT = 0.02  # Of the cases.


def faults(results: Results) -> list[Finding]:
    """Critical while they last, and then notes."""
    found = [dated(results, row) for row in rows(results.episodes, code=CODES)]
    explained = {fault.model for fault in found if fault.code in ("inverted_score", "inverted_segment")}
    for model in results.models:
        found += () if model in explained else _backwards(results, model)
    return sorted(found, key=lambda fault: (not fault.is_bad, CODES.index(fault.code)))


def one_sided(results: Results, model: str | None) -> Finding | None:
    """The figures are true of the cases that they cover, but can't show what other decisions would do."""
    found = rows(results.episodes, code="outcomes_one_sided", model=model)
    return dated(results, found[0], "warning", 10) if found else None


def volume_drops(results: Results, model: str) -> Iterator[Finding]:
    """The largest loss first. They stop no advice: a branch may have closed, and the other rows are sound."""
    found = rows(results.episodes, code="volume_drop", model=model)
    for row in sorted(found, key=lambda row: row["during"] - row["before"]):
        is_small = row["by"] and row["share_before"] < _SMALL_SEGMENT
        yield dated(results, row, "note" if is_small else "warning", 9)


def coded(results: Results, model: str) -> Finding | None:
    """Only a warning, since it may be meant, as by a rule that overrides the model."""
    found = rows(results.episodes, code="coded_scores", model=model)
    return dated(results, found[0], "warning", 9) if found and not is_in_doubt(results, model) else None


def in_latest_scores(results: Results, model: str) -> Finding | None:
    """The fault that fails a model's gates. Scores that were always 0 or 1 still have true figures."""
    for fault in faults(results):
        is_by_design = fault.code == "hard_labels" and not fault.period
        if fault.model == model and fault.is_bad and fault.code in OF_SCORES and not is_by_design:
            return fault
    return None


def spoiling(results: Results, model: str) -> list[Finding]:
    """The faults whose rows are in a model's figures, and support no other claim."""
    own = (fault for fault in faults(results) if fault.model == model and fault.code not in _HARMLESS)
    return [fault for fault in own if not _is_only_pending(results, fault)]


def _is_only_pending(results: Results, fault: Finding) -> bool:
    """It began after the last day that the figures cover."""
    return bool(results.span and fault.period and fault.facts["first_day"] > results.span[1])


def spoiled(results: Results, model: str) -> bool:
    """Also where outcomes are pending, and those that came first lean to one class."""
    pending = pick(results.activity, model=model, pending=True)
    recorded, foretold = (float(pending[name].sum()) for name in ("positives", "foretold"))
    return bool(spoiling(results, model)) or abs(recorded - foretold) > LEAST_RELATIVE_CHANGE * foretold


def is_in_doubt(results: Results, model: str) -> bool:
    """A fault that still stands spoils the model's figures, so they earn it neither praise nor blame."""
    return any(fault.is_bad for fault in spoiling(results, model))


def dated(results: Results, episode: Row, severity: Severity | None = None, interest: int = 8) -> Finding:
    """A row of `episodes` as a finding, in the period in which it began."""
    model, keys = episode["model"], (episode["by"], episode["segment"], first_period(results, episode))
    severity = severity or ("note" if episode["last_day"] else "critical")
    return Finding(episode["code"], severity, model, episode, *keys, interest=interest)


def first_period(results: Results, row: Row) -> date | None:
    """The one that holds a row's `first_day`."""
    day: date | None = row["first_day"]
    return day and results.activity.filter(pl.col("period") <= day, model=row["model"])["period"][-1]


def _backwards(results: Results, model: str) -> Iterator[Finding]:
    """Over the whole data. Pure noise is clearly under chance once in forty reports, but not far under."""
    row = results.whole(model)
    if row["auc"] is not None:
        tested, metric, chance = "auc", "auc", 0.5
    else:
        tested, metric, chance = "kappa", "balanced_accuracy", 1 / results.description.class_count
    if results.test("below_chance", model, metric=tested)["clear"] and row[metric] <= chance - LEAST_GAP:
        yield Finding("inverted_score", "critical", model, Row(metric=metric, during=row[metric]))
