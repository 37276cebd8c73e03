"""Counts the rows by all that decides whether a report uses them.

The result is an `InputTable` whose rows each stand for many, so the rules for splits, missing values and
pairing are those for rows in memory.
"""

import math
from dataclasses import replace
from functools import reduce

import narwhals as nw
import polars as pl

from reportgen.engines.backends.engine import Totals, columns
from reportgen.engines.profiling.columns import PreparedRows, presence
from reportgen.sources.activity import FINITE, SQUARES, SUM
from reportgen.sources.joins.backend import Frame
from reportgen.sources.joins.pairing import Pairing
from reportgen.sources.limits import FOLLOWED_SEGMENTS
from reportgen.sources.predictions import CASE, CASES, ROWS, SIZES, SPLIT, WORTH
from reportgen.sources.table import InputTable

_MOST_MIXES = 2_000  # Of segments. The counts have a row for each on each day.


class RowCounts:
    def __init__(self, prepared: PreparedRows) -> None:
        self._prepared, self._roles, self._engine = prepared, prepared.roles, prepared.engine
        self._filters = [SPLIT] if self._roles.parts else []
        self._classes: list[str] = []
        if prepared.has_gaps:  # To tell which segments lose every row, and which class loses most.
            single = (own for own, *crossed in self._roles.breakdowns.values() if not crossed)
            sizes = {name: len(prepared.segments[name]) for name in single}
            few = {name: size for name, size in sizes.items() if size <= FOLLOWED_SEGMENTS}
            self._filters += few if math.prod(few.values()) <= _MOST_MIXES else ()
            mixes = math.prod(few.get(name, 1) for name in self._filters)
            is_small = mixes * len(prepared.table.description.classes) <= 2 * _MOST_MIXES
            self._classes = ["actual"] if is_small else []
        self.case: list[str] = []  # The columns that the rows of stacked models share when they are one case.
        self.table = self._count()

    def _count(self) -> InputTable:
        prepared, roles, table = self._prepared, self._roles, self._prepared.table
        needed = ["actual", *(size for size in SIZES if size in roles.amounts)]
        needed += [column for own in prepared.predictions for column in own.values()]
        keys = columns(*self._filters, *(["time"] if roles.time else []))
        keys |= {name: presence(name) for name in needed} if prepared.has_gaps else {}
        keys |= columns(*self._classes)
        ends = (end for own in table.ends.values() for end in own.get("score", ()))
        if not keys and not roles.pairs and all(map(math.isfinite, ends)):
            # Nothing is missing, so the profile has the counts already.
            sizes = pl.selectors.by_name(ROWS, CASES, require_all=False)
            return replace(
                table, frames={name: f.select(sizes, actual=1) for name, f in table.frames.items()}
            )
        self._engine.progress.task = "counting the rows"
        rows = reduce(prepared.coded, self._filters, prepared.frame)
        if roles.pairs:
            counts = self._by_case(
                rows.drop(*roles.segments.keys() - keys, *roles.levels), self._totals(keys)
            )
        else:
            counts = self._engine.total(rows, self._totals(keys | columns(*roles.stacking)))
        counts = counts.with_columns(
            *(pl.lit(1).alias(name) for name in needed if name not in keys),
            *(prepared.segments[name].gather(counts[name]).alias(name) for name in self._filters),
        )

        def of_model(m: int) -> pl.DataFrame:
            own, prefix = (counts.filter(model=m), "model0_") if roles.model else (counts, f"model{m}_")
            renamed = {name.removeprefix(prefix): name for name in counts.columns if name.startswith(prefix)}
            return own.select(pl.exclude("^model.*$"), **renamed)

        return replace(table, frames={name: of_model(m) for m, name in enumerate(table.frames)})

    def _totals(self, keys: dict[str, nw.Expr]) -> Totals:
        roles, sums, ranges = self._roles, {}, {}
        if sizes := [nw.col(size) for size in SIZES if size in roles.amounts and self._prepared.has_gaps]:
            sums[WORTH] = math.prod(sizes, start=nw.lit(1.0)).fill_null(0.0)
        if "count" in roles.amounts:
            sums[CASES] = nw.col("count").fill_null(1.0)
        for m, own in enumerate(self._prepared.predictions):
            if "score" in own:
                size, cases = nw.col(own["score"]).abs(), sums.get(CASES, nw.lit(1.0))
                ranges[f"model{m}_{FINITE}"] = score = nw.when(size < math.inf).then(nw.col(own["score"]))
                root = nw.when(size.is_between(1e-140, 1e140)).then(size)  # PostgreSQL refuses other squares.
                if roles.time:
                    sums |= {f"model{m}_{SUM}": score * cases, f"model{m}_{SQUARES}": root * root * cases}
        return Totals(keys, sums, ranges)

    def _by_case(self, rows: Frame, totals: Totals) -> pl.DataFrame:
        """Totals whose groups are the same cases for every model. `CASE` numbers them."""
        models = range(len(self._prepared.table.frames))

        def each(*names: str) -> dict[str, nw.Expr]:
            return columns(*(f"{name}_of{m}" for m in models for name in names))

        keys = columns("fault", "differs") | each(*totals.keys, "rows")
        summary = Totals(keys, each(*totals.sums), each(*totals.ranges))
        pairing = Pairing(self._roles, self._prepared.mappings, self._engine)
        self.case, found = pairing.cases(
            rows, {**totals.keys, **totals.sums, **totals.ranges}, summary.grouped
        )

        def of_model(m: int) -> pl.DataFrame:
            own = pl.col(f"^.*_of{m}(_low|_high)?$").exclude(f"rows_of{m}").name.replace(f"_of{m}", "")
            # Rows that stand for different amounts are not the same case.
            case = pl.int_range(pl.len()) + pl.col("differs") * m * len(found)
            return found.select(ROWS, own, case.alias(CASE), model=m).filter(found[f"rows_of{m}"] > 0)

        return pl.concat(map(of_model, models))
