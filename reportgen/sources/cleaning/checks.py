"""Refuses values that can't be, and gaps that would bias the figures."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise

import polars as pl

from reportgen.errors import InputError, listing
from reportgen.sources.cleaning.profile import Profile
from reportgen.sources.columns.roles import Roles
from reportgen.sources.predictions import SIZES, Days
from reportgen.sources.source import Source

FRACTION = "fraction"  # The counts that aren't whole, which the ends of `count` may not show.
# Days are stray beyond a gap of so many years, and of so many times the span of the other days.
_STRAY_YEARS, _STRAY_SPANS = 8, 2
_MOST_STRAY_DAYS, _DAYS_FOR_EACH_STRAY = 10, 3


def no_rows(source: Source, window: Days | None = None, last_day: date | None = None) -> InputError:
    if not (source.filters or last_day):
        return InputError(
            f"{source.name} has no rows of data. Check that it is the right input, and complete."
        )
    latest = f" Its last day is {last_day}." if last_day else ""
    return InputError(
        f"{source.name} has no rows{scope(source.filters, window)}.{latest} "
        f"Check the {'filter' if source.filters else 'window'} against the data."
    )


def scope(kept: Mapping[str, Sequence[str]], window: Days | None) -> str:
    tests = " and ".join(f"{name!r} is {listing(values)}" for name, values in kept.items())
    return (f" where {tests}" if tests else "") + (f" from {window[0]} to {window[1]}" if window else "")


def check_amounts(profile: Profile, roles: Roles) -> None:
    for role, column in roles.amounts.items():
        start, ends = f"<value> in column {column.name!r}", profile.ends(role)
        for end in ends:
            profile.refuse(pl.col(end).is_infinite(), end, f"{start} isn't finite. Correct it.")
        if role in SIZES:
            profile.refuse(profile.low(role) < 0, ends[0], f"{start} is negative, which no {role} can be.")
        if role in roles.outlays and (found := profile.range(role)) and found[0] < 0 >= found[-1]:
            raise InputError(
                f"Column {column.name!r} of {profile.source.name} has only amounts below 0, and --cost would "
                "take them for gains. If they are debits, drop their signs."
            )
        if role in roles.chances:
            message = f"{start} isn't from 0 to 1, as success must be. For 30%, write 0.3."
            for end in ends:
                profile.refuse(~pl.col(end).is_between(0, 1), end, message)
        if role == "count" and not roles.is_repeated:
            name = profile.ends(FRACTION if len(ends) > 1 else role)[0]
            message = f"{start} isn't a whole number of cases. For weights, use --weight, not --count."
            profile.refuse(pl.col(name) != pl.col(name).floor(), name, message)


def check_filled(profile: Profile, roles: Roles) -> None:
    for role, column in roles.predictions.items():
        is_idle = roles.models[int(role.split("_")[1])].is_idle
        if profile.missing(role) == len(profile.groups) and not is_idle:
            raise InputError(
                f"Column {column.name!r} of {profile.source.name} is empty in every row. Name another."
            )


def check_complete(profile: Profile, roles: Roles) -> None:
    """A case with an outcome and a prediction needs its other values too: leaving it out would bias sums.

    The rows of a group must lack the same values, and all or none of them have a size of zero.
    """
    # Of models side by side, one may be reported on alone where the others have no predictions.
    enough = pl.any_horizontal if len(roles.models) > 1 else pl.all_horizontal
    is_used = profile.low("actual").is_not_null() & enough(
        profile.low(p).is_not_null() for p in roles.predictions
    )
    for role, column in roles.required.items():
        if profile.missing(role):
            wrong = profile.low(role).is_null()
            if role not in ("model", "id"):
                sizes = (profile.low(size).ne_missing(0) for size in SIZES if size in roles.amounts)
                wrong = pl.all_horizontal(wrong, is_used, *sizes)
            message = f"column {column.name!r} has no value. Fill it in, or remove the row."
            profile.refuse(wrong, profile.ends(role)[0], message)


def check_no_stray_days(dated: pl.Series, source: str) -> None:
    """A stand-in for a missing date would stretch the periods, or pass for the latest one."""
    days: list[date] = dated.drop_nulls().unique().sort().to_list()
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    starts = [0, *(at for at, gap in enumerate(gaps, 1) if gap > 365 * _STRAY_YEARS), len(days)]
    start, end = max(pairwise(starts), key=lambda ends: ends[1] - ends[0])
    usual, others = days[start:end], [*days[:start], *days[end:]]
    if not 0 < len(others) <= min(_MOST_STRAY_DAYS, len(usual) / _DAYS_FOR_EACH_STRAY):
        return
    first, last = usual[0], usual[-1]
    if strays := [day for day in others if max(first - day, day - last) > _STRAY_SPANS * (last - first)]:
        raise InputError(
            f"{source} has rows dated {listing(map(str, strays))}, far from the others, which run from "
            f"{first} to {last}. That looks like a stand-in for a missing date, or a slip. Correct or "
            "remove those rows, or choose the days with --window."
        )
