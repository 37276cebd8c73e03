"""A source from which each report loads the rows that it covers, at the cost of those rows if it can.

Only the extent of the window and the job's filter is opened at first. Whatever can't be settled there, and
any refusal, is worked out again on the whole source.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import field, replace
from datetime import date
from typing import TYPE_CHECKING, TypeVar

from reportgen.engines.rows import Picked, Rows
from reportgen.engines.rows import Where as Where
from reportgen.engines.rows import Window as Window
from reportgen.errors import InputError
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction.in_memory import InMemory
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources.banding.columns import with_earlier_bands
from reportgen.sources.banding.spans import Banding
from reportgen.sources.predictions import SIZES, Description
from reportgen.sources.pushdown.extent import Extent
from reportgen.sources.source import PartialSourceError
from reportgen.sources.table import InputTable

if TYPE_CHECKING:
    from reportgen.engines.dataset import InPlace

T = TypeVar("T")


@frozen
class Loaded:
    """One report's rows, with classes, models and segments that are settled on them."""

    settings: Settings  # Without the models and classes that only other audiences have.
    table: "InputTable | InPlace"
    window: Window = None
    pick: Callable[[Rows], Picked] | None = field(default=None, repr=False)  # Finds them again.

    def reducer(
        self, settings: Settings, window: Window, part: str | None = None, needs_outcomes: bool = True
    ) -> Reducer:
        if not isinstance(self.table, InputTable):
            return self.table.reducer(settings, window, part, needs_outcomes)
        table = self.table if needs_outcomes else self.table.without_outcomes()
        predictions = table.select(window, settings, part)
        return InMemory(Plan(settings, predictions.description), predictions)


class Opened:
    def __init__(self, settings: Settings, open_rows: Callable[[Extent | None], Rows]) -> None:
        self.settings, self._open_rows = settings, open_rows
        self._rows: dict[Extent | None, Rows] = {}
        self.source = self._within(Extent.of(settings, settings.window_days)).source

    def _within(self, extent: Extent | None) -> Rows:
        if extent not in self._rows:
            whole = next((rows for rows in self._rows.values() if not rows.source.is_partial), None)
            try:
                self._rows[extent] = whole or self._open_rows(extent)
            except PartialSourceError:
                self._rows[extent] = self._within(None)
        return self._rows[extent]

    def _working(self, window: Window, work: Callable[[Rows], T]) -> T:
        rows = self._within(Extent.of(self.settings, window))
        if not rows.source.is_partial:
            return work(rows)
        with suppress(InputError):
            return work(rows)
        return work(self._within(None))

    def last_day(self, until: date = date.max) -> date | None:
        extent = Extent.of(self.settings, self.settings.window_days)

        def latest(rows: Rows) -> date | None:
            day = rows.last_day(until)
            if (
                extent
                and rows.source.is_partial
                and not (day and extent.first <= day and until <= extent.last)
            ):
                raise PartialSourceError
            return day

        return self._working(self.settings.window_days, latest) if self.settings.time else None

    def load(
        self,
        where: Where = None,
        window: Window = None,
        reported_models: Collection[str] = (),
        earlier_bands: Mapping[str, Banding] | None = None,
    ) -> Loaded:
        """The last two are from the audience's earlier reports, which the source may not go back to."""

        def pick(rows: Rows) -> Picked:
            return rows.pick(where, window, reported_models)

        def read(rows: Rows) -> Loaded:
            picked = pick(rows)
            table = rows.read(replace(picked, roles=with_earlier_bands(picked.roles, earlier_bands or {})))
            return Loaded(picked.settings, table, window, pick)

        return self._working(window, read)

    def track_record(self, loaded: Loaded, report: Description) -> Reducer | None:
        """The audience's rows from before its window too, on which the estimates' method is tried."""
        pending, window, pick = report.pending, loaded.window, loaded.pick
        if not (window and pick and pending and report.positive and "pending" in report.excluded):
            return None
        if pending.ripe[0] == date.min:
            return None
        from reportgen.evaluation.pending.estimates import record_start

        start = record_start(pending.ripe[0], pending.every)
        delay = f"{(loaded.settings.report_date - pending.first_day).days} days"
        same = {"every": pending.every, "outcome_delay": delay, "positive": report.positive, "explore": ()}

        def earlier(rows: Rows) -> Reducer | None:
            picked = pick(rows)
            assert picked.audience
            if not (relation := picked.audience.with_earlier(roles := picked.roles, report, start)):
                return None
            settings = picked.settings.model_copy(
                update={"by": (), "protected": (), "cost": (), "cluster": "none"} | same
            )
            sizes = {role: column for role, column in roles.amounts.items() if role in SIZES}
            roles = replace(
                roles, amounts=sizes, segments={}, breakdowns={}, cost_columns={}, chances=(), cluster=None
            )
            roles = replace(roles, cuts={}, bandings={}, protected={})
            roles = replace(roles, named_models=tuple(model.name for model in report.models if roles.model))
            table = rows.read(Picked(settings, roles, relation, picked.audience))
            return Loaded(settings, table).reducer(settings, None)

        return self._working((start, window[1]), earlier)
