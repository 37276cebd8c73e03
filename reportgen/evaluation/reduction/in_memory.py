"""The reducer for rows that fit in memory. It merges nothing: each row is an entry."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl

from reportgen.evaluation.clusters.sums import ClusterSums, Placements, Question
from reportgen.evaluation.grouping import PERIOD, Grouping
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.cluster_rows import Buckets, ClusterRows, in_buckets
from reportgen.evaluation.reduction.columns import beside, evaluated, only
from reportgen.evaluation.reduction.groups import Groups
from reportgen.evaluation.reduction.layout import Layout, numbered, stable_order, summed
from reportgen.evaluation.reduction.reducer import Products, Reducer, RowExpression, RowValue, with_weights
from reportgen.evaluation.time.periods import period_starts
from reportgen.metrics.runs import Array, Runs, divide, filled, in_blocks, products
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.predictions import Model, Predictions

if TYPE_CHECKING:
    from reportgen.evaluation.reduction.row_totals import RowTotals

_UNKNOWN = row_values.PENDING - 1


class InMemory(Reducer):
    def __init__(self, plan: Plan, predictions: Predictions) -> None:
        self.plan, self._history, rows = plan, predictions.history, predictions.rows
        self._rows = {model.name: rows[model.name] for model in plan.description.models}
        self._buckets: dict[str, Buckets] = {}
        if plan.is_clustered:
            for names in [list(self._rows)] if plan.description.paired else [[name] for name in self._rows]:
                for name, dealt in zip(names, in_buckets([rows[name] for name in names]), strict=True):
                    self._rows[name], self._buckets[name] = dealt
        self._rows = {m.name: self._decided(m, self._rows[m.name]) for m in plan.description.models}
        self._watched = predictions.watched
        self._lock = RLock()
        self._periods: dict[tuple[str, str], pl.Series] = {}
        self._layouts: dict[tuple[str, Grouping], Layout] = {}

    def _decided(self, model: Model, rows: pl.DataFrame) -> pl.DataFrame:
        said = row_values.decision(pl, self.plan, model)
        if said is None:
            return rows
        if self.plan.binary or model.has_predicted:
            return beside(rows, rows.lazy().select(predicted=said.cast(pl.UInt8)).collect().to_series())
        codes = partial(_first_highest, [rows[name] for name in self.plan.scores(model)])
        return beside(rows, pl.Series("predicted", filled(len(rows), np.uint8, codes)))

    def _twin(self, model: Model, columns: Sequence[str]) -> str:
        """The first model whose rows are the same in these columns."""
        own = self._rows[model.name]
        return next(
            name
            for name, rows in self._rows.items()
            if name == model.name or all(rows[column].equals(own[column]) for column in columns)
        )

    def _keyed(self, model: Model, grouping: Grouping) -> pl.DataFrame:
        rows, every = self._rows[model.name], grouping.every
        if not every:
            return rows
        with self._lock:
            if (key := (self._twin(model, ["time"]), every)) not in self._periods:
                self._periods[key] = period_starts(rows["time"], every).alias(PERIOD)
        return beside(rows, self._periods[key])

    def _layout(self, model: Model, grouping: Grouping) -> Layout:
        description = self.plan.description
        twin = self._twin(model, ["actual", *grouping.columns, *(["time"] if grouping.every else [])])
        with self._lock:
            if (twin, grouping) not in self._layouts:
                if not self.plan.has_pairs:  # No other model will ask for them.
                    self._layouts = {key: kept for key, kept in self._layouts.items() if key[0] != twin}
                rows = self._keyed(model, grouping)
                self._layouts[twin, grouping] = Layout(rows, grouping.keys, len(description.classes))
            return self._layouts[twin, grouping]

    def _ranked(self, model: Model, grouping: Grouping, score: str = "score", positive: int = 1) -> Array:
        """The row behind each entry of a score table, negatives first."""
        return self._layout(model, grouping).arrangement(positive).ranked(self._rows[model.name][score])

    def days(self) -> pl.Series:
        return pl.concat(rows["time"].unique() for rows in self._rows.values()).unique().sort()

    def cells(self, model: Model, grouping: Grouping, score: str | None) -> pl.DataFrame:
        rows = self._keyed(model, grouping)
        columns = {name: rows[name] for name in (*grouping.keys, "actual", "predicted") if name in rows}
        cells = pl.DataFrame(columns | ({"score": rows[score]} if score else {}))
        sums = row_values.sums(pl, self.plan, model, has_folds=bool(score) and not grouping.every)
        return cells.hstack(rows.select(**sums)) if sums else cells

    def groups(self, model: Model, grouping: Grouping, score: str | None) -> Groups:
        layout = self._layout(model, grouping)
        return Groups(self.cells(model, grouping, score), grouping, layout.classes, layout)

    def _crosstab(self, values: Sequence[tuple[Model, RowExpression]], grouping: Grouping) -> pl.DataFrame:
        rows = self._keyed(values[0][0], grouping)
        found = {
            f"x{m}": self._rows[model.name].lazy().with_columns(x=value(pl)).select("x").collect().to_series()
            for m, (model, value) in enumerate(values)
        }
        keys = pl.DataFrame(only(rows, [*grouping.keys, "actual"]).to_dict() | found)
        sums = rows.select(**row_values.case_sums(pl, self.plan))
        return _summed(keys, sums).with_columns(pl.col(*found).cast(pl.Int64))

    def placed(self, model: Model, table: ScoreTable) -> RowValue:
        """Twice the cases that outscore a row are a whole number, half the size of its entry in the table."""

        def doubled(index: int, ascending: Array, runs: Runs) -> Array:
            return table.sides[1 - index].at(ascending, runs).outscoring * 2

        is_whole = not self.plan.sizes and len(self._rows[model.name]) < 2**31
        values = _on_rows(
            table, self._ranked(model, Grouping()), doubled, np.uint32 if is_whole else np.float64
        )
        self._rows[model.name] = beside(self._rows[model.name], pl.Series("doubled", values))
        shares = [float(divide(np.array(0.5), side.total())[0]) for side in reversed(table.sides)]
        return lambda ns: ns.col("doubled") * row_values.looked_up(ns, ns.col("actual"), shares)

    def products(self, values: Sequence[tuple[Model, RowValue]]) -> list[Products]:
        rows, classes = self._rows[values[0][0].name], len(self.plan.description.classes)
        worths = [row_values.worth(pl, self.plan, power) for power in (1, 2)] if self.plan.sizes else []
        expressions = [(model.name, cast(RowExpression, value)(pl)) for model, value in values]
        expressions += [(values[0][0].name, worth) for worth in worths]

        def for_class(x: Array) -> Products:
            if not worths:
                return Products(x.shape[1], x.shape[1], total := x.sum(axis=1), total, products(x))
            x, (once, squared) = x[:-2], x[-2:]
            return Products(once.sum(), squared.sum(), x @ once, x @ squared, (x * squared) @ x.T)

        def part(block: slice) -> list[Products]:
            actual = rows["actual"][block].to_numpy()
            order, x = stable_order(actual, classes), np.empty((len(expressions), len(actual)))
            for own, (name, value) in zip(x, expressions, strict=True):
                own[:] = evaluated(self._rows[name], value, block).take(order)
            spans = Runs.of(np.bincount(actual, minlength=classes)).spans()
            return [for_class(x[:, start:end]) for start, end in spans]

        found = map(Products.pooled, zip(*in_blocks(part, len(rows)), strict=True))
        return [sums for sums in found if sums.weight]

    def history(self, model: Model, start: date, band: RowExpression) -> pl.DataFrame:
        pending = self.plan.description.pending
        assert pending
        tests, keys, sums = row_values.history_values(pl, self.plan, model, band)
        rows = (
            self._history[model.name]
            .lazy()
            .filter(pl.col("time").is_between(start, pending.last_day), *tests)
        )
        is_sized = bool(self.plan.sizes)
        values = (
            rows.with_columns(**keys, **sums).select("time", *keys, *(sums if is_sized else ())).collect()
        )
        periods = period_starts(values["time"], pending.every)
        starts = periods.unique().sort()
        # As small whole numbers with no null, the keys need no sort.
        codes = values.select(starts.search_sorted(periods).alias(PERIOD), pl.col(*keys).fill_null(_UNKNOWN))
        found = with_weights(_summed(codes, values.drop("time", *keys)))
        return found.with_columns(
            starts.gather(found[PERIOD]).alias(PERIOD), pl.col("actual").replace(_UNKNOWN, None)
        )

    def by_day(self, model: Model, grouping: Grouping) -> pl.DataFrame:
        tests, sums, score = row_values.day_values(pl, self.plan, model)
        rows = self._watched[model.name].lazy().filter(*tests)
        values = rows.select(*grouping.columns, day="time", **sums, score=score).collect()
        found, codes = numbered(values.select(*grouping.columns, "day"))
        totals = summed(codes.__getitem__, len(codes), len(found), [values[name] for name in sums])
        figures = dict(zip(sums, totals, strict=True))
        for name, end in {"score_min": np.fmin, "score_max": np.fmax}.items() if score is not None else ():
            figures[name] = np.full(len(found), np.nan)
            end.at(figures[name], codes, values["score"].to_numpy())
        return found.hstack(pl.DataFrame(figures))

    def cluster_sums(self, question: Question) -> ClusterSums:
        first, grouping = question.values[0][0], question.grouping
        for model, value in question.values:
            if isinstance(value, Placements) and not value.on_rows:
                order = self._ranked(model, grouping, value.score, value.positive)
                value.on_rows.append(_on_rows(value.table, order, value.at))
                del order
        rows = {model: self._keyed(model, grouping) for model in dict(question.values)}
        clusters = ClusterRows(self.plan, question, rows, self._layout(first, grouping))
        return clusters.sums(self._buckets[first.name])

    def row_totals(self, model: Model, days: tuple[date, date] | None = None) -> "RowTotals":
        import narwhals as nw

        from reportgen.evaluation.reduction.row_totals import RowTotals

        if not days:
            return RowTotals(nw.from_native(self._rows[model.name].lazy()))
        rows = self._watched[model.name].lazy().filter(pl.col("time").is_between(*days))
        said = row_values.decision(pl, self.plan, model)
        return RowTotals(nw.from_native(rows if said is None else rows.with_columns(predicted=said)))

    def aggregate(self, model: Model, grouping: Grouping, expressions: Mapping[str, pl.Expr]) -> pl.DataFrame:
        rows, keys = self._keyed(model, grouping), grouping.keys
        labels = [pl.col(name) == 1 for name in ("actual", "predicted") if name in rows]
        rows = rows.with_columns(*labels, weight=row_values.worth(pl, self.plan))
        if not keys:
            return rows.select(**expressions)
        return rows.group_by(keys).agg(**expressions).sort(keys).drop(keys)


def _first_highest(scores: Sequence[pl.Series], block: slice) -> Array:
    """`row_values.decision` among many classes, twenty times as fast as the form that every engine has."""
    highest = scores[0][block].cast(pl.Float64).to_numpy(writable=True)
    found = np.zeros(len(highest), dtype=np.uint8)
    for index, column in enumerate(scores[1:], 1):
        values = column[block].to_numpy()
        np.maximum(found, (values > highest) * np.uint8(index), out=found)
        np.maximum(highest, values, out=highest)
    return found


def _on_rows(
    table: ScoreTable, order: Array, value: Callable[[int, Array, Runs], Array], dtype: Any = np.float64
) -> Array:
    """A value for each row, from its side of the table and its score. `order` has each entry's row."""
    values = np.empty(len(order), dtype)

    def fill(index: int, block: slice) -> None:
        side, rows = table.sides[index], order[index * len(table.negative.scores) :]
        values[rows[block]] = value(index, side.scores[block], side.runs.within(block))

    for index, side in enumerate(table.sides):
        in_blocks(partial(fill, index), len(side.scores), side.runs.search_step)
    return values


def _summed(keys: pl.DataFrame, sums: pl.DataFrame) -> pl.DataFrame:
    """Each combination of keys, in order, with its sums and a `count`."""
    found, codes = numbered(keys)
    totals = summed(codes.__getitem__, len(codes), len(found), [None, *sums])
    return found.hstack(pl.DataFrame(dict(zip(["count", *sums.columns], totals, strict=True))))
