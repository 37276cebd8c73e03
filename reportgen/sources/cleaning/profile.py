"""What the checks know of the columns. Memory and every engine build one, and the checks are the same."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.sources import limits
from reportgen.sources.columns.names import Field
from reportgen.sources.predictions import ROWS
from reportgen.sources.source import ROW, Source

_SMALL_CODES = 256
_FEW_CODES = 6  # So many are counted fastest one by one.
_SAMPLE = 200_000
_SPREAD = 5_000

Ranges = Mapping[int, tuple[float, float]]  # Each predicted class to its lowest and highest score.


@frozen
class Distinct:
    """A column's distinct values in their own type, without null."""

    values: pl.Series
    rows: Sequence[int]  # For each value. They only choose among spellings, so ones will do.
    has_null: bool

    @property
    def texts(self) -> list[str]:
        return self.values.cast(pl.String).to_list()

    @property
    def tally(self) -> dict[str, int]:
        return dict(zip(self.texts, self.rows, strict=True))


@frozen
class Profile:
    """Groups of rows, with columns under their fixed names.

    An engine's groups have `ROWS` rows each, and a column that varies within them is given by its ends,
    `<name>_low` and `<name>_high`. In memory each row is a group of its own, and its values are both ends.
    """

    groups: pl.DataFrame
    source: Source

    def ends(self, role: str) -> list[str]:
        """The names of the low end and the high one, or the one name that serves for both."""
        return [role] if role in self.groups.columns else [f"{role}_low", f"{role}_high"]

    def low(self, role: str) -> pl.Expr:
        """Null for a group with no value."""
        return pl.col(self.ends(role)[0])

    def high(self, role: str) -> pl.Expr:
        return pl.col(self.ends(role)[-1])

    def missing(self, role: str) -> int:
        """The number of groups with no value."""
        return self.groups[self.ends(role)[0]].null_count()

    def range(self, role: str, *tests: pl.Expr) -> list[float]:
        """The lowest and highest value in the groups that pass the tests, if they have any."""
        groups = self.groups.lazy().filter(*tests).select(self.ends(role)).collect() if tests else self.groups
        ends = groups[self.ends(role)[0]].min(), groups[self.ends(role)[-1]].max()
        return [end for end in ends if isinstance(end, float)]

    def ranges_by(self, label: str, score: str) -> list[Ranges]:
        """For each stacked model, or for the only one."""
        stacked = pl.col("model") if "model" in self.groups.columns else pl.lit(0).alias("model")
        groups = self.groups.lazy().select(stacked, label, low=self.low(score), high=self.high(score))
        ends = groups.drop_nulls().group_by("model", label).agg(pl.min("low"), pl.max("high"))
        parts = ends.sort("model").collect().partition_by("model")
        return [{c: (low, high) for _, c, low, high in one.rows()} for one in parts]

    def sample(self) -> "Profile":
        """Rows from all through the input. An engine's groups are few already."""
        step = 1 if ROWS in self.groups.columns else len(self.groups) // _SPREAD + 1
        return replace(self, groups=self.groups[np.arange(0, len(self.groups), step)])

    def cleaned(self, mappings: Mapping[str, pl.Expr]) -> "Profile":
        own = {role: values for role, values in mappings.items() if role in self.groups.columns}
        if ROWS in self.groups.columns:
            return replace(self, groups=self.groups.with_columns(**own))
        # Recoding the rows as they lie in memory, a chunk at a time, copies none of the other columns.
        sizes = self.groups.to_series().chunk_lengths()
        chunks = (
            self.groups.slice(end - size, size) for size, end in zip(sizes, np.cumsum(sizes), strict=True)
        )
        recoded = pl.concat(chunk.lazy().with_columns(**own) for chunk in chunks)
        return replace(self, groups=recoded.collect(engine="in-memory"))

    def distinct(self, role: str, column: Field) -> Distinct:
        values, most = self.groups[role], limits.most_spellings(role)
        if ROWS in self.groups.columns:
            counts = self.groups.group_by(value=role).agg(rows=pl.col(ROWS).sum()).drop_nulls().sort("value")
        elif isinstance(values.dtype, pl.Categorical) or are_codes(values):
            counts = _count_codes(values)
        # A sample settles it at once for a score or an id, whose values would be slow to count.
        elif values.head(_SAMPLE).n_unique() > most:
            raise limits.too_many(column.name, role)
        else:
            counts = values.rename("value").value_counts(name="rows").drop_nulls()
        if len(counts) > most:
            raise limits.too_many(column.name, role)
        return Distinct(counts["value"], counts["rows"].to_list(), values.has_nulls())

    def refuse(self, wrong: pl.Expr, name: str, message: str) -> None:
        """Name the first wrong row, if there is one. `<value>` in the message stands for its value."""
        if (found := self.groups.select(wrong).to_series()).any():
            at = found.arg_true()[0]
            value, row = self.groups[name][at], self.groups[ROW][at] if ROW in self.groups.columns else at
            shown = f"{value:.15g}" if isinstance(value, float) else repr(str(value))
            raise InputError(f"{self.source.locate(row)}: {message.replace('<value>', shown, 1)}")


def are_codes(values: pl.Series) -> bool:
    """Whole numbers that are small enough to serve as their own codes, as 0 and 1 are."""
    is_plain = values.dtype in (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32)
    return is_plain and values.min() in range(_SMALL_CODES) and values.max() in range(_SMALL_CODES)


def _count_codes(values: pl.Series) -> pl.DataFrame:
    """Four times faster than hashing."""
    dtype, codes = values.dtype, values.to_physical().drop_nulls()
    names = (
        dtype.categories.to_series()
        if isinstance(dtype, pl.Categorical)
        else pl.int_range(pl.lit(codes).max().cast(pl.Int64) + 1, eager=True)
    )
    counts = np.zeros(len(names), np.int64)
    for chunk in map(pl.Series.to_numpy, codes.get_chunks()):
        if 0 < len(names) <= _FEW_CODES:
            counts += [np.count_nonzero(chunk == code) for code in range(len(names))]
        else:
            counts += np.bincount(chunk, minlength=len(names))
    held = np.flatnonzero(counts)
    return pl.DataFrame({"value": names.gather(held).cast(dtype), "rows": counts[held]})
