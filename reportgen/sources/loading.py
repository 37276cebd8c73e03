"""Runs the steps from a source to an `InputTable`, in memory."""

import math
from functools import partial

import polars as pl

from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.banding import columns as bands
from reportgen.sources.cleaning import checks, confidence
from reportgen.sources.cleaning.mappings import Mappings, categories, model_columns, settle
from reportgen.sources.cleaning.profile import Distinct, Profile
from reportgen.sources.cleaning.typed_rows import AS_IT_IS, Ahead, read_ahead, read_rows, with_days
from reportgen.sources.columns.layouts import find_roles
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.joins.matching import all_differ
from reportgen.sources.predictions import CLUSTER, CLUSTER_FOLD
from reportgen.sources.source import Source
from reportgen.sources.structure.vocabulary import ACCOUNT, PERSON, is_named, is_telling
from reportgen.sources.table import InputTable


def load(source: Source, settings: Settings, roles: Roles | None = None) -> InputTable:
    roles = roles or find_roles(source, settings)
    ahead, may_have_structure = _look_ahead(source, roles, settings)
    if may_have_structure:
        from reportgen.sources.joins.backend import Backend, Relation
        from reportgen.sources.structure.recognition import with_structure

        relation, roles = with_structure(Backend(), Relation.local(source), roles, settings, ahead)
        source, ahead = relation.source, ahead if relation.source is source else {}
    read = partial(_read, source, settings, ahead)
    profile, distinct, roles = bands.with_measurements(read, roles, source, partial(first_values, source))
    mappings = settle(distinct, roles, settings)
    rows = profile.cleaned(mappings.columns).groups
    if roles.time:
        rows = with_days(rows, roles.time, source, settings)
    if roles.pairs:
        from reportgen.sources.joins.pairing import Pairing

        pairing = Pairing(roles, mappings)
        rows = pairing.keyed(rows)
    if roles.cluster:
        from reportgen.sources.joins.ids import numbered

        rows = rows.with_columns(numbered(rows[CLUSTER], roles.cluster, bool(settings.cost)))
    profile = Profile(rows, source)
    checks.check_filled(profile, roles)
    checks.check_complete(profile, roles)
    _check_crossings(rows, roles)
    beside = partial(confidence.read_beside, source, roles, settings)
    roles = confidence.settle_meanings(profile, beside, roles, mappings.classes, settings)
    frames = _by_model(rows, roles, mappings)
    frames = pairing.line_up(frames) if roles.pairs else frames
    return InputTable.of([Profile(frame, source) for frame in frames], roles, mappings, settings)


def _look_ahead(source: Source, roles: Roles, settings: Settings) -> tuple[Ahead, bool]:
    """Each pass splits text into fields anew, so where only ids are in question all is read at once.

    Also says whether a split, folds, repeats, clusters or explored columns are still to be looked for.
    """
    stated = any((settings.split, settings.fold, settings.repeat, settings.explore))
    telling = [column for column in source.columns.all() if is_telling(column.name)]
    ids = [*telling, *([roles.id] if roles.id else [])]
    if stated or not (ids and source.spaced and all(is_named(c.name, PERSON, ACCOUNT) for c in telling)):
        return {}, stated or bool(ids)
    if not (ahead := read_ahead(source, roles, settings, ids)) or settings.joins_outcomes:
        return ahead, True
    models = [ahead[roles.model.name, "label model"]] if roles.model else []
    cases = (pl.DataFrame([ahead[column.name, AS_IT_IS].alias("id"), *models]) for column in ids)
    return ahead, not (all(column.is_plain for column in ids) and all(map(all_differ, cases)))


def first_values(source: Source, column: Field, of_fractions: bool) -> pl.Series:
    value = pl.col("value")
    is_fraction = value.str.contains(r"[.,]\d*[1-9]") if column.is_text else value != value.floor()
    rows = source.frame.select(value=column.expr).filter(is_fraction if of_fractions else True)
    return source.collect(rows.head(bands.FIRST_ROWS).unique()).to_series()


def _read(
    source: Source, settings: Settings, ahead: Ahead, roles: Roles
) -> tuple[Profile, dict[str, Distinct], Roles]:
    rows = read_rows(source, roles, settings, ahead)
    if rows.is_empty():
        raise checks.no_rows(source)
    checks.check_amounts(Profile(rows, source), roles)
    if roles.measurements:
        rows, roles = bands.banded(rows, roles, settings)
    profile = Profile(rows, source)
    distinct = {role: profile.distinct(role, column) for role, column in roles.categories.items()}
    bands.check_unbanded({role: found.values for role, found in distinct.items()}, roles, source)
    return profile, distinct, roles


def _check_crossings(rows: pl.DataFrame, roles: Roles) -> None:
    for entry, columns in {**roles.breakdowns, **roles.protected}.items():
        possible = math.prod(len(categories(rows[name])) for name in columns) if len(columns) > 1 else 0
        if possible > limits.SEGMENTS and rows.select(columns).n_unique() > limits.SEGMENTS:
            raise limits.too_many(entry, "by")


def _by_model(rows: pl.DataFrame, roles: Roles, mappings: Mappings) -> list[pl.DataFrame]:
    possible = (*roles.amounts, *roles.segments, "time", "model", *roles.ids, *roles.levels, CLUSTER_FOLD)
    shared = [name for name in possible if name in rows.columns]
    frames = [
        rows.select("actual", *(values.alias(name) for name, values in own.items()), *shared)
        for own in model_columns(roles, mappings.classes)
    ]
    if not roles.model:
        return frames
    return [frames[0].lazy().filter(model=m).drop("model").collect() for m in range(len(mappings.stacked))]
