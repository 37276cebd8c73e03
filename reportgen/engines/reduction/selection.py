"""The rows of one report inside the engine, and the way back from its numbers to the evaluation's cells."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.backends.engine import Frame, Totals, one_if
from reportgen.engines.profiling.columns import PreparedRows
from reportgen.engines.reduction.grid import STEPS, Grid
from reportgen.errors import InputError
from reportgen.evaluation.grouping import PERIOD, Grouping
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction import row_values
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.sources.periods import period_start
from reportgen.sources.predictions import CLUSTER, ROWS, SPLIT, Model, Predictions

MOST_ENTRIES = 40_000_000  # In one score table.
# Entries that a table may start with at full precision. With more groups it is coarse, and has a third.
FINE_ENTRIES = 6_000_000


def in_order(entries: pl.DataFrame) -> pl.DataFrame:
    """Engines give groups in an order that varies, which would reach the last digit of a sum."""
    return entries.sort(name for name in ("group", "actual", "score", "predicted") if name in entries)


def by_what(grouping: Grouping) -> str:
    """For progress and errors."""
    names = [name for name in (grouping.by, grouping.every and PERIOD) if name]
    return f" by {' and '.join(names)}" if names else ""


@frozen
class GroupCodes:
    """A grouping's keys as one number, `group`, which sorts as they do."""

    prepared: PreparedRows
    values: Mapping[str, pl.Series]  # Each key's values, by their codes.
    periods: pl.DataFrame | None  # Each `time` to its period's code.

    @property
    def size(self) -> int:
        return math.prod(map(len, self.values.values()))

    def assign(self, rows: Frame) -> Frame:
        if self.periods is not None:
            rows = self.prepared.engine.recode(
                rows.with_columns(period=nw.col("time")), PERIOD, *self.periods
            )
        group = nw.lit(0, nw.Int64)
        for at, (key, values) in enumerate(self.values.items()):
            rows = rows if key == PERIOD else self.prepared.coded(rows, key)
            code = nw.col(key).cast(nw.Int64)
            group = group * len(values) + code if at else code
        return rows.with_columns(group=group)

    def encode(self, keys: pl.DataFrame) -> Array:
        groups = np.zeros(max(len(keys), 1), dtype=np.int64)
        for key, values in self.values.items():
            groups = (
                groups * len(values) + values.to_physical().search_sorted(keys[key].to_physical()).to_numpy()
            )
        return groups

    def decode(self, groups: pl.Series) -> pl.DataFrame:
        found = {}
        for key, values in reversed(list(self.values.items())):
            found[key], groups = values.gather(groups % len(values)), groups // len(values)
        return pl.DataFrame({key: found[key] for key in self.values})


class Selection:
    def __init__(
        self,
        prepared: PreparedRows,
        plan: Plan,
        counted: Predictions,
        case: Sequence[str],
        window: tuple[date, date] | None,
    ) -> None:
        """`counted` counts each model's usable rows, and `case` is what pairs stacked ones."""
        self.engine, self.plan, self.case = prepared.engine, plan, list(case)
        self._prepared, self._counts = prepared, counted.rows
        self._window = pending.ripe if (pending := plan.description.pending) else window
        self.is_stacked = prepared.table.stacked
        self.is_binned = self.engine.needs_bins(max(map(self.size, plan.description.models)))

    def size(self, model: Model) -> int:
        return int(self._counts[model.name][ROWS].sum())

    def place(self, model: Model) -> int:
        return list(self._prepared.table.frames).index(model.name)

    def changed(self) -> InputError:
        return InputError(
            f"The rows of {self.plan.description.source_name} changed from one pass over them to the next. "
            "Wait until nothing writes to it, and use no query that samples at random or has a bare LIMIT."
        )

    @cached_property
    def days(self) -> pl.Series:
        return pl.concat(rows["time"] for rows in self._counts.values()).unique().sort()

    @cached_property
    def _matching(self) -> Frame:
        """The rows in this part of any split, whatever their day and whatever they lack."""
        rows, part = self._prepared.frame, self.plan.description.part
        if not part:
            return rows
        code = self._prepared.segments[SPLIT].to_list().index(part)
        return self._prepared.coded(rows, SPLIT, "kept").filter(nw.col("kept") == code).drop("kept")

    @cached_property
    def frame(self) -> Frame:
        """The usable rows, with every model's predictions."""
        description, table = self.plan.description, self._prepared.table
        rows = self._matching
        tests = []
        if self._window:  # Spark can't be given the year 1, which stands for no start.
            first, last = self._window
            tests += [nw.col("time") <= last, *([nw.col("time") >= first] if first > date.min else [])]
        if self.is_stacked and len(description.models) < len(table.frames):
            tests.append(nw.col("model").is_in(list(map(self.place, description.models))))
        rows = rows.filter(*tests) if tests else rows
        if description.excluded.keys() - {"pending"}:
            needed = {"actual", *(c for model in description.models for c in self._own(model).values())}
            is_usable = nw.all_horizontal(*(~nw.col(c).is_null() for c in sorted(needed)), ignore_nulls=True)
            rows = rows.with_columns(usable=one_if(is_usable))
            if self.is_stacked and self.case and description.paired:
                for_all = nw.col("usable").min().over(*self.case)
                rows = self.engine.by_key("id", lambda part: part.with_columns(usable=for_all), rows)
            rows = rows.filter(nw.col("usable") == 1).drop("usable")
        sizes = [nw.col(size) > 0 for size in self.plan.sizes]
        return self.engine.named(rows.filter(*sizes) if sizes and self._prepared.has_gaps else rows)

    @cached_property
    def by_cluster(self) -> list[Frame]:
        """If the engine has the rows: the usable ones in buckets, whose clusters are numbered from 0."""
        return self.engine.in_buckets(self.frame.drop("id", strict=False), CLUSTER)

    def clusters(self) -> int:
        self.engine.progress.task = "counting the clusters"
        if not self.engine.has_rows:
            return self.engine.count_distinct(self.frame, [CLUSTER])
        last = (rows.select(CLUSTER).to_native().max().collect().item() for rows in self.by_cluster)
        return sum(number + 1 for number in last)

    def _own(self, model: Model) -> dict[str, str]:
        return self._prepared.predictions[0 if self.is_stacked else self.place(model)]

    def stored(self, model: Model, score: str) -> type[np.floating[Any]]:
        """The type of a score. An engine works in Float64, which holds every Float32."""
        is_narrow = self._prepared.table.frames[model.name][f"{score}_low"].dtype == pl.Float32
        return np.float32 if is_narrow else np.float64

    def _cut_off(self, model: Model, threshold: float) -> float:
        with np.errstate(over="ignore"):
            return float(self.stored(model, "score")(threshold))

    def namespace(self, model: Model) -> Any:
        """narwhals, for `row_values`, with cut-offs rounded to the type of the model's scores."""
        return SimpleNamespace(**vars(nw), cut_off=lambda threshold: self._cut_off(model, threshold))

    def as_model(self, rows: Frame, model: Model) -> Frame:
        """Put one model's predictions under their fixed names."""
        rows = rows.with_columns(**{name: nw.col(column) for name, column in self._own(model).items()})
        said = row_values.decision(self.namespace(model), self.plan, model)
        return rows if said is None else rows.with_columns(predicted=said.cast(nw.Int32))

    def rows(self, model: Model, days: tuple[date, date] | None = None) -> Frame:
        """The usable ones or, given `days`, all that there are on them."""
        rows = self._matching.filter(nw.col("time").is_between(*days)) if days else self.frame
        return self.among(rows, model)

    def among(self, rows: Frame, model: Model) -> Frame:
        """One model's, of some rows that have every model's predictions."""
        own = rows.filter(nw.col("model") == self.place(model)) if self.is_stacked else rows
        return self.as_model(own, model)

    def codes(self, grouping: Grouping, days: pl.Series | None = None) -> GroupCodes:
        """`days` are those that the rows may have, if not just the usable rows' own."""
        values, periods = dict(self._prepared.segments), None
        if grouping.every:
            days = self.days if days is None else days
            starts = days.to_frame("time").select(period_start(grouping.every)).to_series()
            values[PERIOD] = starts.unique().sort()
            periods = pl.DataFrame({"time": days, "code": starts.rank("dense").cast(pl.Int64) - 1})
        return GroupCodes(self._prepared, {key: values[key] for key in grouping.keys}, periods)

    def check_size(self, entries: float, grouping: Grouping) -> None:
        if entries > MOST_ENTRIES:
            raise InputError(
                f"The scores{by_what(grouping)} need a table of about {entries:,.0f} entries, and the "
                f"limit is {MOST_ENTRIES:,}. Use fewer segments or longer periods, or --engine memory if the "
                "rows fit."
            )

    def _groups(self, grouping: Grouping) -> int:
        size = self.codes(grouping).size
        return min(size, self._prepared.crossings.get(grouping.keys, size))

    def steps(self, grouping: Grouping) -> int:
        """The bins that each group starts with. A table with fewer than `STEPS` is coarse."""
        runs = self._groups(grouping) * len(self.plan.description.classes)
        if grouping.is_whole or runs * STEPS <= FINE_ENTRIES:
            return STEPS
        if not (self.plan.binary or self.plan.is_clustered):  # Nothing then reads it at a cut-off.
            return 1
        return max(FINE_ENTRIES // 3 // runs // 100, 1) * 100

    def check_groups(self, grouping: Grouping) -> None:
        """Refuse, before the first pass over the scores, a breakdown whose bins wouldn't fit in memory."""
        bins = self._groups(grouping) * len(self.plan.description.classes) * self.steps(grouping)
        scored = [self.size(model) for model in self.plan.description.models if model.has_score]
        self.check_size(min(bins, max(scored, default=0)), grouping)

    def grid(self, model: Model, score: str, grouping: Grouping) -> Grid:
        ends = np.array(self._prepared.table.ends[model.name][score], dtype=np.float64)
        if model.is_probability:
            ends = ends.clip(0, 1)
        elif not np.isfinite(ends).all():
            finite = self.rows(model).filter(nw.col(score).abs() < math.inf)
            found = self.engine.total(finite, Totals(ranges={"score": nw.col(score)}))
            ends = np.array(found.select("score_low", "score_high").fill_null(0).row(0), dtype=np.float64)
        threshold = self.plan.threshold(model)
        cut_off = None if threshold is None else self._cut_off(model, threshold)
        groups, steps = self.codes(grouping).size, self.steps(grouping)
        return Grid(ends[0].item(), ends[1].item(), model.is_probability, cut_off, groups, steps)

    def as_cells(
        self, entries: pl.DataFrame, codes: GroupCodes, model: Model, score: str | None
    ) -> pl.DataFrame:
        """An engine's totals in the types that the evaluation takes."""
        types: dict[str, Any] = {name: pl.UInt8 for name in ("actual", "predicted") if name in entries}
        if score:
            types["score"] = pl.Float32 if self.stored(model, score) is np.float32 else pl.Float64
        cells = entries.cast(types).drop("group")  # type: ignore[arg-type]
        if "count" not in cells.columns and not (score and entries[ROWS].max() == 1):
            cells = cells.with_columns(count=pl.col(ROWS).cast(pl.Float64))
        return cells.drop(ROWS).hstack(codes.decode(entries["group"]).get_columns())
