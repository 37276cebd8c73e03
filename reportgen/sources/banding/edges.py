"""Round edges that cut a measurement into bands of about equal size. Every engine finds the same ones."""

import math
from collections.abc import Callable
from decimal import Decimal
from itertools import product

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.frozen import frozen
from reportgen.sources.banding.spans import Banding
from reportgen.sources.joins.backend import Backend, Frame, one_if

BANDS = 5
_LEEWAY = 0.25  # For the sake of a round edge, the share below it may be off by this much of a band.
_STEPS = 200  # A bucket's far end is 1/200 further from the centre than its near end.
_CROWDED = 0.02  # A bucket with this share of the cases is too coarse to place an edge by.
_ROUND = (("1",), ("0.5",), ("0.25", "0.2"))  # Times a power of ten, the roundest steps first.

Collect = Callable[[Frame], pl.DataFrame]


@frozen
class Histogram:
    """A column's finite values in narrow buckets, in order, each with its `low`, `high` and `cases`."""

    buckets: pl.DataFrame
    is_whole: bool

    @classmethod
    def of(
        cls, collect: Collect, rows: Frame, value: str, cases: str | None = None, is_32_bit: bool = False
    ) -> "Histogram":
        """`cases` is a column of how many each row stands for."""
        x, size = nw.col("x"), nw.col(cases).cast(nw.Float64) if cases else nw.lit(1.0)
        rows = rows.with_columns(x=nw.col(value).cast(nw.Float64), size=size).select("x", "size")
        rows = rows.filter(x.is_finite(), nw.col("size") > 0)
        buckets = _buckets(collect, rows, 0.0)
        is_mixed = pl.col("low") < pl.col("high")
        if len(crowded := buckets.filter(is_mixed, pl.col("cases") > _CROWDED * pl.sum("cases"))):
            # Latitudes or years lie close together, and far from zero.
            buckets = _buckets(collect, rows, crowded.sort("cases", "low")["low"][-1])
        if is_32_bit:  # As a file would have them.
            ends = pl.col("low", "high").cast(pl.Float32).cast(pl.String).cast(pl.Float64)
            buckets = buckets.with_columns(ends)
        return cls(buckets, not buckets["fractions"].sum())

    def banding(self) -> Banding | None:
        """About `BANDS` bands, or fewer where many cases share a value. None if they all do."""
        if len(self.buckets) < 2:
            return None
        # A cut lies between two buckets: above `ends[cut]`, and no higher than `starts[cut]`.
        ends, starts = self.buckets["high"].to_numpy()[:-1], self.buckets["low"].to_numpy()[1:]
        cases = self.buckets["cases"].to_numpy()
        below, leeway = cases.cumsum()[:-1] / cases.sum(), _LEEWAY / BANDS
        edges: list[float] = []
        done = 0.0
        for left in range(BANDS, 1, -1):
            cuts = np.flatnonzero((below >= done + leeway) & (below <= 1 - leeway))
            if not len(cuts):
                break
            misses = np.abs(below[cuts] - (done + (1 - done) / left)).round(9)
            near = cuts[misses <= max(leeway, misses.min())]
            best = starts[cuts[misses.argmin()]]
            edges.append(self._roundest(ends[near[0]], starts[near[-1]], best))
            done = below[np.searchsorted(starts, edges[-1])]
        if not edges:  # Nearly every case has one value.
            cut = np.abs(below - 0.5).argmin()
            edges = [self._roundest(ends[cut], starts[cut], starts[cut])]
        return Banding.at(edges, self.is_whole)

    def _roundest(self, above: float, most: float, near: float) -> float:
        """The roundest number over `above` and up to `most`, and of those the closest to `near`."""
        low, high, aim = (Decimal(repr(float(value))) for value in (above, most, near))
        top = max(abs(low), abs(high)).adjusted() + 1
        for power, units in product(range(top, top - 18, -1), _ROUND):
            found = []
            for step in (Decimal(unit).scaleb(power) for unit in units):
                first, last = math.floor(low / step) + 1, math.floor(high / step)
                if first <= last and not (self.is_whole and step != int(step)):
                    found.append(min(max(round(aim / step), first), last) * step)
            if found:
                return float(min(found, key=lambda edge: abs(edge - aim)))
        return float(most)


def _buckets(collect: Collect, rows: Frame, centre: float) -> pl.DataFrame:
    x = nw.col("x")
    distance = (x - centre).abs()
    # The offset keeps round numbers off the buckets' ends, where engines' logarithms might differ.
    step = (nw.when(distance > 0).then(distance).otherwise(1.0).log() * _STEPS + 0.37).floor()
    side = one_if(x > centre) - one_if(x < centre)
    keyed = rows.with_columns(side=side, step=step, fractions=one_if(x != x.floor()))
    totals = keyed.group_by("side", "step").agg(
        nw.col("fractions").max(), low=x.min(), high=x.max(), cases=nw.col("size").sum()
    )
    return collect(totals).drop("side", "step").sort("low")


def histogram(values: pl.Series, cases: pl.Series | None = None) -> Histogram:
    """Of numbers in memory."""
    rows = pl.LazyFrame({"value": values} | ({} if cases is None else {"cases": cases}))
    size, is_32_bit = None if cases is None else "cases", values.dtype == pl.Float32
    return Histogram.of(Backend().collect, nw.from_native(rows), "value", size, is_32_bit)
