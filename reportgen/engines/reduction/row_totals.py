"""`RowTotals` for rows that stay in their engine."""

from collections.abc import Mapping
from typing import cast

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.backends.engine import Engine, Totals
from reportgen.evaluation.reduction.row_totals import RowTotals
from reportgen.metrics.runs import Array
from reportgen.sources.joins.backend import Frame
from reportgen.sources.predictions import CLUSTER


class EngineTotals(RowTotals):
    def _summed(self, key: nw.Expr, size: int, sums: Mapping[str, nw.Expr]) -> Array:
        totals = cast(Engine, self.backend).total(self._rows, Totals({"key": key}, sums, span=size))
        found = np.zeros((len(sums), size))
        if len(totals):
            found[:, totals["key"].to_numpy()] = totals.select(*sums).to_numpy().T
        return found

    def over_clusters(self, sums: Mapping[str, nw.Expr], terms: Mapping[str, nw.Expr]) -> dict[str, float]:
        def totals(rows: Frame) -> Frame:
            clusters = rows.with_columns(**sums).group_by(CLUSTER).agg(nw.col(*sums).sum())
            return clusters.with_columns(**terms).select(nw.col(*terms).sum())

        found = self.backend.collect(self.backend.by_key(CLUSTER, totals, self._rows))
        return found.cast(pl.Float64).sum().row(0, named=True)
