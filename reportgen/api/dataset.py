"""Data that is read, or surveyed in an engine, once and can be evaluated whole or in parts."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

from reportgen.advice.decision import advise
from reportgen.advice.gates import validate_gates
from reportgen.api.evaluation import Evaluation
from reportgen.api.keywords import speaks_of_keywords
from reportgen.engines import choice
from reportgen.engines.opened import Loaded, Opened, Where, Window
from reportgen.evaluation import run
from reportgen.evaluation.decision.validation import leave_choice_to, needs_validation_rows
from reportgen.evaluation.figures.held_out import with_splits
from reportgen.evaluation.plan import check
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources.banding.spans import Banding
from reportgen.sources.table import NoRowsError

_DATED = ("source", "outcomes", "table", "query", "outcomes_table", "outcomes_query")


@frozen
class Dataset:
    settings: Settings
    opened: Opened

    def last_day(self, until: date = date.max) -> date | None:
        """The latest day, up to `until`, that has a row."""
        return self.opened.last_day(until)

    @property
    def files(self) -> tuple[Path, ...]:
        return self.opened.source.files

    def evaluate(
        self,
        where: Where = None,
        window: Window = None,
        reported_models: Collection[str] = (),
        earlier_bands: Mapping[str, Banding] | None = None,
    ) -> Evaluation:
        loaded = self.opened.load(where, window, reported_models, earlier_bands)
        # The rows were opened with `{date}` filled in, but a report keeps the settings as they were given.
        settings = loaded.settings.model_copy(update={name: getattr(self.settings, name) for name in _DATED})
        results, reducer = self._reduce(loaded, settings, window)

        @cache
        def since(first_day: date) -> tuple[Results, Reducer]:
            same_periods = settings.model_copy(update={"every": results.every, "outcome_delay": "none"})
            days = pending.ripe if (pending := results.description.pending) else window
            last_day = days[1] if days else loaded.table.last_day() or first_day
            return self._reduce(loaded, same_periods, (first_day, last_day))

        if parts := results.description.parts[:-1]:
            others = {part: _part(loaded, settings, window, part) for part in parts}
            results = with_splits(results, {part: rows for part, rows in others.items() if rows})
        results = advise(results, reducer, since)
        if settings.explore:
            from reportgen.advice.exploration import with_exploration

            day = results.advice.since
            results = with_exploration(results, reducer, since(day)[1] if day else reducer)
        stored = {field.name: getattr(results, field.name) for field in fields(results)}
        return Evaluation(**stored, inputs=self.files)

    def set_aside(self, results: Results) -> list[str]:
        """For the author or the job's owner alone: the settings that didn't apply to these rows."""
        given, own = self.settings, results.settings
        columns = [c for c in (*given.score, *given.predicted) if c not in (*own.score, *own.predicted)]
        gated = [gate.model or gate.class_ for gate in given.gate if gate not in own.gate]
        names = dict.fromkeys(
            [*columns, *gated, *([given.champion] if given.champion != own.champion else [])]
        )
        return [
            f"{name!r} occurs only in other rows, so no setting that names it applies here." for name in names
        ]

    def _reduce(self, loaded: Loaded, settings: Settings, window: Window) -> tuple[Results, Reducer]:
        reducer = loaded.reducer(settings, window)
        check(reducer.plan, loaded.table.known_models)
        reducer.track_record = self.opened.track_record(loaded, reducer.plan.description)
        if settings.protected:
            _add_decided_rows(reducer, loaded, window)
        if needs_validation_rows(reducer):
            leave_choice_to(_part(loaded, settings, window, "validation"), reducer)
        results = run.evaluate(reducer)
        if results.is_binary and (unknown := _without_outcome(reducer)):
            from reportgen.evaluation.pending.one_sided import with_one_sided

            decided = partial(_decided_rows, reducer, loaded, window)
            results = with_one_sided(results, reducer, unknown, decided)
        return results, reducer


def _part(loaded: Loaded, settings: Settings, window: Window, part: str) -> Reducer | None:
    """The training or validation rows, which may have no predictions, or lie outside the selection."""
    try:
        return loaded.reducer(settings, window, part)
    except NoRowsError:
        return None


def _without_outcome(reducer: Reducer) -> int:
    """The ripe rows that were left out for lacking one."""
    excluded = reducer.plan.description.excluded
    return excluded.get("missing outcome", 0) + excluded.get("no outcome yet", 0)


def _decided_rows(reducer: Reducer, loaded: Loaded, days: Window, is_ripe: bool = True) -> Reducer:
    """Who is flagged shows without an outcome, and those who are turned away may never get one."""
    settings = reducer.plan.settings.model_copy(update={"outcome_delay": "none", "cost": ()})
    pending = reducer.plan.description.pending
    return loaded.reducer(settings, pending.ripe if pending and is_ripe else days, needs_outcomes=False)


def _add_decided_rows(reducer: Reducer, loaded: Loaded, window: Window) -> None:
    description, pending = reducer.plan.description, reducer.plan.description.pending
    if _without_outcome(reducer):
        reducer.decided = _decided_rows(reducer, loaded, window)
    if pending and "pending" in description.excluded:
        days = pending.first_day, max(description.activity["day"].drop_nulls())
        with suppress(NoRowsError):  # They have no predictions.
            reducer.pending = _decided_rows(reducer, loaded, days, is_ripe=False)


def _with_dates(settings: Settings) -> Settings:
    """Fill in `{date}` wherever a setting says where the data is."""
    lists = {name: tuple(map(settings.dated, getattr(settings, name))) for name in _DATED[:2]}
    texts = {name: settings.dated(text) for name in _DATED[2:] if (text := getattr(settings, name))}
    return settings.model_copy(update={name: value for name, value in (lists | texts).items() if value})


def open_dataset(source: Any, settings: Settings, filter_columns: Sequence[str] = ()) -> Dataset:
    """`source` is a frame, or None for the one that the settings name."""
    validate_gates(settings)
    settings = settings.in_one_zone()
    return Dataset(settings, choice.open_source(source, _with_dates(settings), filter_columns))


@speaks_of_keywords
def evaluate(source: Any = None, /, **settings: Any) -> Evaluation:
    """Evaluate the predictions in a frame, a file, or the source that a job file names.

    Keywords are the settings, named as in a job file, whose keys they override. One that names a column
    may hold its values instead, and `score` may be a fitted classifier, or a dict of models. With arrays
    alone there is no source.
    """
    from reportgen.api.notebook.gathering import gather  # The command does without it.

    frame, given = gather(source, settings)
    return open_dataset(frame, given).evaluate(window=given.window_days)
