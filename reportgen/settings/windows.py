"""Windows in words, such as "last complete week", to days."""

import re
from datetime import date, timedelta

_WINDOW = r"last (?:([1-9]\d{0,3}) )?(?:(complete|full) )?(day|week|month|quarter|year)s?"
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def _parse(window: str) -> tuple[int, str]:
    text = " ".join(window.lower().split())
    found = re.fullmatch(_WINDOW, "last day" if text == "yesterday" else text)
    if not found or (text.endswith("s") and not found[1]):
        raise ValueError('write it like "last 30 days", "last complete week" or "last 3 complete months"')
    number, unit = int(found[1] or 1), found[3]
    if unit != "day" and not found[2]:
        # "Last 2 weeks" is 14 days back to some readers, and two Mondays to Sundays to others.
        calendar = text.replace(unit, f"complete {unit}")
        raise ValueError(f'write "{calendar}" for calendar {unit}s, or count in days, as in "last 30 days"')
    return number, unit


def readable(window: str) -> str:
    _parse(window)
    return window


def days_in(window: str, as_of: date) -> tuple[date, date]:
    """The first and last day. The as-of day is never in it: it is unfinished, so a rerun would differ."""
    number, unit = _parse(window)
    if unit in _MONTHS:
        month = (as_of.year * 12 + as_of.month - 1) // _MONTHS[unit] * _MONTHS[unit]
        start, after = _first_of(month - number * _MONTHS[unit]), _first_of(month)
    else:
        after = as_of - timedelta(as_of.weekday() if unit == "week" else 0)
        start = after - timedelta(number * (7 if unit == "week" else 1))
    return start, after - timedelta(1)


def _first_of(month: int) -> date:
    return date(max(month // 12, date.min.year), month % 12 + 1, 1)
