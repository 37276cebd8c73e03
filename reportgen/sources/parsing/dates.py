"""The time column as days in the report's zone."""

import re
from datetime import date

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.parsing.labels import MISSING

_CLOCK = r"(?i)(T|,? +(at +)?)\d{1,2}:\d\d(:\d\d([.,]\d+)?)? *([ap]\.?m\.?)?$"
_ZONED = r"^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
_ISO = r"^\d{4}-\d\d-\d\d$"
_UNZONED = r"^\d{4}-\d\d-\d\d[T ][0-9:.]+$"
_HOUR = "%[-_0]?[HIklRTXrc]"  # In a format.
_WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"

# Each shape of date, once its separators are single spaces, and its format. `{}` is day and month.
_SHAPES = {
    r"^\d{4} \d\d? \d\d?$": "%Y %m %d",
    r"^(19|20)\d{6}$": "%Y%m%d",
    r"^\d{4} \d\d?$": "%Y %m",
    r"^(19|20)\d\d(0\d|1[012])$": "%Y%m",
    r"^\d\d? \d{4}$": "%m %Y",
    r"^\d\d? \d\d? \d{4}$": "{} %Y",
    r"^\d\d? \d\d? \d\d$": "{} %y",
    r"^\d\d? [a-z]+ \d{4}$": "%d %B %Y",
    r"^\d\d? [a-z]+ \d\d$": "%d %B %y",
    r"^\d\d[a-z]{3}\d{4}$": "%d%B%Y",
    r"^[a-z]+ \d\d? \d{4}$": "%B %d %Y",
    r"^\d{4} [a-z]+ \d\d?$": "%Y %B %d",
    r"^[a-z]+ \d{4}$": "%B %Y",
}
_EXCEL_EPOCH = (date(1899, 12, 30) - date(1970, 1, 1)).days


def typed_days(values: pl.Expr, dtype: pl.DataType, zone: str) -> pl.Expr:
    """Days from a Date or Datetime column. A time with no zone is taken as it stands."""
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        values = values.dt.convert_time_zone(zone)
    return values.dt.date()


def without_clock(text: pl.Expr) -> pl.Expr:
    """The commonest timestamps cut to their day, which leaves few distinct values to parse."""
    return pl.when(text.str.contains(_UNZONED)).then(text.str.head(10)).otherwise(text)


def written_days(values: pl.Series, name: str, settings: Settings) -> tuple[pl.Series, pl.Series]:
    """Days from text or numbers, and which values were unreadable. Missing ones are null in both."""
    # One missing value turns whole numbers into floats in pandas.
    text = pl.col("text").cast(pl.String).str.strip_chars().str.replace(r"^(\d+)\.0$", "${1}")
    text = pl.when(text.str.to_lowercase().is_in(sorted(MISSING)).not_()).then(text)
    texts = values.to_frame("text").select(text).to_series()
    if settings.date_format:
        days = _by_format(texts, settings.date_format, settings.time_zone)
    else:
        days = _by_shape(texts, name, settings.time_zone)
    return days, days.is_null() & texts.is_not_null()


def _by_format(texts: pl.Series, written: str, zone: str) -> pl.Series:
    text = pl.col("text")
    number = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    if written == "excel":
        days = (number.floor().cast(pl.Int32, strict=False) + _EXCEL_EPOCH).cast(pl.Date)
    elif written in ("%s", "unix", "unix-ms"):
        milliseconds = (number * (1 if written == "unix-ms" else 1000)).cast(pl.Int64, strict=False)
        days = milliseconds.cast(pl.Datetime("ms", "UTC")).dt.convert_time_zone(zone).dt.date()
    elif re.search("%[:#]*z", written):
        days = text.str.to_datetime(written, strict=False).dt.convert_time_zone(zone).dt.date()
    elif not re.search(_HOUR, written):
        days = text.str.replace(_CLOCK, "").str.to_date(written, strict=False)
    elif re.search("(?<!%)(Z|UTC|GMT)$", written):  # Every value states its zone in these letters.
        days = (
            text.str.to_datetime(written, strict=False, time_zone="UTC").dt.convert_time_zone(zone).dt.date()
        )
    else:
        days = text.str.to_date(written, strict=False)
    try:
        return texts.to_frame("text").select(_plausible(days)).to_series()
    except pl.exceptions.PolarsError:
        raise InputError(f"--date-format {written!r} isn't a format. Write one such as %d/%m/%Y.") from None


def _plausible(days: pl.Expr) -> pl.Expr:
    """Null for a year such as 26, which is what %Y makes of two digits."""
    return pl.when(days.is_between(date(1900, 1, 1), date(2999, 12, 31))).then(days)


def _by_shape(texts: pl.Series, name: str, zone: str) -> pl.Series:
    # Without their times and seconds, even millions of values are few, and each is parsed once.
    text = pl.col("text")
    short = text.str.replace(_ZONED, "${1}T${2}${3}").str.replace(_CLOCK, "")
    shortened = texts.to_frame("text").lazy().select(short).collect().to_series()
    distinct = shortened.drop_nulls().unique().sort()
    if distinct.str.contains(_ISO).all():  # The usual case, and each audience's rows are read anew.
        days = distinct.to_frame().select(_plausible(text.str.to_date("%Y-%m-%d", strict=False))).to_series()
    else:
        days = _choose(distinct, _read(distinct, "%d %m", zone), _read(distinct, "%m %d", zone), name)
        _check_year_last(distinct, days, name)
    return shortened.replace_strict(distinct, days, default=None, return_dtype=pl.Date)


def _read(distinct: pl.Series, order: str, zone: str) -> pl.Series:
    text = pl.col("text")
    words = (
        text.str.to_lowercase()
        .str.replace(_WEEKDAY, "")
        .str.replace(r"(\d)(st|nd|rd|th)\b", "${1}")
        .str.replace_all(r"[-/.,\s]+", " ")
        .str.replace(r"\bsept\b", "sep")
        .str.strip_chars()
    )
    frame = distinct.to_frame("text").with_columns(words=words)
    options = [
        pl.when(pl.col("words").str.contains(shape)).then(_strptime(written.format(order)))
        for shape, written in _SHAPES.items()
        if frame["words"].str.contains(shape).any()
    ]
    instant = pl.when(text.str.contains(_ZONED)).then(text.str.replace("UTC|GMT", "Z"))
    zoned = instant.str.to_datetime("%Y-%m-%dT%H:%M%#z", strict=False).dt.convert_time_zone(zone).dt.date()
    return frame.select(_plausible(pl.coalesce(zoned, *options))).to_series()


def _strptime(written: str) -> pl.Expr:
    words = pl.col("words")
    if "%d" not in written:
        words, written = words + " 1", written + " %d"
    return words.str.to_date(written, strict=False)


def _choose(distinct: pl.Series, day_first: pl.Series, month_first: pl.Series, name: str) -> pl.Series:
    """The one order of day and month that fits every value."""
    if day_first.null_count() != month_first.null_count() or day_first.equals(month_first):
        return min(day_first, month_first, key=pl.Series.null_count)
    example = distinct.filter(day_first.ne_missing(month_first))[0]
    mark = next(character for character in example if not character.isdigit())
    year = "%Y" if re.search(r"\d{4}", example) else "%y"
    raise InputError(
        f"Dates in column {name!r}, such as {example!r}, could be day first or month first. Say which: "
        f"--date-format %d{mark}%m{mark}{year} or --date-format %m{mark}%d{mark}{year}"
    )


def _check_year_last(distinct: pl.Series, days: pl.Series, name: str) -> None:
    """26-03-14 is read with its year last, unless the dates lie closer together with the year first."""
    if len(days) < 2 or days.has_nulls() or not distinct.str.contains(r"^\d\d\D\d\d?\D\d\d$").all():
        return
    other = distinct.str.replace_all(r"\D", "-").str.to_date("%y-%m-%d", strict=False)
    if not other.has_nulls() and np.ptp(other.to_numpy()) < np.ptp(days.to_numpy()):
        mark = distinct[0][2]
        raise InputError(
            f"Dates in column {name!r}, such as {distinct[0]!r}, could have the year first or last. Say "
            f"which, as in --date-format %y{mark}%m{mark}%d"
        )
