"""Sums of any values by small whole numbers. They are narwhals expressions, which any engine takes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any, Self

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.sources.joins.backend import Backend, Frame
from reportgen.sources.predictions import CLUSTER

Key = tuple[nw.Expr, int]  # Whole numbers with no null, and a number that they are all below.

_BATCH = 1 << 16


def packed(keys: Sequence[Key]) -> Key:
    """As one number, in which the last key counts fastest."""
    found = keys[0][0].cast(nw.Int32) if keys else nw.lit(0, nw.Int32)
    for values, size in keys[1:]:
        found = found * size + values.cast(nw.Int32)
    return found, math.prod(size for _, size in keys)


@frozen
class RowTotals:
    """One model's rows, with the columns of `Predictions`. Only sums of them come out."""

    _rows: Frame
    ns: Any = nw  # For `row_values`.
    backend: Backend = field(default_factory=Backend)

    def with_columns(self, **values: nw.Expr) -> Self:
        return replace(self, _rows=self.backend.fenced(self._rows.with_columns(**values)))

    def filter(self, test: nw.Expr) -> Self:
        return replace(self, _rows=self._rows.filter(test))

    def recoded(self, name: str, column: str, old: pl.Series, new: pl.Series) -> Self:
        rows = self._rows.with_columns(nw.col(column).alias(name))
        return replace(self, _rows=self.backend.recode(rows, name, old, new))

    def kept(self, **values: nw.Expr) -> Self:
        """These values alone, for many questions. In memory they are worked out once."""
        return replace(self, _rows=self.backend.keep(self._rows.with_columns(**values).select(*values)))

    def by(self, keys: Sequence[Key], sums: Mapping[str, nw.Expr]) -> dict[str, Array]:
        """Each sum, with an axis for each key. No value may be null."""
        key, size = packed(keys)
        found = self._summed(key, size, sums)
        return dict(zip(sums, found.reshape(len(sums), *(size for _, size in keys)), strict=True))

    def _summed(self, key: nw.Expr, size: int, sums: Mapping[str, nw.Expr]) -> Array:
        """In row order. The last bits of Polars' grouped sums vary, and a report's bytes must not."""
        values: pl.LazyFrame = self._rows.with_columns(key=key, **sums).select("key", *sums).to_native()
        found = np.zeros((len(sums), size))
        for batch in values.collect_batches(chunk_size=_BATCH):
            places = batch["key"].to_numpy().astype(np.intp)
            for totals, name in zip(found, sums, strict=True):
                np.add.at(totals, places, batch[name].cast(pl.Float64).to_numpy())
        return found

    def over_clusters(self, sums: Mapping[str, nw.Expr], terms: Mapping[str, nw.Expr]) -> dict[str, float]:
        """The `terms`, which read a cluster's `sums` by name, added up over the clusters.

        A term must be zero where the sums are.
        """
        last = self.backend.collect(self._rows.select(nw.col(CLUSTER).max())).item()
        clusters = pl.DataFrame(
            dict(zip(sums, self._summed(nw.col(CLUSTER), (last or 0) + 1, sums), strict=True))
        )
        each = RowTotals(nw.from_native(clusters.lazy()))
        return {name: float(total) for name, total in each.by([], terms).items()}
