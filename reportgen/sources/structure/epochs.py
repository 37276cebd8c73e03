"""A training log holds the same cases once for each epoch. Pooled, its figures would be those of no model."""

import polars as pl

from reportgen.errors import InputError
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.structure import vocabulary
from reportgen.sources.structure.resampling import Resamples
from reportgen.sources.structure.survey import Survey
from reportgen.sources.structure.vocabulary import DECLINED, is_named

_FEWEST_CASES = 20  # In an epoch. Fewer rows often have the same outcomes by chance.
_UNIX_TIME = 1e8  # No training takes this many steps.


def check_epochs(survey: Survey, roles: Roles, found: Resamples) -> None:
    if survey.settings.repeat == DECLINED or survey.settings.count:
        return
    for column in survey.named(vocabulary.EPOCH, vocabulary.STEP):
        within = [other for other in (found.fold, found.repeat) if other and other != column]
        if (
            _may_count_epochs(survey, column)
            and _has_same_outcomes(survey, column, within)
            and not _is_explained(survey, roles, column, found)
        ):
            raise _pooled(survey, column)


def _may_count_epochs(survey: Survey, column: Field) -> bool:
    """A checkpoint may have a name, but a step with one is a funnel's."""
    values = pl.Series(survey.values(column), dtype=pl.String).drop_nulls()
    numbers = values.cast(pl.Float64, strict=False).drop_nulls()
    if len(values) < 2 or (numbers >= _UNIX_TIME).any():
        return False
    is_named_step = numbers.is_empty() and is_named(column.name, vocabulary.STEP)
    return not is_named_step and survey.count(column) * _FEWEST_CASES <= survey.size(column)


def _has_same_outcomes(survey: Survey, column: Field, within: list[Field]) -> bool:
    """Most rows are in epochs with exactly as many of each class. An epoch that was cut short is shorter."""
    groups = [*survey.layers, *within]
    run, rows = ["run", *map(survey.name, groups)], pl.col("rows")
    epochs = (
        survey.tally(column, survey.actual, *groups)
        .drop_nulls(survey.name(column))
        .sort(survey.name(survey.actual))
        .with_columns(run=0)
        .group_by(*run, survey.name(column))
        .agg(rows.sum(), classes=rows, size=pl.len())
    )
    full = epochs.filter(rows == rows.max().over(run), pl.col("size") > 1)
    runs = full.group_by(run).agg(rows.sum(), is_same=(pl.len() > 1) & (pl.col("classes").n_unique() == 1))
    return bool(runs.filter("is_same")["rows"].sum() > epochs["rows"].sum() / 2)


def _is_explained(survey: Survey, roles: Roles, column: Field, found: Resamples) -> bool:
    """The values are dates, repeats that deal the folds anew, or samples that ids show to differ."""
    if roles.time and survey.count(roles.time, column) == survey.count(roles.time):
        return True
    if column == found.repeat and found.case and found.fold:
        return survey.count(found.case, found.fold) > survey.count(found.case)
    unasked = survey.named(vocabulary.CASE) if is_named(column.name, vocabulary.STEP) else []
    ids = [roles.id] if roles.id else [c for c in unasked if survey.count(c) > survey.count(column)]
    return bool(ids) and all(survey.count(case, column) == survey.count(case) for case in ids)


def _pooled(survey: Survey, column: Field) -> InputError:
    name = column.name
    return InputError(
        f"Column {name!r} seems to hold the same cases once for each of its values, as a training log does, "
        f"so the figures would mix several models. Keep one with --where {name}=VALUE, or compare them with "
        f"--model {name!r}. If they are repeats of cross-validation, give --repeat {name!r}. If the rows are "
        "all different cases, give --repeat none."
    )
