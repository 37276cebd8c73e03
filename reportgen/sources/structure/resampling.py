"""Folds and repeats: which columns hold them, and the share of its case that each row stands for."""

import re
from dataclasses import replace

import narwhals as nw
import polars as pl

from reportgen.frozen import frozen
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.parsing.labels import conventional, key
from reportgen.sources.predictions import FOLD, REPEAT, Note, Resampling
from reportgen.sources.structure import vocabulary
from reportgen.sources.structure.survey import MOST_VALUES, Survey
from reportgen.sources.structure.vocabulary import DECLINED, is_named

_MOST_SHOWN = 200  # Folds in all. Beyond that each is too small to show a spread, as in leave-one-out.
# Where only an id shows that there are repeats, the mean case must be there this often.
_LEAST_RECURRENCE = 1.5
_FEW_LOST = 0.02  # Of one repeat's rows.


@frozen
class Resamples:
    fold: Field | None = None
    repeat: Field | None = None
    case: Field | None = None  # An id that recurs across them, or a tool's number for each case.


def find_resamples(survey: Survey, roles: Roles) -> Resamples:
    settings, tools = survey.settings, _of_tools(survey)
    fold, repeat = survey.given("fold"), survey.given("repeat")
    if settings.fold is None:
        fold = tools.fold or next((c for c in survey.named(vocabulary.FOLD) if _has_folds(survey, c)), None)
    survey.take(fold)
    if settings.repeat == DECLINED:
        return Resamples(fold, None, None if roles.id else tools.case)
    repeat = repeat or tools.repeat
    if tools.case and not roles.id:
        return Resamples(fold, repeat, tools.case)
    named = [] if repeat else survey.named(vocabulary.REPEAT)
    named = [column for column in named if 1 < len(_filled(survey, column)) < MOST_VALUES - 1]
    repeat = repeat or next((column for column in named if _has_repeats(survey, column, fold)), None)
    options = [repeat] if repeat else [*named, *survey.named(vocabulary.RUN), *([None] if fold else [])]
    for option in options:
        for case in [roles.id] if roles.id else survey.named(vocabulary.CASE):
            if case is not option and _recurs_across(survey, case, roles.time, fold, option):
                return Resamples(fold, option, case)
    return Resamples(fold, repeat)


def _filled(survey: Survey, column: Field) -> list[str]:
    return [text for text in survey.values(column) if text]


def _of_tools(survey: Survey) -> Resamples:
    """caret writes `Fold1.Rep2` in one column. tidymodels has `id` and, with repeats, the fold in `id2`."""
    if case := survey.called(vocabulary.CARET_ROW):
        columns = [survey.called(vocabulary.CARET_RESAMPLE)]
    elif case := survey.called(vocabulary.TIDY_ROW):
        columns = list(map(survey.called, vocabulary.TIDY_RESAMPLES))
    else:
        return Resamples()
    varying = [(c, found) for c in columns if c and survey.is_free(c) and (found := _filled(survey, c))[1:]]
    fold = next((column for column, found in varying if found[0].startswith(("Fold", "Slice"))), None)
    repeats = ("Repeat", "Resample", "Bootstrap")
    return Resamples(fold, next((c for c, found in varying if found[0].startswith(repeats)), None), case)


def _has_folds(survey: Survey, column: Field) -> bool:
    values = [text for text in map(key, _filled(survey, column)) if not text.startswith("-")]
    return len(values) > 1 and all(is_named(text, vocabulary.FOLD_VALUES) for text in values)


def _has_repeats(survey: Survey, column: Field, fold: Field | None) -> bool:
    """A column called `repeat` may also mark repeat customers, whose outcomes wouldn't be the same."""
    values = _filled(survey, column)
    if fold and is_named(column.name, "(cv )?repe.*") and not conventional(set(map(key, values))):
        return True
    if survey.settings.count or survey.has_gaps(column):
        return False
    alike, rows = [*survey.layers, survey.actual], pl.col("rows")
    slack = _FEW_LOST if values[2:] else 0
    sizes = survey.tally(column, *alike).group_by(map(survey.name, alike))
    found = sizes.agg(is_even=(pl.len() > 1) & (rows.min() >= (1 - slack) * rows.max()), repeats=pl.len())
    return found["is_even"].all() and found["repeats"].max() == len(values)


def _recurs_across(
    survey: Survey, case: Field, time: Field | None, fold: Field | None, repeat: Field | None
) -> bool:
    """Each case is there once in a resample, usually in several, and always with the same outcome."""
    rows, cases = survey.size(case), survey.count(case, time)
    return (
        rows >= _LEAST_RECURRENCE * cases > 0
        and survey.count(case, time, fold, repeat) == rows
        and survey.count(case, time, survey.actual) == cases
    )


def with_resamples(survey: Survey, roles: Roles, found: Resamples) -> Roles:
    """Each row counts for its share of a case, so that counts and money are those of one pass."""
    fold, repeat, case = found.fold, found.repeat, found.case
    if not (fold or repeat):
        return roles
    survey.take(repeat, case)
    folds, repeats = _sizes(survey, found)
    share = None
    if case and survey.settings.repeat != DECLINED:
        share = _by_case(survey, case, [fold, repeat], roles.time, repeats)
    if repeat and not share:
        share = _by_model(survey, repeat, roles.model)
    if share and (count := roles.amounts.get("count")):
        cases = nw.col(survey.name(count)).cast(nw.Float64) * nw.col(survey.name(share))
        share = survey.add(count.name, cases, pl.Float64())
    columns = {role: column for role, column in ((REPEAT, repeat), (FOLD, fold)) if column}
    facts = {role: column.name for role, column in columns.items()}
    unasked = [role for role in columns if getattr(survey.settings, role) is None]
    unasked += [REPEAT] if share and not repeat else []
    named = case.name if share and case and survey.count(case) == survey.count(case, roles.time) else None
    shown = columns if folds * repeats <= _MOST_SHOWN else {}
    note = Note("resampling", {**facts, "case": named, "is_repeated": bool(share)}, tuple(unasked))
    return replace(
        roles,
        amounts={**roles.amounts, **({"count": share} if share else {})},
        segments={**roles.segments, **shown},
        resampling=Resampling(folds, repeats, bool(share), tuple(shown)),
        notes=(*roles.notes, note),
    )


def _sizes(survey: Survey, found: Resamples) -> tuple[int, int]:
    """The number of folds, and of repeats."""
    names = [re.split(r"\.(?=Rep)", name) for name in _filled(survey, found.fold)] if found.fold else [[""]]
    repeats = len(_filled(survey, found.repeat)) if found.repeat else len({tuple(name[1:]) for name in names})
    return len({name[0] for name in names}), repeats


def _by_case(
    survey: Survey, case: Field, resample: list[Field | None], time: Field | None, repeats: int
) -> Field | None:
    """None unless the resamples are what makes the case recur."""
    rows, cases = survey.size(case), survey.count(case, time)
    if rows == cases or survey.count(case, time, *resample) < rows:
        return None
    if rows == cases * repeats:
        return survey.add(case.name, nw.when(survey.has_value(case)).then(nw.lit(1 / repeats)), pl.Float64())
    # A bootstrap holds some cases out more often than others.
    keys = [survey.name(column) for column in (case, time, *survey.layers) if column]
    frame = survey.backend.by_key(
        keys[0], lambda part: part.with_columns(times=nw.len().over(keys)), survey.relation.frame
    )
    share = nw.when(survey.has_value(case)).then(1 / nw.col("times").cast(nw.Float64))
    column = survey.add(case.name, share, pl.Float64(), frame)
    if not survey.backend.holds_rows:
        survey.relation = replace(survey.relation, source=survey.relation.source.unordered())
    return column


def _by_model(survey: Survey, repeat: Field, model: Field | None) -> Field:
    """Stacked models needn't have as many repeats as each other."""
    share = nw.lit(1 / max(len(_filled(survey, repeat)), 1))
    if model:
        repeats = survey.tally(model, repeat).drop_nulls().group_by(survey.name(model)).len().sort("len")
        share = nw.coalesce(survey.lookup(model, {name: 1 / n for name, n in repeats.rows()}), share)
    return survey.add(repeat.name, nw.when(survey.has_value(repeat)).then(share), pl.Float64())


def by_position(survey: Survey, found: Resamples) -> Field | None:
    """With no id, a row's place in its repeat, if the outcomes show that all have the same order."""
    if not (found.repeat and survey.backend.holds_rows):
        return None
    repeat, actual = survey.name(found.repeat), pl.col(survey.name(survey.actual))
    layers = list(map(survey.name, survey.layers))
    place = pl.when(pl.col(repeat).is_not_null()).then(pl.int_range(pl.len()).over(repeat, *layers))
    rows = nw.from_native(survey.rows(found.repeat, survey.actual).to_native().with_columns(place=place))
    held_out = rows.filter(survey.held_out, survey.has_value(found.repeat)).to_native()
    outcomes = held_out.group_by("place", *layers).agg(actual.n_unique()).select(actual.max())
    changes = held_out.group_by(repeat, *layers).agg((actual != actual.shift()).sum()).select(actual.max())
    # Rows that are sorted by outcome, or by fold and outcome, agree whichever cases they are.
    if outcomes.collect().item() != 1 or changes.collect().item() < max(50, 10 * _sizes(survey, found)[0]):
        return None
    frame = nw.from_native(survey.relation.frame.to_native().with_columns(place=place))
    return survey.add(found.repeat.name, nw.col("place"), pl.Int64(), frame)
