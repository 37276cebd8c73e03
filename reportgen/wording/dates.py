"""When something happened, as noun phrases that are no more exact than the data."""

from datetime import date

import polars as pl

from reportgen.advice.finding import Finding
from reportgen.wording.voice import Wording


def beginning(w: Wording, finding: Finding) -> str:
    """`2 March 2026`, or `the week of 2 March 2026`."""
    first = finding.facts["first_day"]
    return w.day(first) if finding.facts["is_daily"] else w.period(first)


def stretch(w: Wording, first: date, last: date, is_daily: bool = False) -> str:
    """One day, one period, or the days from the first to the last that the data has."""
    periods = w.results.activity.filter(pl.col("period").is_between(first, last))["period"].n_unique()
    if periods == 1 and not is_daily:
        return w.period(first)
    days = w.results.description.activity["day"].drop_nulls()
    first, last = max(first, min(days)), min(last, max(days))
    if first == last:
        return w.day(first)
    return w.say("the days from {first} to {last}", **_ends(w, first, last))


def _ends(w: Wording, first: date, last: date) -> dict[str, str]:
    return {"first": w.day(first, "MMMMd" if first.year == last.year else "yMMMMd"), "last": w.day(last)}


def duration(w: Wording, finding: Finding) -> str:
    """Up to the data's end, if it lasts."""
    facts = finding.facts
    if count := facts["faulty_days"]:
        ends = _ends(w, facts["first_day"], facts["latest_to"])
        return w.say("{n} of the days from {first} to {last}", n=w.count(count), **ends)
    return stretch(w, facts["first_day"], facts["last_day"] or date.max, facts["is_daily"])


def periods(w: Wording, count: float) -> str:
    """`12 weeks`."""
    match w.results.every:
        case "day":
            return w.say_n("{n} day", "{n} days", count)
        case "week":
            return w.say_n("{n} week", "{n} weeks", count)
        case "month":
            return w.say_n("{n} month", "{n} months", count)
    return w.say_n("{n} quarter", "{n} quarters", count)
