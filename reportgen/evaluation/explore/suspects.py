"""Groups whose outcomes depart from what their scores claim, and the choice of one to name."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.evaluation.explore.scan import Places
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.sources.explored.levels import Explored
from reportgen.statistics.residuals import LEAST_EFFECT, Residuals

Kind = Literal["more_positives", "fewer_positives", "overconfident"]
Condition = tuple[int, int, int]  # A column's place, and the first and last of its levels.

# Together these say which group a row is about, and what is wrong with it. `b` is -1 without a second column.
KEYS = ("class", "kind", "a", "a_run", "b", "b_run")
_LEAST_Z = 2.0  # No smaller one is ever clear.
_SECOND_COLUMN = 8  # What it must add to z squared. Among some fifty subgroups, luck adds about that much.


@frozen
class Suspect:
    row: dict[str, Any]  # Of `Suspects.table`.
    kind: Kind
    conditions: tuple[Condition, ...]

    @property
    def power(self) -> int:
        """As `Residuals.variance` takes it."""
        return 2 * (self.kind == "overconfident")

    @property
    def residuals(self) -> Residuals:
        return Residuals({name: np.array([one]) for name, one in self.row.items() if isinstance(one, float)})

    def z(self, clustering: float) -> float:
        test = self.residuals.slope if self.power else self.residuals.level
        return abs(float(test(clustering).z[0]))

    def holds(self, columns: Sequence[Explored]) -> nw.Expr:
        tests = (columns[at].level(nw).is_between(*run) for at, *run in self.conditions)
        return nw.all_horizontal(*tests, ignore_nulls=False)

    def lies_within(self, other: "Suspect") -> bool:
        ((column, low, high),) = other.conditions
        return any(at == column and low <= first and last <= high for at, first, last in self.conditions)


@frozen
class Suspects:
    columns: Sequence[Explored]
    # The `KEYS`, the sums, and the sizes of `effect`, `z` and `error`. The clearest first.
    table: pl.DataFrame
    tests: int

    @classmethod
    def among(
        cls, columns: Sequence[Explored], groups: Iterable[tuple[int, Places, dict[str, Array]]]
    ) -> "Suspects":
        """From each class's sums for each choice of columns."""
        parts: list[dict[str, Array]] = []
        tests = 0
        for class_, places, sums in groups:
            residuals = Residuals(sums)
            level, slope = residuals.level(), residuals.slope()
            tests += int(np.isfinite(level.z).sum() + np.isfinite(slope.z).sum())
            kinds = ("more_positives", level, 1), ("fewer_positives", level, -1), ("overconfident", slope, -1)
            for kind, found, sign in kinds:
                if count := len((at := np.nonzero(found.z * sign > _LEAST_Z))[0]):
                    keys = class_, kind, places[0], at[0], *((places[1], at[1]) if places[1:] else (-1, -1))
                    part = {name: np.full(count, key) for name, key in zip(KEYS, keys, strict=True)}
                    part |= {name: np.abs(values[at]) for name, values in found._asdict().items()}
                    parts.append(part | {name: values[at] for name, values in sums.items()})
        if not parts:
            return cls(columns, pl.DataFrame(), tests)
        table = pl.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        # Rounded, so that groups with the same rows come in the same order from every engine.
        merit = (pl.col("z") ** 2 - _SECOND_COLUMN * (pl.col("b") >= 0)).round_sig_figs(7)
        return cls(columns, table.with_columns(merit=merit).sort(-pl.col("merit"), *KEYS), tests)

    def that_matter(self, least_z: float) -> pl.DataFrame:
        return self.table.filter(pl.col("z") > least_z, pl.col("effect") >= LEAST_EFFECT)

    def of(self, row: dict[str, Any]) -> Suspect:
        places = [(row[name], row[f"{name}_run"]) for name in "ab" if row[name] >= 0]
        return Suspect(row, row["kind"], tuple((at, *self.columns[at].runs[run]) for at, run in places))

    def opposite(self, one: Suspect, table: pl.DataFrame) -> Suspect | None:
        """The rest of a single column's values, if it is in that table for departing the other way."""
        (at, first, last), *others = one.conditions
        if others or one.kind == "overconfident":
            return None
        column = self.columns[at]
        rest = [level for level in range(column.missing) if not first <= level <= last]
        runs = [run for run, (low, high) in enumerate(column.runs) if [*range(low, high + 1)] == rest]
        is_opposite = ~pl.col("kind").is_in([one.kind, "overconfident"]) & pl.col("a_run").is_in(runs)
        found = table.filter(is_opposite, pl.col("class") == one.row["class"], a=at, b=-1)
        return self.of(found.row(0, named=True)) if len(found) else None

    def simplest(self, table: pl.DataFrame, least_z: float) -> Iterator[Suspect]:
        """Those rows, without any that is just a part of a clearer group and no worse than the rest of it."""
        broad: dict[tuple[int, str, int], list[Suspect]] = {}
        for row in self.table.filter(pl.col("b") < 0, pl.col("z") > least_z).iter_rows(named=True):
            broad.setdefault((row["class"], row["kind"], row["a"]), []).append(self.of(row))
        for row in table.iter_rows(named=True):
            own = self.of(row)
            wider = (one for name in "ab" for one in broad.get((row["class"], row["kind"], row[name]), ()))
            if not any(
                one.row["merit"] > row["merit"]
                and own.lies_within(one)
                and row["effect"] - one.row["effect"] < least_z * row["error"]
                for one in wider
            ):
                yield own
