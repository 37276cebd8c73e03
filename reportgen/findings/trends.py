"""Whether a model is getting worse, or only meeting different cases."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from reportgen.evaluation.tables import Row, rows
from reportgen.findings.finding import Finding
from reportgen.findings.reading import Reading
from reportgen.findings.segments import MEASURES


def trends(reading: Reading, lead: str) -> Iterator[Finding]:
    if not reading.results.every:
        return
    tests: dict[tuple[str, str], list[Row]] = defaultdict(list)
    wanted = pl.col("alarm") | pl.col("metric").is_in(list(MEASURES))
    for row in rows(reading.results.shifts.sort("period"), pl.col("period").is_not_null(), wanted, by=None):
        tests[row["model"], "skill" if row["metric"] in MEASURES else row["metric"]].append(row)
    for model in reading.models:
        yield from _drops(reading, model, tests[model, "skill"])
    yield from _steady(reading, lead, tests[lead, "skill"])
    if moved := tests[lead, "base_rate"]:
        yield _base_rate_shift(reading, _clearest(moved), tests[lead, "skill"])
    for metric in ("recall", "false_positive_rate"):
        if moved := tests[lead, metric]:
            yield _rate_shift(reading, _clearest(moved))
    if moved := tests[lead, "psi"]:
        yield _score_shift(reading, moved[-1])
    yield from _incomplete(reading, lead)


def _clearest(alarms: list[Row]) -> Row:
    return min(alarms, key=lambda row: row["p_value"])


def _when(reading: Reading, row: Row) -> str:
    return f"{'on' if reading.results.every == 'day' else 'in'} {reading.words.period(row['period'])}"


def _drops(reading: Reading, model: str, tests: list[Row]) -> Iterator[Finding]:
    """Those that still stand come first, earliest first, since that is when the trouble began."""
    w = reading.words
    judged = [row for row in tests if row["p_value"] is not None]
    found = []
    for row in (row for row in judged if row["alarm"]):
        metric, latest, when = row["metric"], judged[-1], _when(reading, row)
        recovered = not latest["alarm"] and latest["value"] > (row["value"] + row["reference"]) / 2
        text = (
            f"{reading.subject(model)}’s {MEASURES[metric]} fell to {w.figure(metric, row['value'])} "
            f"{when}, from {w.figure(metric, row['reference'])} before, which is more than noise."
        )
        if latest is not row:
            text += (
                f" It was {'back at ' * recovered}{w.figure(metric, latest['value'])} "
                f"{_when(reading, latest)}."
            )
        found.append(
            Finding(
                "period_drop",
                "note" if recovered else "warning",
                text,
                model,
                period=row["period"],
                headline=f"{reading.subject(model)} {'dipped' if recovered else 'got worse'} {when}",
                clause=f"it got worse {when}",
                action=f"Find out what changed in its inputs or in the {reading.nouns.cases}, "
                "and consider retraining.",
            )
        )
    yield from sorted(found, key=lambda finding: not finding.is_bad)


def _steady(reading: Reading, model: str, tests: list[Row]) -> Iterator[Finding]:
    judged = [row for row in tests if row["p_value"] is not None]
    every = reading.results.every
    if not judged:
        text = f"No trend can be tested: that takes two {every}s with enough {reading.nouns.cases} to judge."
        yield Finding("no_trend", "note", text, model, headline="There is too little data to show a trend")
    elif not any(row["alarm"] for row in judged):
        measure = f"{reading.name(model)}’s {MEASURES[judged[0]['metric']]}"
        text = f"There was no {every} when {measure} fell below its earlier level by more than noise."
        yield Finding(
            "steady", "good", text, model, headline=f"{reading.subject(model)} shows no clear decline"
        )


def _base_rate_shift(reading: Reading, row: Row, skill: list[Row]) -> Finding:
    now, before = reading.words.shares(row["value"], row["reference"], 1)
    text = f"The share of {reading.nouns.positives} was {now} {_when(reading, row)}, against {before} before."
    same = next(
        (test for test in skill if test["period"] == row["period"] and test["p_value"] is not None), None
    )
    if same and not same["alarm"]:
        text += " That alone moves accuracy and precision; the model itself shows no clear fall then."
    elif same:
        text += f" That doesn’t explain the fall in {MEASURES[same['metric']]}, which ignores that share."
    headline = f"The share of {reading.nouns.positives} has changed"
    return Finding("base_rate_shift", "note", text, row["model"], period=row["period"], headline=headline)


def _rate_shift(reading: Reading, row: Row) -> Finding:
    n = reading.nouns
    now, before = reading.words.shares(row["value"], row["reference"])
    did = f"caught {now} of {n.positives}" if row["metric"] == "recall" else f"flagged {now} of {n.negatives}"
    text = (
        f"{reading.subject(row['model'])} {did} {_when(reading, row)}, against {before} before, "
        "which is more than noise."
    )
    return Finding(f"{row['metric']}_shift", "note", text, row["model"], period=row["period"])


def _score_shift(reading: Reading, row: Row) -> Finding:
    text = (
        f"The scores {_when(reading, row)} were spread differently "
        f"from those of the first {reading.results.every} "
        f"(stability index {reading.words.figure('psi', row['value'])}), "
        "so the cut-off may need another look."
    )
    return Finding("score_shift", "note", text, row["model"], period=row["period"])


def _incomplete(reading: Reading, model: str) -> Iterator[Finding]:
    partial = rows(reading.results.figures, pl.col("incomplete"), model=model, by=None, **{"class": None})
    for row in partial:
        text = (
            f"The data covers only part of {reading.words.period(row['period'])}: "
            "its rates are tested like the others, but its counts can’t be compared."
        )
        yield Finding("incomplete_period", "note", text, model, period=row["period"])
