"""A report's rows that stay in their engine."""

from dataclasses import replace
from datetime import date

import narwhals as nw

from reportgen.engines.backends.engine import Engine
from reportgen.engines.profiling.columns import prepare
from reportgen.engines.profiling.row_counts import RowCounts
from reportgen.engines.reduction.in_engine import InEngine
from reportgen.engines.reduction.selection import Selection
from reportgen.errors import InputError, listing
from reportgen.evaluation.plan import Plan
from reportgen.metrics import REGISTRY
from reportgen.settings import Settings
from reportgen.sources.columns.roles import ModelRoles, Roles
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.joins.backend import Relation
from reportgen.sources.parsing.labels import key
from reportgen.sources.predictions import CLUSTER, SIZES, Note
from reportgen.sources.pushdown.outcomes import joined
from reportgen.sources.structure.recognition import with_structure


def _needs_rows(model: ModelRoles) -> bool:
    """A scoring tool's layout is certain only once its values are seen. Columns named as classes are."""
    is_bare = model.class_scores and all(key(c) == key(field.name) for c, field in model.class_scores.items())
    return model.inferred and not is_bare


def _users_metrics() -> tuple[str, ...]:
    return tuple(name for name, metric in REGISTRY.items() if metric.custom)


def _unnamed(engine: Engine) -> InputError:
    return InputError(
        f"No rows are fetched from {engine.title}, so their layout can't be recognised. Name the true class "
        "with --actual, and the predictions with --score, --predicted or --class-score."
    )


def _check_gates(engine: Engine, settings: Settings) -> None:
    if gated := [gate.metric for gate in settings.gate if gate.metric in _users_metrics()]:
        raise InputError(
            f"A gate is on your own metric ({listing(gated)}), which needs every row of a group at once. "
            f"{engine.title} doesn't give that: drop the gate, or read the rows into memory."
        )


def open_in_place(engine: Engine, settings: Settings, options: ReadOptions) -> Relation:
    """The predictions with their outcomes."""
    if not (
        engine.has_rows and settings.engine == "auto"
    ):  # There, a report's own rows may yet fit in memory.
        _check_gates(engine, settings)
    predictions = settings.score or settings.predicted or settings.class_score or settings.classes
    relation = engine.open(settings.source, options)
    stated = relation.source.stated
    is_named = (settings.actual_column or (stated and stated.actual)) and (predictions or stated)
    if not (engine.has_rows or is_named):
        raise _unnamed(engine)
    if not settings.joins_outcomes:
        return relation
    engine.progress.task = "matching the outcomes"
    relation = joined(
        engine, relation, lambda how: engine.open(how.locations(settings), how), settings, options
    )
    return replace(relation, source=relation.source.unordered())


class InPlace:
    def __init__(self, engine: Engine, relation: Relation, roles: Roles, settings: Settings) -> None:
        _check_gates(engine, settings)
        if not (engine.has_rows or relation.source.stated) and any(map(_needs_rows, roles.models)):
            raise _unnamed(engine)
        engine.progress.task = "looking for splits, repeats and clusters"
        relation, roles = with_structure(engine, relation, roles, settings)
        self._prepared = prepare(engine, relation, roles, settings)
        self._counts = RowCounts(self._prepared)
        self.known_models = self._prepared.table.known_models

    def last_day(self) -> date | None:
        return self._counts.table.last_day()

    def reducer(
        self, settings: Settings, window: tuple[date, date] | None, part: str | None, needs_outcomes: bool
    ) -> InEngine:
        prepared, counts = self._prepared, self._counts.table
        if not needs_outcomes:
            needed = [name for name in (*SIZES, CLUSTER, "time") if name in prepared.frame.columns]
            decided = prepared.frame.drop_nulls(needed) if needed else prepared.frame
            prepared = replace(prepared, frame=decided.with_columns(nw.col("actual").fill_null(0)))
            counts = counts.without_outcomes()
        counted = counts.select(window, settings, part)
        description = counted.description
        if not description.filters and not self._prepared.engine.has_rows:
            facts, rows = description.provenance, Note("rows", {"rows": self._prepared.table.count()})
            description = replace(description, provenance=lambda: [*facts(), rows])
        plan = Plan(settings, description, _users_metrics() if len(description.classes) == 2 else ())
        selection = Selection(prepared, plan, counted, self._counts.case, window)
        if description.cluster_name:
            selection.plan = replace(plan, description=replace(description, clusters=selection.clusters()))
        return InEngine(selection)
