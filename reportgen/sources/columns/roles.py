"""Which column is what, and the fixed name under which each is read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.settings.breakdowns import Cut, column_of, cut_of, is_cut, without_reference
from reportgen.settings.data import EVERY_COLUMN
from reportgen.sources import limits
from reportgen.sources.columns import packed
from reportgen.sources.columns.names import Columns, Field
from reportgen.sources.predictions import Structure
from reportgen.sources.structure.vocabulary import DECLINED

MODEL_NAME = "model"  # For a model that has no one column to be named after.


@frozen
class ModelRoles:
    """One model's columns. Stacked models share one of these."""

    name: str
    score: Field | None = None
    predicted: Field | None = None
    class_scores: Mapping[str, Field] = field(default_factory=dict)
    confidence: bool = False  # The score is confidence in the predicted label, or is said to be.
    inferred: bool = False  # A layout gave these columns, not the user.
    in_percent: bool = False  # Of confidence alone.
    overshoots: bool = False  # Rounding took some probabilities just outside 0 to 1.
    is_margin: bool = False
    is_idle: bool = False  # It has predictions, but for none of the rows that the report covers.

    @property
    def fields(self) -> list[Field]:
        return [field for field in (self.predicted, self.score, *self.class_scores.values()) if field]

    @property
    def names(self) -> list[str]:
        """Of its columns. Class scores that come from one list share a name."""
        return list(dict.fromkeys(field.name for field in self.fields))


@frozen
class Roles(Structure):
    actual: Field
    models: tuple[ModelRoles, ...]
    model: Field | None = None
    id: Field | None = None
    cluster: Field | None = None
    time: Field | None = None
    amounts: Mapping[str, Field] = field(default_factory=dict)  # `count`, `weight`, `cost_0`...
    segments: Mapping[str, Field] = field(default_factory=dict)  # `by_0`..., `split`, `fold`, `repeat`.
    cuts: Mapping[str, Cut] = field(default_factory=dict)  # For each of the breakdowns' columns.
    chances: tuple[str, ...] = ()  # The amounts that say how often acting works.
    outlays: tuple[str, ...] = ()  # Those for what a mistake or an action costs, or a positive is worth.
    positive: str | None = None  # Where the layout states it.
    # Stacked models and classes that are the report's, under these names, even if its rows lack them.
    named_models: tuple[str, ...] = ()
    named_classes: tuple[str, ...] = ()
    levels: Mapping[str, Field] = field(default_factory=dict)  # `explored_0`..., which are read as they are.

    @property
    def has_single_score(self) -> bool:
        """Some model has one score for the positive class, which needs there to be two."""
        return any(model.score and not model.confidence for model in self.models)

    @property
    def labels(self) -> dict[str, Field]:
        """`actual`, and `predicted_<model>`."""
        predicted = {f"predicted_{m}": model.predicted for m, model in enumerate(self.models)}
        return _present(actual=self.actual, **predicted)

    @property
    def scores(self) -> dict[str, Field]:
        """`score_<model>`, or `score_<model>_<n>` in the order of its `class_scores`."""
        found = {f"score_{m}": model.score for m, model in enumerate(self.models) if model.score}
        for m, model in enumerate(self.models):
            found |= {f"score_{m}_{n}": column for n, column in enumerate(model.class_scores.values())}
        return found

    @property
    def measurements(self) -> dict[str, Field]:
        """The segment columns that are read as numbers, and then hold the numbers of their bands."""
        return {role: self.segments[role] for role, cut in self.cuts.items() if cut not in (None, "values")}

    @property
    def numbers(self) -> dict[str, Field]:
        return self.scores | dict(self.amounts) | self.measurements

    @property
    def categories(self) -> dict[str, Field]:
        """The columns that are cleaned through their distinct values."""
        return self.labels | dict(self.segments) | self.stacking

    @property
    def stacking(self) -> dict[str, Field]:
        return _present(model=self.model)

    @property
    def pairs(self) -> bool:
        """Stacked models have ids, by which to find the rows that are one case."""
        return bool(self.id and self.model)

    @property
    def ids(self) -> dict[str, Field]:
        """The columns that are read as they are, and then turned into keys."""
        return _present(id=self.model and self.id, cluster=self.cluster)

    @property
    def predictions(self) -> dict[str, Field]:
        return {role: column for role, column in (self.labels | self.scores).items() if role != "actual"}

    @property
    def required(self) -> dict[str, Field]:
        """The columns in which a case must have a value."""
        return dict(self.amounts) | _present(time=self.time, model=self.model) | self.ids


def _present(**columns: Field | None) -> dict[str, Field]:
    return {role: column for role, column in columns.items() if column}


def wanted_names(settings: Settings, filter_columns: Sequence[str] = ()) -> list[str]:
    """Every column that the settings name, by which a header is told from a title above it."""
    singles = [settings.actual, settings.model, settings.id, settings.count, settings.weight, settings.time]
    singles += [settings.cluster, settings.split, settings.fold, settings.repeat]
    entries = [*settings.by, *settings.protected, *map(without_reference, settings.protected)]
    parts = (part for entry in entries for part in {entry, *entry.split("*")})
    by = [name for part in parts for name in {part, column_of(part)}]
    costs = [name for cost in settings.cost for name in cost.columns]
    named = [name.partition("=")[2] for name in (*settings.score, *settings.predicted)]
    several = [*settings.score, *settings.predicted, *named, *settings.class_score.values(), *by, *costs]
    explored = [name for one in settings.explore if one != EVERY_COLUMN for name in {one, *one.split(",")}]
    return [name for name in [*singles, *several, *explored, *settings.where, *filter_columns] if name]


def given_models(columns: Columns, settings: Settings) -> tuple[ModelRoles, ...]:
    """The models that --score, --predicted and --class-score name."""
    scores = [_named(columns, name, "--score") for name in settings.score]
    labels = [_named(columns, name, "--predicted") for name in settings.predicted]
    if settings.class_score:
        if scores or len(labels) > 1:
            raise InputError("--class-score describes one model. Drop --score, or stack models with --model.")
        by_class = {c: columns.get(name, "--class-score") for c, name in settings.class_score.items()}
        name, predicted = labels[0] if labels else (MODEL_NAME, None)
        return (ModelRoles(name, predicted=predicted, class_scores=by_class),)
    are_named = all(columns.find(name) is None for name in (*settings.score, *settings.predicted))
    if len(scores) == len(labels) == 1 and not are_named:
        return (replace(_scoring(*scores[0]), predicted=labels[0][1]),)
    models = [_scoring(name, column) for name, column in scores]
    for name, column in labels:
        at = next((m for m, model in enumerate(models) if model.name == name and not model.predicted), None)
        if at is None:
            models.append(ModelRoles(name, predicted=column))
        else:
            models[at] = replace(models[at], predicted=column)
    if repeated := _first_repeated([column.name for _, column in scores + labels]):
        raise InputError(f"Column {repeated!r} is given twice as a model. Give each once.")
    if repeated := _first_repeated([model.name for model in models]):
        raise InputError(
            f"Two models are named {repeated!r}. Give each one --score and one --predicted at most."
        )
    if len(models) > limits.MODELS:
        raise InputError(f"{len(models)} models are given, and the limit is {limits.MODELS}. Give fewer.")
    return tuple(models)


def _first_repeated(names: list[str]) -> str | None:
    return next((name for name in names if names.count(name) > 1), None)


def as_settings(models: Sequence[ModelRoles]) -> dict[str, list[str]]:
    """The `score` and `predicted` that give these models."""
    are_named = len(models) > 1 and any(m.predicted for m in models) and any(m.score for m in models)
    found: dict[str, list[str]] = {}
    for model in models:
        for setting, column in (("score", model.score), ("predicted", model.predicted)):
            if column:
                found.setdefault(setting, []).append(f"{model.name}=" * are_named + column.name)
    return found


def _named(columns: Columns, entry: str, flag: str) -> tuple[str, Field]:
    """A model's name and its column, from `COL` or `NAME=COL`."""
    name, _, column = entry.partition("=")
    if name and not columns.find(entry) and (found := columns.find(column) if column else None):
        return name.strip(), found
    return entry, columns.get(entry, flag)


def _scoring(name: str, column: Field) -> ModelRoles:
    parts = packed.unpack(column)
    by_class = parts.get(packed.BY_CLASS) or parts.get(packed.MARGINS)
    return ModelRoles(
        name,
        parts.get(packed.SCORE),
        parts.get(packed.PREDICTED),
        packed.fields(by_class) if by_class else {},
        is_margin=packed.MARGINS in parts,
    )


def with_given_columns(
    columns: Columns, settings: Settings, actual: Field, models: tuple[ModelRoles, ...]
) -> Roles:
    """Add the roles that only the settings can give."""

    def given(setting: str) -> Field | None:
        name = getattr(settings, setting)
        return columns.get(name, f"--{setting}") if name else None

    segments = _SegmentColumns(columns).named(settings.by, settings.protected)
    names = dict.fromkeys(name for cost in settings.cost for name in cost.columns)
    costs = {name: f"cost_{n}" for n, name in enumerate(names)}
    amounts = _present(count=given("count"), weight=given("weight"))
    amounts |= {fixed: columns.get(name, "--cost") for name, fixed in costs.items()}
    if settings.model and len(models) > 1:
        raise InputError("--model takes models stacked in rows, so give one --score or --predicted with it.")
    return Roles(
        actual,
        models,
        model=given("model"),
        id=given("id"),
        cluster=None if settings.cluster == DECLINED else given("cluster"),
        time=given("time"),
        amounts=amounts,
        cost_columns=costs,
        chances=tuple(costs[cost.success] for cost in settings.cost if isinstance(cost.success, str)),
        outlays=tuple(costs[column] for cost in settings.cost for column in cost.outlays),
        **segments,
    )


class _SegmentColumns:
    """Gives each column a fixed name, and one more for each further way in which it is cut."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self.fields: dict[str, Field] = {}
        self.cuts: dict[str, Cut] = {}

    def named(self, by: Sequence[str], protected: Sequence[str]) -> dict[str, Any]:
        """The fields of `Roles` that these settings give."""
        wanted: dict[str, str] = {}  # Each protected breakdown, to its reference group if it has one.
        for entry in protected:
            own = entry if self._columns.find(entry) else without_reference(entry)
            if own in wanted:
                raise InputError(
                    f"--protected is given {own!r} twice. Give it once, with one group to compare with."
                )
            wanted[own] = "" if own == entry else entry.partition("=")[2].strip()
        found, bare = {}, {}
        for entry in dict.fromkeys([*by, *wanted]):
            parts = [entry] if self._is_one(entry) else entry.split("*")
            flag = "--by" if entry in by else "--protected"
            found[entry] = tuple(dict.fromkeys(self._add(part.strip(), flag) for part in parts))
            bare[entry] = "*".join(part if self._columns.find(part) else column_of(part) for part in parts)
        # Each is named without its edges, unless another would then have the same name.
        uses = Counter(bare.values())
        names = {entry: name if uses[name] == 1 else entry for entry, name in bare.items()}
        return {
            "segments": self.fields,
            "cuts": self.cuts,
            "breakdowns": {names[entry]: found[entry] for entry in by},
            "protected": {names[entry]: found[entry] for entry in wanted},
            "references": {names[entry]: group for entry, group in wanted.items() if group},
        }

    def _is_one(self, entry: str) -> bool:
        """A column's own name may hold a star."""
        return bool(self._columns.find(entry) or (is_cut(entry) and self._columns.find(column_of(entry))))

    def _add(self, part: str, flag: str) -> str:
        has_cut = not self._columns.find(part) and (is_cut(part) or self._columns.find(column_of(part)))
        column = self._columns.get(column_of(part) if has_cut else part, flag)
        cut = cut_of(part, flag) if has_cut else None
        if cut not in (None, "values") and column.dtype == pl.Boolean:
            raise InputError(
                f"Column {column.name!r} is true or false, so it has no bands. Give it as it is."
            )
        same = (k for k, known in self.fields.items() if known is column and self.cuts[k] == cut)
        fixed = next(same, f"by_{len(self.fields)}")
        self.fields[fixed], self.cuts[fixed] = column, cut
        return fixed
