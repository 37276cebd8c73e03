"""What the explored columns show: blind spots, and what changed over time."""

import math
from collections.abc import Iterator

from reportgen.advice import time_story
from reportgen.advice.data_checks import first_period
from reportgen.advice.finding import Finding, Severity, for_each_model
from reportgen.advice.sizes import is_minor, matters
from reportgen.evaluation.grouping import Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, rows
from reportgen.statistics.logistic import log_odds

_WORTH_A_LINE = 0.25  # On page one: the share of a change that a column explains.
_TELLING = math.log(12)  # In log odds, at the same scores.
_REVERSED = 1.5  # Times as many positives in a group's lower-scored half as in its higher.


@for_each_model
def blind_spots(results: Results, model: str) -> Iterator[Finding]:
    spots = [
        Row(row, may_leak=_may_leak(results, row), is_minor=_is_minor(results.current, row))
        for row in rows(results.blind_spots, model=model)
    ]
    for facts in sorted(spots, key=lambda spot: spot["is_minor"]):
        yield Finding("blind_spot", "warning", model, facts, segment=facts["segment"], interest=9)


def _is_minor(results: Results, spot: Row) -> bool:
    """Its harm is its price, out of the cheapest decision's cost, or else the cases that it misjudges."""
    whole = rows(results.figures, Scope(class_=spot["class"]), model=spot["model"])[0]
    stake = results.cost(spot["model"], results.scenario, "best")["cost"]
    if spot["worth"] is not None and stake:
        is_cheap = not matters(spot["worth"], stake)  # However many cases it has.
        return is_cheap or is_minor(spot["n"] / whole["n"], spot["worth"] / abs(stake))
    gap, upper_gap = (spot[f"observed{half}"] - spot[f"expected{half}"] for half in ("", "_upper"))
    misjudged = abs(upper_gap) + abs(gap - upper_gap)
    return is_minor(
        spot["n"] / whole["n"], misjudged / min(whole["positives"], whole["n"] - whole["positives"])
    )


def _may_leak(results: Results, spot: Row) -> bool:
    """Whether the group says more of the outcome than what is known beforehand is likely to."""
    n, observed, expected = spot["n"], spot["observed"], spot["expected"]
    if spot["kind"] == "overconfident":
        return bool(observed - spot["observed_upper"] > _REVERSED * spot["observed_upper"])
    sides = [(n, observed, expected)]
    if results.is_binary:  # A large group bends the curve, and so part of its gap shows in the other rows.
        whole = results.current.whole(spot["model"])
        sides.append((whole["n"] - n, whole["positives"] - observed, whole["positives"] - expected))
    gaps = (abs(log_odds(found / size) - log_odds(due / size)) for size, found, due in sides if size > 0)
    return bool(sum(gaps) > _TELLING)


@for_each_model
def moved_columns(results: Results, model: str) -> Iterator[Finding]:
    """A column that is lost, or holds what the model never met, may be a broken input."""
    for row in rows(results.column_changes, model=model):
        story = time_story.story(results, model)
        is_retold = story and (story.code, story.by) == (row["event"], row["column"])
        matters = not is_retold and (row["explained"] is None or row["explained"] >= _WORTH_A_LINE)
        is_break = row["kind"] != "shift" and row["during"] > row["before"]
        is_standing = is_break and matters and not row["last_day"]
        severity: Severity = "warning" if is_standing else "note"
        period = first_period(results, row)
        yield Finding("column_moved", severity, model, row, period=period, interest=8 * matters)
