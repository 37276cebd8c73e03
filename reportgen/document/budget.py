"""What the standard document has room for, from generous guesses at each part's length in pages."""

from dataclasses import dataclass

import polars as pl

from reportgen.findings.reading import Reading

MOST_PAGES = 15
MOST_MODELS, MOST_SEGMENTS, MOST_BREAKDOWNS = 12, 20, 15  # Rows of a table.
_MOST_CHARTED = 2  # Breakdowns.
_USABLE = 0.93  # Of the pages. The rest is lost where a chart or table moves to the next one.
_ROW, _OVERVIEW, _LEAST_FOR_SEGMENTS = 0.027, 0.6, 2.5


@dataclass(frozen=True)
class Budget:
    listed: list[str]  # Breakdowns whose segments get a table. The rest get a line each.
    charted: list[str]
    has_model_charts: bool  # Those with a line or a row for every model.


def plan(reading: Reading, sections: list[str], breakdowns: list[str]) -> Budget:
    """Tables come before charts, and earlier breakdowns before later ones."""
    has_model_charts = len(reading.models) <= MOST_MODELS
    if reading.settings.template == "validation":
        return Budget(breakdowns, breakdowns[:_MOST_CHARTED], has_model_charts)
    room = MOST_PAGES * _USABLE - _other_sections(reading, sections)
    if len(reading.models) > 1 and has_model_charts:
        charts = _model_charts(reading, sections)
        has_model_charts = room - charts >= _LEAST_FOR_SEGMENTS * ("segments" in sections)
        room -= charts * has_model_charts
    names = {by: _segments(reading, by) for by in breakdowns}
    tables = {by: 0.3 + _ROW * min(len(found), MOST_SEGMENTS) * _lines(found) for by, found in names.items()}
    room -= _OVERVIEW * (sum(tables.values()) > room)
    listed = _within(tables, room) or breakdowns[:1]
    room -= sum(tables[by] for by in listed)
    charts_by = {by: 0.6 + 0.07 * min(len(names[by]), MOST_SEGMENTS) for by in listed[:_MOST_CHARTED]}
    return Budget(listed, _within(charts_by, room), has_model_charts)


def _within(lengths: dict[str, float], room: float) -> list[str]:
    kept = []
    for name, length in lengths.items():
        if length <= room:
            kept.append(name)
            room -= length
    return kept


def _segments(reading: Reading, by: str) -> list[str]:
    return reading.results.figures.filter(pl.col("by") == by)["segment"].unique().to_list()


def _lines(names: list[str] | tuple[str, ...]) -> float:
    """A row's height, in rows of one line."""
    return 1 + 0.55 * (min(max(map(len, names), default=0), 90) // 24)


def _other_sections(reading: Reading, sections: list[str]) -> float:
    settings, models = reading.settings, _ROW * min(len(reading.models), MOST_MODELS)
    classes = _ROW * min(len(reading.classes), 40) * (1 + (_lines(reading.classes) - 1) * 0.6)
    lengths = {
        "summary": 1,
        "commentary": 0.15 + len(settings.commentary or "") / 3500,
        "findings": 0.4 + 0.7 * bool(settings.gate),
        "top": 0.75,
        "limit": 0.45 + models,
        "decisions": 0.8 if len(reading.classes) <= 6 else 1.5,
        "classes": 0.75 + classes,
        "ranking": 0.55,
        "costs": 1.1 + _ROW * min(len(settings.cost), 12),
        "models": 0.4 + 2 * models,
        "segments": 0.25,
        "calibration": 0.5,
        "trends": 1.3,
        "methods": 0.45 + models,
        "glossary": 0.4,
    }
    return sum(lengths[name] for name in sections)


def _model_charts(reading: Reading, sections: list[str]) -> float:
    each = 0.25 + 0.015 * len(reading.models)
    rows = {
        "top": 0.5,
        "ranking": 1,
        "costs": 3 if reading.settings.cost[1:] else 1,
        "models": 1,
    }
    return each * sum(rows.get(name, 0) for name in sections)
