"""The first passes: a profile of the columns, and from that the rows under fixed names."""

import math
from collections.abc import Mapping
from dataclasses import field, replace
from functools import cached_property, partial, reduce

import narwhals as nw
import polars as pl

from reportgen.engines.backends.engine import Engine, Totals, columns
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.banding import columns as bands
from reportgen.sources.banding.edges import Histogram
from reportgen.sources.cleaning import checks, confidence
from reportgen.sources.cleaning.mappings import Mappings, categories, model_columns, settle
from reportgen.sources.cleaning.profile import Distinct, Profile
from reportgen.sources.cleaning.typed_rows import float_type
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.joins import ids
from reportgen.sources.joins.backend import Frame, Relation, one_if
from reportgen.sources.joins.days import with_written_days
from reportgen.sources.loading import first_values
from reportgen.sources.predictions import CASES, ROWS, SIZES, STRAY
from reportgen.sources.source import Source
from reportgen.sources.table import InputTable

_MOST_COMBINATIONS = 100_000
_MOST_LABELS = 1_000
_SAMPLE = 1_000_000
_KEPT = pl.selectors.by_name(ROWS, CASES, "model", "actual", "count_low", "weight_low", require_all=False)


@frozen
class Coding:
    """A column's values in the engine, and the number that stands for each."""

    old: pl.Series
    cleaned: pl.Series  # What each of them stands for, and last what null does.

    def apply(self, engine: Engine, rows: Frame, column: str) -> Frame:
        *new, missing = (codes := self.cleaned.to_physical().cast(pl.Int32))
        if (self.old.dtype.is_integer() or self.old.dtype == pl.Boolean) and self.old.to_list() == new:
            rows = rows.with_columns(nw.col(column).cast(nw.Int32))
        else:
            rows = engine.recode(rows, column, self.old, codes[:-1])
        return rows if missing is None else rows.with_columns(nw.col(column).fill_null(missing))


@frozen
class PreparedRows:
    engine: Engine
    roles: Roles
    mappings: Mappings
    # Columns as in `Predictions`, with nulls; but segments as they came, and `predictions` named apart.
    frame: Frame
    predictions: list[dict[str, str]]  # For each of `roles.models`, each fixed name to its column.
    table: InputTable  # Its frames are the groups of each model's profile.
    codings: Mapping[str, Coding]
    has_gaps: bool  # Some label or number is missing, or some count or weight is zero.
    # The combinations of segments that occur, where many could.
    crossings: dict[tuple[str, ...], int] = field(default_factory=dict)

    @cached_property
    def segments(self) -> dict[str, pl.Series]:
        """Each segment column's names, by their codes."""
        cleaned = {role: self.codings[role].cleaned for role in self.roles.segments}
        return {role: pl.Series(categories(names), dtype=names.dtype) for role, names in cleaned.items()}

    def count_crossings(self) -> None:
        for entry, keys in {**self.roles.breakdowns, **self.roles.protected}.items():
            if len(keys) > 1 and math.prod(len(self.segments[key]) for key in keys) > 1_000:
                totals = Totals(columns(*keys), most=limits.SEGMENTS + 1)
                self.crossings[keys] = len(self.engine.total(reduce(self.coded, keys, self.frame), totals))
                if self.crossings[keys] > limits.SEGMENTS:
                    raise limits.too_many(entry, "by")

    def coded(self, rows: Frame, segment: str, name: str | None = None) -> Frame:
        """Turn a segment column into its codes, in place or under another name."""
        rows = rows.with_columns(nw.col(segment).alias(name)) if name else rows
        return self.codings[segment].apply(self.engine, rows, name or segment)


def presence(column: str) -> nw.Expr:
    """All that decides whether a row is used: null for a missing value, 0 for no cases, and otherwise 1."""
    values = nw.col(column)
    return one_if(values > 0) if column in SIZES else nw.when(~values.is_null()).then(nw.lit(1))


def prepare(engine: Engine, relation: Relation, roles: Roles, settings: Settings) -> PreparedRows:
    engine.progress.task = "profiling the columns"

    def look(column: Field, of_fractions: bool) -> pl.Series:
        if engine.has_rows:
            return first_values(relation.source, column, of_fractions)
        rows, value = (
            relation.frame.select(value=nw.col(relation.name_of(column)).cast(nw.Float64)),
            nw.col("value"),
        )
        rows = rows.filter(value.is_finite()).filter(value != value.floor()) if of_fractions else rows
        return engine.collect(rows.head(bands.FIRST_ROWS)).to_series().unique()

    return bands.with_measurements(
        partial(_prepare, engine, relation, settings), roles, relation.source, look
    )


def _banded(engine: Engine, rows: Frame, roles: Roles, settings: Settings) -> tuple[Frame, Roles]:
    narrow = {role: column.is_32_bit for role, column in roles.measurements.items()}
    cases = "count" if settings.count else None
    roles = bands.with_bandings(roles, lambda r: Histogram.of(engine.collect, rows, r, cases, narrow[r]))
    codes = {r: found.index(nw.col(r), narrow[r], nw.Int32) for r, found in roles.bandings.items()}
    return rows.with_columns(**codes), roles


def _prepare(engine: Engine, relation: Relation, settings: Settings, roles: Roles) -> PreparedRows:
    source, rows = relation.source.unordered(), engine.read(relation, roles, settings)
    if roles.measurements:
        rows, roles = _banded(engine, rows, roles, settings)
    rows = ids.with_keys(engine, rows, roles.ids)
    keyed = _profiles(engine, rows, roles, source)
    profile = keyed["actual"]
    if profile.groups.is_empty():
        raise checks.no_rows(source)
    engine.check(partial(checks.check_amounts, roles=roles), profile)
    distinct = {
        role: (keyed.get(role) or _values_of(engine, rows, role, source)).distinct(role, column)
        for role, column in roles.categories.items()
    }
    bands.check_unbanded({role: found.values for role, found in distinct.items()}, roles, source)
    mappings = settle(distinct, roles, settings)
    codings = {role: _coding(role, found, mappings) for role, found in distinct.items()}
    labels = [role for role in roles.categories if role not in roles.segments]
    for role in labels:
        rows = codings[role].apply(engine, rows, role)
    rows, lacks_day = _with_days(engine, rows, roles, source, settings)
    # The groups of one pass have null for the labels that another pass is keyed by.
    passes = {id(found): found.groups for found in keyed.values()}
    whole = Profile(pl.concat(passes.values(), how="diagonal"), source).cleaned(mappings.columns)
    checks.check_filled(whole, roles)
    gaps = {role for role in labels if distinct[role].has_null or codings[role].cleaned[:-1].has_nulls()}
    gaps |= {
        role
        for role in roles.scores | roles.required
        if role != "model" and profile.groups[f"{role}_gaps"].sum()
    }
    if lacks_day or gaps & roles.required.keys():
        _check_complete(engine, rows, roles, mappings, source)
    beside = partial(_read_beside, engine, relation, roles, settings)
    roles = confidence.settle_meanings(whole, beside, roles, mappings.classes, settings)
    by_model = _by_model(keyed, roles, mappings)
    rows, predictions = _with_predictions(rows, roles, mappings, by_model)
    rows = ids.with_folds(engine, rows) if roles.cluster and settings.cost else rows
    table = InputTable.of(by_model, roles, mappings, settings)
    has_zero = any(profile.groups[f"{size}_low"].min() == 0 for size in SIZES if size in roles.amounts)
    prepared = PreparedRows(
        engine, roles, mappings, engine.named(rows), predictions, table, codings, bool(gaps) or has_zero
    )
    prepared.count_crossings()
    return prepared


def _check_complete(engine: Engine, rows: Frame, roles: Roles, mappings: Mappings, source: Source) -> None:
    names = [name for name in rows.collect_schema() if name not in {*roles.segments, *roles.levels}]
    totals = Totals({f"has_{name}": presence(name) for name in names}, ranges=columns(*names))
    profile = Profile(engine.total(rows, totals), source)
    engine.check(lambda found: checks.check_complete(found.cleaned(mappings.columns), roles), profile)


def _profiles(engine: Engine, rows: Frame, roles: Roles, source: Source) -> dict[str, Profile]:
    """A profile keyed by each label and by `model`, and by each segment where that comes free."""
    ranges, sums = columns(*roles.scores, *roles.amounts), {}
    if "count" in ranges:
        sums[CASES] = count = nw.col("count")
        ranges[checks.FRACTION] = nw.when(count != count.floor()).then(count)
    others = [name for name in rows.collect_schema() if name not in {*roles.categories, *roles.levels}]
    # A row that stands for no case has no say in whether a score is a probability.
    sizes = {f"has_{size}": presence(size) for size in SIZES if size in ranges}
    narrowed = [pl.col(f"{role}_low", f"{role}_high").cast(float_type(f)) for role, f in roles.scores.items()]

    def keyed_by(*keys: str) -> dict[str, Profile]:
        found = engine.total(rows, Totals(columns(*keys) | sizes, sums, ranges, others, _MOST_COMBINATIONS))
        profile = Profile(found.with_columns(narrowed), source)
        return dict.fromkeys(keys, profile) if len(found) < _MOST_COMBINATIONS else {}

    # One pass does for all the columns, unless they combine in too many ways.
    if len(roles.categories) <= 4 and (together := keyed_by(*roles.categories)):
        return together
    profiles: dict[str, Profile] = {}
    for role, column in roles.labels.items():
        if not (found := keyed_by(role, *roles.stacking)):
            for stacking in roles.stacking.items():
                _values_of(engine, rows, "model", source).distinct(*stacking)
            raise limits.too_many(column.name, role)
        profiles |= found
    return profiles


def _values_of(engine: Engine, rows: Frame, role: str, source: Source) -> Profile:
    return Profile(engine.total(rows, Totals(columns(role), most=limits.most_spellings(role) + 2)), source)


def _coding(role: str, distinct: Distinct, mappings: Mappings) -> Coding:
    values = distinct.values.extend_constant(None, 1).to_frame(role)
    return Coding(distinct.values, values.select(mappings.columns[role]).to_series())


def _with_days(
    engine: Engine, rows: Frame, roles: Roles, source: Source, settings: Settings
) -> tuple[Frame, bool]:
    """Parse dates that are text or numbers. Also says whether any is missing."""
    if not roles.time or rows.collect_schema()["time"] == nw.Date:
        return rows, False
    return with_written_days(engine, rows, roles.time, source, settings)


def _read_beside(
    engine: Engine, relation: Relation, roles: Roles, settings: Settings, column: Field
) -> Profile | None:
    source = relation.source
    if engine.has_rows:
        sample = replace(source, frame=source.frame.head(_SAMPLE))
        return confidence.read_beside(sample, roles, settings, column)
    totals = Totals(columns("actual", *roles.stacking), ranges=columns(*roles.scores), most=_MOST_LABELS)
    found = engine.total(engine.read(relation, replace(roles, actual=column), settings), totals)
    return Profile(found, source) if found["actual"].n_unique() <= limits.CLASSES else None


def _by_model(keyed: Mapping[str, Profile], roles: Roles, mappings: Mappings) -> list[Profile]:
    """Each model's profile, with its scores as they are in `Predictions`."""
    found = []
    for m, model in enumerate(roles.models):
        profile = keyed[f"predicted_{m}" if model.confidence else "actual"].cleaned(mappings.columns)
        low, high = (model_columns(roles, mappings.classes, end)[m] for end in (profile.low, profile.high))
        ends = {}
        for name in low.keys() - {"predicted", STRAY}:  # Turning confidence into a score can swap them.
            ends[f"{name}_low"] = pl.min_horizontal(low[name], high[name])
            ends[f"{name}_high"] = pl.max_horizontal(low[name], high[name])
        found.append(profile.groups.select(_KEPT, **ends))
    if roles.model:
        found = [found[0].filter(model=m) for m in range(len(mappings.stacked))]
    return [Profile(groups, profile.source) for groups in found]


def _with_predictions(
    rows: Frame, roles: Roles, mappings: Mappings, profiles: list[Profile]
) -> tuple[Frame, list[dict[str, str]]]:
    found, names = {role: nw.col(role).cast(nw.Float64) for role in roles.amounts}, []
    for m, own in enumerate(model_columns(roles, mappings.classes, nw.col, nw.when)):
        names.append({name: f"model{m}_{name}" for name in own})
        for name, values in own.items():
            if profiles[m].groups.schema.get(f"{name}_low") == pl.Float32:
                values = values.cast(nw.Float32)
            found[names[m][name]] = values if name in ("predicted", STRAY) else values.cast(nw.Float64)
    return rows.with_columns(**found).drop(*roles.predictions), names
