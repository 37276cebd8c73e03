"""What a report is compared with: for each figure, the latest earlier window that could be judged."""

import json
from collections import defaultdict
from datetime import date
from sqlite3 import Row
from typing import Any

import polars as pl

from reportgen.evaluation.comparisons.last_run import TOO_FEW, Previous
from reportgen.evaluation.results import Results
from reportgen.jobs.record.reports import COLUMNS
from reportgen.jobs.record.runs import ReportKey, RunRecord
from reportgen.settings.breakdowns import known_as

REMEMBERED_WINDOWS = 4  # A segment with no rows is missed for this long, and then taken to be retired.
_UNSOUND = ("fix_scores", "check_outcomes")  # The advice where the data couldn't be believed.
_NAMES = COLUMNS["metrics"]
_SCHEMA = {name: pl.Float64 if name in ("value", "low", "high") else pl.String for name in (*_NAMES, "as_of")}

Group = tuple[str, str | None, str | None, str | None]  # Model, by, segment and class.


def baseline(record: RunRecord, key: ReportKey, results: Results) -> Previous | None:
    """Where no earlier window could be judged, the latest stands in."""
    if not (windows := record.earlier_windows(key)):
        return None
    gated = {gate.by for gate in results.settings.gate if gate.by}
    breakdowns = [known_as(by, results.description.breakdowns) for by in gated]
    is_compared = pl.col("period").is_null() & pl.col("by").is_in(breakdowns).fill_null(True)
    unjudged = set(results.metrics.filter(is_compared).select("model", "by", "segment", "class").rows())
    chosen: dict[Group, list[Any]] = {}
    segments: set[tuple[str, str]] = set()
    for number, edition in enumerate(windows):
        if number >= REMEMBERED_WINDOWS and not unjudged:
            break
        is_sound = json.loads(edition["conclusions"] or "{}").get("action") not in _UNSOUND
        for group, rows in _groups(record, edition, breakdowns).items():
            if number < REMEMBERED_WINDOWS and group[1] and group[2]:
                segments.add((group[1], group[2]))
            is_judged = is_sound and not any((row["note"] or "").startswith(TOO_FEW) for row in rows)
            if group in unjudged and (is_judged or group not in chosen):
                chosen[group] = [(*row, edition["as_of"]) for row in rows]
                unjudged -= {group} if is_judged else set()
    metrics = pl.DataFrame([row for rows in chosen.values() for row in rows], _SCHEMA, orient="row")
    metrics = metrics.with_columns(pl.col("period", "as_of").str.to_date("%Y-%m-%d"))
    return Previous(date.fromisoformat(windows[0]["as_of"]), metrics, frozenset(segments))


def _groups(record: RunRecord, edition: Row, breakdowns: list[str]) -> dict[Group, list[Row]]:
    query = (
        f"SELECT {', '.join(_NAMES)} FROM metrics WHERE report = ? AND period IS NULL "
        f"AND (by IS NULL OR by IN ({', '.join('?' * len(breakdowns))}))"
    )
    groups = defaultdict(list)
    for row in record.database.execute(query, (edition["report"], *breakdowns)):
        groups[row["model"], row["by"], row["segment"], row["class"]].append(row)
    return groups
