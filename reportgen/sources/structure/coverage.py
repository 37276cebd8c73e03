"""The rows that one report covers. They are picked before anything is read from them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import compress

import narwhals as nw
import polars as pl

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.cleaning.checks import no_rows
from reportgen.sources.columns.layouts import find_roles
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.joins.backend import Backend, Frame, Relation
from reportgen.sources.joins.days import with_day
from reportgen.sources.parsing.labels import key
from reportgen.sources.parsing.segments import name_key
from reportgen.sources.pending import find_pending
from reportgen.sources.predictions import ROWS, Days, Description
from reportgen.sources.structure.elsewhere import Elsewhere, label_in
from reportgen.sources.structure.where import distinct_values, narrowed


class JobRows:
    """The rows that pass the job's own filter, read once for all its audiences."""

    def __init__(self, backend: Backend, whole: Relation, settings: Settings) -> None:
        self.backend, self.whole, self.settings = backend, whole, settings
        self._values: dict[str, pl.Series] = {}
        passing = narrowed(whole, settings.where, self._anywhere)
        self._held = passing.with_frame(backend.hold(passing.frame, passing.source))
        self.whole = whole if settings.where else self._held

    def _anywhere(self, column: Field) -> pl.Series:
        if (name := self.whole.name_of(column)) not in self._values:
            self._values[name] = distinct_values(self.backend, self.whole, column)
        return self._values[name]

    def values_of(self, relation: Relation, column: Field) -> pl.Series:
        is_whole = relation is self.whole
        return self._anywhere(column) if is_whole else distinct_values(self.backend, relation, column)

    def of_audience(self, where: Mapping[str, Sequence[str]]) -> "AudienceRows":
        found = narrowed(self._held, where, self._anywhere, suggests=False)
        return AudienceRows(self, self.kept(found)) if where else self._everyone

    @cached_property
    def _everyone(self) -> "AudienceRows":
        return AudienceRows(self, self._held)

    def kept(self, relation: Relation) -> Relation:
        return relation.with_frame(self.backend.keep(relation.frame, relation.source))


class AudienceRows:
    """The rows that pass an audience's filter, on any day."""

    def __init__(self, job: JobRows, relation: Relation) -> None:
        self._job, self._backend, self._settings, self._relation = job, job.backend, job.settings, relation

    @cached_property
    def _time(self) -> Field:
        if not self._settings.time:
            raise InputError("A window needs the column that dates each row. Name it with --time.")
        return self._relation.source.columns.get(self._settings.time, "--time")

    @cached_property
    def _dated(self) -> Frame:
        return with_day(self._backend, self._relation, self._relation.frame, self._time, self._settings)

    @cached_property
    def _days(self) -> pl.DataFrame:
        """Each day as `time` and, unless the column holds dates, one way in which it is `written`."""
        written = {} if self._time.dtype.is_temporal() else {"written": self._relation.plain(self._time)}
        rows = self._dated.select("time", **written).drop_nulls("time")
        return self._backend.collect(rows.group_by("time").agg(nw.len(), *(nw.col(c).min() for c in written)))

    def last_day(self, until: date = date.max) -> date | None:
        day = self._days["time"].filter(self._days["time"] <= until).max()
        return day if isinstance(day, date) else None

    def _between(self, first: date, last: date) -> Relation:
        """A row with no day stays, to be refused if it would be used: it may belong to these days."""
        time = nw.col("time")
        is_inside = time.is_between(first, last) if first > date.min else time <= last  # Spark has no year 1.
        found = self._relation.keeping(self._dated, is_inside | time.is_null())
        times = self._days.get_column("written", default=None)
        return replace(found, source=replace(found.source, times=times))

    def covered(self, window: Days | None, reported_models: Collection[str]) -> Elsewhere:
        """The window's rows and, where they are pending, the later ones up to the report's date."""
        job, covered, own = self._job, self._relation, self._relation
        if window:
            last = self._last_watched(window)
            if not self._days["time"].is_between(window[0], last).any():
                raise no_rows(self._relation.source, window, self.last_day())
            covered = job.kept(self._between(window[0], last))
        if not own.source.filters:
            own = job.whole
        elif window:
            own = self._between(date.min, last)
        return Elsewhere(self._backend, covered, own, job.whole, job.values_of, reported_models)

    def _last_watched(self, window: Days) -> date:
        settings, (first, last) = self._settings, window
        today = max(last, settings.report_date)
        if settings.pending_from:
            return today
        if settings.outcome_delay == "none" or settings.missing_outcome == "negative":
            return last
        if (self.last_day(today) or last) <= last or (self.last_day(last) or date.min) < first:
            return last
        named = settings.actual and self._relation.source.columns.get(settings.actual, "--actual")
        actual = named or find_roles(self._between(first, last).source, settings).actual
        rows = self._dated.filter(nw.col("time").is_between(first, today))
        rows = rows.select("time", label=self._relation.plain(actual))
        daily = self._backend.collect(rows.group_by("time", "label").agg(nw.len().alias(ROWS)))
        texts = daily["label"].cast(pl.String)
        known = [text for text in texts.unique().drop_nulls() if label_in(text, actual, True, settings)]
        daily = daily.with_columns(actual=pl.when(texts.is_in(known)).then(1))
        return today if find_pending([daily], settings, window) else last

    def with_earlier(self, roles: Roles, report: Description, start: date) -> Relation | None:
        """From `start` to the last pending day, the rows that have the report's models and labels.

        None if the report covers all these days already.
        """
        assert report.pending
        if not self._days["time"].is_between(start, report.pending.ripe[0], "left").any():
            return None
        relation = self._between(start, report.pending.last_day)
        covered = self._between(report.pending.ripe[0], report.pending.last_day)
        tests = []
        for column in filter(relation.holds, [*roles.labels.values(), *roles.stacking.values()]):
            own = {"", *self._keys(self._job.values_of(covered, column).drop_nulls(), column, roles)}
            own |= set(map(key, report.classes)) if column is not roles.model else set()
            values, plain = self._job.values_of(relation, column).drop_nulls(), relation.plain(column)
            kept = list(compress(values, (found in own for found in self._keys(values, column, roles))))
            tests.append(nw.any_horizontal(plain.is_in(kept), plain.is_null(), ignore_nulls=True))
        return self._job.kept(relation.keeping(relation.frame, *tests)) if tests else relation

    def _keys(self, values: pl.Series, column: Field, roles: Roles) -> list[str]:
        texts = values.cast(pl.String)
        if column is roles.model:
            return list(map(name_key, texts))
        return [key(label_in(text, column, column is roles.actual, self._settings) or "") for text in texts]
