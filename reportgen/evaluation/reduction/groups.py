"""A reducer's cells to confusion counts and score tables, for all the groups of a breakdown at once."""

from functools import cached_property

import numpy as np
import polars as pl

from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.columns import filtered
from reportgen.evaluation.reduction.layout import Layout, summed
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, Runs, divide, in_threads
from reportgen.metrics.score_table import ScoreTable, Side
from reportgen.statistics import effective_size


@frozen
class Tally:
    """Each sum by group, actual class and predicted class. Without decisions, all is predicted as class 0."""

    sums: dict[str, Array]
    # By group and class: how many times clusters multiply the variance of the model's skill there.
    effects: Array | float = 1.0

    def __getitem__(self, name: str) -> Array:
        return self.sums.get(name, self.sums["count"])

    @cached_property
    def support(self) -> Array:
        """The weight of each actual class in each group."""
        return np.asarray(self["weight"].sum(axis=2))

    @property
    def recalls(self) -> Array:
        return divide(self["weight"].diagonal(axis1=1, axis2=2), self.support)

    @cached_property
    def squares(self) -> Array:
        """The same for squared weights, which count for more where rows are clustered."""
        return np.asarray(self["weight2"].sum(axis=2) * self.effects)

    @cached_property
    def effective(self) -> Array:
        """How many unweighted cases each class in each group is worth (Kish)."""
        return effective_size(self.support, self.squares)


class Groups:
    """The groups that occur in some cells, in the order of their keys."""

    def __init__(
        self, cells: pl.DataFrame, grouping: Grouping, classes: int, layout: Layout | None = None
    ) -> None:
        self.cells, self.grouping, self.classes, keys = cells, grouping, classes, grouping.keys
        self._layout = layout = layout or Layout(cells, keys, classes)
        self.keys, self.size, self.codes = layout.keys, layout.size, layout.codes
        self._sums = [name for name in cells.columns if name not in (*keys, "actual", "predicted", "score")]

    @cached_property
    def by_class(self) -> Array:
        """Each cell's group and actual class as one code."""
        return self._layout.by_class()

    def fit(self, cells: pl.DataFrame) -> bool:
        """Whether these are the same cells, but for their scores."""
        names = {*cells.columns, *self.cells.columns} - {"score"}
        return all(n in cells and n in self.cells and cells[n].equals(self.cells[n]) for n in names)

    def sum(self, name: str) -> pl.Series | None:
        """Each cell's `name`; None where that is 1."""
        name = name if name in self._sums else "count"
        return self.cells[name] if name in self._sums else None

    def tally(self) -> Tally:
        k, names = self.classes, [name for name in {"count", *self._sums} if not name.startswith("fold_")]
        predicted = self.cells.get_column("predicted", default=None)

        def codes(block: slice) -> Array:
            found = self._layout.by_class(block, np.min_scalar_type(self.size * k**2)) * k
            return np.asarray(found if predicted is None else found + predicted[block].to_numpy())

        sums = summed(codes, len(self.cells), self.size * k**2, list(map(self.sum, names)))
        return Tally(dict(zip(names, sums.reshape(len(names), -1, k, k), strict=True)))

    def score_table(self, scores: pl.Series, positive: int) -> ScoreTable:
        """One class against the rest."""
        carried = [name for name in self._sums if not name.startswith("base_")]
        columns = [scores, *(self.cells[name] for name in carried)]
        if self.codes is None:
            is_positive = self.cells["actual"] == positive
        else:
            arrangement = self._layout.arrangement(positive)
            arranged = list(map(arrangement.of, columns))

        def side(index: int) -> Side:
            if self.codes is None:
                own = [filtered(column, is_positive if index else ~is_positive) for column in columns]
                runs = Runs.of([len(own[0])])
            else:
                edges = arrangement.runs.edges[index * self.size :][: self.size + 1]
                own, runs = [values[edges[0] : edges[-1]] for values in arranged], Runs(edges - edges[0])
            return Side.sort(own[0], runs, dict(zip(carried, own[1:], strict=True)))

        return ScoreTable(*in_threads(side, (0, 1), len(scores)))

    def every_class(self, scores: pl.Series) -> Side:
        """A run for each class of each group."""
        arrangement, weight = self._layout.arrangement(None), self.sum("weight")
        sums = {} if weight is None else {"weight": arrangement.of(weight)}
        return Side.sort(arrangement.of(scores), arrangement.runs, sums)
