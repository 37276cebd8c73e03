"""Answers the evaluation's questions from an engine."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from threading import RLock

import narwhals as nw
import polars as pl

from reportgen.engines.backends.engine import Totals, columns, one_if
from reportgen.engines.reduction.cluster_sums import ClusterPass
from reportgen.engines.reduction.grid import STEPS
from reportgen.engines.reduction.ranking import Ranking, rank
from reportgen.engines.reduction.refinement import refine
from reportgen.engines.reduction.row_totals import EngineTotals
from reportgen.engines.reduction.same_cases import crosstab, products
from reportgen.engines.reduction.selection import Selection, by_what, in_order
from reportgen.engines.reduction.tabulation import Tabulation
from reportgen.evaluation.clusters.sums import ClusterSums, Question
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import PERIOD, Grouping
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.groups import Groups
from reportgen.evaluation.reduction.reducer import (
    Account,
    Products,
    Reducer,
    RowExpression,
    RowValue,
    with_weights,
)
from reportgen.evaluation.scores import top_list
from reportgen.metrics.runs import Array
from reportgen.sources.predictions import Model

Key = tuple[str, str, Grouping]  # A model, one of its scores, and the groups.


class InEngine(Reducer):
    def __init__(self, selection: Selection) -> None:
        self.plan, self._selection = selection.plan, selection
        # Models are evaluated side by side, but an engine already uses every core for one query.
        self._lock = RLock()
        self._tables: dict[Key, Tabulation] = {}  # Finished, and needed again.
        self._unrefined: dict[Key, Tabulation] = {}
        self._bounds: dict[Key, Piece] = {}
        self._unbinned: dict[Key, dict[str, Array]] = {}
        self._checked: set[Grouping] = set()

    def days(self) -> pl.Series:
        return self._selection.days

    def cells(self, model: Model, grouping: Grouping, score: str | None) -> pl.DataFrame:
        with self._lock:
            for asked in [*self.groupings, *([grouping] if score else [])]:
                if asked not in self._checked:
                    self._selection.check_groups(asked)
                    self._checked.add(asked)
            return self._table(model, score, grouping).cells() if score else self._decisions(model, grouping)

    def _decisions(self, model: Model, grouping: Grouping) -> pl.DataFrame:
        decides = self.plan.decides(model)
        cells = self._crosstab([(model, lambda ns: ns.col("predicted" if decides else "actual"))], grouping)
        return (cells.with_columns(predicted=pl.col("x0").cast(pl.UInt8)) if decides else cells).drop("x0")

    def _table(self, model: Model, score: str, grouping: Grouping) -> Tabulation:
        key = (model.name, score, grouping)
        if key in self._tables:
            return self._tables[key]
        table = self._unrefined.pop(key, None) or self._fetched(model, score, grouping)
        shares_list = self.plan.settings.top and grouping.keys and not self.calendar and table.grid
        refine(table, self._list_ends(model)[1] if shares_list else None)
        if key not in self._bounds and (grouping.is_whole or grouping in self.groupings):
            ranking = rank(table)
            self._unbinned[key], self._bounds[key] = ranking.figures, self._bound(table, ranking)
        self._tables = {known: kept for known, kept in self._tables.items() if self._is_needed(known, model)}
        self._tables[key] = table
        return table

    def _is_needed(self, key: Key, current: Model) -> bool:
        """Whether a table will be read again, now that one model has moved on to another."""
        (name, _, grouping), settings = key, self.plan.settings
        is_compared = self.plan.binary and grouping.is_whole
        is_in_use = self.plan.is_clustered and name != current.name
        return bool(is_compared or settings.top or is_in_use)

    def _fetched(self, model: Model, score: str, grouping: Grouping) -> Tabulation:
        table = Tabulation(self._selection, model, score, grouping)
        fine = [other for other in self.groupings if self._selection.steps(other) == STEPS]
        if grouping.is_whole and fine and self._selection.is_binned and self.plan.binary:
            smallest = min(fine, key=lambda other: self._selection.codes(other).size)
            parts = self._unrefined[model.name, score, smallest] = self._fetched(model, score, smallest)
            table.pool(parts)
        else:
            table.fetch()
        return table

    def _list_ends(self, model: Model) -> tuple[pl.DataFrame, Array]:
        """The periods, if there are any, and the lowest score on each one's --top list."""
        groups = Groups(self.cells(model, self.periods, "score"), self.periods, 2)
        table = groups.score_table(groups.cells["score"], 1)
        ends, _ = top_list.top_ends(self.plan.settings, table, groups.tally().support.sum(axis=1))
        return groups.keys, ends.cuts.astype(float)

    def list_cells(self, model: Model, grouping: Grouping) -> pl.DataFrame:
        """Within periods, three bins will do for a segment: above the list's last score, on it, and below."""
        if not (grouping.columns and grouping.every):
            return super().list_cells(model, grouping)
        with self._lock:
            selection, score, end = self._selection, nw.col("score"), nw.col("list_end")
            (periods, ends), codes = self._list_ends(model), selection.codes(grouping)
            selection.engine.progress.task = f"sharing out the top list of {model.name}"
            places = codes.values[PERIOD].search_sorted(periods[PERIOD]).cast(pl.Int64)
            lookup = selection.engine.lookup(pl.DataFrame({PERIOD: places, "list_end": ends}))
            rows = codes.assign(selection.rows(model)).join(lookup, on=PERIOD)
            keys = columns("group", "actual") | {"side": one_if(score >= end) + one_if(score > end)}
            totals = Totals(keys, row_values.sums(nw, self.plan, model), columns("score"))
            entries = selection.engine.total(rows, totals).rename({"score_low": "score"})
            return selection.as_cells(in_order(entries.drop("side", "score_high")), codes, model, "score")

    def _bound(self, table: Tabulation, ranking: Ranking) -> Piece:
        groups = table.entries["group"].unique().sort()
        return {
            "model": table.model.name,
            "by": table.grouping.by,
            **table.grouping.labels(table.codes.decode(groups)),
            "class": None if self.plan.binary else self.plan.description.classes[table.positive],
            "auc_bound": ranking.bounds,
            "is_binned": bool(table.grid and table.bins.is_open.any()),
        }

    def unbinned(self, model: Model, grouping: Grouping, score: str) -> dict[str, Array]:
        return self._unbinned.get((model.name, score, grouping), {})

    def _crosstab(self, values: Sequence[tuple[Model, RowExpression]], grouping: Grouping) -> pl.DataFrame:
        with self._lock:
            return crosstab(self._selection, values, grouping)

    def crosstab_of_cuts(
        self, values: Sequence[tuple[Model, RowExpression]], grouping: Grouping
    ) -> pl.DataFrame:
        model, *others = dict(values)
        with self._lock:
            table = None if others else self._tables.get((model.name, "score", grouping))
            if not table:
                return self.crosstab(values, grouping)
            return with_weights(crosstab(self._selection, values, grouping, table))

    def products(self, values: Sequence[tuple[Model, RowValue]]) -> list[Products]:
        with self._lock:
            whole = {table.model.name: table for table in self._tables.values() if table.grouping.is_whole}
            return products(self._selection, values, whole)

    def history(self, model: Model, start: date, band: RowExpression) -> pl.DataFrame:
        selection, last = self._selection, self.plan.description.activity["day"].drop_nulls().sort()[-1]
        tests, keys, sums = row_values.history_values(selection.namespace(model), self.plan, model, band)
        codes = selection.codes(self.periods, pl.date_range(start, last, eager=True))
        with self._lock:
            selection.engine.progress.task = f"tabulating the pending rows of {model.name}"
            rows = codes.assign(selection.rows(model, (start, last)).filter(*tests))
            entries = selection.engine.total(rows, Totals(columns("group") | keys, sums))
        return entries.select(*codes.decode(entries["group"]), *keys, *sums).sort(PERIOD, *keys)

    def by_day(self, model: Model, grouping: Grouping) -> pl.DataFrame:
        selection, days = self._selection, self.plan.description.activity["day"].drop_nulls().sort()
        tests, sums, score = row_values.day_values(nw, self.plan, model)
        codes, ranges = selection.codes(grouping), {} if score is None else {"finite": score}
        with self._lock:
            selection.engine.progress.task = f"following {model.name}{by_what(grouping)} from day to day"
            rows = codes.assign(selection.rows(model, (days[0], days[-1])).filter(*tests))
            entries = selection.engine.total(rows, Totals(columns("group", "time"), sums, ranges))
        ends = {"score_min": "finite_low", "score_max": "finite_high"} if ranges else {}
        entries = entries.sort("group", "time")
        return entries.select(*codes.decode(entries["group"]), *sums, day="time", **ends)

    def cluster_sums(self, question: Question) -> ClusterSums:
        with self._lock:
            return ClusterPass(
                self._selection, question, partial(self._table, grouping=question.grouping)
            ).sums()

    def row_totals(self, model: Model, days: tuple[date, date] | None = None) -> EngineTotals:
        selection = self._selection
        selection.engine.progress.task = f"exploring the columns for {model.name}"
        return EngineTotals(selection.rows(model, days), selection.namespace(model), selection.engine)

    def account(self) -> Account:
        models = [model.name for model in self.plan.description.models]
        bounds = sorted(self._bounds.values(), key=lambda piece: models.index(piece["model"]))
        return Account(self._selection.engine.title, any(piece["is_binned"] for piece in bounds), bounds)
