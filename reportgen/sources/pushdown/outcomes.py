"""Joins an extent of the predictions to just the outcomes that it can match.

How the tables are joined depends on whether ids recur, so the extent's own ids are looked for on every day.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import narwhals as nw

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.joins import ids
from reportgen.sources.joins.backend import Backend, Relation
from reportgen.sources.joins.matching import WHOLE
from reportgen.sources.joins.outcomes import with_outcomes
from reportgen.sources.pushdown.extent import Extent, place_of
from reportgen.sources.source import PartialSourceError
from reportgen.sources.structure.where import distinct_values, narrowed

_MOST_ROWS = 20_000_000  # Their ids are held at once.


def joined(
    backend: Backend,
    ours: Relation,
    open_table: Callable[[ReadOptions], Relation],
    settings: Settings,
    options: ReadOptions,
) -> Relation:
    """`ours` are the predictions as they were opened with `options`. `open_table` opens either table."""
    if not (settings.id and settings.actual_column):
        raise InputError(
            "To join the outcomes, name the shared column with --id and the outcome with --actual. "
            "For a list of the positives' ids alone, give --missing-outcome negative in place of --actual."
        )
    extent, first, names = options.extent or Extent(()), ours, ours.source.schema.names()
    later = replace(options, table=settings.outcomes_table, query=settings.outcomes_query, for_outcomes=True)
    where = {name: values for name, values in extent.where if place_of(name, names) is not None}
    # What had to be read for every day is joined once, and then serves every window.
    if not ours.source.is_partial and (extent.column or not where):
        return with_outcomes(backend, ours, open_table(replace(later, extent=None)), settings)
    try:
        rows = narrowed(ours, where, partial(distinct_values, backend, ours)).frame
        ours = ours.with_frame(backend.keep(rows, ours.source))
        ours = replace(ours, source=replace(ours.source, is_partial=True))
        own = _OwnIds(backend, ours, settings)
        recur = settings.time and own.recur_in(ours)
        if settings.time and not recur:
            others = open_table(replace(options, extent=own.extent)) if first.source.is_partial else first
            recur = own.recur_in(own.among(others))
        # Ids that recur are joined on the time too, if the outcomes have it.
        theirs = open_table(replace(later, extent=replace(extent, where=()) if recur else own.extent))
        is_dated = settings.time and theirs.source.columns.find(settings.time)
        if recur and not is_dated and settings.cluster != settings.id:
            raise PartialSourceError
        return with_outcomes(backend, ours, own.among(theirs), settings)
    except InputError as error:
        raise PartialSourceError from error


class _OwnIds:
    """Those of some predictions."""

    def __init__(self, backend: Backend, relation: Relation, settings: Settings) -> None:
        assert settings.id
        self._backend, self._relation, self._id, self._model = backend, relation, settings.id, settings.model
        column = relation.source.columns.get(self._id, "--id")
        rows = relation.frame.select(id=ids.loosely(relation, column, column.dtype in WHOLE))
        found = rows.select(nw.len(), low=nw.col("id").min(), high=nw.col("id").max())
        self._rows, low, high = backend.collect(found).row(0)
        if low is None or self._rows > _MOST_ROWS:
            raise PartialSourceError
        is_range = isinstance(low, int) and high < 2**63 - 1
        self.extent = Extent((), self._id, ids=(low, high + 1)) if is_range else None

    def among(self, other: Relation) -> Relation:
        """Its rows that have one of them, however that is written, and perhaps a few more."""
        sides = [(one, one.source.columns.get(self._id, "--id")) for one in (other, self._relation)]
        are_whole = all(column.dtype in WHOLE for _, column in sides)
        rows, own = (one.frame.with_columns(key=ids.loosely(one, column, are_whole)) for one, column in sides)
        return other.with_frame(rows.join(own.select("key"), on="key", how="semi").drop("key"))

    def recur_in(self, other: Relation) -> bool:
        """`other` has only these ids, so twice as many rows are enough to tell."""
        find, most = other.source.columns.get, 2 * self._rows
        column = find(self._id, "--id")
        keys = {"id": column} | ({"model": find(self._model, "--model")} if self._model else {})
        rows = other.frame.select(**{key: nw.col(other.name_of(one)) for key, one in keys.items()})
        rows = self._backend.keep(rows.drop_nulls("id").head(most), other.source)
        rows = ids.with_keys(self._backend, rows, {"id": column})
        counts = rows.group_by(list(keys)).agg(n=nw.len()).select(nw.col("n").max(), rows=nw.col("n").sum())
        commonest, seen = self._backend.collect(counts).row(0)
        if commonest == 1 and seen == most:  # Ids that only look alike took up the room.
            raise PartialSourceError
        return commonest not in (1, None)
