"""The explored columns that moved when a model's performance or its scores did, and how much that explains.

Pending rows count too: only the share of a fall that a column explains needs outcomes.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.evaluation.explore.events import MEASURES, SCORES_MOVED, Measure
from reportgen.evaluation.explore.moves import Move, clearest, generations
from reportgen.evaluation.frames import Piece, tested
from reportgen.evaluation.grouping import Scope
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.reduction.row_totals import Key
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import pick, rows
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide
from reportgen.sources.explored.choice import is_clock
from reportgen.sources.explored.levels import Explored, runs
from reportgen.sources.predictions import Model
from reportgen.statistics.separation import outranking

MOST = 5  # Columns for each event.
_BANDS = 20  # Of the score.
_MOST_LOST = 0.1  # Of the earlier cases may be in levels that have since emptied, for a mix to be restored.


@frozen
class _Event:
    code: str
    measure: Measure
    first_day: date
    last_day: date | None = None


def changes(results: Results, reducer: Reducer, model: Model) -> list[Piece]:
    """Rows of `column_changes`. A column is named once, with the gravest event that it moved with."""
    history, found = _History(results, reducer, model), list[Piece]()
    for event in history.events():
        told = {(row["column"], row["last_day"]) for row in found}
        columns = (c for c in results.description.explored if (c.name, event.last_day) not in told)
        rows_of = filter(None, (history.of(column, event) for column in columns))
        moved = [row for row in rows_of if (row["column"], row["last_day"]) not in told]
        moved.sort(key=lambda row: (-round(np.nan_to_num(row["explained"], nan=1), 1), -row["z"]))
        found += moved[:MOST]
    return found


class _History:
    """One model's rows in slots of time: the periods, cut again wherever an event begins or ends."""

    def __init__(self, results: Results, reducer: Reducer, model: Model) -> None:
        self._results, self._plan, self._model = results, reducer.plan, model
        self._periods = pick(results.activity, model=model.name)["period"].to_list()
        self._episodes = list(self._dated())
        days = pick(results.description.activity, model=model.name)["day"].drop_nulls().unique().sort()
        ends = [event.last_day + timedelta(1) for event in self._episodes if event.last_day]
        starts = pl.Series(sorted({*self._periods, *ends, *(event.first_day for event in self._episodes)}))
        places = starts.search_sorted(days, "right").cast(pl.Int32) - 1
        self._starts: list[date] = starts.gather(places.unique().sort()).to_list()
        everyone = reducer.row_totals(model, (days[0], days[-1]))
        self._rows = everyone.recoded("slot", "time", days, places.rank("dense").cast(pl.Int32) - 1)
        self._rows = self._rows.filter(~nw.col("slot").is_null())
        self._tables: dict[str, Array] = {}

    def _dated(self) -> Iterator[_Event]:
        dated = pick(self._results.episodes, pl.col("first_day").is_not_null(), model=self._model.name)
        for code, measure in MEASURES.items():
            for row in rows(dated, code=code):
                first = row["first_day"]
                if code == "decline":  # Its later half stands against all that came before.
                    sliding = [period for period in self._periods if first <= period <= row["latest_to"]]
                    first = sliding[len(sliding) // 2] if sliding else first
                yield _Event(code, measure, first, row["last_day"])

    def events(self) -> Iterator[_Event]:
        yield from self._episodes
        if not any(event.measure == "scores" and not event.last_day for event in self._episodes):
            _, size = key = self._band
            groups = runs(size - 1, self._cuts is not None)
            weight, weight2 = self._by_slot("", key) * self._counted(None)[:, None]
            if move := clearest(weight, weight2, groups, size - 1, None, len(self._results.models)):
                yield _Event(SCORES_MOVED, "scores", self._starts[move.start])

    @cached_property
    def _cuts(self) -> list[float] | None:
        if not (self._plan.binary and self._model.has_score):
            return None
        cuts = pick(self._results.curves, Scope(), pl.col("threshold").is_finite(), model=self._model.name)
        size = pl.col("tp") + pl.col("fp")
        # As in the curve itself, both classes count alike, so that the bands follow a rare one.
        place = (pl.col("tp") / pl.max("tp") + size / size.max()).fill_nan(0) * (_BANDS / 2) + 1e-6
        return cuts.filter(place.floor().is_first_distinct())["threshold"].to_list()

    @cached_property
    def _band(self) -> Key:
        """Of the score, or else the predicted class. The last is for a row that has neither."""
        if self._cuts is None:
            count = len(self._results.description.classes)
            return nw.col("predicted").cast(nw.Int32).fill_null(count), count + 1
        above = (row_values.flagged_at(self._rows.ns, cut).cast(nw.Int32) for cut in self._cuts)
        return sum(above, nw.lit(0, nw.Int32)).fill_null(len(self._cuts) + 1), len(self._cuts) + 2

    def _weight(self, power: int = 1) -> nw.Expr:
        found: nw.Expr = row_values.worth(nw, self._plan, power).cast(nw.Float64)
        return found.fill_null(1.0) if self._plan.sizes else found

    def _by_slot(self, name: str, key: Key) -> Array:
        """The weights and their squares. A cluster's rows may all share a level, so they count as one."""
        if name not in self._tables:
            sums = {"w": self._weight(), "w2": self._weight(2)}
            weight, weight2 = self._rows.by([(nw.col("slot"), len(self._starts)), key], sums).values()
            model, description = self._model.name, self._results.description
            whole = self._results.whole(model)
            alike = description.model_rows[model] / whole["clusters"] if description.groups_cases else 1
            self._tables[name] = np.array([weight, weight2 * alike])
        return self._tables[name]

    def _counted(self, event: _Event | None) -> Array:
        """Which slots bear on an event: none after it, and none that belongs to one which had ended."""
        days = np.array(self._starts)
        is_counted = days <= ((event and event.last_day) or date.max)
        for other in self._episodes:
            if other.last_day and (not event or other.last_day < (event.last_day or date.max)):
                is_counted &= (days < other.first_day) | (days > other.last_day)
        return np.asarray(is_counted)

    def of(self, column: Explored, event: _Event) -> Piece | None:
        start, is_counted = sum(day < event.first_day for day in self._starts), self._counted(event)
        if not (is_counted[:start].any() and is_counted[start:].any()):
            return None
        sums = self._by_slot(column.column, (column.level(nw), column.size))
        if is_clock(column.name, generations(sums[0], column.missing)):
            return None
        count = len(self._results.description.explored)

        def among(slots: Array) -> Move | None:
            weight, weight2 = sums * slots[:, None]
            return clearest(weight, weight2, column.runs, column.missing, start, count)

        if not (move := among(is_counted)):
            return None
        explained = self._explained(column, event.measure, start, is_counted)
        lasting = event.last_day and among(is_counted | (np.array(self._starts) > event.last_day))
        if lasting and (lasting.run, lasting.has_grown) == (move.run, move.has_grown):
            move, event = lasting, replace(event, last_day=None)  # The column stayed changed.
        first = self._starts[move.start]
        return {
            "model": self._model.name,
            "event": event.code,
            "column": column.name,
            "value": column.label(*move.run),
            "first_day": first,
            "last_day": event.last_day,
            "is_daily": first not in self._periods,
            "explained": explained,
            **{name: getattr(move, name) for name in ("kind", "before", "during", "z")},
            **tested("column_moved", move.p_value, move.tests),
        }

    def _explained(self, column: Explored, measure: Measure, start: int, is_counted: Array) -> float:
        """The share of a change that goes when the later rows are weighted back to the earlier mix."""
        slot, description = nw.col("slot"), self._results.description
        own = self._rows.filter(slot.is_in(np.flatnonzero(is_counted).tolist()))
        actual: Key = nw.lit(0), 1
        if measure != "scores":
            own = own.filter(~nw.col("actual").is_null())
            actual = nw.col("actual"), len(description.classes)
            own = own.filter(nw.col("time") <= description.pending.ripe[1]) if description.pending else own
        keys = [((slot >= start).cast(nw.Int32), 2), (column.level(nw), column.size), actual, self._band]
        cells = own.by(keys, {"w": self._weight()})["w"]
        cells = cells if measure == "scores" else cells[..., :-1]
        earlier, later = cells.sum(axis=(2, 3))
        if not later.any() or earlier[later == 0].sum() > _MOST_LOST * earlier.sum():
            return np.nan
        restored = np.tensordot(np.nan_to_num(divide(earlier, later)), cells[1], 1)
        before, during, otherwise = (self._figures(measure, one) for one in (*cells.sum(axis=1), restored))
        change = during - before
        return float(divide((during - otherwise) @ change, change @ change).clip(0, 1))

    def _figures(self, measure: Measure, cells: Array) -> Array:
        """From weights by class and band."""
        if measure == "scores":
            shares = divide(cells[0], cells.sum())
            return shares if self._cuts is None else shares.cumsum()
        if measure == "base_rate":
            return divide(cells.sum(axis=1), cells.sum())
        if self._cuts is not None:
            return outranking(cells[1:], cells[:1])
        recalls = divide(cells.diagonal(), cells.sum(axis=1))
        return divide(np.nansum(recalls, keepdims=True), float(np.isfinite(recalls).sum()))
