"""Which columns are explored. Names and types settle most of it; `coding` looks at the values."""

import polars as pl

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.settings.data import EVERY_COLUMN
from reportgen.sources.columns import conventions
from reportgen.sources.columns.names import Columns, Field, fold
from reportgen.sources.columns.roles import Roles
from reportgen.sources.explored.levels import Skipped
from reportgen.sources.predictions import FOLD, REPEAT, SPLIT, taken_columns
from reportgen.sources.structure import vocabulary

_MISTAKE = r"((abs|absolute|sq|squared) )?(err|resid|residuals?)|(log ?)?loss|brier( score)?"


def named(columns: Columns, settings: Settings) -> list[Field]:
    """Those given by name. A name may hold a comma."""
    names = (
        name.strip()
        for entry in settings.explore
        if entry != EVERY_COLUMN
        for name in ([entry] if columns.find(entry) else entry.split(","))
    )
    return list(
        {column.name: column for column in (columns.get(name, "--explore") for name in names)}.values()
    )


def candidates(columns: Columns, roles: Roles, settings: Settings) -> tuple[list[Field], dict[str, Skipped]]:
    """The columns whose values are worth a look, and those that are skipped without one."""
    given, outcomes = named(columns, settings), _names(*(roles.labels | roles.scores).values())
    if own := next((column for column in given if fold(column.name) in outcomes), None):
        raise InputError(
            f"Column {own.name!r} holds the outcome or a prediction, so it can't be explored. "
            "Give --explore what was known of each case when it was scored."
        )
    others = []
    if EVERY_COLUMN in settings.explore:
        taken = outcomes | _names(*given) | _in_other_roles(roles, settings)
        others = [c for c in columns.all() if fold(c.name) not in taken and not c.name.startswith("\0")]
    skipped: dict[str, Skipped] = {c.name: "outcome" for c in others if tells_outcome(c.name)}
    skipped |= {c.name: reason for c in (*given, *others) if (reason := _by_type(c))}
    return [column for column in (*given, *others) if column.name not in skipped], skipped


def _names(*columns: Field | None) -> set[str]:
    return {fold(column.name) for column in columns if column}


def _in_other_roles(roles: Roles, settings: Settings) -> set[str]:
    """A cost's column is among them, since it may be known only once the outcome is."""
    structure = (roles.segments.get(role) for role in (SPLIT, FOLD, REPEAT))
    stated = (settings.split, settings.fold, settings.repeat, settings.count, *taken_columns(roles.notes))
    packed = (name.rpartition("=")[2] for name in (*settings.score, *settings.predicted))
    return _names(roles.id, *roles.required.values(), *structure) | {
        fold(name) for name in (*stated, *packed, *roles.actual.name.split(", ")) if name
    }


def _by_type(column: Field) -> Skipped | None:
    if not column.is_plain:
        return "nested"
    return "date" if column.dtype.is_temporal() else "one_value" if column.dtype == pl.Null else None


def tells_outcome(name: str) -> bool:
    """By its name, the truth or whether a prediction was right, in which any model would seem blind."""
    said = conventions.prediction_name(name)
    is_prediction = bool(said and (said.kind != "score" or not said.stem))
    return is_prediction or vocabulary.is_named(
        name, conventions.TRUTH, conventions.LABEL, conventions.VERDICT, _MISTAKE
    )


def is_id(name: str) -> bool:
    return vocabulary.is_named(name, conventions.ID, vocabulary.CASE, "(.* )?(uuid|guid|e ?mail|phone)")


def is_code(name: str) -> bool:
    return vocabulary.is_named(name, "(.* )?(code|zip|zipcode|postcode|sku|mcc)")


def is_clock(name: str, generations: int) -> bool:
    """Whether a column only tells the time, as a month or a batch does. It then moves with every change.

    Values that are all replaced once may be a broken input, and a new version is news however often it comes.
    """
    if vocabulary.is_named(name, "(.* )?(year|half|quarter|season|month|week|period)"):
        return generations > 1
    return generations > 2 and not vocabulary.is_named(name, "(.* )?(version|release|build|model)( .*)?")
