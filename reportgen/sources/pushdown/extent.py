"""The rows that may be asked for, and the ranges of stored values that hold them all."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources.columns.names import Columns, fold
from reportgen.sources.parsing.segments import matching

Range = tuple[Any, Any]  # From the first, up to but not including the second. None is no limit.

ZONES = 2  # Days by which the dates of one instant can differ.
_YEARS = range(2002, 2200)  # Every type of time holds these, and `text_ranges` relies on them.


@frozen
class Extent:
    """A row with no date, or an unreadable one, may be on any day, and so is within every extent."""

    where: tuple[tuple[str, tuple[str, ...]], ...]
    column: str | None = None  # Of the times, or of the `ids`. None where any value may be asked for.
    first: date = date.min
    last: date = date.max
    has_format: bool = False  # The settings say how dates are written.
    ids: Range | None = None  # In place of the days. It leaves out only ids that are stored as whole numbers.

    @classmethod
    def of(cls, settings: Settings, window: tuple[date, date] | None) -> "Extent | None":
        """None where every row is needed."""
        # The predictions may hold an older column of that name.
        joined = fold(settings.actual_column or "") if settings.joins_outcomes else None
        where = tuple((name, tuple(kept)) for name, kept in settings.where.items() if fold(name) != joined)
        if not (window and settings.time):
            return cls(where) if where else None
        # Later rows show whether outcomes are pending, and how fresh the source is.
        first, last = window[0], max(window[1], settings.report_date)
        if first.year not in _YEARS or last.year not in _YEARS:
            return cls.of(settings, None)
        return cls(where, settings.time, first, last, bool(settings.date_format))

    def ranges(self, kind: type | None, margin: int = ZONES) -> list[Range]:
        """For a column of one Python type, or of any as `object`. Empty where every value may be in it."""
        if self.ids:  # SQLite sorts text after the numbers.
            return [self.ids] if kind is int else [self.ids, ("", None)] if kind is object else []
        if kind not in (date, datetime):
            return self.text_ranges() if kind in (str, object) else []
        slack = timedelta(margin if kind is datetime else 0)
        # Some databases put the year 0 for no date.
        return [(None, date(1900, 1, 1)), (self.first - slack, self.last + slack + timedelta(1))]

    def text_ranges(self) -> list[Range]:
        """In byte order, all text but the earlier dates that start with their year.

        Later ones stay, since 2026-3-9 sorts after them. No limit looks like a number, which SQLite would
        take it for.
        """
        if self.has_format:
            return []
        start = self.first - timedelta(ZONES)
        return [(None, "2000-"), (f"{start.year - 1}-~", f"{start.year}-0"), (start.isoformat(), None)]

    def may_hold(self, text: str | None) -> bool:
        """Whether a date that is written so may be on the days."""
        if text and not self.has_format and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            with suppress(ValueError):
                return self.first <= date.fromisoformat(text) <= self.last
        return True


def place_of(name: str | None, names: Sequence[str]) -> int | None:
    """The position of the column that a setting names, unless that is in doubt."""
    with suppress(InputError):
        columns = Columns(pl.Schema(dict.fromkeys(names, pl.Null())), "")
        if name and (found := columns.find(name)):
            return columns.all().index(found)
    return None


def passing(wanted: Sequence[str], values: Sequence[Any]) -> list[Any] | None:
    """Of a column's distinct values, those that a filter keeps. None if it is to be refused, or may be."""
    if any(type(value) not in (str, int, type(None)) for value in values):
        return None
    texts = [None if value is None else str(value) for value in values]
    try:
        kept = set(matching("", wanted, texts))
    except InputError:
        return None
    return [value for value, text in zip(values, texts, strict=True) if text in kept]
